//go:build !amd64 || purego

package matmul

func accelerated() []kernel { return nil }

func fastestRoutines() integerRoutines { return plainRoutines }
