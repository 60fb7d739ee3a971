//go:build !purego

package matmul

import "golang.org/x/sys/cpu"

func fastestRoutines() integerRoutines {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return plainRoutines
	}
	return integerRoutines{
		round: func(out []int16, row []float32) float32 {
			largest := max(largestMagnitudeAVX2(&row[0], len(row)), leastMagnitude)
			roundAVX2(&out[:len(row)][0], &row[0], len(row), largestInput/largest)
			return largest / largestInput
		},
		tile: func(c []float32, stride int, a []int16, panel []int8, rowScales, colScales []float32) {
			integerTileAVX2(&c[0], stride, &a[0], &panel[0], len(a)/integerRows, &rowScales[0], &colScales[0])
		},
		gelu: func(values []float32) { geluAVX2(&values[0], len(values), &cdfTerms[0]) },
	}
}

//go:noescape
func largestMagnitudeAVX2(row *float32, count int) float32

//go:noescape
func roundAVX2(out *int16, row *float32, count int, factor float32)

//go:noescape
func integerTileAVX2(c *float32, stride int, a *int16, panel *int8, depth int, rowScales, colScales *float32)

//go:noescape
func geluAVX2(values *float32, count int, terms *float32)
