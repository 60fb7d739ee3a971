// Command reader trains the two models of internal/vital, and writes them into the source tree.
//
//	go run ./bench/reader
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/vital"
)

type command struct {
	Data   string `default:"../shared/data" help:"The folder that holds vital/."`
	Root   string `default:"." help:"The top of the source tree."`
	Python string `default:"python3" help:"A Python that has torch, transformers and safetensors."`
}

func main() {
	cli.Main("reader", "Train the models that read what a story reports.\n\nExample:\n\n\treader --python .venv/bin/python", &command{})
}

func (c *command) Run(ctx context.Context) error {
	folder, here, out := filepath.Join(c.Data, "vital"), filepath.Join(c.Root, "bench", "reader"), filepath.Join(c.Root, "internal", "vital")
	examples, err := loadExamples(ctx, folder, filepath.Join(folder, "pool.labels.tsv"), filepath.Join(here, "labels.tsv"))
	if err != nil {
		return err
	}
	second, err := loadExamples(ctx, folder, filepath.Join(here, "second_labels.tsv"))
	if err != nil {
		return err
	}
	first := len(examples)
	examples = append(examples, second...)
	zerolog.Ctx(ctx).Info().Int("examples", len(examples)).Msg("training")
	words, err := fitWords(ctx, examples)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(out, "words.bin"), words, 0o644); err != nil {
		return err
	}
	odds, err := heldOutOdds(ctx, examples)
	if err != nil {
		return err
	}
	var lines bytes.Buffer
	for i, e := range examples {
		headline, opening := e.excerpt.Masked(" [MASK] ")
		line := map[string]any{
			"headline": headline, "opening": opening, "kind": slices.Index(vital.Kinds[:], e.kind),
			"dismissed": odds[i] < dismissedBelow, "first": i < first,
		}
		if err := json.NewEncoder(&lines).Encode(line); err != nil {
			return err
		}
	}
	train := exec.CommandContext(ctx, c.Python, filepath.Join(here, "train.py"), "/dev/stdin", out)
	train.Stdin, train.Stderr = &lines, os.Stderr
	return train.Run()
}
