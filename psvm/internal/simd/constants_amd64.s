//go:build !purego

#include "textflag.h"

// The numbers 0 to 15, as int32.
DATA ·laneNumbers+0(SB)/8, $0x0000000100000000
DATA ·laneNumbers+8(SB)/8, $0x0000000300000002
DATA ·laneNumbers+16(SB)/8, $0x0000000500000004
DATA ·laneNumbers+24(SB)/8, $0x0000000700000006
DATA ·laneNumbers+32(SB)/8, $0x0000000900000008
DATA ·laneNumbers+40(SB)/8, $0x0000000b0000000a
DATA ·laneNumbers+48(SB)/8, $0x0000000d0000000c
DATA ·laneNumbers+56(SB)/8, $0x0000000f0000000e
GLOBL ·laneNumbers(SB), RODATA|NOPTR, $64

// The coefficients of a least-squares fit to 2^r on [0, 1], lowest first. Its
// relative error is 2e-9, well under the rounding of float32.
DATA ·exp2Terms+0(SB)/4, $1.0
DATA ·exp2Terms+4(SB)/4, $0.6931470423
DATA ·exp2Terms+8(SB)/4, $0.2402293257
DATA ·exp2Terms+12(SB)/4, $0.05548521721
DATA ·exp2Terms+16(SB)/4, $0.009675539485
DATA ·exp2Terms+20(SB)/4, $0.001246730514
DATA ·exp2Terms+24(SB)/4, $0.0002161407972
GLOBL ·exp2Terms(SB), RODATA|NOPTR, $28

#define CONSTANT(name, value) \
	DATA name(SB)/4, value; \
	GLOBL name(SB), RODATA|NOPTR, $4

CONSTANT(·minusLog2E, $-1.4426950409)
CONSTANT(·lowestPower, $-72.134752) // -vanishing·log₂e
CONSTANT(·minusInfinity, $0xff800000)
CONSTANT(·tau, $1e-12)
CONSTANT(·two, $2.0)
CONSTANT(·eight, $8)
CONSTANT(·sixteen, $16)
