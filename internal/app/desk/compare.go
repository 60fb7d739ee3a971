package desk

import (
	"context"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/citestream/citestream/claims"
	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/desk/store"
)

// comparers caches the watched entities' articles, prepared for comparison with stories. A new roster empties the cache.
type comparers struct {
	sync.Mutex
	// checker may be nil, and then no encoder is used.
	checker *claims.Checker
	of      *Roster
	// best uses the sentence encoder, if there is one. plain does not, and serves while an article is still being encoded.
	best, plain filter.Comparer
	// encoding lets only one article at a time be encoded in the background.
	encoding sync.Mutex
}

func (d *Desk) comparer(roster *Roster) (best, plain filter.Comparer) {
	c := &d.comparers
	c.Lock()
	defer c.Unlock()
	if c.of != roster {
		c.of, c.best = roster, filter.NewComparer(roster.Watchlist, c.checker)
		c.plain = c.best
		if c.checker != nil && c.checker.Encoder != nil {
			c.plain = filter.NewComparer(roster.Watchlist, nil)
		}
	}
	return c.best, c.plain
}

// articleNow returns an entity's article without waiting for the encoder, which can take seconds. If the article is not
// yet encoded, it starts that in the background and returns a provisional one that does without.
func (d *Desk) articleNow(ctx context.Context, roster *Roster, id string) (article *claims.Article, provisional bool, err error) {
	best, plain := d.comparer(roster)
	if article := best.Ready(id); article != nil {
		return article, false, nil
	}
	if best != plain {
		go func() {
			d.comparers.encoding.Lock()
			defer d.comparers.encoding.Unlock()
			if d.Roster() == roster {
				_, _ = best.Article(context.WithoutCancel(ctx), id) // after a failure, the next page tries again
			}
		}()
	}
	article, err = plain.Article(ctx, id)
	return article, best != plain, err
}

// story returns the sentences of a row's document that concern its entity. A row from database
// version 1 lacks them, so they are extracted again if the document was kept.
func (d *Desk) story(ctx context.Context, roster *Roster, row store.Row) (claims.Story, error) {
	if row.Observation.Facts.Passage == "" {
		doc, err := d.Store.Document(ctx, row.StreamID)
		if err != nil {
			return claims.Story{}, err
		} else if doc != nil {
			candidates := roster.Extract(doc)
			if at := slices.IndexFunc(candidates, func(c filter.Candidate) bool { return c.Entity == row.Entity }); at >= 0 {
				return candidates[at].Story(), nil
			}
		}
	}
	return row.Observation.Story(), nil
}

// Compare fills in what each recommended row adds to its entity's current article. A row
// from a scores topic keeps the comparison that it came with.
func (d *Desk) Compare(ctx context.Context, rows []store.Row) error {
	roster := d.Roster()
	articleOf := func(ctx context.Context, id string) (*claims.Article, error) {
		article, _, err := d.articleNow(ctx, roster, id)
		return article, err
	}
	// An editor is waiting, so all cores work.
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for row := range slices.Chunk(rows, 1) {
		group.Go(func() error { return d.compare(ctx, roster, row, articleOf) })
	}
	return group.Wait()
}

type articleSource func(ctx context.Context, id string) (*claims.Article, error)

func (d *Desk) compare(ctx context.Context, roster *Roster, rows []store.Row, articleOf articleSource) error {
	for i, row := range rows {
		if !row.Recommended || row.Observation == nil {
			continue
		}
		story, err := d.story(ctx, roster, row)
		if err != nil {
			return err
		}
		article, err := articleOf(ctx, row.Entity)
		if err != nil {
			return err
		}
		rows[i].Comparison, err = article.Compare(ctx, story)
		if err != nil {
			return err
		}
	}
	return nil
}

// ReportsEvent reports whether a finding is the sentence that reports a row's lasting event.
func ReportsEvent(row store.Row, finding claims.Finding) bool {
	// The evidence may be cut short, with an ellipsis.
	return filter.Lasting(row.Kind) && strings.Contains(finding.Sentence, strings.Trim(row.Evidence.Sentence, "… "))
}

// BestNew returns the new sentence that a row shows: the one that reports its event, or else the best. It is nil if there is none.
func BestNew(row store.Row) *claims.Finding {
	if len(row.Adds) == 0 {
		return nil
	}
	return &row.Adds[max(slices.IndexFunc(row.Adds, func(f claims.Finding) bool { return ReportsEvent(row, f) }), 0)]
}

// Gist summarises a row in plain text: its best new sentence, or else a sentence that is known or names the entity.
func Gist(row store.Row) string {
	switch best := BestNew(row); {
	case best != nil && filter.Lasting(row.Kind) && !ReportsEvent(row, *best) && !row.MainPointTold:
	case best != nil && len(best.Section) > 0 && !best.SectionUnsure:
		return best.Sentence + " (New for " + strings.Join(best.Section, " › ") + ".)"
	case best != nil:
		return best.Sentence
	case row.Known != nil:
		return "The article already says this: " + row.Known.Sentence
	}
	return row.Evidence.Sentence
}

// Findings compares each of a row's sentences with the entity's article, whether or not the row is recommended.
func (d *Desk) Findings(ctx context.Context, row store.Row) ([]claims.Finding, error) {
	if row.Observation == nil {
		if row.Known == nil {
			return row.Adds, nil
		}
		return append(slices.Clip(row.Adds), *row.Known), nil
	}
	roster := d.Roster()
	story, err := d.story(ctx, roster, row)
	if err != nil {
		return nil, err
	}
	article, _, err := d.articleNow(ctx, roster, row.Entity)
	if err != nil {
		return nil, err
	}
	return article.Findings(ctx, story)
}

// sameContent reports whether two versions of an entity have the same text, sections and citations.
func sameContent(a, b entities.Entity) bool {
	return a.Text == b.Text && reflect.DeepEqual(a.Sections, b.Sections) && slices.Equal(a.Citations, b.Citations)
}
