//go:build manual

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/app/kafka/kafkatest"
	"github.com/citestream/citestream/internal/testing/testbed"
)

var (
	manualCommand = regexp.MustCompile(`^(?:go run \./cmd/)?(?:pipeline|ingest|trainer|scorer) [a-z]|^cd `)
	// needsTheOutside matches the commands that need the internet, a licensed corpus or the benchmarks, or that serve until
	// they are stopped. Other tests run their like; here only their words are checked.
	needsTheOutside = regexp.MustCompile(`https://|--wiki-fetch|--encoder|--gpg-key|enwiki-|201[234]/|\$data|pipeline (watch|review)`)
	commandsEnd     = regexp.MustCompile(`\s+[|>#&].*`)
)

// manualCommands returns the command lines in a page's indented blocks, as they would be typed once the programs are installed.
func manualCommands(page string) (commands []string) {
	for line := range strings.Lines(strings.ReplaceAll(page, "\\\n", " ")) {
		command := strings.TrimSpace(line)
		if strings.HasPrefix(line, "   ") && manualCommand.MatchString(command) && !strings.Contains(command, "─") {
			commands = append(commands, strings.TrimPrefix(command, "go run ./cmd/"))
		}
	}
	return commands
}

// standIns makes a folder with a file for each name that the manual's examples use. They are the built-in sample, moved to
// the time of TREC's 2012 track.
func standIns(t *testing.T) string {
	t.Helper()
	dir, sample := t.TempDir(), filepath.Join(testbed.Root(), "internal", "app", "sample")
	files := map[string]string{
		"entities.jsonl": readManualFile(t, sample, "entities.jsonl"), "labels.csv": readManualFile(t, sample, "judgments.csv"),
		"news/1.jsonl": strings.NewReplacer(`"2024-02-`, `"2011-10-`, `"2024-03-`, `"2011-12-`, `"2024-`, `"2012-`).
			Replace(readManualFile(t, sample, "documents.jsonl")),
		"claims.jsonl":  `{"entity": "https://example.org/wiki/Mara_Velden_(cellist)", "text": "Velden wrote a second concerto."}` + "\n",
		"clippings.csv": "Seen on,Story\n2012-01-05,Mara Velden played.\n",
		"news.csv":      "id,time,text\n", "judgments.tsv": "", "train.libsvm": "", "more.csv": "x,y\n", "concrete.csv": "x,y,strength\n",
		"few.csv": "x,y,label\n1,9,1\n2,8,1\n8,1,0\n9,3,0\n",
	}
	for i := range 40 {
		files["train.libsvm"] += fmt.Sprintf("%d 1:%d 2:%d\n", i/20*2-1, i, i%7)
		files["concrete.csv"] += fmt.Sprintf("%d,%d,%d\n", i, i%7, 2*i+i%3)
		files["more.csv"] += fmt.Sprintf("%d,%d\n", i%10, 10-i%9)
	}
	files["test.libsvm"] = files["train.libsvm"]
	streamIDs := map[string]string{}
	for line := range strings.Lines(testbed.Run(t, "ingest", "docs", testbed.WriteFile(t, "1.jsonl", files["news/1.jsonl"]), "--stdout").Stdout) {
		var doc map[string]string
		if err := json.Unmarshal([]byte(line), &doc); err != nil {
			t.Fatal(err)
		}
		streamIDs[doc["id"]] = doc["stream_id"]
		files["news.csv"] += fmt.Sprintf("%s,%s,\"%s\"\n", doc["id"], doc["time"], strings.ReplaceAll(doc["text"], `"`, `""`))
	}
	for line := range strings.Lines(files["labels.csv"]) {
		if id, rest, _ := strings.Cut(line, ","); streamIDs[id] != "" {
			line = streamIDs[id] + "," + rest
		}
		files["judgments.tsv"] += strings.ReplaceAll(line, ",", "\t")
	}
	for name, content := range files {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for name, from := range map[string][2]string{
		"central": {"central", "news"}, "central+relevant": {"central+relevant", "news"},
		"new": {"central", "news.csv"}, "old": {"central+relevant", "news.csv"},
	} {
		testbed.Run(t, "scorer", "run", "--scenario", from[0], "--docs", filepath.Join(dir, from[1]),
			"--entities", filepath.Join(dir, "entities.jsonl"), "--out", filepath.Join(dir, name+".run.gz"))
	}
	return dir
}

func readManualFile(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// Each page's commands run in order, in a shell of their own. MANUAL names another checkout whose pages to try, such as a
// release's.
func TestTheManualsCommandLinesRun(t *testing.T) {
	root := testbed.Root()
	if other := os.Getenv("MANUAL"); other != "" {
		root = other
	}
	for _, program := range []string{"ingest", "trainer", "scorer"} {
		testbed.Binary(t, program)
	}
	path := "PATH=" + filepath.Dir(testbed.Binary(t, "pipeline")) + string(os.PathListSeparator) + os.Getenv("PATH")
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	ran := 0
	for _, page := range append(pages, filepath.Join(root, "README.md"), filepath.Join(root, "CONTRIBUTING.md")) {
		commands := manualCommands(readManualFile(t, page))
		if len(commands) == 0 {
			continue
		}
		script := "set -ex\n"
		switch filepath.Base(page) {
		case "pipeline.md":
			script += "pipeline run\n"
		case "kafka.md":
			cluster, _ := kafkatest.Start(t)
			script += "export CITESTREAM_BROKERS=" + cluster.ListenAddrs()[0] + "\n"
		}
		for _, command := range commands {
			// The examples for TREC's corpus use each other's results.
			if needsTheOutside.MatchString(command) || filepath.Base(page) == "trec.md" || command == "ingest seal" {
				command = commandsEnd.ReplaceAllString(command, "") + " --help >/dev/null"
			} else {
				ran++
			}
			script += command + "\n"
		}
		shell := exec.CommandContext(t.Context(), "bash", "-c", script+"for job in $(jobs -p); do wait $job; done")
		shell.Dir, shell.Env = standIns(t), append(os.Environ(), path, "data=data")
		if out, err := shell.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", filepath.Base(page), err, out[max(len(out)-1500, 0):])
		}
	}
	if t.Logf("%d commands ran", ran); ran < 20 {
		t.Error("most of the manual's commands were not found")
	}
}

// The program in docs/library.md runs in .ci/research. The fragment in docs/claims.md is given its variables here.
func TestTheManualsGoFragmentRuns(t *testing.T) {
	_, fragment, _ := strings.Cut(readManualFile(t, testbed.Root(), "docs", "claims.md"), "\n    var checker claims.Checker")
	fragment, _, _ = strings.Cut(fragment, "\n\n")
	program := testbed.WriteFile(t, "main.go", `package main

import (
	"context"
	"fmt"

	"github.com/citestream/citestream/claims"
	"github.com/citestream/citestream/entities"
)

func main() {
	ctx, entity := context.Background(), entities.Entity{ID: "Ada", Name: "Ada", Text: "Ada is a cellist. She won in 2019."}
	corpus, _ := claims.NewCorpus("")
	var checker claims.Checker`+fragment+`
	fmt.Println(err, match, section, sources)
}
`)
	run := exec.CommandContext(t.Context(), "go", "run", program)
	run.Dir = testbed.Root()
	if out, err := run.CombinedOutput(); err != nil || !strings.Contains(string(out), "She won in 2019.") {
		t.Errorf("%v\n%s", err, out)
	}
}
