//go:build !amd64 || purego

package lexicon

func sumVectors(sum *[Topics]int32, vectors []byte, uses []Use) {
	sumVectorsPlainly(sum, vectors, uses)
}
