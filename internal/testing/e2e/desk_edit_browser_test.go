//go:build browser && mediawiki

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod"

	"github.com/citestream/citestream/internal/app/desk/desktest"
	"github.com/citestream/citestream/internal/testing/mediawiki"
	"github.com/citestream/citestream/internal/testing/wikitest"
	"github.com/citestream/citestream/stream"
)

const (
	composersArticle = `{{Use dmy dates}}
'''Ilse Varnhagen''' (born 1933) is a composer of operas who lives in Ostrey.<ref name="grove">Grove, p. 4.</ref>

== Career ==
Her first opera, ''The Lantern Keeper'', was staged at the Dunmarrow Festival in 1961.{{Citation needed|date=May 2020}} It ran for a week.

== Personal life ==
She married the painter Åke Lund in 1958.

== References ==
<references/>

[[Category:Living people]] [[Category:Composers from Ostrey]]`
	ownSentence = "Varnhagen's death, at 91, was announced in December 2024."
)

// A workshop is a desk that has subscribed to a real wiki's category, and a browser in which the editor is logged in to both.
type workshop struct {
	tab
	wiki *mediawiki.Wiki
	desk *servedDesk
	home string
}

// openWorkshop takes the SameSite of the wiki's cookies. Chromium accepts secure ones from loopback.
func openWorkshop(b tab, sameSite string) workshop {
	t, settings := b.t, "$wgCookieSecure = true; $wgCookieSameSite = '"+sameSite+"';"
	w := workshop{tab: b, wiki: mediawiki.Start(t, mediawiki.Options{LikeWikipedia: true, Settings: settings},
		wikitest.Revision{Title: "Template:Use dmy dates", Wikitext: "<!-- -->"},
		wikitest.Revision{Title: "Template:Citation needed", Wikitext: `<sup class="Template-Fact">[citation needed]</sup>`},
		wikitest.Revision{Title: "Template:Cite news", Wikitext: "[{{{url}}} {{{title}}}], {{{date|}}}"})}
	w.wiki.Edit("Ilse Varnhagen", composersArticle)
	w.wiki.Maintain("", "runJobs")
	w.desk = startDesk(t, "watch", "--data", t.TempDir(), "--wiki-cache", t.TempDir(), "--wiki-api", w.wiki.API)
	// To a browser, localhost is another site than the wiki's 127.0.0.1, as a desk usually is.
	w.home = strings.Replace(w.desk.base, "127.0.0.1", "localhost", 1)
	deskTokens.Store(w.home, w.desk.token)

	// The wiki's pages have errors of their own, such as a missing logo, so they get a tab whose console is not watched.
	login := w.inTab(b.Browser().MustPage(w.wiki.URL + "/w/index.php?title=Special:UserLogin"))
	login.fill("#wpName1", "Admin")
	login.fill("#wpPassword1", "a password for tests")
	login.MustEval("() => document.querySelector('#wpLoginAttempt').click()")
	login.await("document.querySelector('#pt-logout')")
	login.MustClose()

	b.MustActivate()
	b.visit(w.home + "/entities")
	b.fill("#add", "Category:Composers from Ostrey")
	b.MustEval("() => document.querySelector('#add').form.requestSubmit()")
	b.tap("#subscribe")
	desktest.Eventually(t, "the article", func() bool { return strings.Contains(w.desk.get("/api/entities"), `"has_profile":true`) })
	return w
}

func (w workshop) inTab(page *rod.Page) tab {
	other := tab{page.Timeout(5 * time.Minute), w.t, w.width}
	other.resize(w.width)
	return other
}

// toWiki presses a button of the desk, and returns the tab that it opens.
func (w workshop) toWiki(selector string) tab {
	opened := w.MustWaitOpen()
	w.tap(selector)
	return w.inTab(opened())
}

func (b tab) awaitDiff(added ...string) {
	b.t.Helper()
	b.await("document.querySelector('#wikiDiff .diff-addedline')")
	diff := b.text("[...document.querySelectorAll('#wikiDiff .diff-addedline')].map(line => line.textContent).join(' ')")
	for _, text := range added {
		if !strings.Contains(diff, text) {
			b.t.Fatalf("the wiki shows %q, without %q", diff, text)
		}
	}
}

func (b tab) publish() { b.MustEval("() => document.querySelector('#wpSave').click()") }

// comeBack closes the wiki's tab, which shows the desk's again.
func (w workshop) comeBack(from tab) {
	from.await("document.querySelector('body.action-view')")
	from.MustClose()
	w.MustActivate()
}

// latest returns the article's wikitext, and the number, the user and the summary of its latest revision.
func (w workshop) latest() (revision struct {
	RevID                  int
	User, Comment, Content string
},
) {
	const query = "/api.php?action=query&prop=revisions&rvprop=ids|user|comment|content&format=json&formatversion=2"
	body := w.wiki.Page(query + "&titles=Ilse_Varnhagen")
	pages := decodeReply[struct {
		Query struct {
			Pages []struct{ Revisions []json.RawMessage }
		}
	}](w.t, body).Query.Pages
	if err := json.Unmarshal(pages[0].Revisions[0], &revision); err != nil {
		w.t.Fatal(err)
	}
	return revision
}

// showDeath gives the desk the obituary from three sources, and opens the inbox.
func (w workshop) showDeath() {
	for i, address := range []string{"https://www.dailymail.co.uk/a", "https://harbour.example/a", "https://www.reuters.com/a"} {
		w.desk.reportFrom(address, i)
	}
	w.visit(w.home + "/")
	w.awaitText(".row .standing", "Reliable")
}

func (w workshop) write(sentence string) {
	w.tap(".row [data-key=i]")
	w.await("document.activeElement.matches('.write textarea')")
	w.MustInsertText(sentence)
	w.MustElement(".write select").MustSelect("Personal life")
}

func TestRealWikiInABrowserFromAnEventToItsClosing(t *testing.T) {
	atBothWidths(t, func(t *testing.T, b tab) {
		w := openWorkshop(b, "None")
		w.showDeath()
		b.awaitText(".row .repeats", "2 independent sources")
		b.awaitText(".row .outdates", "has Ilse Varnhagen as living")
		b.look("event")

		w.write("Varnhagen has died at 91, the family of the composer announced.") // actions 1 and 2: Write, and the section
		b.awaitText(".closeness", "the family of the composer announced")
		b.look("write")
		b.MustElement(".write textarea").MustSelectAllText().MustInput(ownSentence)
		b.await("document.querySelector('.closeness').hidden")
		form := w.toWiki(".write .primary") // 3
		form.awaitDiff(ownSentence+`<ref name="`, "|url=https://www.reuters.com/a ", "|date=21 December 2024")
		if dir := os.Getenv("SCREENSHOTS"); dir != "" {
			form.MustScreenshot(filepath.Join(dir, fmt.Sprintf("wiki-form-%d.png", b.width)))
		}
		if w.latest().Content != composersArticle {
			t.Fatal("the article changed before the editor published")
		}
		form.publish() // 4
		w.comeBack(form)

		saved := w.latest()
		b.awaitText(".row .closed", fmt.Sprintf("cites this since revision %d by Admin", saved.RevID))
		b.awaitText("[data-box=cited]", "1")
		b.look("closed")
		if !strings.Contains(saved.Content, "in 1958.\n\n"+ownSentence) || !strings.HasPrefix(saved.Comment, "/* Personal life */ Add") {
			t.Errorf("the wiki has %+v", saved)
		}
		if row := b.text("document.querySelector('.row').innerText"); !strings.Contains(row, "Already cited") || strings.Contains(row, "New") {
			t.Errorf("the row says %q", row)
		}
		link, _ := strings.CutPrefix(b.text("document.querySelector('.closed a').href"), w.wiki.URL+"/w")
		if diff := w.wiki.Page(link); !strings.Contains(diff, "diff-addedline") || !strings.Contains(diff, "was announced in December") {
			t.Errorf("%s does not show the edit", link)
		}
	})
}

func TestRealWikiInABrowserForAFlaggedSentence(t *testing.T) {
	b := openTab(t)
	w := openWorkshop(b, "None")
	search := desktest.NewSite(t)
	search.Handle("/search", func(reply http.ResponseWriter, r *http.Request) {
		var found []*stream.Document
		if strings.Contains(r.URL.Query().Get("q"), "Dunmarrow") {
			found = append(found, &stream.Document{
				Title: "A festival's first nights", URL: search.URL + "/first-nights", Time: dayOfDeath.AddDate(-9, 0, 0),
				Text: "In 1961 the Dunmarrow Festival staged The Lantern Keeper, the first opera by Ilse Varnhagen. " +
					desktest.Story(1, "Ostrey", false).Text,
			})
		}
		fmt.Fprint(reply, desktest.RSS(found...))
	})
	w.desk.post("/sources", url.Values{"url": {search.URL + "/search?q=%22{name}%22"}})
	b.visit(w.home + "/citation-needed")
	b.awaitText(".no-leads", "No story yet for 1 sentence")
	b.tap(".searching button") // action 1
	b.awaitText(".searching", "brought 1 new story")
	b.look("flagged")
	form := w.toWiki(".lead .primary") // 2
	form.awaitDiff(`in 1961.<ref name="`, "/first-nights")
	form.publish() // 3
	w.comeBack(form)
	saved := w.latest()
	b.awaitText(".claim .closed", fmt.Sprint("No longer flagged, as of revision ", saved.RevID))
	b.look("flagged-done")
	if strings.Contains(saved.Content, "Citation needed") || !strings.Contains(saved.Content, "}}</ref> It ran") || saved.User != "Admin" {
		t.Errorf("the wiki has %+v", saved)
	}
}

func TestRealWikiInABrowserWithOtherEditsInBetween(t *testing.T) {
	b := openTab(t)
	w := openWorkshop(b, "None")
	w.showDeath()
	w.write(ownSentence)

	// The desk has not seen this edit, which moves the section.
	text := strings.Replace(composersArticle, "== Career ==", "== Early life ==\nShe grew up by the sea.\n\n== Career ==", 1)
	w.wiki.Edit("Ilse Varnhagen", text)
	form := w.toWiki(".write .primary")
	form.awaitDiff(ownSentence)
	// This one is in the same place as the editor's, so the wiki must report a conflict, although both are by one user.
	text = strings.Replace(text, "in 1958.", "in 1958.\n\nThey had two sons.", 1)
	w.wiki.Edit("Ilse Varnhagen", text)
	form.publish()
	form.await("document.querySelector('.mw-explainconflict')")
	if w.latest().Content != text {
		t.Fatalf("the other edit was overwritten: %s", w.latest().Content)
	}
	form.MustClose()
	b.MustActivate()

	// The sentence is still at the desk. The next edit is elsewhere, so the wiki merges it.
	form = w.toWiki(".write .primary")
	form.awaitDiff(ownSentence)
	w.wiki.Edit("Ilse Varnhagen", strings.Replace(text, "by the sea", "on a farm", 1))
	form.publish()
	form.await("document.querySelector('body.action-view')")
	own := w.latest()
	if !strings.Contains(own.Content, "on a farm") || !strings.Contains(own.Content, "two sons.\n\n"+ownSentence) {
		t.Errorf("the wiki has %s", own.Content)
	}
	w.wiki.Edit("Ilse Varnhagen", strings.Replace(own.Content, "a week", "a month", 1))
	w.comeBack(form)
	b.awaitText(".row .closed", fmt.Sprintf("revision %d by", own.RevID))
}

func TestRealWikiInABrowserThatWithholdsTheLoginFromOtherSites(t *testing.T) {
	w := openWorkshop(openTab(t), "Lax")
	w.showDeath()
	w.write(ownSentence)
	form := w.toWiki(".write .primary")
	form.awaitDiff(ownSentence)
	form.await("!document.querySelector('#pt-logout')")
	form.publish()
	form.await("document.querySelector('#pt-logout') && document.querySelector('#wpSave')")
	if w.latest().Content != composersArticle {
		t.Fatal("the edit was saved without the login")
	}
	form.publish()
	w.comeBack(form)
	w.awaitText(".row .closed", "by Admin")
}
