//go:build browser

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/app/desk/desktest"
)

// staysText fails if the markup of a story or an article became an element.
func (b tab) staysText() {
	b.t.Helper()
	b.awaitText("main", markup)
	if b.text("document.querySelectorAll('main img, main iframe').length") != "0" {
		b.t.Error("markup became an element")
	}
}

func TestBrowserRowAndStoryBesideTheArticle(t *testing.T) {
	d, b := startEditorsDesk(t), openTab(t)
	b.visit(d.base + "/?show=all&entity=Elizabeth_Gilbert")
	b.await("document.querySelectorAll('.row').length === 2")
	b.MustElement(".filters summary").MustClick()
	b.MustElement("select[name=order]").MustSelect("What is new")
	b.MustElement(".filters button").MustClick()
	b.await("location.search.includes('order=novelty')")
	b.awaitText(".row .adds .evidence", weddingNews)
	b.awaitText(".row .adds .where", "New for Personal life")
	b.awaitText(".row + .row .told", "The article already says this")
	b.awaitText(".row + .row .told .pair p + p", "Gilbert was born in Waterbury, Connecticut.")
	b.staysText()
	b.look("adds")
	const editPersonalLife = "/edit?heading=Personal+life&id=Elizabeth_Gilbert&number=8" // TestRealWikiAtTheDesk follows such a link
	if link := b.text("document.querySelector('.adds .where a').href"); !strings.HasSuffix(link, editPersonalLife) {
		t.Errorf("the row's section links to %s", link)
	}

	story := d.base + "/rows/" + b.text("document.querySelector('.row').dataset.id")
	b.visit(story)
	b.awaitText(".comparison h3", "Personal life")
	b.awaitText(".comparison li.new", weddingNews)
	b.awaitText(".comparison .prose", "Confessions of a Seduction Addict")
	b.awaitText(".comparison li.said", "best known for her 2006 memoir")
	b.awaitText(".comparison:has(.said) .prose mark", "She is best known for her 2006 memoir")
	if link := b.text("document.querySelector('.comparison .edit').href"); !strings.HasSuffix(link, editPersonalLife) {
		t.Errorf("the story's section links to %s", link)
	}
	b.staysText()
	b.look("beside")

	d.citeWedding()
	desktest.Eventually(t, "the edit", func() bool {
		return strings.Contains(d.get(strings.TrimPrefix(story, d.base)), "In 2024 Gilbert married")
	})
	b.visit(story)
	b.awaitText(".row .told .where", "The article already says this in Personal life")
	b.awaitText(".row .told .pair p + p", "In 2024 Gilbert married")
	b.awaitText(".row .meta", "Already cited")
	b.staysText()
	b.look("told")
}

func TestBrowserCitationNeeded(t *testing.T) {
	d, b := startEditorsDesk(t), openTab(t)
	b.visit(d.base + "/?show=all")
	b.await("document.querySelector('.row')")
	b.press("gc")
	b.awaitText("nav [aria-current=page]", "Citation needed")
	b.awaitText(".lede", "a lead to be read, not a proof")
	b.awaitText(".claim .claim-text", "Toronto experiences an average of 2,066 sunshine hours")
	b.awaitText(".claim .where", "Climate")
	b.awaitText(".lead blockquote", sunshineNews)
	b.awaitText("section + section .no-leads", "She keeps bees "+wikiMarkup+" on a roof.")
	b.awaitText("section + section .no-leads .where", "Hobbies "+wikiMarkup)
	b.staysText()
	b.look("citation-needed")
	b.MustElement(".lead [data-copy]").MustClick()
	b.awaitText("#toast", "Citation copied")
	if copied := b.text("navigator.clipboard.readText()"); !strings.Contains(copied, "{{cite news") ||
		!strings.Contains(copied, "news.example/sun") {
		t.Errorf("copied %q", copied)
	}
	b.MustElement(".lead a.quiet").MustClick()
	b.await(fmt.Sprintf("document.querySelector('.text')?.innerText.includes(%q)", sunshineNews))
}
