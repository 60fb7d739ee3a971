package web

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/feeds"
	"github.com/citestream/citestream/internal/app/desk/secret"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/app/desk/watch"
)

// setupPages serve the first run.
type setupPages struct {
	*site
	settings settingsPages
	entities entityEditor
}

const (
	maxSetupFeeds = 50
	feedsAtOnce   = 8
)

type setupPage struct {
	frame
	Wiki   wikiForm
	Titles titlesForm
	// Feeds holds the refused addresses, for the editor to correct, and FeedRefusals says what is wrong with each.
	Feeds        string
	FeedRefusals []string
	// Choices are the feeds of the sites that have several.
	Choices   []feeds.Preview
	Backups   []store.BackupFile
	Restoring bool
	Searches  []feeds.Search
	Search    string
	// Entities and Sources count what has been added so far.
	Entities, Sources int
}

// isFirstRun reports whether the desk has been given nothing yet.
func (s *site) isFirstRun(ctx context.Context) (bool, error) {
	if s.watcher == nil || !visitorOf(ctx).isOwner || !s.desk.Roster().IsEmpty() || len(s.sourceViews()) > 0 {
		return false, nil
	}
	documents, err := s.desk.Store.CountDocuments(ctx)
	return documents == 0, err
}

func (s setupPages) setup(w http.ResponseWriter, r *http.Request) error {
	return s.renderSetup(w, r, http.StatusOK, setupPage{Wiki: s.settings.wikiForm()})
}

func (s setupPages) renderSetup(w http.ResponseWriter, r *http.Request, status int, page setupPage) (err error) {
	page.Searches, page.Entities, page.Sources = feeds.Searches(""), len(s.desk.Roster().IDs()), len(s.sourceViews())
	first, err := s.isFirstRun(r.Context())
	if err != nil {
		return err
	}
	if page.Restoring = s.watcher.Restoring(); first && !page.Restoring {
		page.Backups = s.desk.Store.BackupsBeside(r.Context())
	}
	var shown []string
	for address := range strings.FieldsSeq(page.Feeds) {
		shown = append(shown, s.typed.redact(address))
	}
	page.Feeds = strings.Join(shown, "\n")
	page.frame, err = s.frame(r, "", "Set up your desk", "")
	if err != nil {
		return err
	}
	return s.render(w, status, "setup.html", page)
}

// saveSetup saves the valid entries of the first-run form, and shows the form again with the others.
func (s setupPages) saveSetup(w http.ResponseWriter, r *http.Request) (err error) {
	page := setupPage{Titles: titlesForm{Typed: r.PostForm.Get("title")}, Feeds: r.PostForm.Get("feeds"), Search: r.PostForm.Get("search")}
	page.Wiki, err = s.settings.setWiki(r)
	if err != nil {
		return err
	}
	if page.Wiki.Refusal != "" {
		return s.renderSetup(w, r, http.StatusBadRequest, page)
	}
	titles, addresses := watch.SplitTitles(page.Titles.Typed), append(strings.Fields(page.Feeds), r.PostForm["chosen_feed"]...)
	for _, title := range titles {
		if watch.IsFeedAddress(title) {
			addresses = append(addresses, title)
		}
	}
	titles = slices.DeleteFunc(titles, watch.IsFeedAddress)
	page.Titles = titlesForm{}
	if len(titles) > 0 || s.desk.Roster().IsEmpty() {
		page.Titles, err = s.entities.addTitles(r, titles)
		if err != nil {
			return err
		}
	}
	if err := s.addSetupFeeds(r.Context(), addresses, &page); err != nil {
		return err
	}
	if refused := page.Titles.Refused; len(refused) == 1 && refused[0].IsList && len(page.FeedRefusals)+len(page.Choices) == 0 {
		return listPages{s.site}.offer(w, r, watch.ListRequest{Title: refused[0].Typed})
	}
	if page.Titles.failed() || len(page.FeedRefusals) > 0 {
		return s.renderSetup(w, r, http.StatusBadRequest, page)
	}
	if len(page.Choices) > 0 {
		return s.renderSetup(w, r, http.StatusOK, page)
	}
	return redirect(w, r, "/")
}

// addSetupFeeds subscribes to each address, or to the feed of the site there. If a site has several, it offers them.
func (s setupPages) addSetupFeeds(ctx context.Context, typed []string, page *setupPage) error {
	if len(typed) > maxSetupFeeds {
		page.FeedRefusals = []string{fmt.Sprintf("Give up to %d addresses here. Sources can import a longer list as OPML.", maxSetupFeeds)}
		return nil
	}
	found, errs := make([][]feeds.Preview, len(typed)), make([]error, len(typed))
	var group errgroup.Group
	group.SetLimit(feedsAtOnce)
	for i := range typed {
		group.Go(func() error {
			address, err := s.typed.feedAddress(typed[i], "")
			if err == nil {
				found[i], err = s.watcher.Poller.Discover(ctx, address)
			}
			errs[i] = err
			return nil
		})
	}
	_ = group.Wait() // errs has the errors
	var addresses, refused []string
	for i, err := range errs {
		switch {
		case err != nil:
			refused = append(refused, typed[i])
			problem := secret.Hide(err.Error(), s.typed.restore(typed[i]))
			page.FeedRefusals = append(page.FeedRefusals, fmt.Sprintf("%.80s: %s.", secret.Redact(typed[i]), problem))
		case len(found[i]) > 1:
			page.Choices = append(page.Choices, found[i]...)
		default:
			addresses = append(addresses, found[i][0].Address)
		}
	}
	for _, search := range feeds.Searches(s.desk.Language()) {
		if search.Name == page.Search {
			addresses = append(addresses, search.Address)
		}
	}
	page.Feeds = strings.Join(refused, "\n")
	_, err := s.watcher.Poller.Subscribe(ctx, addresses...)
	return err
}

// restoreBackup replaces a desk that has been given nothing yet with a backup in its folder.
func (s setupPages) restoreBackup(w http.ResponseWriter, r *http.Request) error {
	if first, err := s.isFirstRun(r.Context()); err != nil {
		return err
	} else if !first {
		return desk.Refusef("this desk is in use, and a backup would replace it: restore the backup in an empty folder")
	}
	if err := s.watcher.Restore(r.Context(), r.PostForm.Get("backup")); err != nil {
		return err
	}
	return redirect(w, r, "/")
}
