//go:build mediawiki

package e2e

import (
	"database/sql"
	"errors"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	_ "modernc.org/sqlite" // the driver

	"github.com/citestream/citestream/internal/app/desk/desktest"
	"github.com/citestream/citestream/internal/testing/mediawiki"
	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/internal/testing/wikitest"
)

// passADay makes a stopped desk believe that it looked at the report's page long ago.
func passADay(t *testing.T, data string) {
	db, err := sql.Open("sqlite", filepath.Join(data, "desk.db"))
	if err != nil {
		t.Fatal(err)
	}
	_, err = db.Exec(`UPDATE settings SET value = CAST(json_set(CAST(value AS TEXT), '$.tried', '2020-01-01T00:00:00Z') AS BLOB)
		WHERE name = 'report'`)
	if err := errors.Join(err, db.Close()); err != nil {
		t.Fatal(err)
	}
}

func TestRealWikiReport(t *testing.T) {
	t.Parallel()
	const page, hostile = "Project:Ostrey/News", `Quillon Museum {{subst:delete}} ]] [[Category:X]] </nowiki><ref>a</ref> ~~~~ '''closes''' &amp; | RFC 1`
	w := mediawiki.Start(t, mediawiki.Options{},
		wikitest.Revision{Title: "Ilse Varnhagen", Wikitext: "'''Ilse Varnhagen''' is a composer of operas.[[Category:Living people]]"},
		wikitest.Revision{Title: mapMuseum, Wikitext: "The '''Quillon Museum''' is a museum of maps."},
		wikitest.Revision{Title: "Project:Ostrey", Wikitext: "Our project."})
	user, password := w.BotPassword("editpage", "createeditmovepage")
	data := t.TempDir()
	flags := []string{
		"watch", "--data", data, "--wiki-cache", t.TempDir(), "--wiki-api", w.API,
		"--entities", testbed.WriteFile(t, "watchlist.txt", "Ilse Varnhagen\n"+mapMuseum),
	}
	d := startDesk(t, flags...)
	d.awaitWatched("Ilse_Varnhagen Quillon_Museum")
	choose := func(title, text, address string) {
		t.Helper()
		d.expect(http.StatusOK, http.MethodPost, "/api/documents", fmt.Sprintf(`{"title": %q, "text": %q, "url": %q}`, title, text, address))
		for _, row := range d.rows("box=all") {
			if row.URL == address && row.Entity == "Quillon_Museum" {
				d.post(fmt.Sprint("/rows/", row.ID), url.Values{"level": {"central"}})
			}
		}
	}
	choose(hostile, desktest.Story(1, mapMuseum, true).Text, "https://harbour.example/a]b")
	// An unconfirmed death stays out, also under the museum that its story names.
	title, text, _ := strings.Cut(deathReports[0], "|")
	choose(title, text+" She had long been a patron of the Quillon Museum.", "https://harbour.example/death")
	if report := d.get("/report.wiki"); strings.Contains(report, "Varnhagen") || len(d.rows("box=kept")) != 2 {
		t.Errorf("the report is %s", report)
	}

	publish := func(page, password string) string {
		t.Helper()
		return html.UnescapeString(d.post("/project/report", url.Values{"page": {page}, "user": {user}, "password": {password}}))
	}
	revisions := func() int {
		return strings.Count(w.Page("/api.php?action=query&prop=revisions&rvlimit=50&format=json&titles="+page), `"revid"`)
	}
	for _, c := range [][3]string{
		{page, "wrong" + password, "refuses the bot password"},
		{mapMuseum, password, "is not a page of wikitext in the project's or a user's namespace"},
		{"User:Admin/common.js", password, "is not a page of wikitext"},
		{"Project:Ostrey", password, "the page has an edit by"},
		{page, password, "The desk last saved it"},
		{page, "", "The page was up to date"},
	} {
		if got := publish(c[0], c[1]); !strings.Contains(got, c[2]) {
			t.Errorf("publishing to %s gives %s, want %q", c[0], got, c[2])
		}
	}
	if saved := w.SectionText(page, 1); revisions() != 1 || !strings.HasSuffix(strings.TrimSpace(d.get("/report.wiki")), saved) {
		t.Errorf("the page has %d revisions, and the text %s", revisions(), saved)
	}
	shown := w.Page("/index.php?action=render&title=" + page)
	words := html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(shown, ""))
	if !strings.Contains(words, hostile+" (") || !strings.Contains(words, "<ref>{{cite news |title=Quillon Museum &#123;&#123;subst") ||
		strings.Contains(shown, "cite_note") || !strings.Contains(shown, `href="https://harbour.example/a%5Db"`) {
		t.Errorf("the wiki shows %s", shown)
	}

	nextDay := func(want string) {
		t.Helper()
		d.stop()
		passADay(t, data)
		d = startDesk(t, flags...)
		desktest.Eventually(t, want, func() bool { return regexp.MustCompile(want).MatchString(d.get("/project")) })
	}
	const lookedAt = `up to date <time datetime="20[^2]|up to date <time datetime="202[^0]`
	d.reportFrom("https://www.reuters.com/world/death", 1)
	nextDay(lookedAt)
	if saved := w.SectionText(page, 1); revisions() != 2 || !strings.Contains(saved, "[https://www.reuters.com/world/death ") {
		t.Errorf("once the death is confirmed, the page has %d revisions, and the text %s", revisions(), saved)
	}
	nextDay(lookedAt)

	w.Edit(page, "I am sorting these.")
	nextDay("the page has an edit by Admin")
	told := regexp.MustCompile(`name="replace" value="(\d+)"`).FindStringSubmatch(d.get("/project"))[1]
	w.Edit(page, "I am still sorting these.")
	again := regexp.MustCompile(`name="replace" value="(\d+)"`).FindStringSubmatch(d.post("/project/report", url.Values{"replace": {told}}))
	if again == nil || revisions() != 4 {
		t.Fatalf("the desk went over an edit of which the owner was not told, and the page has %d revisions", revisions())
	}
	if d.post("/project/report", url.Values{"replace": {again[1]}}); revisions() != 5 {
		t.Errorf("with the owner's leave, the page has %d revisions", revisions())
	}
}
