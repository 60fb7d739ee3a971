package main

// These parts score other streams than Reuters, and always compare processor time.

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
)

// languages scores the same news in each language. The set has only 123 stories, so it is repeated until the program's
// start counts for little. Its words therefore recur more than in a real stream.
func (b *bench) languages(context.Context) error {
	copies := 6 * b.copies
	codes := []string{"en", "de", "fr", "es", "pl", "ru", "tr", "fi", "ar", "zh", "ja"}
	var contenders []contender
	for _, code := range codes {
		documents, set := b.path(fmt.Sprintf("stream-%s-%d.jsonl", code, copies)), b.shared("languages/"+code)
		if err := writeCopies(documents, set+".documents.jsonl.gz", copies, copyDocument); err != nil {
			return err
		}
		contenders = append(contenders, b.streaming("scorer", "run", "--docs", documents, "--entities", set+".entities.jsonl",
			"--scenario", "central+relevant", "--out", b.path("scorer.run")))
	}
	m, err := race(b.repeats, contenders...)
	if err != nil {
		return err
	}
	for i := 1; i < len(codes); i++ {
		work := fmt.Sprintf("`scorer run`, %s × %d, processor time", codes[i], copies)
		table{b.repeats}.row(work, m[i].Found, m[i].processorTime(""), m[0].processorTime("English"), 3)
	}
	return nil
}

// corpus scores the sample chunks of the StreamCorpus for the topics of 2012, once and then several times over.
func (b *bench) corpus(context.Context) error {
	chunks, err := filepath.Glob(b.shared("streamcorpus/*.xz"))
	if err != nil {
		return err
	}
	for _, copies := range []int{1, (b.copies + 1) / 2} {
		files := slices.Repeat(chunks, copies)
		args := []string{"run", "--entities", b.rare.path, "--since", "1987-01-01", "--out", b.path("scorer.run")}
		for _, file := range files {
			args = append(args, "--docs", file)
		}
		// xz writes to the null device, since a pipe would add to its time.
		xz := b.program(append([]string{"sh", "-c", `exec xz -dc -T1 -- "$@" >/dev/null`, "xz"}, files...)...)
		m, err := race(b.repeats, b.streaming("scorer", args...), xz)
		if err != nil {
			return err
		}
		work := b.rare.label(fmt.Sprintf("`scorer run`, StreamCorpus × %d, processor time", copies))
		table{b.repeats}.row(work, m[0].Found, m[0].processorTime(""), m[1].processorTime("`xz -dc`"), 2)
	}
	return nil
}
