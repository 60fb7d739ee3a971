//go:build browser

package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/app/desk/desktest"
	"github.com/citestream/citestream/internal/app/desk/mailtest"
	"github.com/citestream/citestream/internal/testing/testbed"
)

func TestBrowserEditorGivesAFeedItsEncoding(t *testing.T) {
	atBothWidths(t, func(t *testing.T, b tab) {
		site := desktest.NewSite(t)
		site.Handle("/feed", func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("ETag", `"1"`)
			if r.Header.Get("If-None-Match") != "" {
				w.WriteHeader(http.StatusNotModified)
				return
			}
			fmt.Fprint(w, `<?xml version="1.0" encoding="UTF-8"?><rss version="2.0"><channel><title>Wire</title>`+
				"<item><guid>1</guid><title>Ren\xe9e M\xfcller wins</title><description>Ren\xe9e M\xfcller has won the prize.</description>"+
				"<pubDate>Mon, 04 Mar 2024 08:00:00 GMT</pubDate><link>urn:story:1</link></item></channel></rss>")
		})
		d := startDesk(t, "watch", "--no-wiki", "--entities", testbed.WriteFile(t, "list.txt", "Renée Müller\n"), "--feed", site.URL+"/feed",
			"--interval", "200ms", "--data", t.TempDir())
		b.visit(d.base + "/sources")
		b.awaitText(".source", "letters are not in utf-8")
		b.tap(".source summary")
		b.fill("[name=encoding]", "western")
		b.tap(".source .primary")
		b.awaitText(".source .notice", "is not a known encoding")
		b.look("encoding")
		b.fill("[name=encoding]", "Latin1")
		b.tap(".source .primary")
		b.await("document.querySelector('[name=encoding]').value === 'windows-1252' && !document.body.innerText.includes('not in utf-8')")
		desktest.Eventually(t, "the story is found", func() bool { return len(d.rows("box=all")) > 0 })
		if rows := d.rows("box=all"); len(rows) != 1 || rows[0].Title != "Renée Müller wins" || d.feeds()[0].Documents != 1 {
			t.Errorf("got %+v and %+v", rows, d.feeds())
		}
	})
}

func TestBrowserEditorSeesWhyAnAlertFailed(t *testing.T) {
	atBothWidths(t, func(t *testing.T, b tab) {
		feed, server, receiver := desktest.Serve(t), mailtest.Serve(t), desktest.NewSite(t)
		server.RefuseRecipient("gone@example.org", 550)
		d := startDesk(t, "watch", "--no-wiki", "--entities", testbed.WriteFile(t, "list.txt", mapMuseum+"\n"), "--feed", feed.URL,
			"--interval", "100ms", "--data", t.TempDir())
		d.post("/settings/email", url.Values{
			"on": {""}, "at": {"08:00"}, "min_score": {"0"}, "to": {"gone@example.org, a@example.org"}, "host": {"127.0.0.1"},
			"port": {fmt.Sprint(server.Port)}, "security": {"none"}, "user": {"editor"}, "password": {mailtest.Password},
		})
		feed.Set(desktest.Story(1, mapMuseum, true))
		desktest.Eventually(t, "the refusal is shown", func() bool { return strings.Contains(d.get("/settings"), "did not go to") })
		b.visit(d.base + "/settings")
		b.awaitText("#email .notice", "did not go to gone@example.org. The mail server said: 550")
		if letters := server.Letters(); len(letters) != 1 || len(letters[0].To) != 1 {
			t.Errorf("got %+v", letters)
		}

		receiver.Handle("/topic", func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, "no room for "+r.Header.Get("Title"), http.StatusForbidden)
		})
		b.fill("#webhook [name=url]", receiver.URL+"/topic")
		b.MustElement("#webhook [name=form]").MustSelect("ntfy")
		b.tap("#webhook [name=test]")
		b.awaitText("#webhook .notice", "403 Forbidden: no room for A test from citestream")
		b.await("document.querySelector('#webhook [name=form]').value === 'ntfy'")
		b.look("alerts")
	})
}
