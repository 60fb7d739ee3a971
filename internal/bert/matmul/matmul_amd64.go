//go:build !purego

package matmul

import "golang.org/x/sys/cpu"

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasFMA

// accelerated lists the kernels that this processor runs, fastest first.
func accelerated() (list []kernel) {
	if cpu.X86.HasAVX512F {
		list = append(list, tileAVX512)
	}
	if hasAVX2 {
		list = append(list, tileAVX2)
	}
	return list
}

//go:noescape
func tileAVX512(c *float32, cStride int, a *float32, aStride int, b *float32, bStride, depth int)

//go:noescape
func tileAVX2(c *float32, cStride int, a *float32, aStride int, b *float32, bStride, depth int)
