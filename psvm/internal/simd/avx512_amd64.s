//go:build !purego

#include "textflag.h"

// Each routine is specified by its field of Ops, and has a twin in plain.go.

// A panel's 128 sums live in Z0 to Z7.
#define EACH(do) \
	do(0, Z0); do(64, Z1); do(128, Z2); do(192, Z3); \
	do(256, Z4); do(320, Z5); do(384, Z6); do(448, Z7)
#define CLEAR(offset, sum) VPXORD sum, sum, sum
#define STORE(offset, sum) VMOVUPS sum, offset(DI)
#define PRODUCT(offset, sum) VFMADD231PS offset(DX), Z8, sum
#define SQUARE(offset, sum) VSUBPS offset(DX), Z8, Z9; VFMADD231PS Z9, Z9, sum

// FEATURE points DX at the panel's row at[AX], and spreads val[AX] over Z8.
#define FEATURE \
	MOVL (R8)(AX*4), DX; \
	LEAQ (SI)(DX*4), DX; \
	VBROADCASTSS (R9)(AX*4), Z8

TEXT ·dotsAVX512(SB), NOSPLIT, $0-80
	MOVQ dst+0(FP), DI
	MOVQ panel_base+8(FP), SI
	MOVQ at_base+32(FP), R8
	MOVQ val_base+56(FP), R9
	MOVQ val_len+64(FP), CX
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
	VZEROUPPER
	RET

// The sums of the three queries live in Z0 to Z23, their values in Z24 to Z26.
#define EACH3(do) \
	do(0, Z0, Z8, Z16); do(64, Z1, Z9, Z17); do(128, Z2, Z10, Z18); do(192, Z3, Z11, Z19); \
	do(256, Z4, Z12, Z20); do(320, Z5, Z13, Z21); do(384, Z6, Z14, Z22); do(448, Z7, Z15, Z23)
#define CLEAR3(offset, p, q, r) CLEAR(offset, p); CLEAR(offset, q); CLEAR(offset, r)
#define STORE3(offset, p, q, r) STORE(offset, p); STORE((512+offset), q); STORE((1024+offset), r)
#define PRODUCT3(offset, p, q, r) \
	VMOVUPS     offset(SI), Z27; \
	VFMADD231PS Z27, Z24, p; \
	VFMADD231PS Z27, Z25, q; \
	VFMADD231PS Z27, Z26, r

TEXT ·threeDotsAVX512(SB), NOSPLIT, $0-104
	MOVQ dst+0(FP), DI
	MOVQ panel_base+8(FP), SI
	MOVQ a_base+32(FP), R8
	MOVQ a_len+40(FP), CX
	MOVQ b_base+56(FP), R9
	MOVQ c_base+80(FP), R10
	EACH3(CLEAR3)
	XORQ AX, AX
	JMP  test

loop:
	VBROADCASTSS (R8)(AX*4), Z24
	VBROADCASTSS (R9)(AX*4), Z25
	VBROADCASTSS (R10)(AX*4), Z26
	EACH3(PRODUCT3)
	ADDQ         $512, SI
	INCQ         AX

test:
	CMPQ AX, CX
	JLT  loop
	EACH3(STORE3)
	VZEROUPPER
	RET

TEXT ·distancesAVX512(SB), NOSPLIT, $0-80
	MOVQ dst+0(FP), DI
	MOVQ panel_base+8(FP), SI
	MOVQ at_base+32(FP), R8
	MOVQ val_base+56(FP), R9
	MOVQ val_len+64(FP), CX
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
	VZEROUPPER
	RET

TEXT ·sqrtAVX512(SB), NOSPLIT, $0-24
	MOVQ v_base+0(FP), DI
	MOVQ v_len+8(FP), CX
	JMP  test

loop:
	VSQRTPS (DI), Z0
	VMOVUPS Z0, (DI)
	ADDQ    $64, DI

test:
	SUBQ $16, CX
	JGE  loop
	VZEROUPPER
	RET

// exp(-γv) = 2^t = 2^floor(t) · 2^r, with 2^r from a polynomial.
TEXT ·decayAVX512(SB), NOSPLIT, $0-28
	MOVQ         v_base+0(FP), DI
	MOVQ         v_len+8(FP), CX
	VMOVSS       gamma+24(FP), X8
	VMULSS       ·minusLog2E(SB), X8, X8
	VBROADCASTSS X8, Z8
	VBROADCASTSS ·lowestPower(SB), Z9
	VPXORD       Z7, Z7, Z7
	VBROADCASTSS ·exp2Terms+0(SB), Z16
	VBROADCASTSS ·exp2Terms+4(SB), Z17
	VBROADCASTSS ·exp2Terms+8(SB), Z18
	VBROADCASTSS ·exp2Terms+12(SB), Z19
	VBROADCASTSS ·exp2Terms+16(SB), Z20
	VBROADCASTSS ·exp2Terms+20(SB), Z21
	VBROADCASTSS ·exp2Terms+24(SB), Z22
	JMP          test

loop:
	VMAXPS      (DI), Z7, Z0     // keeps a NaN
	VMULPS      Z8, Z0, Z0       // t
	VCMPPS      $0x1e, Z9, Z0, K1 // t > lowestPower, false for NaN
	VREDUCEPS   $9, Z0, Z1       // r
	VMOVAPS     Z22, Z2
	VFMADD213PS Z21, Z1, Z2
	VFMADD213PS Z20, Z1, Z2
	VFMADD213PS Z19, Z1, Z2
	VFMADD213PS Z18, Z1, Z2
	VFMADD213PS Z17, Z1, Z2
	VFMADD213PS Z16, Z1, Z2
	VSCALEFPS.Z Z0, Z2, K1, Z2
	VMOVUPS     Z2, (DI)
	ADDQ        $64, DI

test:
	SUBQ $16, CX
	JGE  loop
	VZEROUPPER
	RET

TEXT ·addScaledAVX512(SB), NOSPLIT, $0-56
	MOVQ         dst_base+0(FP), DI
	MOVQ         dst_len+8(FP), CX
	MOVQ         x_base+24(FP), SI
	VBROADCASTSD a+48(FP), Z8
	JMP          test

loop:
	VCVTPS2PD   (SI), Z0
	VCVTPS2PD   32(SI), Z1
	VFMADD213PD (DI), Z8, Z0
	VFMADD213PD 64(DI), Z8, Z1
	VMOVUPD     Z0, (DI)
	VMOVUPD     Z1, 64(DI)
	ADDQ        $64, SI
	ADDQ        $128, DI

test:
	SUBQ $16, CX
	JGE  loop
	VZEROUPPER
	RET

TEXT ·dotAVX512(SB), NOSPLIT, $0-56
	MOVQ   w_base+0(FP), DI
	MOVQ   w_len+8(FP), CX
	MOVQ   x_base+24(FP), SI
	VPXORD Z0, Z0, Z0
	VPXORD Z1, Z1, Z1
	JMP    test

loop:
	VCVTPS2PD   (SI), Z2
	VCVTPS2PD   32(SI), Z3
	VFMADD231PD (DI), Z2, Z0
	VFMADD231PD 64(DI), Z3, Z1
	ADDQ        $64, SI
	ADDQ        $128, DI

test:
	SUBQ          $16, CX
	JGE           loop
	VADDPD        Z1, Z0, Z0
	VEXTRACTF64X4 $1, Z0, Y1
	VADDPD        Y1, Y0, Y0
	VEXTRACTF128  $1, Y0, X1
	VADDPD        X1, X0, X0
	VHADDPD       X0, X0, X0
	VMOVSD        X0, ret+48(FP)
	VZEROUPPER
	RET

// The scans keep each lane's maximum in Z8 and its index in Z9. Z10 holds the
// current indexes and AX their first.
#define START_SCAN \
	VMOVDQU32    ·laneNumbers(SB), Z10; \
	VPBROADCASTD ·sixteen(SB), Z11; \
	VPXORD       Z9, Z9, Z9; \
	XORQ         AX, AX

#define TRACK(value) \
	VCMPPS    $0x1e, Z8, value, K1; \
	VMAXPS    Z8, value, Z8; \
	VMOVDQA32 Z10, K1, Z9; \
	VPADDD    Z11, Z10, Z10; \
	ADDQ      $16, AX

// FOLD leaves op over all lanes of v in every lane of out.
#define FOLD(op, v, out) \
	VSHUFF64X2 $0x4e, v, v, Z3; op Z3, v, out; \
	VSHUFF64X2 $0xb1, out, out, Z3; op Z3, out, out; \
	VPERMILPS  $0x4e, out, Z3; op Z3, out, out; \
	VPERMILPS  $0xb1, out, Z3; op Z3, out, out

// END_SCAN leaves the maximum in X0 and its first index in AX.
#define END_SCAN \
	FOLD(VMAXPS, Z8, Z0); \
	VCMPPS    $4, Z0, Z8, K1; \
	VMOVDQA32 Z10, K1, Z9; \
	FOLD(VPMINUD, Z9, Z1); \
	VMOVD     X1, AX

// GAIN takes a violation in Z0 and a curvature in Z1. The reciprocal is good to
// 14 bits, which is ample for choosing a step.
#define GAIN \
	VMAXPS   Z7, Z0, Z0; \
	VMAXPS   Z0, Z12, Z12; \
	VMAXPS   Z13, Z1, Z1; \
	VRCP14PS Z1, Z1; \
	VMULPS   Z0, Z0, Z0; \
	VMULPS   Z1, Z0, Z0; \
	TRACK(Z0)

#define START_GAIN \
	VPXORD       Z7, Z7, Z7; \
	VPXORD       Z8, Z8, Z8; \
	VPXORD       Z12, Z12, Z12; \
	VBROADCASTSS ·tau(SB), Z13; \
	START_SCAN

TEXT ·stepAVX512(SB), NOSPLIT, $0-116
	MOVQ         g_base+0(FP), DI
	MOVQ         g_len+8(FP), CX
	MOVQ         ki_base+24(FP), R8
	MOVQ         kj_base+48(FP), R9
	MOVQ         up_base+72(FP), R10
	VBROADCASTSS delta+96(FP), Z6
	VBROADCASTSS ·minusInfinity(SB), Z8
	START_SCAN
	JMP          test

loop:
	VMOVUPS      (R8)(AX*4), Z0
	VSUBPS       (R9)(AX*4), Z0, Z0
	VFNMADD213PS (DI)(AX*4), Z6, Z0
	VMOVUPS      Z0, (DI)(AX*4)
	VADDPS       (R10)(AX*4), Z0, Z0
	TRACK(Z0)

test:
	CMPQ   AX, CX
	JLT    loop
	END_SCAN
	MOVQ   AX, i+104(FP)
	VMOVSS X0, top+112(FP)
	VZEROUPPER
	RET

TEXT ·partnerAVX512(SB), NOSPLIT, $0-120
	MOVQ         g_base+0(FP), DI
	MOVQ         g_len+8(FP), CX
	MOVQ         low_base+24(FP), R8
	MOVQ         diag_base+48(FP), R9
	MOVQ         ki_base+72(FP), R10
	VBROADCASTSS top+96(FP), Z4
	VBROADCASTSS dii+100(FP), Z5
	VBROADCASTSS ·two(SB), Z6
	START_GAIN
	JMP          test

loop:
	VSUBPS       (DI)(AX*4), Z4, Z0
	VSUBPS       (R8)(AX*4), Z0, Z0
	VADDPS       (R9)(AX*4), Z5, Z1
	VFNMADD231PS (R10)(AX*4), Z6, Z1
	GAIN

test:
	CMPQ   AX, CX
	JLT    loop
	END_SCAN
	FOLD(VMAXPS, Z12, Z2)
	MOVQ   AX, j+104(FP)
	VMOVSS X0, gain+112(FP)
	VMOVSS X2, violation+116(FP)
	VZEROUPPER
	RET

TEXT ·singleAVX512(SB), NOSPLIT, $0-112
	MOVQ g_base+0(FP), DI
	MOVQ g_len+8(FP), CX
	MOVQ up_base+24(FP), R8
	MOVQ low_base+48(FP), R9
	MOVQ diag_base+72(FP), R10
	START_GAIN
	JMP  test

loop:
	VMOVUPS (DI)(AX*4), Z1
	VADDPS  (R8)(AX*4), Z1, Z0
	VADDPS  (R9)(AX*4), Z1, Z1
	VSUBPS  Z1, Z7, Z1
	VMAXPS  Z1, Z0, Z0
	VMOVUPS (R10)(AX*4), Z1
	GAIN

test:
	CMPQ   AX, CX
	JLT    loop
	END_SCAN
	FOLD(VMAXPS, Z12, Z2)
	MOVQ   AX, h+96(FP)
	VMOVSS X0, gain+104(FP)
	VMOVSS X2, violation+108(FP)
	VZEROUPPER
	RET
