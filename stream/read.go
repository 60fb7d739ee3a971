package stream

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/internal/article"
	"github.com/citestream/citestream/internal/corpus/hours"
	"github.com/citestream/citestream/internal/plumbing/input"
)

// ErrNoDocuments is the error of an input that yields no document at all.
var ErrNoDocuments = errors.New("no documents")

// Summary counts what was read.
type Summary struct {
	Files     int `json:"files"`
	Documents int `json:"documents"`
	// Skipped is the number of problems that went to Options.OnProblem.
	Skipped int `json:"skipped"`
	// NotText is the number of sound records that hold no text, such as an
	// image in a crawl.
	NotText int `json:"not_text"`
	// TitleOnly is the number of documents that have a title and no text.
	TitleOnly int `json:"title_only"`
	// Markup is the number of documents whose text seems to be HTML.
	Markup int `json:"markup"`
	// Misdated is the number of documents whose stream id holds another time than theirs.
	Misdated int `json:"misdated"`
}

// Read calls emit with each document, in the input's order. See Map.
func Read(ctx context.Context, paths []string, opts Options, emit func(*Document) error) (Summary, error) {
	return Map(ctx, paths, opts, func(doc *Document) *Document { return doc }, emit)
}

// Map reads files, folders and "-", which is standard input, on all cores and
// in memory that does not grow with their length. Files come in name order, or
// in order of hours if all are in hour folders.
//
// It calls work on the decoding goroutines, concurrently; work may keep the
// document. It calls emit with each result, and Options.OnProblem with each
// bad record, in the input's order and on the caller's goroutine. An error
// from either ends the reading. None of them is called after Map returns.
func Map[T any](ctx context.Context, paths []string, opts Options, work func(*Document) T, emit func(T) error) (Summary, error) {
	settings, err := opts.settings()
	if err != nil {
		return Summary{}, err
	}
	files, err := hours.Files(paths)
	if err != nil {
		return Summary{}, err
	}
	summary, err := mapFiles(ctx, files, settings, work, emit)
	if err != nil {
		return summary, err
	}
	return summary, checkSummary(ctx, paths, summary)
}

// checkSummary reports the problems that show only in the totals, such as an input without any document.
func checkSummary(ctx context.Context, paths []string, summary Summary) error {
	if summary.Documents == 0 {
		return noDocuments(paths, summary)
	}
	if summary.NotText > 0 {
		zerolog.Ctx(ctx).Info().Int("records", summary.NotText).Msg("passed over records that hold no text")
	}
	if summary.TitleOnly == summary.Documents {
		zerolog.Ctx(ctx).Warn().AnErr("cause", optionErrorf("Columns", "text=NAME", "a column with their text may be unknown")).
			Msg("the documents have only titles")
	}
	const maxMarkupPercent = 10
	if 100*summary.Markup > maxMarkupPercent*summary.Documents {
		zerolog.Ctx(ctx).Warn().AnErr("cause", optionErrorf("Columns", "html=NAME", "the column is taken for plain text")).
			Int("documents", summary.Markup).Msg("the text of some documents seems to be HTML, whose tags and menus then count as words")
	}
	if summary.Misdated > 0 {
		zerolog.Ctx(ctx).Warn().Int("documents", summary.Misdated).
			Msg("the stream ids of some documents start with other seconds than their time; scoring goes by the time " +
				"and evaluation by the id, so the two may put a document in different periods")
	}
	return nil
}

func noDocuments(paths []string, summary Summary) error {
	const pathsShown = 3
	names := make([]string, min(len(paths), pathsShown))
	for i := range names {
		names[i] = input.Name(paths[i])
	}
	cause := "it is empty; check the path"
	if summary.Skipped+summary.NotText > 0 {
		cause = fmt.Sprintf("%d records were skipped and %d hold no text; a document needs a time, and a title, text or html",
			summary.Skipped, summary.NotText)
	}
	return fmt.Errorf("%w in %s: %s", ErrNoDocuments, strings.Join(names, ", "), cause)
}

// mapFiles has three stages. One goroutine for each open file cuts it into groups of records. One goroutine for each
// core decodes the groups. The caller's goroutine takes each file's groups in order.
func mapFiles[T any](
	ctx context.Context, files []string, settings *settings,
	work func(*Document) T, emit func(T) error,
) (Summary, error) {
	// Only the decoders are waited for: a read from a pipe cannot be interrupted.
	var decoders sync.WaitGroup
	defer decoders.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	cores := runtime.GOMAXPROCS(0)
	jobs := make(chan *recordGroup, cores)
	for range cores {
		decoders.Go(func() {
			decoder := newDecoder(settings)
			for {
				select {
				case group := <-jobs:
					decodeGroup(ctx, decoder, group, work)
				case <-ctx.Done():
					return
				}
			}
		})
	}

	var summary Summary
	var open []*fileReader
	for len(files)+len(open) > 0 {
		for len(files) > 0 && len(open) <= cores {
			open = append(open, startReader(ctx, files[0], settings, jobs))
			files = files[1:]
		}
		if err := drain(ctx, open[0], &summary, emit); err != nil {
			return summary, err
		}
		open = open[1:]
		summary.Files++
		if settings.onFile != nil {
			if err := settings.onFile(summary); err != nil {
				return summary, err
			}
		}
	}
	return summary, nil
}

func decodeGroup[T any](ctx context.Context, decoder *decoder, group *recordGroup, work func(*Document) T) {
	results := make([]T, len(group.records))
	for i := range group.records {
		if ctx.Err() != nil {
			return
		}
		record := &group.records[i]
		if record.err == nil {
			var doc *Document
			doc, record.err = decoder.decode(record)
			if record.err == nil {
				doc.Folder, record.titleOnly, record.markup = group.folder, doc.Text == "", article.SeemsHTML(doc.Text)
				record.misdated = doc.misdated()
				results[i] = work(doc)
			}
		}
		if record.err != nil && !errors.Is(record.err, errNotText) {
			group.used.Add(-int64(record.size + recordOverhead))
		}
		record.json, record.draft = nil, nil
	}
	group.finish(results)
}

func drain[T any](ctx context.Context, s *fileReader, summary *Summary, emit func(T) error) error {
	for {
		group, err := s.next(ctx)
		if group == nil {
			return err
		}
		for i, result := range group.results.([]T) {
			switch record := &group.records[i]; {
			case record.err == nil:
				summary.Documents++
				if record.titleOnly {
					summary.TitleOnly++
				}
				if record.markup {
					summary.Markup++
				}
				if record.misdated {
					summary.Misdated++
				}
				err = emit(result)
			case errors.Is(record.err, errNotText):
				summary.NotText++
			default:
				summary.Skipped++
				err = s.report(record)
			}
			if err != nil {
				return err
			}
		}
	}
}
