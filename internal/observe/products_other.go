//go:build !amd64 || purego

package observe

func (p *probe) products(sums []int32, gists []Gist) { p.productsPlainly(sums, gists) }
