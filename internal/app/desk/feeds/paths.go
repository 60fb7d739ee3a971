package feeds

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/stream"
)

// settleTime is how long a file must be unchanged before it is read, since its last record may be half written.
const settleTime = time.Second

// readPath reads the files under a path that are new or have changed. An error in one file does not stop the others.
func (p *Poller) readPath(ctx context.Context, source Source) (store.Feed, error) {
	state := source.Feed
	files, firstErr := input.Files([]string{source.Address})
	if !slices.ContainsFunc(files, func(path string) bool { return warnsAbout(state, path) }) {
		state.Warning = ""
	}
	for _, path := range files {
		if err := p.readFile(ctx, path, &state); ctx.Err() != nil {
			return state, ctx.Err()
		} else if firstErr == nil {
			firstErr = err
		}
	}
	// A folder without any file may be a disk that is not mounted.
	if firstErr == nil && len(files) > 0 {
		firstErr = p.store.KeepListings(ctx, state.Address, files)
	}
	if firstErr != nil {
		return state, firstErr
	}
	return healthy(state), nil
}

// warnsAbout reports whether the source's warning is about a file. Such a warning stays until that file is corrected or deleted.
func warnsAbout(state store.Feed, path string) bool {
	return strings.Contains(state.Warning, "("+path+":")
}

func (p *Poller) readFile(ctx context.Context, path string, state *store.Feed) error {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	// A file that has just changed is postponed only once, so that one which is written continuously still gets read.
	if time.Since(info.ModTime()).Abs() < settleTime && p.postpone(path) {
		return nil
	}
	version := fmt.Sprint(info.Size(), info.ModTime().UnixNano())
	if read, err := p.store.HasRead(ctx, state.Address, path, version); read || err != nil {
		return err
	}
	var items []store.Item
	var firstProblem *stream.Problem
	options := p.config.Reading
	options.KeepZone = true
	options.OnProblem = func(problem *stream.Problem) error {
		firstProblem = cmp.Or(firstProblem, problem)
		return p.config.Reading.OnProblem(problem)
	}
	summary, err := stream.Read(ctx, []string{path}, options, func(doc *stream.Document) error {
		items = append(items, FileItem(doc, false))
		return nil
	})
	if err != nil && !errors.Is(err, stream.ErrNoDocuments) {
		return err
	}
	if firstProblem != nil {
		state.Warning = fmt.Sprintf("Skipped records: %d (%v).", summary.Skipped, firstProblem)
	} else if warnsAbout(*state, path) {
		state.Warning = ""
	}
	listing := store.ListingOf(items)
	listing.File, listing.Version = path, version
	next, err := p.ingest(ctx, items, healthy(*state), func(tx *store.Tx) { tx.PutListing(state.Address, listing) })
	if err == nil {
		*state = next
	}
	return err
}

// postpone reports whether to skip a file in this poll. It never skips the same file twice in a row.
func (p *Poller) postpone(path string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.postponed[path] {
		delete(p.postponed, path)
		return false
	}
	p.postponed[path] = true
	return true
}
