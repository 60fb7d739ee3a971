package testbed

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

var (
	binaryDir string
	builds    sync.Map // program name → func() error
)

// Main runs the tests of a package that calls Binary. Call it from TestMain.
func Main(m *testing.M) {
	var err error
	binaryDir, err = os.MkdirTemp("", "citestream-bin-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(binaryDir)
	m.Run()
}

// Binary installs cmd/<program>, once, and returns its path.
func Binary(t testing.TB, program string) string {
	t.Helper()
	if binaryDir == "" {
		t.Fatal("call testbed.Main from TestMain")
	}
	build, _ := builds.LoadOrStore(program, sync.OnceValue(func() error { return install(program) }))
	if err := build.(func() error)(); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(binaryDir, program)
}

func install(program string) error {
	// Listing the sources ties go test's result cache to them.
	err := filepath.WalkDir(Root(), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		return err
	})
	if err != nil {
		return err
	}
	cmd := exec.Command("go", "install", "-ldflags=-w", "./cmd/"+program)
	cmd.Dir = Root()
	cmd.Env = append(os.Environ(), "GOBIN="+binaryDir)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("go install %s: %w\n%s", program, err, out)
	}
	return nil
}

// Result is what a finished program left.
type Result struct {
	Stdout, Stderr string
	Exit           int
}

// Command prepares a program to run in an empty folder.
func Command(t testing.TB, program string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), Binary(t, program), args...)
	cmd.Dir = t.TempDir()
	return cmd
}

// Finish runs cmd to its end. A panic fails the test.
func Finish(t testing.TB, cmd *exec.Cmd) Result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	var exit *exec.ExitError
	if err := cmd.Run(); err != nil && !errors.As(err, &exit) {
		t.Fatal(err)
	}
	if strings.Contains(stderr.String(), "\ngoroutine ") {
		t.Fatalf("%v panicked:\n%s", cmd.Args, &stderr)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Run runs a program and requires that it succeeds.
func Run(t testing.TB, program string, args ...string) Result {
	t.Helper()
	result := Finish(t, Command(t, program, args...))
	if result.Exit != 0 {
		t.Fatalf("%s %v: exit %d\n%s", program, args, result.Exit, result.Stderr)
	}
	return result
}

// Refused runs a program and requires that exit code and that message.
func Refused(t testing.TB, exit int, message, program string, args ...string) {
	t.Helper()
	result := Finish(t, Command(t, program, args...))
	if result.Exit != exit || !strings.Contains(result.Stderr, message) {
		t.Errorf("%s %v: exit %d, want %d with %q\n%s", program, args, result.Exit, exit, message, result.Stderr)
	}
}
