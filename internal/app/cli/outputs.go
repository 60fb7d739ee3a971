package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// CheckOutputs refuses an output that would replace an input or another output,
// or join a folder of input, however the paths are spelt. Empty paths are flags
// that were not given.
func CheckOutputs(outputs []string, inputs ...string) error {
	for i, output := range outputs {
		if output == "" {
			continue
		}
		same := func(path string) bool { return sameFile(output, path) }
		if at := slices.IndexFunc(inputs, same); at >= 0 && output != "-" && inputs[at] != "-" {
			return Usagef("the output would replace the input %s: give it another name", inputs[at])
		}
		if at := slices.IndexFunc(inputs, func(folder string) bool { return isIn(folder, output) }); at >= 0 {
			return Usagef("%s would be read as input the next time: write it outside %s", output, inputs[at])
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

// isIn reports whether reading a folder would find path, which need not exist yet.
func isIn(folder, path string) bool {
	wanted, err := os.Stat(folder)
	if err != nil || !wanted.IsDir() || path == "-" {
		return false
	}
	for path, err = filepath.Abs(path); err == nil && path != filepath.Dir(path); path = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && os.SameFile(wanted, info) {
			return true
		}
		if strings.HasPrefix(filepath.Base(path), ".") {
			break
		}
	}
	return false
}
