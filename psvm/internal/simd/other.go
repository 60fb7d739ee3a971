package simd

func accelerated() []*Ops[float32] { return nil }
