//go:build !purego

#include "textflag.h"

// The plain twins of these routines are in integer.go. Counts are positive multiples of 64.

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

// This tile is 12 rows by two panels. R8 to R11 each point at three rows of a.
#define ROWS12(do) \
	do((R8), Z0, Z1); do((R8)(BX*1), Z2, Z3); do((R8)(BX*2), Z4, Z5); \
	do((R9), Z6, Z7); do((R9)(BX*1), Z8, Z9); do((R9)(BX*2), Z10, Z11); \
	do((R10), Z12, Z13); do((R10)(BX*1), Z14, Z15); do((R10)(BX*2), Z16, Z17); \
	do((R11), Z18, Z19); do((R11)(BX*1), Z20, Z21); do((R11)(BX*2), Z22, Z23)
#define ZERO512(a, left, right) VPXORD left, left, left; VPXORD right, right, right
#define PRODUCT512(a, left, right) VPBROADCASTD a, Z26; VPDPWSSD Z24, Z26, left; VPDPWSSD Z25, Z26, right
#define SCALE512(offset, sums, scales) \
	VCVTDQ2PS sums, sums; VMULPS scales, sums, sums; VFMADD213PS offset(DI), Z26, sums; VMOVUPS sums, offset(DI)
#define STORE512(a, left, right) \
	VBROADCASTSS (AX), Z26; SCALE512(0, left, Z24); SCALE512(64, right, Z25); ADDQ $4, AX; LEAQ (DI)(DX*4), DI

TEXT ·integerTileVNNI(SB), NOSPLIT, $0-56
	MOVQ a+16(FP), R8
	MOVQ panels+24(FP), SI
	MOVQ depth+32(FP), CX
	LEAQ (CX)(CX*1), BX
	LEAQ (BX)(BX*2), AX
	LEAQ (R8)(AX*1), R9
	LEAQ (R9)(AX*1), R10
	LEAQ (R10)(AX*1), R11
	ROWS12(ZERO512)

loop:
	VPMOVSXBW (SI), Z24
	VPMOVSXBW (SI)(BX*8), Z25
	ROWS12(PRODUCT512)
	ADDQ      $32, SI
	ADDQ      $4, R8
	ADDQ      $4, R9
	ADDQ      $4, R10
	ADDQ      $4, R11
	SUBQ      $2, CX
	JG        loop
	MOVQ      c+0(FP), DI
	MOVQ      stride+8(FP), DX
	MOVQ      rowScales+40(FP), AX
	MOVQ      colScales+48(FP), SI
	VMOVUPS   (SI), Z24
	VMOVUPS   64(SI), Z25
	ROWS12(STORE512)
	VZEROUPPER
	RET

// AMX multiplies only bytes, so an input is split into 128·high + low. Each 64 inputs are stored as their high bytes,
// and then their low ones.
#define SPLIT(from, to) \
	VMULPS from(SI), Z2, Z0; VCVTPS2DQ Z0, Z0; VPSRAD $7, Z0, Z1; VPANDD Z3, Z0, Z0; VPMOVDB Z1, to(DI); VPMOVDB Z0, (to+64)(DI)

TEXT ·splitAVX512(SB), NOSPLIT, $0-28
	MOVQ         out+0(FP), DI
	MOVQ         row+8(FP), SI
	MOVQ         count+16(FP), CX
	VBROADCASTSS factor+24(FP), Z2
	MOVL         $127, AX
	VPBROADCASTD AX, Z3

loop:
	SPLIT(0, 0); SPLIT(64, 16); SPLIT(128, 32); SPLIT(192, 48)
	ADDQ $256, SI
	ADDQ $128, DI
	SUBQ $64, CX
	JG   loop
	VZEROUPPER
	RET

// Go's assembler lacks the AMX instructions, so these are their bytes. Tiles 0 and 1 hold the high bytes' sums for the two
// panels, and 2 and 3 the low bytes'. Tiles 4 and 5 hold the high and the low bytes, and 6 and 7 the panels' weights.
#define AMX(prefix, opcode, operands) BYTE $0xc4; BYTE $0xe2; BYTE $(prefix); BYTE $(opcode); BYTE $(operands)
#define LDTILECFG_AX AMX(0x78, 0x49, 0x00)
#define TILERELEASE AMX(0x78, 0x49, 0xc0)
#define TILEZERO(tile) AMX(0x7b, 0x49, 0xc0+tile*8)
#define TILELOAD_AX_BX(offset, tile) AMX(0x7b, 0x4b, 0x44+tile*8); BYTE $0x18; BYTE $(offset)
#define TILELOAD_SI_DX(tile) AMX(0x7b, 0x4b, 0x04+tile*8); BYTE $0x16
#define TILELOAD_DI_DX(tile) AMX(0x7b, 0x4b, 0x04+tile*8); BYTE $0x17
#define TILESTORE_AX_DX(tile) AMX(0x7a, 0x4b, 0x04+tile*8); BYTE $0x10
#define TDPBSSD(weights, inputs, sums) AMX(0x7b-weights*8, 0x5e, 0xc0+sums*8+inputs)

#define JOIN(high, low, offset, scales) \
	VPSLLD $7, high(AX), Z0; VPADDD low(AX), Z0, Z0; \
	VCVTDQ2PS Z0, Z0; VMULPS scales, Z0, Z0; VFMADD213PS offset(R8), Z26, Z0; VMOVUPS Z0, offset(R8)

// This takes 16 rows at a time. The frame holds the four tiles of sums, from the aligned address in R13.
TEXT ·integerProductAMX(SB), 0, $4160-72
	MOVQ    shapes+64(FP), AX
	LDTILECFG_AX
	MOVQ    c+0(FP), R8
	MOVQ    a+16(FP), R9
	MOVQ    depth+32(FP), BX
	ADDQ    BX, BX
	MOVQ    rowScales+40(FP), R10
	MOVQ    colScales+48(FP), AX
	VMOVUPS (AX), Z24
	VMOVUPS 64(AX), Z25
	MOVQ    rows+56(FP), R11
	MOVQ    panels+24(FP), R12
	LEAQ    (R12)(BX*8), R12
	LEAQ    (R12)(BX*8), R12 // the next two panels, which are fetched from memory meanwhile
	LEAQ    63(SP), R13
	ANDQ    $-64, R13
	MOVQ    $64, DX

block:
	TILEZERO(0); TILEZERO(1); TILEZERO(2); TILEZERO(3)
	MOVQ R9, AX
	MOVQ panels+24(FP), SI
	LEAQ (SI)(BX*8), DI
	MOVQ depth+32(FP), CX

terms:
	TILELOAD_AX_BX(0, 4)
	TILELOAD_SI_DX(6)
	TDPBSSD(6, 4, 0)
	TILELOAD_DI_DX(7)
	TDPBSSD(7, 4, 1)
	TILELOAD_AX_BX(64, 5)
	TDPBSSD(6, 5, 2)
	TDPBSSD(7, 5, 3)
	PREFETCHT1 (R12); PREFETCHT1 64(R12); PREFETCHT1 128(R12); PREFETCHT1 192(R12)
	PREFETCHT1 256(R12); PREFETCHT1 320(R12); PREFETCHT1 384(R12); PREFETCHT1 448(R12)
	ADDQ       $512, R12
	ADDQ       $128, AX
	ADDQ       $1024, SI
	ADDQ       $1024, DI
	SUBQ       $64, CX
	JG         terms

	MOVQ R13, AX
	TILESTORE_AX_DX(0); ADDQ $1024, AX
	TILESTORE_AX_DX(1); ADDQ $1024, AX
	TILESTORE_AX_DX(2); ADDQ $1024, AX
	TILESTORE_AX_DX(3)
	MOVQ R13, AX
	MOVQ stride+8(FP), SI
	MOVQ $16, CX

row:
	VBROADCASTSS (R10), Z26
	JOIN(0, 2048, 0, Z24)
	JOIN(1024, 3072, 64, Z25)
	ADDQ         $4, R10
	ADDQ         $64, AX
	LEAQ         (R8)(SI*4), R8
	LEAQ         (R9)(BX*1), R9
	DECQ         R11
	JZ           done
	DECQ         CX
	JNZ          row
	JMP          block

done:
	TILERELEASE
	VZEROUPPER
	RET
