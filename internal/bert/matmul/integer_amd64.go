//go:build !purego

package matmul

import "golang.org/x/sys/cpu"

// acceleratedIntegers lists the integer kernels that this processor runs, fastest first.
func acceleratedIntegers() (list []integerKernel) {
	if cpu.X86.HasAMXTile && cpu.X86.HasAMXInt8 && cpu.X86.HasAVX512F && mayUseAMX() {
		list = append(list, integerKernel{rows: amxRows, group: 4, round: rounding(splitAVX512), product: productAMX})
	}
	if cpu.X86.HasAVX512VNNI && cpu.X86.HasAVX512BW {
		list = append(list, tiled(Rows, Cols, integerTileVNNI))
	}
	if hasAVX2 {
		list = append(list, tiled(Rows/2, panelCols, integerTileAVX2))
	}
	return list
}

func rounding(store func(out *int16, row *float32, count int, factor float32)) func([]int16, []float32) float32 {
	return func(out []int16, row []float32) float32 {
		largest := max(largestMagnitudeAVX2(&row[0], len(row)), leastMagnitude)
		store(&out[:len(row)][0], &row[0], len(row), largestInput/largest)
		return largest / largestInput
	}
}

// tiled makes a kernel of a routine that adds one tile of that shape to c.
func tiled(rows, cols int, tile func(c *float32, stride int, a *int16, panel *int8, depth int, rowScales, colScales *float32)) integerKernel {
	product := func(c View, a *Integers, panels []int8, colScales []float32) {
		for col := 0; col < Cols; col += cols {
			for row := 0; row < a.rows; row += rows {
				tile(&c.Data[row*c.Stride+col], c.Stride, &a.values[row*a.depth], &panels[col*a.depth], a.depth, &a.scales[row], &colScales[col])
			}
		}
	}
	return integerKernel{rows: rows, group: 2, round: rounding(roundAVX2), product: product}
}

const amxRows = 16

// amxShapes is the block that LDTILECFG reads. It gives each of the eight tiles amxRows rows of 64 bytes.
var amxShapes = struct {
	palette  byte
	_        [15]byte
	rowBytes [16]uint16
	rows     [16]byte
}{
	palette:  1,
	rowBytes: [16]uint16{64, 64, 64, 64, 64, 64, 64, 64},
	rows:     [16]byte{amxRows, amxRows, amxRows, amxRows, amxRows, amxRows, amxRows, amxRows},
}

func productAMX(c View, a *Integers, panels []int8, colScales []float32) {
	integerProductAMX(&c.Data[0], c.Stride, &a.values[0], &panels[0], a.depth, &a.scales[0], &colScales[0], a.rows, &amxShapes.palette)
}

//go:noescape
func largestMagnitudeAVX2(row *float32, count int) float32

//go:noescape
func roundAVX2(out *int16, row *float32, count int, factor float32)

//go:noescape
func splitAVX512(out *int16, row *float32, count int, factor float32)

//go:noescape
func integerTileAVX2(c *float32, stride int, a *int16, panel *int8, depth int, rowScales, colScales *float32)

//go:noescape
func integerTileVNNI(c *float32, stride int, a *int16, panels *int8, depth int, rowScales, colScales *float32)

//go:noescape
func integerProductAMX(c *float32, stride int, a *int16, panels *int8, depth int, rowScales, colScales *float32, rows int, shapes *byte)
