package desk

import (
	"context"
	"errors"
	"time"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/entities/wiki"
	"github.com/citestream/citestream/internal/desk/store"
)

const (
	profileRetry = 5 * time.Minute
	// profileBatch is how long profiles are gathered for one rescan.
	profileBatch = 10 * time.Second
	// maxWikiFailures in a row mean that the wiki is down, not that a page is odd.
	maxWikiFailures = 3
)

// page returns the wiki page to ask for. An entity whose profile the user wrote
// has one only if they named it, and then takes just its citations.
func (d *Desk) page(record store.Entity) (wiki.Ref, bool) {
	ref, found := record.Given.Page()
	if record.Page != nil {
		ref, found = *record.Page, true
	}
	return ref, found && d.Wiki != nil && (record.Given.Text == "" || record.Given.Article != "" || ref.OnWikipedia())
}

// fetchProfile asks the wiki, and notes the answer or the failure in the record.
func (d *Desk) fetchProfile(ctx context.Context, record *store.Entity) error {
	ref, found := d.page(*record)
	if !found {
		return nil
	}
	article, err := d.Wiki.Refresh(ctx, ref)
	if err == nil || errors.Is(err, wiki.ErrNoArticle) {
		record.Article, record.Fetched = article, time.Now().UTC()
	} else if record.Article == nil && ctx.Err() == nil {
		// An earlier command may have left the page in the cache.
		quick, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		record.Article, _ = d.Wiki.Article(quick, ref)
	}
	if record.Problem = ""; err != nil {
		record.Problem = err.Error()
	}
	return err
}

// dueProfiles returns the entities whose profiles are missing or old. Those that
// failed come last, so that they cannot starve the others.
func (d *Desk) dueProfiles() []store.Entity {
	var sound, failed []store.Entity
	roster := d.Roster()
	for _, id := range roster.IDs() {
		record := roster.records[id]
		old := time.Since(record.Fetched) >= d.ProfileLifetime || d.RefreshProfiles && record.Fetched.Before(d.opened)
		switch _, found := d.page(record); {
		case !found || !old:
		case record.Problem == "":
			sound = append(sound, record)
		default:
			failed = append(failed, record)
		}
	}
	return append(sound, failed...)
}

func (d *Desk) refreshProfiles(ctx context.Context) error {
	var fetched []store.Entity
	started, failures := time.Now(), 0
	for _, record := range d.dueProfiles() {
		problem := record.Problem
		err := d.fetchProfile(ctx, &record)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil && record.Problem != problem {
			zerolog.Ctx(ctx).Warn().Msgf("no fresh profile for %s: %v", record.Given.ID, err)
		}
		if fetched, failures = append(fetched, record), failures+1; err == nil || errors.Is(err, wiki.ErrNoArticle) {
			failures = 0
		}
		if failures == maxWikiFailures {
			break
		}
		if time.Since(started) > profileBatch {
			if err := d.useProfiles(ctx, fetched); err != nil {
				return err
			}
			fetched, started = nil, time.Now()
		}
	}
	return d.useProfiles(ctx, fetched)
}

// useProfiles takes only the wiki's part, since the curator may have edited the rest meanwhile.
func (d *Desk) useProfiles(ctx context.Context, fetched []store.Entity) error {
	if len(fetched) == 0 {
		return nil
	}
	before := d.Roster()
	err := d.changeEntities(ctx, func(_ *Roster, records map[string]store.Entity) error {
		for _, fresh := range fetched {
			record := records[fresh.Given.ID]
			record.Article, record.Fetched, record.Problem = fresh.Article, fresh.Fetched, fresh.Problem
			records[fresh.Given.ID] = record
		}
		return nil
	})
	for _, fresh := range fetched {
		if id, twin := fresh.Given.ID, d.Roster().Twin(fresh.Given.ID); twin != "" && before.Twin(id) == "" {
			zerolog.Ctx(ctx).Warn().Msgf("%s has the same article as %s, so their stories show twice: remove one of them", id, twin)
		}
	}
	return err
}
