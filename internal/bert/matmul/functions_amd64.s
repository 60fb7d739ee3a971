//go:build !purego

#include "textflag.h"

// The plain twins of these routines are in functions.go. Counts are positive multiples of 32.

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

// ACROSS combines the eight values of Y0, and leaves the result in each of them.
#define ACROSS(op) \
	VPERM2F128 $1, Y0, Y0, Y1; op Y1, Y0, Y0; VPSHUFD $0x4e, Y0, Y1; op Y1, Y0, Y0; VPSHUFD $0xb1, Y0, Y1; op Y1, Y0, Y0

// A power of e is 2ⁿ·2ᶠ, for a whole n and an f of at most a half. A polynomial gives the second factor.
TEXT ·softmaxAVX2(SB), NOSPLIT, $0-24
	MOVQ         values+0(FP), DI
	MOVQ         count+8(FP), CX
	MOVQ         terms+16(FP), SI
	VBROADCASTSS (SI), Y3
	VBROADCASTSS 4(SI), Y4
	VBROADCASTSS 8(SI), Y5
	VBROADCASTSS 12(SI), Y6
	VBROADCASTSS 16(SI), Y7
	VBROADCASTSS 20(SI), Y8
	VBROADCASTSS 24(SI), Y9
	VBROADCASTSS 28(SI), Y10
	VBROADCASTSS 32(SI), Y11
	VMOVUPS      (DI), Y0
	XORQ         AX, AX

top:
	VMAXPS  (DI)(AX*4), Y0, Y0
	ADDQ    $8, AX
	CMPQ    AX, CX
	JL      top
	ACROSS(VMAXPS)
	VMOVAPS Y0, Y2
	VXORPS  Y0, Y0, Y0
	XORQ    AX, AX

power:
	VMOVUPS   (DI)(AX*4), Y13
	VSUBPS    Y2, Y13, Y13
	VMAXPS    Y11, Y13, Y13
	VMULPS    Y10, Y13, Y13
	VCVTPS2DQ Y13, Y12
	VCVTDQ2PS Y12, Y14
	VSUBPS    Y14, Y13, Y13
	VMOVAPS   Y3, Y14
	HORNER(Y4); HORNER(Y5); HORNER(Y6); HORNER(Y7); HORNER(Y8); HORNER(Y9)
	VPSLLD    $23, Y12, Y12 // into the exponent's bits
	VPADDD    Y12, Y14, Y14
	VMOVUPS   Y14, (DI)(AX*4)
	VADDPS    Y14, Y0, Y0
	ADDQ      $8, AX
	CMPQ      AX, CX
	JL        power
	ACROSS(VADDPS)
	VDIVPS    Y0, Y9, Y0    // the last term is 1
	XORQ      AX, AX

share:
	VMULPS  (DI)(AX*4), Y0, Y1
	VMOVUPS Y1, (DI)(AX*4)
	ADDQ    $8, AX
	CMPQ    AX, CX
	JL      share
	VZEROUPPER
	RET

#define EACH4(do) do(0, Y0); do(32, Y1); do(64, Y2); do(96, Y3)
#define CLEAR(offset, sum) VXORPS sum, sum, sum
#define SUM(offset, sum) VADDPS offset(DI)(AX*4), sum, sum
#define SQUARE(offset, sum) VSUBPS offset(DI)(AX*4), Y4, Y5; VFMADD231PS Y5, Y5, sum
#define MEAN VADDPS Y1, Y0, Y0; VADDPS Y3, Y2, Y2; VADDPS Y2, Y0, Y0; ACROSS(VADDPS); VDIVPS Y6, Y0, Y0

TEXT ·normaliseAVX2(SB), NOSPLIT, $0-36
	MOVQ         row+0(FP), DI
	MOVQ         scale+8(FP), SI
	MOVQ         shift+16(FP), DX
	MOVQ         count+24(FP), CX
	VMOVQ        CX, X6
	VPBROADCASTD X6, Y6
	VCVTDQ2PS    Y6, Y6
	EACH4(CLEAR)
	XORQ         AX, AX

mean:
	EACH4(SUM)
	ADDQ    $32, AX
	CMPQ    AX, CX
	JL      mean
	MEAN
	VMOVAPS Y0, Y4
	EACH4(CLEAR)
	XORQ    AX, AX

variance:
	EACH4(SQUARE)
	ADDQ         $32, AX
	CMPQ         AX, CX
	JL           variance
	MEAN
	VBROADCASTSS epsilon+32(FP), Y1
	VADDPS       Y1, Y0, Y0
	VSQRTPS      Y0, Y0
	VDIVPS       Y6, Y6, Y1 // 1
	VDIVPS       Y0, Y1, Y0
	XORQ         AX, AX

apply:
	VMOVUPS     (DI)(AX*4), Y1
	VSUBPS      Y4, Y1, Y1
	VMULPS      Y0, Y1, Y1
	VMOVUPS     (SI)(AX*4), Y2
	VFMADD213PS (DX)(AX*4), Y2, Y1
	VMOVUPS     Y1, (DI)(AX*4)
	ADDQ        $8, AX
	CMPQ        AX, CX
	JL          apply
	VZEROUPPER
	RET
