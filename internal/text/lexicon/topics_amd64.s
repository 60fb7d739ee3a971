//go:build !purego

#include "textflag.h"

// ADD adds eight values of the vector at AX, times the weight in Y6, to a sum.
#define ADD(offset, sum) \
	VPMOVSXBD offset(AX), Y7; \
	VPMULLD   Y6, Y7, Y7;     \
	VPADDD    Y7, sum, sum

// func sumVectorsAVX2(sum *[48]int32, vectors *byte, uses *Use, count int)
TEXT ·sumVectorsAVX2(SB), NOSPLIT, $0-32
	MOVQ sum+0(FP), DI
	MOVQ vectors+8(FP), BX
	MOVQ uses+16(FP), SI
	MOVQ count+24(FP), CX
	VMOVDQU 0(DI), Y0
	VMOVDQU 32(DI), Y1
	VMOVDQU 64(DI), Y2
	VMOVDQU 96(DI), Y3
	VMOVDQU 128(DI), Y4
	VMOVDQU 160(DI), Y5

next:
	MOVL         (SI), AX
	IMULQ        $48, AX
	LEAQ         -48(BX)(AX*1), AX
	VPBROADCASTD 4(SI), Y6
	ADD(0, Y0)
	ADD(8, Y1)
	ADD(16, Y2)
	ADD(24, Y3)
	ADD(32, Y4)
	ADD(40, Y5)
	ADDQ         $8, SI
	DECQ         CX
	JNZ          next

	VMOVDQU Y0, 0(DI)
	VMOVDQU Y1, 32(DI)
	VMOVDQU Y2, 64(DI)
	VMOVDQU Y3, 96(DI)
	VMOVDQU Y4, 128(DI)
	VMOVDQU Y5, 160(DI)
	VZEROUPPER
	RET
