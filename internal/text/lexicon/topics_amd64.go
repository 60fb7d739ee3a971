//go:build !purego

package lexicon

import "golang.org/x/sys/cpu"

// sumVectors adds up weighted topic vectors. It uses assembly because in plain Go it took an
// eighth of the time of a score.
func sumVectors(sum *[Topics]int32, vectors []byte, uses []Use) {
	if cpu.X86.HasAVX2 && len(uses) > 0 {
		sumVectorsAVX2(sum, &vectors[0], &uses[0], len(uses))
	} else {
		sumVectorsPlainly(sum, vectors, uses)
	}
}

//go:noescape
func sumVectorsAVX2(sum *[Topics]int32, vectors *byte, uses *Use, count int)
