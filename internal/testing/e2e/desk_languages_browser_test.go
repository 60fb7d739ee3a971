//go:build browser

package e2e

import (
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/internal/testing/wikitest"
)

func TestBrowserArabicNewsForAGermanArticle(t *testing.T) {
	wiki := wikitest.Serve(t, wikitest.Revision{Title: "Indien",
		Wikitext: "{{Infobox Staat}}\n'''Indien''' ist ein Staat in Südasien.\n[[ar:الهند]]"})
	wiki.Speak("de", "Kategorie")
	docs := testbed.WriteFile(t, "docs.jsonl", `{"time": "2024-03-05", "language": "ar", "url": "https://news.example/1", `+
		`"title": "زيارة للهند في 2024", "text": "وصل الوفد إلى الهند يوم الاثنين. `+
		`وقالت الهند إن المحادثات ستستمر (حتى الخميس)."}`)
	d := startDesk(t, "watch", "--data", t.TempDir(), "--docs", docs, "--entities", testbed.WriteFile(t, "titles.txt", "Indien\n"),
		"--wiki-api", wiki.API, "--wiki-cache", t.TempDir(), "--languages", "ar")
	b := openTab(t)
	b.visit(d.base + "/?show=all")
	b.awaitText(".row h2", "زيارة للهند")
	b.awaitText(".row .language", "cannot read what happened in this language")
	b.await("!document.querySelector('.row .kind')")
	for _, selector := range []string{".row h2", ".row .evidence"} {
		if direction := b.text("getComputedStyle(document.querySelector('" + selector + "')).direction"); direction != "rtl" {
			t.Errorf("%s runs %s", selector, direction)
		}
	}
	citation := b.text("document.querySelector('[data-citation]').dataset.citation")
	if !strings.HasPrefix(citation, "<ref>{{Internetquelle |titel=زيارة") ||
		!strings.Contains(citation, "|datum=2024-03-05 |sprache=ar |abruf=") {
		t.Error(citation)
	}
	b.visit(d.base + "/rows/" + b.text("document.querySelector('.row').dataset.id"))
	b.awaitText(".text mark", "الهند")
	if direction := b.text("getComputedStyle(document.querySelector('.comparison li')).direction"); direction != "rtl" {
		t.Errorf("a sentence beside the article runs %s", direction)
	}
	b.look("arabic")
}
