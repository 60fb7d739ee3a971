package watch

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/secret"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/wiki"
)

const (
	profileRetry = 5 * time.Minute
	// profileBatch is how many profiles are fetched before the stored documents are searched for their entities.
	profileBatch = 500
	// listBatch is the same for the articles of lists. The more are fetched together, the fewer requests they need.
	listBatch = 2000
)

// profilePage returns the wiki page to fetch for an entity. If the user wrote the profile, a page is
// fetched only if they also named one, and only its citations are used.
func profilePage(record store.Entity) (wiki.Ref, bool) {
	ref, found := record.Ref()
	return ref, found && (record.Given.Text == "" || record.Given.Article != "" || record.Renamed || ref.OnWikipedia())
}

// pageID returns the id of the page that an entity's title led to before, or 0 if the title or the wiki is another now.
func pageID(client *wiki.Client, record store.Entity, ref wiki.Ref) int64 {
	if a := record.Article; a != nil && a.Asked == client.Key(ref) {
		return a.ID
	}
	return 0
}

// fetchProfiles fetches the records' articles, and saves each article or failure in
// its record. It returns one error, or nil, for each record.
func (w *Watcher) fetchProfiles(ctx context.Context, records []*store.Entity) []error {
	errs, client := make([]error, len(records)), w.wiki.Load().client
	if client == nil {
		return errs
	}
	var positions []int
	var wanted []wiki.Wanted
	for i, record := range records {
		if ref, found := profilePage(*record); found {
			positions, wanted = append(positions, i), append(wanted, wiki.Wanted{Ref: ref, ID: pageID(client, *record, ref)})
		}
	}
	var unfetched []*store.Entity
	var unfetchedRefs []wiki.Ref
	fetch := client.Fetch
	if !slices.ContainsFunc(records, isNotListed) {
		fetch = client.FetchMany
	}
	for k, result := range fetch(ctx, wanted) {
		record := records[positions[k]]
		errs[positions[k]], record.Problem = result.Err, ""
		if result.Err != nil {
			record.Problem = secret.Hide(cli.Advise(result.Err), w.WikiSettings().API)
		}
		if was, now := record.Article, result.Article; wanted[k].ID != 0 && now != nil && now.ID == was.ID && now.Title != was.Title {
			record.MovedFrom = was.Title
		} else if now != nil && now.ID != wanted[k].ID {
			record.MovedFrom = ""
		}
		if result.Err == nil || errors.Is(result.Err, wiki.ErrNoArticle) {
			record.Article, record.Fetched, record.Outdated = result.Article.Compact(), time.Now().UTC(), false
		} else if record.Article == nil {
			unfetched, unfetchedRefs = append(unfetched, record), append(unfetchedRefs, wanted[k].Ref)
		}
	}
	// Where the wiki failed, the disk cache may still have the article. With a cancelled context, the client reads only the cache.
	cacheOnly, cancel := context.WithCancel(ctx)
	cancel()
	for k, result := range client.Articles(cacheOnly, unfetchedRefs) {
		unfetched[k].Article = result.Article
	}
	return errs
}

func isNotListed(record *store.Entity) bool { return record.Added != store.InList }

// dueProfiles returns the entities whose profiles are missing or old. Those that
// failed come last, so that they cannot starve the others.
func (w *Watcher) dueProfiles() []*store.Entity {
	var healthy, failed []*store.Entity
	roster, state := w.Roster(), w.wiki.Load()
	for record := range roster.All() {
		if state.client == nil || !w.isDue(record, state.staleBefore) {
			continue
		}
		switch _, found := profilePage(record); {
		case !found:
		case record.Problem == "":
			healthy = append(healthy, &record)
		default:
			failed = append(failed, &record)
		}
	}
	return append(healthy, failed...)
}

func (w *Watcher) refreshProfiles(ctx context.Context) error {
	due := w.dueProfiles()
	listed := slices.DeleteFunc(slices.Clone(due), isNotListed)
	others := slices.DeleteFunc(due, func(record *store.Entity) bool { return !isNotListed(record) })
	defer w.listed.Store(0)
	w.listed.Store(int64(len(listed)))
	for _, batch := range slices.AppendSeq(slices.Collect(slices.Chunk(others, profileBatch)), slices.Chunk(listed, listBatch)) {
		before := w.Roster()
		errs := w.fetchProfiles(ctx, batch)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		wikiFailed := false
		for i, err := range errs {
			id := batch[i].Given.ID
			if was, _ := before.Record(id); err != nil && !wikiFailed && batch[i].Problem != was.Problem {
				zerolog.Ctx(ctx).Warn().Str(zerolog.ErrorFieldName, batch[i].Problem).Str("entity", id).Msg("no fresh profile")
			}
			wikiFailed = wikiFailed || err != nil && !errors.Is(err, wiki.ErrNoArticle)
		}
		if err := w.useProfiles(ctx, batch); err != nil || wikiFailed {
			return err
		}
		if !isNotListed(batch[0]) {
			w.listed.Add(-int64(len(batch)))
		}
		clear(batch) // the roster has them now
	}
	return nil
}

// useProfiles saves fetched articles. It leaves the rest of each record alone,
// since the editor may have changed that during the fetch.
func (w *Watcher) useProfiles(ctx context.Context, fetched []*store.Entity) error {
	before := w.Roster()
	err := w.changeEntities(ctx, func(_ *desk.Roster, records map[string]store.Entity) error {
		for _, fresh := range fetched {
			record := records[fresh.Given.ID]
			if record.Page != fresh.Page {
				continue // its title was corrected during the fetch
			}
			record.Article, record.Fetched, record.Problem, record.MovedFrom = fresh.Article, fresh.Fetched, fresh.Problem, fresh.MovedFrom
			record.Outdated = fresh.Outdated || record.Listed != fresh.Listed
			records[fresh.Given.ID] = fitted(records[fresh.Given.ID], record)
		}
		return nil
	})
	for _, fresh := range fetched {
		if id, twin := fresh.Given.ID, w.Roster().Twin(fresh.Given.ID); twin != "" && before.Twin(id) == "" {
			zerolog.Ctx(ctx).Warn().Str("entity", id).Str("other", twin).
				Msg("two entities have the same article, so their stories show twice: remove one of them")
		}
	}
	return err
}
