package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/citestream/citestream/bench/internal/timing"
	"github.com/citestream/citestream/internal/vital"
	"github.com/citestream/citestream/stream"
)

//go:embed peer_int8.py
var int8PeerScript string

type int8Result struct{ Seconds, Processor float64 }

// raceInt8 times the transformer of the built-in Central model. The peer runs the network from which that was fine-tuned,
// which has the same shape, on the same texts.
func raceInt8(ctx context.Context, data, python string, count, repeats int) error {
	excerpts, err := readExcerpts(ctx, data, count*repeats)
	if err != nil {
		return err
	}
	if len(excerpts) < count*repeats {
		return fmt.Errorf("the stream has only %d excerpts", len(excerpts))
	}
	// Each round has its own excerpts, because readings are cached.
	var round []vital.Excerpt
	ours := func() (r int8Result, err error) {
		round, excerpts = excerpts[:count], excerpts[count:]
		vital.Closely(vital.NewExcerpt(named("Loading"), vital.Text{}, 0), vital.Reading{})
		r.Processor = -processorSeconds()
		r.Seconds = timing.Seconds(func() { readAll(round) })
		r.Processor += processorSeconds()
		return r, nil
	}
	peer := func() (r int8Result, err error) {
		var texts []string
		for _, e := range round {
			headline, opening := e.Masked("[MASK]")
			texts = append(texts, headline+" [SEP] "+opening)
		}
		err = runPeer(python, int8PeerScript, texts, &r)
		return r, err
	}
	results, err := timing.Turns(repeats, ours, peer)
	if err != nil {
		return err
	}
	for _, measure := range []struct {
		name  string
		speed func(int8Result) float64
	}{
		{"second", func(r int8Result) float64 { return float64(count) / r.Seconds }},
		{"second of processor time", func(r int8Result) float64 { return float64(count) / r.Processor }},
	} {
		a, b := timing.Median(results[0], measure.speed), timing.Median(results[1], measure.speed)
		fmt.Printf("excerpts a %s, 8-bit weights: ours %.0f, ONNX Runtime %.0f, ratio %.2f\n", measure.name, a, b, a/b)
	}
	return nil
}

// named takes a text's first word for a name.
func named(text string) vital.Text {
	first, _, _ := strings.Cut(text, " ")
	return vital.Text{Text: text, Names: []vital.Span{{End: len(first)}}}
}

func readExcerpts(ctx context.Context, data string, count int) (excerpts []vital.Excerpt, err error) {
	path := filepath.Join(data, "reuters/documents.jsonl.gz")
	skipEmpty := stream.Options{OnProblem: func(*stream.Problem) error { return nil }}
	_, err = stream.Read(ctx, []string{path}, skipEmpty, func(doc *stream.Document) error {
		if len(excerpts) < count && doc.Title != "" {
			if e := vital.NewExcerpt(named(doc.Title), vital.Text{Text: doc.Text}, 0); !slices.Contains(excerpts, e) {
				excerpts = append(excerpts, e)
			}
		}
		return nil
	})
	return excerpts, err
}

func readAll(excerpts []vital.Excerpt) {
	var workers sync.WaitGroup
	for share := range slices.Chunk(excerpts, len(excerpts)/runtime.GOMAXPROCS(0)+1) {
		workers.Go(func() {
			for _, e := range share {
				vital.Closely(e, vital.Reading{})
			}
		})
	}
	workers.Wait()
}

func processorSeconds() float64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a wrong argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}

// runPeer gives texts to a Python script, and decodes what it prints.
func runPeer(python, script string, texts []string, result any) error {
	file, err := os.CreateTemp("", "texts")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	if err := json.NewEncoder(file).Encode(texts); err != nil {
		return err
	}
	out, err := timing.Output(python, "-c", script, file.Name(), strconv.Itoa(runtime.GOMAXPROCS(0)))
	if err != nil {
		return err
	}
	return json.Unmarshal(out, result)
}
