// Package arith has the small conversions that features are made of.
package arith

import "math"

// Ratio returns part / whole, or 0 if whole is 0.
func Ratio(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return part / whole
}

// Share is Ratio for counts.
func Share[T int | int32](part T, whole int) float64 { return Ratio(float64(part), float64(whole)) }

// LogCount returns log(1 + n). Small counts come from a table, for speed.
func LogCount[T int | int32](n T) float64 {
	if n >= 0 && int(n) < len(logCounts) {
		return logCounts[n]
	}
	return math.Log1p(float64(n))
}

var logCounts = func() (table [512]float64) {
	for n := range table {
		table[n] = math.Log1p(float64(n))
	}
	return table
}()

// Flag returns 1 for true and 0 for false.
func Flag(condition bool) float64 { return float64(Count(condition)) }

// Count returns 1 for true and 0 for false.
func Count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
