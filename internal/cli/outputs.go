package cli

import (
	"os"
	"path/filepath"
	"slices"
)

// CheckOutputs refuses an output that would replace an input or another output,
// however the paths are spelt. Empty paths are flags that were not given.
func CheckOutputs(outputs []string, inputs ...string) error {
	for i, output := range outputs {
		if output == "" {
			continue
		}
		same := func(path string) bool { return sameFile(output, path) }
		if at := slices.IndexFunc(inputs, same); at >= 0 && output != "-" && inputs[at] != "-" {
			return Usagef("the output would replace the input %s: give it another name", inputs[at])
		}
		if slices.ContainsFunc(outputs[:i], same) {
			return Usagef("two outputs go to %s: give each its own file", output)
		}
	}
	return nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return infoA.Mode().IsRegular() && os.SameFile(infoA, infoB)
	}
	a, errA = filepath.Abs(a)
	b, errB = filepath.Abs(b)
	return errA == nil && errB == nil && a == b
}
