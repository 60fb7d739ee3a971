//go:build !purego

#include "textflag.h"

// Each routine is specified by its field of Ops, and has a twin in plain.go.

// The sums of half a panel live in Y0 to Y7, and BX counts the halves.
#define EACH(do) \
	do(0, Y0); do(32, Y1); do(64, Y2); do(96, Y3); \
	do(128, Y4); do(160, Y5); do(192, Y6); do(224, Y7)
#define CLEAR(offset, sum) VPXOR  sum, sum, sum
#define STORE(offset, sum) VMOVUPS sum, offset(DI)
#define PRODUCT(offset, sum) VFMADD231PS offset(DX), Y8, sum
#define SQUARE(offset, sum) VSUBPS offset(DX), Y8, Y9; VFMADD231PS Y9, Y9, sum

// FEATURE points DX at the panel's row at[AX], and spreads val[AX] over Y8.
#define FEATURE \
	MOVL (R8)(AX*4), DX; \
	LEAQ (SI)(DX*4), DX; \
	VBROADCASTSS (R9)(AX*4), Y8

TEXT ·dotsAVX2(SB), NOSPLIT, $0-80
	MOVQ dst+0(FP), DI
	MOVQ panel_base+8(FP), SI
	MOVQ at_base+32(FP), R8
	MOVQ val_base+56(FP), R9
	MOVQ val_len+64(FP), CX
	MOVQ $2, BX

half:
	EACH(CLEAR)
	XORQ AX, AX
	JMP  test

loop:
	FEATURE
	EACH(PRODUCT)
	INCQ AX

test:
	CMPQ AX, CX
	JLT  loop
	EACH(STORE)
	ADDQ $256, SI
	ADDQ $256, DI
	DECQ BX
	JNZ  half
	VZEROUPPER
	RET

TEXT ·distancesAVX2(SB), NOSPLIT, $0-80
	MOVQ dst+0(FP), DI
	MOVQ panel_base+8(FP), SI
	MOVQ at_base+32(FP), R8
	MOVQ val_base+56(FP), R9
	MOVQ val_len+64(FP), CX
	MOVQ $2, BX

half:
	EACH(CLEAR)
	XORQ AX, AX
	JMP  test

loop:
	FEATURE
	EACH(SQUARE)
	INCQ AX

test:
	CMPQ AX, CX
	JLT  loop
	EACH(STORE)
	ADDQ $256, SI
	ADDQ $256, DI
	DECQ BX
	JNZ  half
	VZEROUPPER
	RET

TEXT ·sqrtAVX2(SB), NOSPLIT, $0-24
	MOVQ v_base+0(FP), DI
	MOVQ v_len+8(FP), CX
	JMP  test

loop:
	VSQRTPS (DI), Y0
	VMOVUPS Y0, (DI)
	ADDQ    $32, DI

test:
	SUBQ $8, CX
	JGE  loop
	VZEROUPPER
	RET

// exp(-γv) = 2^t = 2^floor(t) · 2^r, with 2^r from a polynomial.
TEXT ·decayAVX2(SB), NOSPLIT, $0-28
	MOVQ         v_base+0(FP), DI
	MOVQ         v_len+8(FP), CX
	VMOVSS       gamma+24(FP), X8
	VMULSS       ·minusLog2E(SB), X8, X8
	VBROADCASTSS X8, Y8
	VBROADCASTSS ·lowestPower(SB), Y9
	VPXOR        Y7, Y7, Y7
	VBROADCASTSS ·exp2Terms+0(SB), Y4
	VBROADCASTSS ·exp2Terms+4(SB), Y5
	VBROADCASTSS ·exp2Terms+8(SB), Y6
	VBROADCASTSS ·exp2Terms+12(SB), Y10
	VBROADCASTSS ·exp2Terms+16(SB), Y11
	VBROADCASTSS ·exp2Terms+20(SB), Y12
	VBROADCASTSS ·exp2Terms+24(SB), Y13
	JMP          test

loop:
	VMAXPS      (DI), Y7, Y0      // keeps a NaN
	VMULPS      Y8, Y0, Y0        // t
	VCMPPS      $0x1e, Y9, Y0, Y3 // t > lowestPower, false for NaN
	VROUNDPS    $9, Y0, Y2
	VSUBPS      Y2, Y0, Y1        // r
	VCVTPS2DQ   Y2, Y0
	VPSLLD      $23, Y0, Y0       // floor(t), placed as an exponent
	VMOVAPS     Y13, Y2
	VFMADD213PS Y12, Y1, Y2
	VFMADD213PS Y11, Y1, Y2
	VFMADD213PS Y10, Y1, Y2
	VFMADD213PS Y6, Y1, Y2
	VFMADD213PS Y5, Y1, Y2
	VFMADD213PS Y4, Y1, Y2
	VPADDD      Y0, Y2, Y2
	VANDPS      Y3, Y2, Y2
	VMOVUPS     Y2, (DI)
	ADDQ        $32, DI

test:
	SUBQ $8, CX
	JGE  loop
	VZEROUPPER
	RET

TEXT ·addScaledAVX2(SB), NOSPLIT, $0-56
	MOVQ         dst_base+0(FP), DI
	MOVQ         dst_len+8(FP), CX
	MOVQ         x_base+24(FP), SI
	VBROADCASTSD a+48(FP), Y8
	JMP          test

loop:
	VCVTPS2PD   (SI), Y0
	VCVTPS2PD   16(SI), Y1
	VFMADD213PD (DI), Y8, Y0
	VFMADD213PD 32(DI), Y8, Y1
	VMOVUPD     Y0, (DI)
	VMOVUPD     Y1, 32(DI)
	ADDQ        $32, SI
	ADDQ        $64, DI

test:
	SUBQ $8, CX
	JGE  loop
	VZEROUPPER
	RET

TEXT ·dotAVX2(SB), NOSPLIT, $0-56
	MOVQ   w_base+0(FP), DI
	MOVQ   w_len+8(FP), CX
	MOVQ   x_base+24(FP), SI
	VPXOR  Y0, Y0, Y0
	VPXOR  Y1, Y1, Y1
	JMP    test

loop:
	VCVTPS2PD   (SI), Y2
	VCVTPS2PD   16(SI), Y3
	VFMADD231PD (DI), Y2, Y0
	VFMADD231PD 32(DI), Y3, Y1
	ADDQ        $32, SI
	ADDQ        $64, DI

test:
	SUBQ          $8, CX
	JGE           loop
	VADDPD        Y1, Y0, Y0
	VEXTRACTF128  $1, Y0, X1
	VADDPD        X1, X0, X0
	VHADDPD       X0, X0, X0
	VMOVSD        X0, ret+48(FP)
	VZEROUPPER
	RET

// The scans keep each lane's maximum in Y8 and its index in Y9. Y10 holds the
// current indexes and AX their first.
#define START_SCAN \
	VMOVDQU      ·laneNumbers(SB), Y10; \
	VPBROADCASTD ·eight(SB), Y11; \
	VPXOR        Y9, Y9, Y9; \
	XORQ         AX, AX

#define TRACK(value) \
	VCMPPS    $0x1e, Y8, value, Y3; \
	VMAXPS    Y8, value, Y8; \
	VBLENDVPS Y3, Y10, Y9, Y9; \
	VPADDD    Y11, Y10, Y10; \
	ADDQ      $8, AX

// FOLD leaves op over all lanes of v in every lane of out.
#define FOLD(op, v, out) \
	VPERM2F128 $1, v, v, Y3; op Y3, v, out; \
	VPERMILPS  $0x4e, out, Y3; op Y3, out, out; \
	VPERMILPS  $0xb1, out, Y3; op Y3, out, out

// END_SCAN leaves the maximum in X0 and its first index in AX.
#define END_SCAN \
	FOLD(VMAXPS, Y8, Y0); \
	VCMPPS    $4, Y0, Y8, Y3; \
	VBLENDVPS Y3, Y10, Y9, Y9; \
	FOLD(VPMINUD, Y9, Y1); \
	VMOVD     X1, AX

// GAIN takes a violation in Y0 and a curvature in Y1.
#define GAIN \
	VMAXPS   Y7, Y0, Y0; \
	VMAXPS   Y0, Y12, Y12; \
	VMAXPS   Y13, Y1, Y1; \
	VMULPS   Y0, Y0, Y0; \
	VDIVPS   Y1, Y0, Y0; \
	TRACK(Y0)

#define START_GAIN \
	VPXOR        Y7, Y7, Y7; \
	VPXOR        Y8, Y8, Y8; \
	VPXOR        Y12, Y12, Y12; \
	VBROADCASTSS ·tau(SB), Y13; \
	START_SCAN

TEXT ·stepAVX2(SB), NOSPLIT, $0-116
	MOVQ         g_base+0(FP), DI
	MOVQ         g_len+8(FP), CX
	MOVQ         ki_base+24(FP), R8
	MOVQ         kj_base+48(FP), R9
	MOVQ         up_base+72(FP), R10
	VBROADCASTSS delta+96(FP), Y6
	VBROADCASTSS ·minusInfinity(SB), Y8
	START_SCAN
	JMP          test

loop:
	VMOVUPS      (R8)(AX*4), Y0
	VSUBPS       (R9)(AX*4), Y0, Y0
	VFNMADD213PS (DI)(AX*4), Y6, Y0
	VMOVUPS      Y0, (DI)(AX*4)
	VADDPS       (R10)(AX*4), Y0, Y0
	TRACK(Y0)

test:
	CMPQ   AX, CX
	JLT    loop
	END_SCAN
	MOVQ   AX, i+104(FP)
	VMOVSS X0, top+112(FP)
	VZEROUPPER
	RET

TEXT ·partnerAVX2(SB), NOSPLIT, $0-120
	MOVQ         g_base+0(FP), DI
	MOVQ         g_len+8(FP), CX
	MOVQ         low_base+24(FP), R8
	MOVQ         diag_base+48(FP), R9
	MOVQ         ki_base+72(FP), R10
	VBROADCASTSS top+96(FP), Y4
	VBROADCASTSS dii+100(FP), Y5
	VBROADCASTSS ·two(SB), Y6
	START_GAIN
	JMP          test

loop:
	VSUBPS       (DI)(AX*4), Y4, Y0
	VSUBPS       (R8)(AX*4), Y0, Y0
	VADDPS       (R9)(AX*4), Y5, Y1
	VFNMADD231PS (R10)(AX*4), Y6, Y1
	GAIN

test:
	CMPQ   AX, CX
	JLT    loop
	END_SCAN
	FOLD(VMAXPS, Y12, Y2)
	MOVQ   AX, j+104(FP)
	VMOVSS X0, gain+112(FP)
	VMOVSS X2, violation+116(FP)
	VZEROUPPER
	RET

TEXT ·singleAVX2(SB), NOSPLIT, $0-112
	MOVQ g_base+0(FP), DI
	MOVQ g_len+8(FP), CX
	MOVQ up_base+24(FP), R8
	MOVQ low_base+48(FP), R9
	MOVQ diag_base+72(FP), R10
	START_GAIN
	JMP  test

loop:
	VMOVUPS (DI)(AX*4), Y1
	VADDPS  (R8)(AX*4), Y1, Y0
	VADDPS  (R9)(AX*4), Y1, Y1
	VSUBPS  Y1, Y7, Y1
	VMAXPS  Y1, Y0, Y0
	VMOVUPS (R10)(AX*4), Y1
	GAIN

test:
	CMPQ   AX, CX
	JLT    loop
	END_SCAN
	FOLD(VMAXPS, Y12, Y2)
	MOVQ   AX, h+96(FP)
	VMOVSS X0, gain+104(FP)
	VMOVSS X2, violation+108(FP)
	VZEROUPPER
	RET
