//go:build !purego

#include "textflag.h"

// func fold(register uint64, data []byte, multipliers *[2]uint64) (low, high uint64)
TEXT ·fold(SB), NOSPLIT, $0-56
	MOVQ  register+0(FP), X0
	MOVQ  data_base+8(FP), SI
	MOVQ  data_len+16(FP), CX
	MOVQ  multipliers+32(FP), AX
	MOVOU (AX), X3
	MOVOU (SI), X1
	PXOR  X1, X0

next:
	ADDQ      $16, SI
	SUBQ      $16, CX
	JZ        done
	MOVOU     (SI), X1
	MOVO      X0, X2
	PCLMULQDQ $0x00, X3, X0
	PCLMULQDQ $0x11, X3, X2
	PXOR      X1, X0
	PXOR      X2, X0
	JMP       next

done:
	MOVQ   X0, low+40(FP)
	PSRLDQ $8, X0
	MOVQ   X0, high+48(FP)
	RET
