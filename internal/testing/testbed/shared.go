// Package testbed gives tests the shared data sets and the real binaries.
package testbed

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Root returns the folder that holds go.mod.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

// Shared returns the path of a file under ../shared/data. Without that file
// the test is skipped, or fails when CI=true.
func Shared(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root(), "..", "shared", "data", filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		if os.Getenv("CI") == "true" {
			t.Fatalf("CI needs the third-party data in ../shared: %v", err)
		}
		t.Skipf("needs ../shared/data/%s, third-party data that is not part of the project", name)
	}
	return path
}

// WriteFile writes content to a new temporary folder and returns its path.
func WriteFile(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}
