//go:build !purego

package observe

import "golang.org/x/sys/cpu"

// products sets each sum to the product with one of the gists. In plain Go that is a twentieth of a run's time.
func (p *probe) products(sums []int32, gists []Gist) {
	if cpu.X86.HasAVX2 && len(gists) > 0 {
		productsAVX2(&sums[:len(gists)][0], &gists[0], len(gists), &p.weights[0])
	} else {
		p.productsPlainly(sums, gists)
	}
}

//go:noescape
func productsAVX2(sums *int32, gists *Gist, count int, weights *uint8)
