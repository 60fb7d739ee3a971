package kafkatest

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/citestream/citestream/internal/testing/testbed"
)

// Process is a program that runs beside the test, and at most as long.
type Process struct {
	t       testing.TB
	cmd     *exec.Cmd
	logPath string
	exited  chan struct{}
}

// Spawn starts a command from testbed.Command.
func Spawn(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{t, cmd, filepath.Join(t.TempDir(), "log"), make(chan struct{})}
	log, err := os.Create(p.logPath)
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = cmd.Wait() // Exit reports the outcome
		close(p.exited)
	}()
	t.Cleanup(func() {
		p.Kill()
		if t.Failed() {
			t.Logf("%v:\n%s", cmd.Args, p.Log())
		}
	})
	return p
}

// Log returns what the program has printed.
func (p *Process) Log() string {
	log, _ := os.ReadFile(p.logPath)
	return string(log)
}

// AwaitLog waits until the program has printed a text.
func (p *Process) AwaitLog(text string) {
	p.t.Helper()
	Eventually(p.t, "the log has "+text, func() bool {
		select {
		case <-p.exited:
			if !strings.Contains(p.Log(), text) {
				p.t.Fatalf("%v ended without logging %q", p.cmd.Args, text)
			}
		default:
		}
		return strings.Contains(p.Log(), text)
	})
}

// Kill is kill -9.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // it may have ended
	<-p.exited
}

// Signal fails the test if the program has ended.
func (p *Process) Signal(signal syscall.Signal) {
	p.t.Helper()
	if err := p.cmd.Process.Signal(signal); err != nil {
		p.t.Fatalf("%v: %v", p.cmd.Args, err)
	}
}

// Terminate sends SIGTERM, and requires success.
func (p *Process) Terminate() {
	p.t.Helper()
	p.Signal(syscall.SIGTERM)
	p.Succeed()
}

// PeakMemory returns the most bytes that the running program has had in memory. It needs Linux.
func (p *Process) PeakMemory() int {
	p.t.Helper()
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	match := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status)
	if match == nil {
		p.t.Skip("this system does not tell a process's peak memory")
	}
	kilobytes, _ := strconv.Atoi(string(match[1])) // it is all digits
	return kilobytes << 10
}

// Exit waits for the program's end, and returns its exit code.
func (p *Process) Exit() int {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(5 * time.Minute):
		p.t.Fatalf("%v does not end", p.cmd.Args)
	}
	return p.cmd.ProcessState.ExitCode()
}

// Succeed waits for the program's end, and requires success.
func (p *Process) Succeed() {
	p.t.Helper()
	if code := p.Exit(); code != 0 {
		p.t.Fatalf("%v: exit %d", p.cmd.Args, code)
	}
}

// Get asks a stage's metrics server.
func (p *Process) Get(path string) (status int, body string) {
	p.t.Helper()
	p.AwaitLog("/metrics at http://")
	response, err := http.Get(regexp.MustCompile(`/metrics at (http://127\.0\.0\.1:\d+)`).FindStringSubmatch(p.Log())[1] + path)
	if err != nil {
		p.t.Fatal(err)
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		p.t.Fatal(err)
	}
	return response.StatusCode, string(content)
}

// Metric returns the sum of a stage's series of that name, which must have one.
func (p *Process) Metric(name string) (sum float64) {
	p.t.Helper()
	_, page := p.Get("/metrics")
	series := regexp.MustCompile(`(?m)^citestream_`+name+`\{.*\} (\S+)$`).FindAllStringSubmatch(page, -1)
	if series == nil {
		p.t.Fatalf("there is no metric %s:\n%s", name, page)
	}
	for _, match := range series {
		value, err := strconv.ParseFloat(match[1], 64)
		if err != nil {
			p.t.Fatal(err)
		}
		sum += value
	}
	return sum
}

// Broker is the real one that scripts/kafka has started.
type Broker struct {
	Port int
	// Dir has its certificate, key and password.
	Dir string
}

// RealBroker fails the test if no broker is running.
func RealBroker(t testing.TB) Broker {
	t.Helper()
	port, dir, _ := strings.Cut(strings.TrimSpace(Script(t, "status")), " ")
	number, err := strconv.Atoi(port)
	if err != nil {
		t.Fatal(err)
	}
	return Broker{number, dir}
}

// Address returns that of listener 0 (plain), 1 (SASL over TLS) or 2 (client certificates).
func (b Broker) Address(listener int) string { return "127.0.0.1:" + strconv.Itoa(b.Port+listener) }

// Script runs scripts/kafka, with further variables in its environment.
func Script(t testing.TB, command string, variables ...string) string {
	t.Helper()
	cmd := exec.Command(filepath.Join(testbed.Root(), "scripts", "kafka"), strings.Fields(command)...)
	cmd.Env = append(os.Environ(), variables...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("scripts/kafka %s: %v\n%s", command, err, out)
	}
	return string(out)
}
