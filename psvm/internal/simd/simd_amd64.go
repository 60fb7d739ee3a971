//go:build !purego

package simd

import "golang.org/x/sys/cpu"

// accelerated lists the assembly that this processor runs, fastest first. It
// checks no bounds.
func accelerated() (sets []*Ops[float32]) {
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ {
		sets = append(sets, &Ops[float32]{
			Name: "AVX-512", Assembly: true,
			Dots: dotsAVX512, ThreeDots: threeDotsAVX512, Distances: distancesAVX512, Sqrt: sqrtAVX512, Decay: decayAVX512,
			AddScaled: addScaledAVX512, Dot: dotAVX512,
			Step: stepAVX512, Partner: partnerAVX512, Single: singleAVX512,
		})
	}
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		sets = append(sets, &Ops[float32]{
			Name: "AVX2", Assembly: true,
			Dots: dotsAVX2, Distances: distancesAVX2, Sqrt: sqrtAVX2, Decay: decayAVX2,
			AddScaled: addScaledAVX2, Dot: dotAVX2,
			Step: stepAVX2, Partner: partnerAVX2, Single: singleAVX2,
		})
	}
	return sets
}

//go:noescape
func dotsAVX512(dst *[Width]float32, panel []float32, at []int32, val []float32)

//go:noescape
func threeDotsAVX512(dst *[3 * Width]float32, panel, a, b, c []float32)

//go:noescape
func distancesAVX512(dst *[Width]float32, panel []float32, at []int32, val []float32)

//go:noescape
func sqrtAVX512(v []float32)

//go:noescape
func decayAVX512(v []float32, gamma float32)

//go:noescape
func addScaledAVX512(dst []float64, x []float32, a float64)

//go:noescape
func dotAVX512(w []float64, x []float32) float64

//go:noescape
func stepAVX512(g, ki, kj, up []float32, delta float32) (i int, top float32)

//go:noescape
func partnerAVX512(g, low, diag, ki []float32, top, dii float32) (j int, gain, violation float32)

//go:noescape
func singleAVX512(g, up, low, diag []float32) (h int, gain, violation float32)

//go:noescape
func dotsAVX2(dst *[Width]float32, panel []float32, at []int32, val []float32)

//go:noescape
func distancesAVX2(dst *[Width]float32, panel []float32, at []int32, val []float32)

//go:noescape
func sqrtAVX2(v []float32)

//go:noescape
func decayAVX2(v []float32, gamma float32)

//go:noescape
func addScaledAVX2(dst []float64, x []float32, a float64)

//go:noescape
func dotAVX2(w []float64, x []float32) float64

//go:noescape
func stepAVX2(g, ki, kj, up []float32, delta float32) (i int, top float32)

//go:noescape
func partnerAVX2(g, low, diag, ki []float32, top, dii float32) (j int, gain, violation float32)

//go:noescape
func singleAVX2(g, up, low, diag []float32) (h int, gain, violation float32)
