package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/citestream/citestream/bench/internal/timing"
	"github.com/citestream/citestream/internal/text/words"
	"github.com/citestream/citestream/stream"
)

// measurement is one run. Found counts pairs of a document and an entity.
type measurement struct {
	Seconds, ProcessorSeconds, PeakMB float64
	Found                             int
}

type contender func() (measurement, error)

// race returns the contenders' medians.
func race(repeats int, contenders ...contender) ([]measurement, error) {
	results, err := timing.Turns(repeats, contenders...)
	var medians []measurement
	for _, runs := range results {
		medians = append(medians, measurement{
			Seconds:          timing.Median(runs, func(m measurement) float64 { return m.Seconds }),
			ProcessorSeconds: timing.Median(runs, func(m measurement) float64 { return m.ProcessorSeconds }),
			PeakMB:           timing.Median(runs, func(m measurement) float64 { return m.PeakMB }),
			Found:            runs[0].Found,
		})
	}
	return medians, err
}

// process times a program, and returns its log. GNU time reads the peak memory,
// because Linux would count ours into that of a program that we started directly.
func (b *bench) process(args ...string) (m measurement, log []byte, err error) {
	var stderr bytes.Buffer
	cmd := exec.Command("time", append([]string{"-f", "%M", "-o", b.path("peak")}, args...)...)
	// Standard output is a pipe: ripgrep could take a shortcut for /dev/null.
	cmd.Stdout, cmd.Stderr = io.Discard, &stderr
	m.Seconds = timing.Seconds(func() { err = cmd.Run() })
	if err != nil {
		return m, nil, fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	m.ProcessorSeconds = (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
	if b.cpu {
		m.Seconds = m.ProcessorSeconds
	}
	peak, err := os.ReadFile(b.path("peak"))
	if err != nil {
		return m, nil, err
	}
	kibibytes, err := strconv.ParseFloat(string(bytes.TrimSpace(peak)), 64)
	m.PeakMB = kibibytes * 1024 / 1e6
	return m, stderr.Bytes(), err
}

func (b *bench) program(args ...string) contender {
	return func() (measurement, error) {
		m, _, err := b.process(args...)
		return m, err
	}
}

var loggedCandidates = regexp.MustCompile(`"candidates":(\d+)`)

// streaming runs one of our binaries on a stream, and reads the number of candidates from its log.
func (b *bench) streaming(binary string, args ...string) contender {
	return b.streamingFrom(b.path("bin"), binary, args...)
}

func (b *bench) streamingFrom(folder, binary string, args ...string) contender {
	return func() (measurement, error) {
		m, log, err := b.process(slices.Concat([]string{filepath.Join(folder, binary)}, args, []string{"--log-format", "json"})...)
		if err != nil {
			return m, err
		}
		match := loggedCandidates.FindSubmatch(log)
		if match == nil {
			return m, fmt.Errorf("%s logged no number of candidates:\n%s", binary, log)
		}
		m.Found, err = strconv.Atoi(string(match[1]))
		return m, err
	}
}

func (b *bench) scorer(w *watchlist, copies int, flags ...string) contender {
	return b.scorerFrom(b.path("bin"), b.model, w, copies, flags...)
}

func (b *bench) scorerFrom(folder, model string, w *watchlist, copies int, flags ...string) contender {
	// --since keeps the topics' own training periods from hiding candidates.
	return b.streamingFrom(folder, "scorer", append([]string{"run", "--docs", b.documents(copies), "--entities", w.path,
		"--model", model, "--since", "1987-01-01", "--out", b.path("scorer.run")}, flags...)...)
}

func (b *bench) ripgrep(w *watchlist) contender {
	return b.program("rg", "--no-config", "-j1", "-F", "-o", "-f", w.names, b.documents(b.copies))
}

// loadTexts reads the stream, and writes it for Lucene: a title, a body and a zero byte each.
func (b *bench) loadTexts(ctx context.Context) ([]stream.Document, error) {
	var docs []stream.Document
	var texts bytes.Buffer
	opts := stream.Options{OnProblem: func(*stream.Problem) error { return nil }} // one story is empty
	_, err := stream.Read(ctx, []string{b.documents(b.copies)}, opts, func(doc *stream.Document) error {
		docs = append(docs, *doc)
		fmt.Fprintf(&texts, "%s\n%s\x00", doc.Title, doc.Text)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return docs, os.WriteFile(b.path("texts"), texts.Bytes(), 0o644)
}

// matching finds the entities in documents that are in memory, on all cores.
func matching(w *watchlist, docs []stream.Document) contender {
	return func() (measurement, error) {
		var found atomic.Int64
		cores := runtime.GOMAXPROCS(0)
		took := timing.Seconds(func() {
			var workers sync.WaitGroup
			for core := range cores {
				workers.Go(func() {
					var text words.Text
					pairs := 0
					for i := core; i < len(docs); i += cores {
						text.Split(docs[i].Title, docs[i].Text)
						pairs += len(w.matcher.Find(&text))
					}
					found.Add(int64(pairs))
				})
			}
			workers.Wait()
		})
		return measurement{Seconds: took, Found: int(found.Load())}, nil
	}
}

func (b *bench) fetchLucene() error {
	if _, err := os.Stat(b.path("jars")); err == nil {
		return nil
	}
	_, err := timing.Output("mvn", "-B", "-q", "-f", "bench/stream/lucene/pom.xml",
		"org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies", "-DoutputDirectory="+b.path("jars"))
	return err
}

// lucene times itself, after loading and warming up.
func (b *bench) lucene(w *watchlist) contender {
	return func() (m measurement, err error) {
		out, err := timing.Output("java", "-Xms2g", "-Xmx2g", "-XX:+UseParallelGC", "-cp", b.path("jars/*"),
			"bench/stream/lucene/Match.java", w.queries, b.path("texts"), strconv.Itoa(runtime.GOMAXPROCS(0)))
		if err != nil {
			return m, err
		}
		return m, json.Unmarshal(out, &m)
	}
}
