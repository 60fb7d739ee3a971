package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"
)

// The stated caps on peak memory, in MB.
const (
	scoringCap  = 1000
	manyCap     = 700 // with 8,048 entities
	trainingCap = 2000
)

// figure is one side of a row.
type figure struct {
	value      float64
	unit, name string
}

func (f figure) String() string {
	format := "%.3g %s"
	if f.value >= 100 {
		format = "%.0f %s"
	}
	if f.name != "" {
		format = f.name + ": " + format
	}
	return fmt.Sprintf(format, f.value, f.unit)
}

func (m measurement) time(name string) figure { return figure{m.Seconds, "s", name} }

func (m measurement) processorTime(name string) figure { return figure{m.ProcessorSeconds, "s", name} }

func (m measurement) peak(name string) figure { return figure{m.PeakMB, "MB", name} }

func (m measurement) timePerCandidate(name string) figure {
	return figure{1e6 * m.Seconds / float64(m.Found), "µs", name}
}

func (m measurement) luceneTime() figure {
	return m.time(fmt.Sprintf("Lucene's matching alone, %d matches", m.Found))
}

// table prints rows whose figures are medians of so many runs.
type table struct{ runs int }

// row prints our figure over another. A limit of 0 means that the ratio has no target.
func (t table) row(work string, candidates int, ours, beside figure, limit float64) {
	count, target, met := "", "", ""
	if candidates >= 0 {
		count = strconv.Itoa(candidates)
	}
	ratio := ours.value / beside.value
	if limit > 0 {
		target, met = fmt.Sprintf("≤ %g", limit), "**no**"
		if ratio <= limit {
			met = "yes"
		}
	}
	fmt.Printf("| %s | %d | %s | %s | %s | %.3g | %s | %s |\n", work, t.runs, count, ours, beside, ratio, target, met)
}

func (t table) peakRow(work string, m measurement, capMB float64) {
	t.row(work+", peak memory", m.Found, m.peak(""), figure{capMB, "MB", "cap"}, 1)
}

func (w *watchlist) label(work string) string {
	return fmt.Sprintf("%s, %d entities", work, len(w.list))
}

func (b *bench) runUsual(context.Context) error {
	if err := b.trainModel(); err != nil {
		return err
	}
	contenders := []contender{b.scorer(b.usual, b.copies), b.scorer(b.rare, b.copies), b.ripgrep(b.usual)}
	if b.earlier != "" {
		model := b.path("earlier.model")
		if err := b.fit(b.earlier, model); err != nil {
			return err
		}
		contenders = append(contenders, b.scorerFrom(b.earlier, model, b.usual, b.copies))
	}
	m, err := race(b.repeats, contenders...)
	if err != nil {
		return err
	}
	t, work, usual, rare, ripgrep := table{b.repeats}, b.usual.label("`scorer run`"), m[0], m[1], m[2]
	t.row(work, usual.Found, usual.time(""), ripgrep.time("ripgrep"), 6)
	if b.earlier != "" {
		t.row(work, usual.Found, usual.time(""), m[3].time(fmt.Sprintf("the earlier release, %d candidates", m[3].Found)), 1.1)
	}
	t.row(b.rare.label("`scorer run`"), rare.Found, rare.time(""), ripgrep.time(b.usual.label("ripgrep")), 2.5)
	return nil
}

// builtin times the built-in Central model. It takes one copy of each stream, since the transformer does not read a
// story twice. More of the second stream's stories are events, so more of them reach the transformer.
func (b *bench) builtin(context.Context) error {
	const leastPerSecond, capMB = 500, 500
	for _, set := range [][3]string{
		{"Reuters", b.documents(1), b.usual.path},
		{"vital/wire", b.shared("vital/wire.documents.jsonl.gz"), b.shared("vital/wire.entities.jsonl")},
	} {
		run := func(scenario string) contender {
			return b.streaming("scorer", "run", "--docs", set[1], "--entities", set[2], "--scenario", scenario, "--out", b.path("scorer.run"))
		}
		m, err := race(b.slowRepeats, run("central"), run("central+relevant"))
		if err != nil {
			return err
		}
		t, work := table{b.slowRepeats}, "Built-in Central, "+set[0]
		t.row(work, m[0].Found, m[0].time(""), m[1].time("Central+Relevant"), 0)
		t.row(work+", per candidate", m[0].Found, m[0].timePerCandidate(""), figure{1e6 / leastPerSecond, "µs", "limit"}, 1)
		t.peakRow(work, m[0], capMB)
	}
	return nil
}

func (b *bench) matchUsual(ctx context.Context) error {
	docs, err := b.loadTexts(ctx)
	if err := errors.Join(err, b.fetchLucene(), b.trainModel()); err != nil {
		return err
	}
	m, err := race(b.repeats, b.scorer(b.usual, b.copies), matching(b.usual, docs), b.lucene(b.usual))
	if err != nil {
		return err
	}
	t, usual, alone, lucene := table{b.repeats}, m[0], m[1], m[2]
	t.row(b.usual.label("`scorer run`"), usual.Found, usual.time(""), lucene.luceneTime(), 1)
	t.row(b.usual.label("Matching alone"), alone.Found, alone.time(""), lucene.luceneTime(), 0)
	return nil
}

// explain compares the times of whole runs with and without --explain. Without --no-adds, that flag
// also compares the recommended documents with the articles.
func (b *bench) explain(context.Context) error {
	if err := b.trainModel(); err != nil {
		return err
	}
	explain := "--explain=" + b.path("explained.jsonl")
	scorer := func(flags ...string) contender { return b.scorer(b.usual, b.copies, flags...) }
	m, err := race(b.slowRepeats, scorer(), scorer(explain), scorer(explain, "--no-adds"))
	if err != nil {
		return err
	}
	t, plain := table{b.slowRepeats}, m[0].time("without --explain")
	t.row(b.usual.label("`scorer run --explain`"), m[1].Found, m[1].time(""), plain, 8)
	t.row(b.usual.label("`scorer run --explain --no-adds`"), m[2].Found, m[2].time(""), plain, 8)
	return nil
}

func (b *bench) runMany(context.Context) error {
	if err := b.trainModel(); err != nil {
		return err
	}
	m, err := race(b.slowRepeats, b.scorer(b.many, b.copies), b.scorer(b.usual, b.copies), b.ripgrep(b.many))
	if err != nil {
		return err
	}
	t, work, many, usual, ripgrep := table{b.slowRepeats}, b.many.label("`scorer run`"), m[0], m[1], m[2]
	t.row(work, many.Found, many.time(""), ripgrep.time("ripgrep"), 25)
	t.row(work+", per candidate", many.Found, many.timePerCandidate(""), usual.timePerCandidate(b.usual.label("the same")), 1)
	t.peakRow(work, many, manyCap)
	return nil
}

func (b *bench) matchMany(ctx context.Context) error {
	docs, err := b.loadTexts(ctx)
	if err := errors.Join(err, b.fetchLucene()); err != nil {
		return err
	}
	m, err := race(b.slowRepeats, matching(b.many, docs), b.lucene(b.many))
	if err == nil {
		table{b.slowRepeats}.row(b.many.label("Matching alone"), m[0].Found, m[0].time(""), m[1].luceneTime(), 1)
	}
	return err
}

func (b *bench) eval(context.Context) error {
	// This one is short, so it gets more repeats.
	t := table{3 * b.repeats}
	m, err := race(t.runs, b.program(b.path("bin/scorer"), "eval", b.shared("kba/runs/2014-baseline.gz"),
		"--judgments", b.shared("kba/2014/judgments.after-cutoff.tsv"), "--cutoff-step", "1", "--any-up",
		"--restricted-entity-list", b.shared("kba/2014/ccr-targets.txt")))
	if err == nil {
		t.row("`scorer eval`, 2014 baseline, step 1", -1, m[0].time(""), figure{0.2, "s", "limit"}, 1)
	}
	return err
}

func (b *bench) pipeline(context.Context) error {
	m, err := race(b.slowRepeats, b.streaming("pipeline",
		append([]string{"run", "--unannotated-is-true-negative", "--out", b.path("pipeline")}, b.reuters()...)...))
	if err == nil {
		table{b.slowRepeats}.row("`pipeline run`, Reuters", m[0].Found, m[0].time(""), figure{60, "s", "limit"}, 1)
	}
	return err
}

func (b *bench) memory(context.Context) error {
	if err := b.trainModel(); err != nil {
		return err
	}
	for _, batch := range []string{"all", "hour"} {
		m, err := race(b.repeats, b.scorer(b.usual, b.copies, "--batch", batch), b.scorer(b.usual, 1, "--batch", batch))
		if err != nil {
			return err
		}
		t, work := table{b.repeats}, b.usual.label("`scorer run --batch "+batch+"`")
		t.row(work, m[0].Found, m[0].time(""), m[1].time("one copy"), float64(11*b.copies)/10)
		t.peakRow(work+", one copy", m[1], scoringCap)
		t.peakRow(work, m[0], scoringCap)
	}
	return nil
}

func (b *bench) training(context.Context) error {
	fit := func(copies int) contender {
		until, _ := time.Parse(time.DateOnly, trainUntil)
		return b.streaming("trainer", "fit", "--docs", b.documents(copies), "--entities", b.usual.path, "--judgments", b.judgments(copies),
			"--train-until", until.AddDate(0, 0, (copies-1)*copyDays).Format(time.DateOnly),
			"--scenario", "central", "--out", b.path("copies.model"))
	}
	m, err := race(b.slowRepeats, fit(b.copies), fit(1))
	if err != nil {
		return err
	}
	t, work := table{b.slowRepeats}, fmt.Sprintf("`trainer fit`, the judgments × %d", b.copies)
	t.row(work, m[0].Found, m[0].time(""), m[1].time("one copy"), 0)
	t.peakRow(work, m[0], trainingCap)
	return nil
}
