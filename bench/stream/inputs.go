package main

import (
	"bytes"
	"context"
	"crypto/md5"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/names"
	"github.com/citestream/citestream/internal/plumbing/atomicfile"
	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/trec"
)

const (
	trainUntil = "1987-04-08"
	// copyDays is a little more than the Reuters stories span.
	copyDays = 240
)

func (b *bench) shared(name string) string { return filepath.Join(b.data, name) }
func (b *bench) path(name string) string   { return filepath.Join(b.work, name) }

func (b *bench) documents(copies int) string { return b.path(fmt.Sprintf("stream-%d.jsonl", copies)) }
func (b *bench) judgments(copies int) string { return b.path(fmt.Sprintf("judgments-%d.tsv", copies)) }

// prepareStream writes the copies of the documents and of their judgments, unless they are there.
func (b *bench) prepareStream(copies int) error {
	if err := writeCopies(b.documents(copies), b.shared("reuters/documents.jsonl.gz"), copies, copyDocument); err != nil {
		return err
	}
	return writeCopies(b.judgments(copies), b.shared("reuters/judgments.tsv"), copies, copyJudgment)
}

func writeCopies(path, source string, copies int, copyLine func(line string, k int) (string, error)) error {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	in, err := input.Open(source)
	if err != nil {
		return err
	}
	defer in.Close()
	original, err := io.ReadAll(in)
	if err != nil {
		return err
	}
	out, err := atomicfile.Create(path)
	if err != nil {
		return err
	}
	defer out.Discard()
	for k := range copies {
		var text bytes.Buffer
		for line := range strings.Lines(string(original)) {
			line, err = copyLine(line, k)
			if err != nil {
				return fmt.Errorf("%s: %w", source, err)
			}
			text.WriteString(line)
		}
		if _, err := text.WriteTo(out); err != nil {
			return err
		}
	}
	return out.Commit()
}

// copyID returns a document's stream id and time in copy k.
func copyID(id string, k int) (string, time.Time) {
	at, _ := trec.StreamTime(id)
	at = at.AddDate(0, 0, k*copyDays)
	return fmt.Sprintf("%d-%x", at.Unix(), md5.Sum(fmt.Appendf(nil, "%s %d", id, k))), at
}

// copyDocument changes the id and the time, and leaves every other byte.
func copyDocument(line string, k int) (string, error) {
	var doc struct {
		StreamID string `json:"stream_id"`
		Time     string `json:"time"`
	}
	if err := json.Unmarshal([]byte(line), &doc); err != nil {
		return "", err
	}
	id, at := copyID(doc.StreamID, k)
	if doc.Time != "" {
		line = strings.Replace(line, doc.Time, at.Format(time.RFC3339), 1)
	}
	return strings.Replace(line, doc.StreamID, id, 1), nil
}

// copyJudgment rewrites a judgment for one copy of the stream. It drops the header and the test
// period.
func copyJudgment(line string, k int) (string, error) {
	const idColumn, hourColumn = 2, 7
	fields := strings.Split(line, "\t")
	if len(fields) <= hourColumn || fields[hourColumn] >= trainUntil {
		return "", nil
	}
	id, at := copyID(fields[idColumn], k)
	fields[idColumn], fields[hourColumn] = id, at.Format("2006-01-02-15")
	return strings.Join(fields, "\t"), nil
}

// watchlist is a file of entities, and their names in the peers' forms.
type watchlist struct {
	path    string
	list    []entities.Entity
	matcher *names.Matcher
	// names is a file with a name or alias on each line, for ripgrep. queries is Lucene's: it also
	// has surnames, and each line starts with the entity's number and a tab.
	names, queries string
}

func (b *bench) watchlist(ctx context.Context, name string) (*watchlist, error) {
	list, err := entities.Load(ctx, []string{b.shared(name)}, entities.Options{})
	if err != nil {
		return nil, err
	}
	w := &watchlist{
		path: b.shared(name), list: list, matcher: names.NewMatcher(list),
		names: b.path(fmt.Sprintf("names-%d.txt", len(list))), queries: b.path(fmt.Sprintf("queries-%d.tsv", len(list))),
	}
	var patterns, queries bytes.Buffer
	for e, entity := range list {
		var spellings []string
		for _, spelling := range slices.Concat([]string{entity.Name}, entity.Aliases) {
			spelling, _ = entities.SplitName(spelling)
			if spelling != "" {
				spellings = append(spellings, spelling)
				fmt.Fprintln(&patterns, spelling)
			}
		}
		if w.matcher.IsPerson(e) {
			spellings = append(spellings, surname(spellings[0]))
		}
		slices.Sort(spellings)
		for _, spelling := range slices.Compact(spellings) {
			fmt.Fprintf(&queries, "%d\t%s\n", e, spelling)
		}
	}
	if err := os.WriteFile(w.names, patterns.Bytes(), 0o644); err != nil {
		return nil, err
	}
	return w, os.WriteFile(w.queries, queries.Bytes(), 0o644)
}

// surname returns a name's last word, or the whole name if that ends as "Elizabeth II" does.
func surname(name string) string {
	last := name[strings.LastIndex(name, " ")+1:]
	if last == strings.ToUpper(last) || strings.HasSuffix(last, ".") {
		return name
	}
	return last
}
