//go:build !amd64 || purego

package simd

func accelerated() []*Ops[float32] { return nil }
