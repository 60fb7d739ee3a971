//go:build !purego

package matmul

import "golang.org/x/sys/unix"

// mayUseAMX asks Linux to keep the tile registers for this process. Without that, the first AMX instruction is a fault.
func mayUseAMX() bool {
	const requestPermission, tileData = 0x1023, 18
	_, _, errno := unix.Syscall(unix.SYS_ARCH_PRCTL, requestPermission, tileData, 0)
	return errno == 0
}
