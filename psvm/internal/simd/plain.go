package simd

import "math"

func plain[T Float]() *Ops[T] {
	return &Ops[T]{
		Name: "plain Go",
		Dots: dots[T], Distances: distances[T], Sqrt: sqrt[T], Decay: decay[T],
		AddScaled: addScaled[T], Dot: dot[T],
		Step: step[T], Partner: partner[T], Single: single[T],
	}
}

func dots[T Float](dst *[Width]T, panel []T, at []int32, val []T) {
	for p := 0; p < Width; p += 4 {
		var s0, s1, s2, s3 T
		for k, v := range val {
			z := (*[4]T)(panel[int(at[k])+p:])
			s0, s1, s2, s3 = s0+v*z[0], s1+v*z[1], s2+v*z[2], s3+v*z[3]
		}
		*(*[4]T)(dst[p:]) = [4]T{s0, s1, s2, s3}
	}
}

func distances[T Float](dst *[Width]T, panel []T, at []int32, val []T) {
	for p := 0; p < Width; p += 4 {
		var s0, s1, s2, s3 T
		for k, v := range val {
			z := (*[4]T)(panel[int(at[k])+p:])
			d0, d1, d2, d3 := v-z[0], v-z[1], v-z[2], v-z[3]
			s0, s1, s2, s3 = s0+d0*d0, s1+d1*d1, s2+d2*d2, s3+d3*d3
		}
		*(*[4]T)(dst[p:]) = [4]T{s0, s1, s2, s3}
	}
}

func sqrt[T Float](v []T) {
	for t := range v {
		v[t] = T(math.Sqrt(float64(v[t])))
	}
}

// vanishing is where Decay's result becomes 0. Smaller values would soon be
// denormal, which slows all later arithmetic.
const vanishing = 50

func decay[T Float](v []T, gamma T) {
	for t := range v {
		if x := gamma * max(v[t], 0); x < vanishing {
			v[t] = T(math.Exp(float64(-x)))
		} else {
			v[t] = 0
		}
	}
}

func addScaled[T Float](dst []float64, x []T, a float64) {
	for t, v := range x[:len(dst)] {
		dst[t] += a * float64(v)
	}
}

func dot[T Float](w []float64, x []T) (sum float64) {
	for t, v := range x[:len(w)] {
		sum += w[t] * float64(v)
	}
	return sum
}

func step[T Float](g, ki, kj, up []T, delta T) (i int, top T) {
	top = T(math.Inf(-1))
	for t := range g {
		g[t] -= delta * (ki[t] - kj[t])
		if v := g[t] + up[t]; v > top {
			i, top = t, v
		}
	}
	return i, top
}

func partner[T Float](g, low, diag, ki []T, top, dii T) (j int, gain, violation T) {
	for t := range g {
		if v := top - (g[t] + low[t]); v > 0 {
			violation = max(violation, v)
			if q := v * v / max(dii+diag[t]-2*ki[t], Tau); q > gain {
				j, gain = t, q
			}
		}
	}
	return j, gain, violation
}

func single[T Float](g, up, low, diag []T) (h int, gain, violation T) {
	for t := range g {
		if v := max(g[t]+up[t], -(g[t] + low[t])); v > 0 {
			violation = max(violation, v)
			if q := v * v / max(diag[t], Tau); q > gain {
				h, gain = t, q
			}
		}
	}
	return h, gain, violation
}
