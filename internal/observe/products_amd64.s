//go:build !purego

#include "textflag.h"
#include "go_asm.h"

// EIGHT multiplies the weights of eight of the gist's terms, from term i on, by the probe's weights for them.
#define EIGHT(i, product) \
	VPMOVZXWD  (Gist_Terms+2*i)(SI), Y3;  \
	VPMOVZXBD  (Gist_Weights+i)(SI), Y4;  \
	VPCMPEQD   Y5, Y5, Y5;                \
	VPXOR      product, product, product; \
	VPGATHERDD Y5, (DX)(Y3*1), product;   \
	VPAND      Y6, product, product;      \
	VPMADDWD   Y4, product, product

// func productsAVX2(sums *int32, gists *Gist, count int, weights *uint8)
TEXT ·productsAVX2(SB), NOSPLIT, $0-32
	MOVQ     sums+0(FP), DI
	MOVQ     gists+8(FP), SI
	MOVQ     count+16(FP), CX
	MOVQ     weights+24(FP), DX
	VPCMPEQD Y6, Y6, Y6
	VPSRLD   $24, Y6, Y6 // A gather reads four bytes, and this mask keeps the first.

next:
	EIGHT(0, Y0)
	EIGHT(8, Y1)
	EIGHT(16, Y2)
	VPADDD       Y1, Y0, Y0
	VPADDD       Y2, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPADDD       X1, X0, X0
	VPSHUFD      $0x4e, X0, X1
	VPADDD       X1, X0, X0
	VPSHUFD      $0xb1, X0, X1
	VPADDD       X1, X0, X0
	VMOVD        X0, (DI)
	ADDQ         $Gist__size, SI
	ADDQ         $4, DI
	DECQ         CX
	JNZ          next
	VZEROUPPER
	RET
