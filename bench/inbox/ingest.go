package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/citestream/citestream/bench/internal/timing"
)

var (
	shared  = flag.String("shared", "../shared/data", "the folder of data sets, for the part ingest")
	earlier = flag.String("earlier", "", "a folder with an earlier release's programs, to run beside this one in the part ingest")
)

// timeIngest gives pipeline watch two files of real news, and reports its processor time from start to stop.
func timeIngest(ctx context.Context) error {
	dir, err := buildPipeline()
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	ours, err := ingestWith(ctx, dir, filepath.Join(dir, "now"))
	if err != nil || *earlier == "" {
		return err
	}
	theirs, err := ingestWith(ctx, *earlier, filepath.Join(dir, "earlier"))
	if err == nil {
		fmt.Printf("processor time over the earlier release's: %.2f\n\n", ours.Seconds()/theirs.Seconds())
	}
	return err
}

func ingestWith(ctx context.Context, programs, folder string) (time.Duration, error) {
	desk := exec.CommandContext(ctx, filepath.Join(programs, "pipeline"), "watch", "--no-wiki", "--data", folder, "--listen", "127.0.0.1:0",
		"--entities", filepath.Join(*shared, "reuters/entities.jsonl"),
		"--docs", filepath.Join(*shared, "reuters/documents.jsonl.gz"), "--docs", filepath.Join(*shared, "vital/pool.documents.jsonl.gz"))
	home, err := startDesk(desk)
	if err != nil {
		return 0, err
	}
	documents, err := awaitSources(home)
	if err := errors.Join(err, desk.Process.Signal(os.Interrupt), desk.Wait()); err != nil {
		return 0, err
	}
	used := desk.ProcessState.UserTime() + desk.ProcessState.SystemTime()
	fmt.Printf("%s: %d documents in %.1f s of processor time\n", filepath.Base(folder), documents, used.Seconds())
	return used, nil
}

// buildPipeline builds the command into a new folder, which the caller removes.
func buildPipeline() (dir string, err error) {
	if dir, err = os.MkdirTemp("", "inbox-"); err != nil {
		return "", err
	}
	if _, err := timing.Output("go", "build", "-o", dir, "github.com/citestream/citestream/cmd/pipeline"); err != nil {
		return "", errors.Join(err, os.RemoveAll(dir))
	}
	return dir, nil
}

// startDesk starts pipeline watch, and returns its address.
func startDesk(desk *exec.Cmd) (home string, err error) {
	desk.Env = append(os.Environ(), "CITESTREAM_TOKEN="+token)
	output, err := desk.StdoutPipe()
	if err == nil {
		err = desk.Start()
	}
	if err != nil {
		return "", err
	}
	line, err := bufio.NewReader(output).ReadString('\n')
	if err != nil {
		return "", errors.Join(fmt.Errorf("the desk did not start: %w", err), desk.Wait())
	}
	home, _, _ = strings.Cut(strings.TrimSpace(strings.TrimPrefix(line, "Review page: ")), "?")
	return home, nil
}

// awaitSources returns the number of documents once every source has been read and scored.
func awaitSources(home string) (documents int, err error) {
	for waiting := true; waiting; time.Sleep(time.Second) {
		var reply struct {
			Sources []struct {
				Checked   time.Time
				Error     string
				Documents int
			}
		}
		body, err := ask(http.MethodGet, home+"api/status", "")
		if err := errors.Join(err, json.Unmarshal([]byte(body), &reply)); err != nil {
			return 0, err
		}
		waiting, documents = len(reply.Sources) == 0, 0
		for _, source := range reply.Sources {
			if source.Error != "" {
				return 0, fmt.Errorf("a source failed: %s", source.Error)
			}
			waiting, documents = waiting || source.Checked.IsZero(), documents+source.Documents
		}
	}
	return documents, nil
}
