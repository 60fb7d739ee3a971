//go:build integration

package integration

import (
	"crypto/rand"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/kafka/kafkatest"
	"github.com/citestream/citestream/internal/testbed"
)

// service is part of what docker compose config says of one.
type service struct {
	Image, Restart string
	Command        []string
	Environment    map[string]string
	DependsOn      map[string]struct{ Condition string } `json:"depends_on"`
	Volumes        []struct{ Type, Source, Target string }
	Ports          []struct {
		HostIP string `json:"host_ip"`
	}
}

// composeServices validates docker-compose.yml, and fills in its variables.
func composeServices(t *testing.T, variables ...string) map[string]service {
	cmd := exec.Command("docker", "compose")
	if _, err := exec.LookPath("docker-compose"); err == nil {
		cmd = exec.Command("docker-compose")
	}
	cmd.Args = append(cmd.Args, "--env-file", os.DevNull, "config", "--format", "json")
	cmd.Dir, cmd.Env = testbed.Root(), append(variables, "PATH="+os.Getenv("PATH"), "HOME="+os.Getenv("HOME"))
	result := testbed.Finish(t, cmd)
	var project struct{ Services map[string]service }
	if err := json.Unmarshal([]byte(result.Stdout), &project); err != nil || result.Exit != 0 {
		t.Fatalf("docker compose config: %v\n%s", err, result.Stderr)
	}
	return project.Services
}

// composition runs services as local processes, with the test's broker in the place of "kafka".
type composition struct {
	*testing.T
	services map[string]service
	scale    map[string]int
	running  map[string][]*kafkatest.Process
	volumes  string
}

func (c *composition) up(name string) {
	s := c.services[name]
	if name == "kafka" || c.running[name] != nil {
		return
	}
	for other, need := range s.DependsOn {
		if c.up(other); need.Condition == "service_completed_successfully" {
			c.running[other][0].Succeed()
		}
	}
	for range max(c.scale[name], 1) {
		cmd := exec.Command(s.Command[0])
		if _, err := os.Stat(filepath.Join(testbed.Root(), "cmd", s.Command[0])); err == nil {
			cmd = testbed.Command(c, s.Command[0])
		}
		for _, arg := range s.Command[1:] {
			cmd.Args = append(cmd.Args, c.localise(s, arg))
		}
		cmd.Env = []string{"HOME=" + c.volumes}
		for variable, value := range s.Environment {
			cmd.Env = append(cmd.Env, variable+"="+c.localise(s, value))
		}
		c.running[name] = append(c.running[name], kafkatest.Spawn(c, cmd))
	}
}

// localise turns a container's address or path into this machine's.
func (c *composition) localise(s service, value string) string {
	if regexp.MustCompile(`^(0\.0\.0\.0)?:\d+$`).MatchString(value) {
		return "127.0.0.1:0"
	}
	if strings.Contains(c.services["kafka"].Environment["KAFKA_ADVERTISED_LISTENERS"], "://"+value+",") {
		return kafkatest.RealBroker(c).Address(0)
	}
	for _, volume := range s.Volumes {
		if rest, ok := strings.CutPrefix(value, volume.Target); ok {
			if volume.Type == "volume" {
				volume.Source = filepath.Join(c.volumes, volume.Source)
			}
			if err := os.MkdirAll(volume.Source, 0o755); err != nil {
				c.Fatal(err)
			}
			return volume.Source + rest
		}
	}
	if strings.HasPrefix(value, "/") || strings.HasPrefix(value, "kafka:") {
		c.Fatalf("%s is neither in a volume nor the broker's address", value)
	}
	return value
}

// composeUp returns the folder of results, once the services that end have ended.
func composeUp(t *testing.T, variables ...string) string {
	out := t.TempDir()
	c := &composition{t, composeServices(t, append(variables, "OUT="+out, "TOPIC_PREFIX=test-"+rand.Text())...),
		map[string]int{"extract": 2, "rank": 2}, map[string][]*kafkatest.Process{}, t.TempDir()}
	for name, s := range c.services {
		for _, port := range s.Ports {
			if port.HostIP != "127.0.0.1" || c.scale[name] > 0 {
				t.Errorf("%s publishes a port beyond loopback, or one that --scale would need twice", name)
			}
		}
		c.up(name)
	}
	for _, forEver := range []bool{false, true} {
		for name, processes := range c.running {
			for _, process := range processes {
				if lasts := c.services[name].Restart != ""; lasts && forEver {
					process.AwaitLog("http://")
					process.Terminate()
				} else if !lasts {
					process.Succeed()
				}
			}
		}
	}
	return out
}

func sameResults(t *testing.T, got, want string) {
	for _, scenario := range scenarios {
		sameFile(t, filepath.Join(got, scenario+".model"), filepath.Join(want, scenario+".model"))
		sameFile(t, filepath.Join(got, scenario+".run.gz"), filepath.Join(want, scenario+".run.gz"))
	}
	for _, report := range []string{"report.html", "report-central+relevant.html"} {
		if !strings.Contains(read(t, filepath.Join(got, report)), "<svg") {
			t.Errorf("%s has no chart", report)
		}
	}
}

func TestComposeRunsTheSample(t *testing.T) {
	t.Parallel()
	want := t.TempDir()
	testbed.Run(t, "pipeline", "run", "--out", want)
	sameResults(t, composeUp(t), want)
}

func TestComposeRunsOwnData(t *testing.T) {
	t.Parallel()
	data := reference(t)
	sameResults(t, composeUp(t, "DATA="+filepath.Dir(data.docs), "DOCS=documents.jsonl.gz", "JUDGMENTS=judgments.tsv", "TRAIN_UNTIL=1987-04-08",
		"TRAIN_FLAGS="+strings.Join(data.training()[6:], " "), "RANK_FLAGS=", "EVAL_FLAGS=--unannotated-is-true-negative"), referenceDir)
}

func TestImageHasAWritableHome(t *testing.T) {
	if !strings.Contains(read(t, filepath.Join(testbed.Root(), "Dockerfile")), "\nENV HOME=/tmp\n") {
		t.Error("Docker gives a user without an account the home /, where no cache can be made")
	}
}

func TestDockerBuildGetsEveryPackage(t *testing.T) {
	cmd := exec.Command("go", "list", "-deps", "./cmd/...")
	cmd.Dir = testbed.Root()
	needed := map[string]bool{}
	for _, match := range regexp.MustCompile(`citestream/citestream/(\w+)`).FindAllStringSubmatch(testbed.Finish(t, cmd).Stdout, -1) {
		needed[match[1]] = true
	}
	for line := range strings.Lines(read(t, filepath.Join(testbed.Root(), ".dockerignore"))) {
		if folder, ok := strings.CutPrefix(strings.TrimSpace(line), "!"); ok && needed[folder] {
			needed[folder] = false
		}
	}
	if len(needed) == 0 || slices.Contains(slices.Collect(maps.Values(needed)), true) {
		t.Errorf(".dockerignore leaves out the folders marked true: %v", needed)
	}
}
