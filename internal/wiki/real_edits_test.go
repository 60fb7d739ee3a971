//go:build mediawiki

package wiki_test

import (
	"testing"
	"time"

	"github.com/citestream/citestream/internal/testing/mediawiki"
	"github.com/citestream/citestream/internal/wiki"
)

func TestRealWikiTellsOfEditsAndRatings(t *testing.T) {
	t.Parallel()
	const row = "\n|- id=\"Post\"\n| [[Post]] (2020–present)\n| {{WP:RSPSTATUS|d|b=y}}\n| {{WP:RSPUSES|post.example}}"
	list := wiki.PerennialSources.Title
	w := mediawiki.Start(t, mediawiki.Options{Settings: "$wgMetaNamespace = 'Wikipedia';"},
		revision{Title: "Quiet", Wikitext: "It is quiet."}, revision{Title: "Busy", Wikitext: "It is busy."},
		revision{Title: list + "/1", Wikitext: row}, revision{Title: list + "/Archive", Wikitext: row})
	w.Edit(list, "{|"+row+"\n{{/1}}\n|}")
	client := connect(t, wiki.Config{API: w.API})
	if rows, err := client.SourceRows(t.Context()); err != nil || len(rows) != 2 || !rows[1].Blacklisted ||
		rows[1].Scope != "(2020–present)" {
		t.Errorf("the list and the subpage that it includes give %+v, %v", rows, err)
	}

	fetched := client.Articles(t.Context(), []wiki.Ref{{Title: "Quiet"}, {Title: "Busy"}})
	quiet, busy := fetched[0].Article, fetched[1].Article
	w.Edit("Busy", "It is busier.")
	w.Edit("Busy", "It is busiest.")
	changes, err := client.RecentChanges(t.Context(), time.Now().Add(-time.Hour), 1)
	if err != nil || !changes.RulesOut(quiet.Ref) || changes.RulesOut(busy.Ref) {
		t.Errorf("the recent changes are %+v, %v", changes, err)
	}
	latest, err := client.Revisions(t.Context(), []wiki.Ref{quiet.Ref, busy.Ref})
	if err != nil || latest[quiet.Ref] != quiet.Revision {
		t.Errorf("the revisions are %v, %v", latest, err)
	}
	edits, err := client.EditsSince(t.Context(), busy.Ref, busy.Revision)
	if err != nil || len(edits) != 2 || edits[0].Article.Text != "It is busier." || edits[1].Revision != latest[busy.Ref] {
		t.Errorf("the edits are %+v, %v", edits, err)
	}
}
