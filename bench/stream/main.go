// Command stream times the binaries on a long stream, beside ripgrep and
// Lucene, and prints the ratios.
//
// Run it from the repository's root. It needs GNU time, rg, Maven and a JDK of
// version 17 or later:
//
//	go run ./bench/stream
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/citestream/citestream/bench/internal/timing"
)

type bench struct {
	data, work, model, earlier   string
	cpu                          bool
	copies, repeats, slowRepeats int
	// The 55 entities of Reuters, the 8,048 of Wikipedia and the 29 of TREC 2012.
	usual, many, rare *watchlist
}

func main() {
	var b bench
	flag.StringVar(&b.data, "data", "../shared/data", "the folder of the data sets")
	flag.StringVar(&b.work, "work", filepath.Join(os.TempDir(), "streambench"), "the folder for the inputs, which are kept between runs")
	flag.StringVar(&b.model, "model", "", "a model to score with, instead of training the default one")
	flag.IntVar(&b.copies, "copies", 10, "the copies of the Reuters documents in the stream")
	flag.IntVar(&b.repeats, "repeats", 3, "the runs of which the median is taken")
	flag.IntVar(&b.slowRepeats, "slow-repeats", 1,
		"the same for the slow parts: builtin, run-many, match-many, explain, start, pipeline and training")
	only := flag.String("only", "run,builtin,match,run-many,match-many,languages,corpus,explain,start,eval,pipeline,memory,training",
		"what to measure; also start-million, and inputs, which only prepares the inputs")
	flag.StringVar(&b.earlier, "earlier", "", "the folder of an earlier release's programs, for run to compare with")
	flag.BoolVar(&b.cpu, "cpu", false, "time the programs by their processor time, which a busy machine disturbs less")
	flag.Parse()
	if err := b.run(context.Background(), strings.Split(*only, ",")); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run(ctx context.Context, parts []string) error {
	known := map[string]func(context.Context) error{
		"inputs": func(context.Context) error { return b.trainModel() },
		"run":    b.runUsual, "match": b.matchUsual, "run-many": b.runMany, "match-many": b.matchMany,
		"builtin": b.builtin, "languages": b.languages, "corpus": b.corpus,
		"explain": b.explain, "start": b.start(100_000), "start-million": b.start(1_000_000),
		"eval": b.eval, "pipeline": b.pipeline, "memory": b.memory, "training": b.training,
	}
	if k := slices.IndexFunc(parts, func(part string) bool { return known[part] == nil }); k >= 0 {
		return fmt.Errorf("there is no part %q: -help lists them", parts[k])
	}
	if min(b.copies, b.repeats, b.slowRepeats) < 1 {
		return errors.New("-copies, -repeats and -slow-repeats must be at least 1")
	}
	if err := b.prepare(ctx); err != nil {
		return err
	}
	info, err := os.Stat(b.documents(b.copies))
	if err != nil {
		return err
	}
	fmt.Printf("%d cores; the stream is Reuters × %d, %.0f MB; each figure is the median of its runs.\n\n",
		runtime.GOMAXPROCS(0), b.copies, float64(info.Size())/1e6)
	fmt.Println("| Work | Runs | Candidates | citestream | Beside | Ratio | Target | Met |\n|---|---|---|---|---|---|---|---|")
	for _, part := range parts {
		if err := known[part](ctx); err != nil {
			return fmt.Errorf("%s: %w", part, err)
		}
	}
	return nil
}

func (b *bench) prepare(ctx context.Context) (err error) {
	b.work, err = filepath.Abs(b.work)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(b.path("bin"), 0o755); err != nil {
		return err
	}
	for _, copies := range []int{1, b.copies} {
		if err := b.prepareStream(copies); err != nil {
			return err
		}
	}
	b.usual, err = b.watchlist(ctx, "reuters/entities.jsonl")
	if err != nil {
		return err
	}
	b.many, err = b.watchlist(ctx, "wikipedia/profiles.jsonl.gz")
	if err != nil {
		return err
	}
	b.rare, err = b.watchlist(ctx, "kba/2012/topics.json")
	if err != nil {
		return err
	}
	_, err = timing.Output("go", "build", "-o", b.path("bin"), "./cmd/...")
	return err
}

// reuters returns the flags that name the set as it is published.
func (b *bench) reuters() []string {
	return []string{"--docs", b.shared("reuters/documents.jsonl.gz"), "--entities", b.usual.path,
		"--judgments", b.shared("reuters/judgments.tsv"), "--train-until", trainUntil}
}

// trainModel trains once in every run, because a kept model would be an older trainer's.
func (b *bench) trainModel() error {
	if b.model != "" {
		return nil
	}
	b.model = b.path("central.model")
	return b.fit(b.path("bin"), b.model)
}

// fit trains the default model for Central with the trainer in a folder.
func (b *bench) fit(folder, model string) error {
	args := append([]string{"fit", "--scenario", "central", "--out", model}, b.reuters()...)
	_, err := timing.Output(filepath.Join(folder, "trainer"), args...)
	return err
}
