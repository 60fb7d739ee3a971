//go:build !purego

#include "textflag.h"

// Both routines are specified by the type kernel. R8 to R11 each point at three rows of a.

#define ROWS12(do) \
	do((R8), Z0, Z1); do((R8)(BX*1), Z2, Z3); do((R8)(BX*2), Z4, Z5); \
	do((R9), Z6, Z7); do((R9)(BX*1), Z8, Z9); do((R9)(BX*2), Z10, Z11); \
	do((R10), Z12, Z13); do((R10)(BX*1), Z14, Z15); do((R10)(BX*2), Z16, Z17); \
	do((R11), Z18, Z19); do((R11)(BX*1), Z20, Z21); do((R11)(BX*2), Z22, Z23)
#define LOAD512(a, left, right) VMOVUPS (DI), left; VMOVUPS 64(DI), right; ADDQ DX, DI
#define STORE512(a, left, right) VMOVUPS left, (DI); VMOVUPS right, 64(DI); ADDQ DX, DI
#define PRODUCT512(a, left, right) VBROADCASTSS a, Z26; VFMADD231PS Z24, Z26, left; VFMADD231PS Z25, Z26, right

TEXT ·tileAVX512(SB), NOSPLIT, $0-56
	MOVQ c+0(FP), DI
	MOVQ cStride+8(FP), DX
	MOVQ a+16(FP), R8
	MOVQ aStride+24(FP), BX
	MOVQ b+32(FP), SI
	MOVQ bStride+40(FP), R12
	MOVQ depth+48(FP), CX
	LEAQ (BX)(BX*2), AX
	LEAQ (R8)(AX*1), R9
	LEAQ (R9)(AX*1), R10
	LEAQ (R10)(AX*1), R11
	ROWS12(LOAD512)

loop:
	VMOVUPS (SI), Z24
	VMOVUPS 64(SI), Z25
	ROWS12(PRODUCT512)
	ADDQ    R12, SI
	ADDQ    $4, R8
	ADDQ    $4, R9
	ADDQ    $4, R10
	ADDQ    $4, R11
	DECQ    CX
	JNZ     loop
	MOVQ    c+0(FP), DI
	ROWS12(STORE512)
	VZEROUPPER
	RET

// With 16 registers a tile takes four passes of three rows.
#define ROWS3(do) do((R8), Y0, Y1, Y2, Y3); do((R8)(BX*1), Y4, Y5, Y6, Y7); do((R8)(BX*2), Y8, Y9, Y10, Y11)
#define LOAD256(a, p, q, r, s) VMOVUPS (AX), p; VMOVUPS 32(AX), q; VMOVUPS 64(AX), r; VMOVUPS 96(AX), s; ADDQ DX, AX
#define STORE256(a, p, q, r, s) VMOVUPS p, (DI); VMOVUPS q, 32(DI); VMOVUPS r, 64(DI); VMOVUPS s, 96(DI); ADDQ DX, DI
#define COLUMN256(offset, p, q, r) \
	VMOVUPS offset(SI), Y15; VFMADD231PS Y15, Y12, p; VFMADD231PS Y15, Y13, q; VFMADD231PS Y15, Y14, r

TEXT ·tileAVX2(SB), NOSPLIT, $0-56
	MOVQ c+0(FP), DI
	MOVQ cStride+8(FP), DX
	MOVQ a+16(FP), R9
	MOVQ aStride+24(FP), BX
	MOVQ bStride+40(FP), R12
	MOVQ $4, R13

pass:
	MOVQ R9, R8
	MOVQ b+32(FP), SI
	MOVQ depth+48(FP), CX
	MOVQ DI, AX
	ROWS3(LOAD256)

loop:
	VBROADCASTSS (R8), Y12
	VBROADCASTSS (R8)(BX*1), Y13
	VBROADCASTSS (R8)(BX*2), Y14
	COLUMN256(0, Y0, Y4, Y8)
	COLUMN256(32, Y1, Y5, Y9)
	COLUMN256(64, Y2, Y6, Y10)
	COLUMN256(96, Y3, Y7, Y11)
	ADDQ         R12, SI
	ADDQ         $4, R8
	DECQ         CX
	JNZ          loop
	ROWS3(STORE256)
	LEAQ         (R9)(BX*2), R9
	ADDQ         BX, R9
	DECQ         R13
	JNZ          pass
	VZEROUPPER
	RET
