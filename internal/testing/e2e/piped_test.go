package e2e

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/testing/testbed"
)

// pipedRun is a scorer run that reads standard input by the hour, and writes one output to standard output.
type pipedRun struct {
	*exec.Cmd
	in    io.WriteCloser
	out   io.ReadCloser
	lines *bufio.Scanner
}

func startPipedRun(t *testing.T, piped, kept string) pipedRun {
	t.Helper()
	list := filepath.Join(t.TempDir(), "entities.jsonl")
	if err := os.WriteFile(list, []byte(`{"name":"Acme Corp"}`), 0o644); err != nil {
		t.Fatal(err)
	}
	cmd := testbed.Command(t, "scorer", "run", "--docs", "-", "--batch", "hour", "--entities", list, "--scenario", "central+relevant",
		"--out", "out.run", piped, "-", kept, "kept.jsonl")
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	watchdog := time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() })
	t.Cleanup(func() { watchdog.Stop() })
	return pipedRun{cmd, in, out, bufio.NewScanner(out)}
}

// send writes a story whose id is its hour.
func (r pipedRun) send(hour int) {
	fmt.Fprintf(r.in, `{"id":"%d","time":%q,"text":"Acme Corp opened plant number %d."}`+"\n",
		hour, time.Date(2024, 1, 1, hour, 0, 0, 0, time.UTC).Format(time.RFC3339), hour)
}

func (r pipedRun) expect(t *testing.T, hour int) {
	t.Helper()
	var score filter.Score
	if !r.lines.Scan() || json.Unmarshal(r.lines.Bytes(), &score) != nil || score.DocumentID != fmt.Sprint(hour) {
		t.Fatalf("want the line of hour %d, got %q", hour, r.lines.Text())
	}
}

func TestAPipeGetsEachBatchAsItCloses(t *testing.T) {
	for piped, kept := range map[string]string{"--scores": "--explain", "--explain": "--scores"} {
		run := startPipedRun(t, piped, kept)
		const hours = 300
		run.send(0)
		for hour := 1; hour < hours; hour++ {
			run.send(hour)
			run.expect(t, hour-1)
		}
		if _, err := os.Stat(filepath.Join(run.Dir, "kept.jsonl")); err == nil {
			t.Errorf("the file of %s appeared before the input's end", kept)
		}
		run.send(0) // The history has forgotten it by now.
		run.in.Close()
		run.expect(t, hours-1)
		if run.lines.Scan() {
			t.Errorf("%s wrote a repeat: %s", piped, run.lines.Text())
		}
		if err := run.Wait(); err != nil {
			t.Fatal(err)
		}
		if lines := strings.Count(string(contentOf(t, run.Dir, "kept.jsonl")), "\n"); lines != hours {
			t.Errorf("the file of %s has %d lines", kept, lines)
		}
	}
}

func TestAStoppedPipedRunLeavesNoFile(t *testing.T) {
	for name, stop := range map[string]func(pipedRun){
		"interrupted":     func(run pipedRun) { _ = run.Process.Signal(os.Interrupt) },
		"its reader gone": func(run pipedRun) { run.out.Close(); run.send(2) },
	} {
		run := startPipedRun(t, "--scores", "--explain")
		run.send(0)
		run.send(1)
		run.expect(t, 0)
		stop(run)
		_ = run.Wait()
		if left, err := os.ReadDir(run.Dir); err != nil || len(left) > 0 || run.ProcessState.ExitCode() != 1 {
			t.Errorf("%s: %v, and it left %v, %v", name, run.ProcessState, left, err)
		}
	}
}
