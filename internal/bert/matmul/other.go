//go:build !amd64 || purego

package matmul

func accelerated() []kernel { return nil }

func acceleratedIntegers() []integerKernel { return nil }

func fastestFunctions() rowFunctions { return plainFunctions }
