package desk

// This file closes the events that an edit has put into their article, and opens them again if it is undone.

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/citestream/citestream/claims"
	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/text/urlkey"
	"github.com/citestream/citestream/internal/wiki"
)

// EditHistory returns the edits that followed an article's revision, as far as they can be had.
type EditHistory func(ctx context.Context, article *wiki.Article) []wiki.Edit

// CloseEvents compares the events of each article that has changed with that change. Only one call may be under way.
func (d *Desk) CloseEvents(ctx context.Context, history EditHistory) error {
	for {
		before, err := d.Store.NextEdited(ctx)
		if err != nil || before == nil {
			return err
		}
		change := articleChange{desk: d, roster: d.settledRoster(), earlier: before, before: before.Article, history: history}
		now, _ := change.roster.Record(before.Given.ID)
		change.entity, change.now = before.Given.ID, now.Article
		var closed map[*store.Row]store.Closing
		var reopened []int64
		if now.Removed == "" && change.isEdit() {
			if closed, err = change.closed(ctx); err != nil {
				return err
			}
			if reopened, err = change.reopened(ctx); err != nil {
				return err
			}
		}
		err = d.Store.Update(ctx, func(tx *store.Tx) error {
			for _, id := range reopened {
				tx.Reopen(id)
			}
			for row, closing := range closed {
				tx.Close(*row, closing)
			}
			tx.Settle(now)
			return nil
		})
		if err != nil {
			return err
		}
	}
}

// An articleChange is the step from one revision of an entity's article to a later one.
type articleChange struct {
	desk        *Desk
	roster      *Roster
	entity      string
	earlier     *store.Entity
	before, now *wiki.Article
	history     EditHistory
}

// isEdit is false for a change to another page, or to an older copy of the page. An earlier release stored no page's id.
func (c articleChange) isEdit() bool {
	return c.now != nil && c.now.Site == c.before.Site && c.now.Revision > c.before.Revision &&
		(c.now.ID == c.before.ID && c.now.ID != 0 || c.before.ID == 0 && c.now.Title == c.before.Title)
}

func citedKeys(article *wiki.Article) map[string]bool {
	keys := map[string]bool{}
	for _, address := range article.Citations {
		keys[urlkey.Of(address)] = true
	}
	return keys
}

func isCited(row store.Row, keys map[string]bool) bool {
	return slices.ContainsFunc(addressesOf(row), func(address string) bool { return address != "" && keys[urlkey.Of(address)] })
}

// citedOnArrival returns the unscored rows that their articles on the wiki already cite, by id, each with its article's revision.
func (r *Roster) citedOnArrival(rows []store.Row) map[int64]int64 {
	revisions := map[int64]int64{}
	for _, row := range rows {
		// AlreadyCites is quick, but also knows the citations of the user's file, which no edit can undo.
		if article := r.records[row.Entity].Article; article != nil && row.Unscored() && r.AlreadyCites(row) && isCited(row, citedKeys(article)) {
			revisions[row.ID] = article.Revision
		}
	}
	return revisions
}

// closed returns the rows that the article has come to cite, and the heads whose main point it has come to tell.
func (c articleChange) closed(ctx context.Context) (map[*store.Row]store.Closing, error) {
	rows, err := c.desk.Store.Unsettled(ctx, c.entity, SearchedStories)
	if err != nil {
		return nil, err
	}
	closed, settled := map[*store.Row]store.Closing{}, map[int64]bool{}
	before, now := citedKeys(c.before), citedKeys(c.now)
	for i, row := range rows {
		if isCited(row, now) && !isCited(row, before) {
			closed[&rows[i]], settled[row.Head] = store.Closing{}, settled[row.Head] || row.Lasting || row.Head == row.ID
		}
	}
	// The earlier article is analysed only if an event is told now.
	earlier := sync.OnceValues(func() (*claims.Article, error) {
		return filter.NewComparer(filter.NewWatchlist([]entities.Entity{c.earlier.Profile()}), c.desk.comparers.checker).Article(ctx, c.entity)
	})
	for i, row := range rows {
		if row.Head != row.ID || settled[row.ID] || !row.Recommended && row.Placed != store.Kept {
			continue
		}
		sentence, err := c.telling(ctx, row)
		if err != nil {
			return nil, err
		} else if strings.Contains(c.before.Text, sentence) {
			continue
		}
		if was, err := c.compared(ctx, row, func(context.Context, string) (*claims.Article, error) { return earlier() }); err != nil {
			return nil, err
		} else if !was.MainPointTold {
			closed[&rows[i]] = store.Closing{Sentence: sentence}
		}
	}
	var edits []wiki.Edit
	if len(closed) > 0 && c.before.Revision != 0 {
		edits = c.history(ctx, c.before)
	}
	for row, closing := range closed {
		closed[row] = c.traced(*row, closing, edits)
	}
	return closed, nil
}

// telling returns the article's sentence that tells a row's main point, or "".
func (c articleChange) telling(ctx context.Context, row store.Row) (string, error) {
	best, _ := c.desk.comparer(c.roster)
	comparison, err := c.compared(ctx, row, best.Article)
	if err != nil || !comparison.MainPointTold {
		return "", err
	}
	if sentence := comparison.Known.Nearest; strings.Contains(c.now.Text, sentence) { // a profile may be the user's own text
		return sentence, nil
	}
	return "", nil
}

func (c articleChange) compared(ctx context.Context, row store.Row, with articleSource) (claims.Comparison, error) {
	row.Recommended, row.Comparison = true, claims.Comparison{} // only recommended rows are compared
	rows := []store.Row{row}
	err := c.desk.compare(ctx, c.roster, rows, with)
	return rows[0].Comparison, err
}

// traced gives a closing the first of some edits that has its citation or its sentence, or else the whole change.
func (c articleChange) traced(row store.Row, closing store.Closing, edits []wiki.Edit) store.Closing {
	closing.Revision, closing.Since = c.now.Revision, c.before.Revision
	at := slices.IndexFunc(edits, func(edit wiki.Edit) bool {
		if closing.Sentence != "" {
			return edit.Article != nil && strings.Contains(edit.Article.Text, closing.Sentence)
		}
		return edit.Article != nil && isCited(row, citedKeys(edit.Article))
	})
	if at >= 0 {
		closing.Revision, closing.Since, closing.User = edits[at].Revision, 0, edits[at].User
	}
	return closing
}

// reopened returns the rows that were closed of late, and that the article now neither cites nor tells.
func (c articleChange) reopened(ctx context.Context) (ids []int64, err error) {
	rows, err := c.desk.Store.JustClosed(ctx, c.entity)
	if err != nil {
		return nil, err
	}
	now := citedKeys(c.now)
	for _, row := range rows {
		if isCited(row, now) {
			continue
		}
		if sentence, err := c.telling(ctx, row); err != nil {
			return nil, err
		} else if sentence == "" {
			ids = append(ids, row.ID)
		}
	}
	return ids, nil
}
