package watch

import (
	"context"
	"net/url"
	"time"

	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/secret"
)

const draftTimeout = 15 * time.Second

// CanEdit reports whether an entity's article came from the wiki, so that edits to it can be prepared and noticed.
func (w *Watcher) CanEdit(id string) bool {
	record, err := w.Roster().Watched(id)
	return err == nil && record.Article != nil && w.HasWiki() && w.Links(id).Edit != ""
}

// EditForm returns the article's present title, and the fields that make its edit page show a checked proposal in the latest text.
// The editor's browser posts them. The desk itself sends the wiki no change.
func (w *Watcher) EditForm(ctx context.Context, proposal desk.Proposal) (title string, fields url.Values, err error) {
	record, _ := w.Roster().Record(proposal.Row.Entity)
	client := w.wiki.Load().client
	if client == nil || record.Article == nil {
		return "", nil, desk.Refusef("this entity has no article from the wiki")
	}
	ctx, cancel := context.WithTimeout(ctx, draftTimeout)
	defer cancel()
	draft, err := client.Draft(ctx, record.Article)
	if err != nil {
		return "", nil, w.wikiFailure(err)
	}
	summary, err := w.Apply(proposal, draft)
	return draft.Title, draft.Form(summary), err
}

// wikiFailure returns an error of the wiki in a form that can be shown.
func (w *Watcher) wikiFailure(err error) error {
	return desk.Refusef("%s", secret.Hide(cli.Advise(err), w.WikiSettings().API))
}
