package table

import (
	"math"
)

// PaperGrid returns the values of C (also of C′) and γ in the PSVM paper's §5.2.4.
func PaperGrid() (c, gamma []float64) {
	for exponent := -5; exponent <= 15; exponent++ {
		c = append(c, math.Ldexp(1, exponent))
	}
	return c, []float64{0.05, 0.1, 0.2, 0.4, 0.45, 0.5, 0.55, 0.6, 0.7, 1.6, 3.2, 6.4, 12.8}
}
