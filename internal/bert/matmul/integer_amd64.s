//go:build !purego

#include "textflag.h"

// Each routine has a plain twin in integer.go. Counts are positive multiples of 16.

TEXT ·largestMagnitudeAVX2(SB), NOSPLIT, $0-20
	MOVQ     row+0(FP), SI
	MOVQ     count+8(FP), CX
	VPCMPEQD Y4, Y4, Y4
	VPSRLD   $1, Y4, Y4 // every bit but the sign
	VXORPS   Y0, Y0, Y0
	VXORPS   Y1, Y1, Y1

loop:
	VANDPS       (SI), Y4, Y2
	VANDPS       32(SI), Y4, Y3
	VMAXPS       Y2, Y0, Y0
	VMAXPS       Y3, Y1, Y1
	ADDQ         $64, SI
	SUBQ         $16, CX
	JG           loop
	VMAXPS       Y1, Y0, Y0
	VEXTRACTF128 $1, Y0, X1
	VMAXPS       X1, X0, X0
	VPSHUFD      $0x4e, X0, X1
	VMAXPS       X1, X0, X0
	VPSHUFD      $0xb1, X0, X1
	VMAXPS       X1, X0, X0
	VMOVSS       X0, ret+16(FP)
	VZEROUPPER
	RET

TEXT ·roundAVX2(SB), NOSPLIT, $0-28
	MOVQ         out+0(FP), DI
	MOVQ         row+8(FP), SI
	MOVQ         count+16(FP), CX
	VBROADCASTSS factor+24(FP), Y2

loop:
	VMULPS    (SI), Y2, Y0
	VMULPS    32(SI), Y2, Y1
	VCVTPS2DQ Y0, Y0
	VCVTPS2DQ Y1, Y1
	VPACKSSDW Y1, Y0, Y0
	VPERMQ    $0xd8, Y0, Y0 // packing interleaves the halves of the two registers
	VMOVDQU   Y0, (DI)
	ADDQ      $64, SI
	ADDQ      $32, DI
	SUBQ      $16, CX
	JG        loop
	VZEROUPPER
	RET

// R8 and R9 each point at three rows of a, which are BX bytes apart.
#define ROWS6(do) \
	do((R8), Y0, Y1); do((R8)(BX*1), Y2, Y3); do((R8)(BX*2), Y4, Y5); \
	do((R9), Y6, Y7); do((R9)(BX*1), Y8, Y9); do((R9)(BX*2), Y10, Y11)
#define ZERO(a, left, right) VPXOR left, left, left; VPXOR right, right, right
#define PRODUCT(a, left, right) \
	VPBROADCASTD a, Y14; VPMADDWD Y12, Y14, Y15; VPADDD Y15, left, left; VPMADDWD Y13, Y14, Y14; VPADDD Y14, right, right
#define SCALE(offset, sums, scales) \
	VCVTDQ2PS sums, sums; VMULPS scales, sums, sums; VFMADD213PS offset(DI), Y14, sums; VMOVUPS sums, offset(DI)
#define STORE(a, left, right) \
	VBROADCASTSS (AX), Y14; SCALE(0, left, Y12); SCALE(32, right, Y13); ADDQ $4, AX; LEAQ (DI)(DX*4), DI

TEXT ·integerTileAVX2(SB), NOSPLIT, $0-56
	MOVQ a+16(FP), R8
	MOVQ panel+24(FP), SI
	MOVQ depth+32(FP), CX
	LEAQ (CX)(CX*1), BX
	LEAQ (BX)(BX*2), R9
	ADDQ R8, R9
	ROWS6(ZERO)

loop:
	VPMOVSXBW (SI), Y12
	VPMOVSXBW 16(SI), Y13
	ROWS6(PRODUCT)
	ADDQ      $32, SI
	ADDQ      $4, R8
	ADDQ      $4, R9
	SUBQ      $2, CX
	JG        loop
	MOVQ      c+0(FP), DI
	MOVQ      stride+8(FP), DX
	MOVQ      rowScales+40(FP), AX
	MOVQ      colScales+48(FP), SI
	VMOVUPS   (SI), Y12
	VMOVUPS   32(SI), Y13
	ROWS6(STORE)
	VZEROUPPER
	RET

#define HORNER(term) VFMADD213PS term, Y13, Y14

TEXT ·geluAVX2(SB), NOSPLIT, $0-24
	MOVQ         values+0(FP), DI
	MOVQ         count+8(FP), CX
	MOVQ         terms+16(FP), SI
	VBROADCASTSS (SI), Y0
	VBROADCASTSS 4(SI), Y1
	VBROADCASTSS 8(SI), Y2
	VBROADCASTSS 12(SI), Y3
	VBROADCASTSS 16(SI), Y4
	VBROADCASTSS 20(SI), Y5
	VBROADCASTSS 24(SI), Y6
	VBROADCASTSS 28(SI), Y7
	VBROADCASTSS 32(SI), Y8
	VBROADCASTSS 36(SI), Y9
	VBROADCASTSS 40(SI), Y10

loop:
	VMOVUPS     (DI), Y11
	VMINPS      Y9, Y11, Y12
	VMAXPS      Y10, Y12, Y12
	VMULPS      Y12, Y12, Y13
	VMOVAPS     Y0, Y14
	HORNER(Y1); HORNER(Y2); HORNER(Y3); HORNER(Y4); HORNER(Y5); HORNER(Y6); HORNER(Y7)
	VFMADD213PS Y8, Y12, Y14
	VMULPS      Y11, Y14, Y14
	VMOVUPS     Y14, (DI)
	ADDQ        $32, DI
	SUBQ        $8, CX
	JG          loop
	VZEROUPPER
	RET
