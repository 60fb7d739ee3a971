//go:build !linux && !purego

package matmul

func mayUseAMX() bool { return false }
