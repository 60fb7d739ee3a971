//go:build mediawiki

package e2e

import (
	"html"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/app/desk/desktest"
	"github.com/citestream/citestream/internal/testing/mediawiki"
	"github.com/citestream/citestream/internal/testing/wikitest"
)

// destination returns where a link of the desk leads.
func (d *servedDesk) destination(path string) string {
	d.t.Helper()
	request, _ := http.NewRequestWithContext(d.t.Context(), http.MethodGet, d.base+path, nil)
	request.Header.Set("Authorization", "Bearer "+d.token)
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		d.t.Fatal(err)
	}
	defer response.Body.Close()
	return response.Header.Get("Location")
}

func TestRealWikiAtTheDesk(t *testing.T) {
	t.Parallel()
	const band = "Merkur ist eine Band.\n== Geschichte ==\nSie spielte.\n== Alben ==\nSie hat drei.{{cn}}"
	w := mediawiki.Start(t, mediawiki.Options{Language: "de", Settings: "$wgGroupPermissions['*']['read'] = false;"},
		wikitest.Revision{Title: "Merkur", Wikitext: band})
	user, password := w.BotPassword()
	// The wiki on the command line is only there so that no default can reach Wikipedia.
	flags := []string{"watch", "--data", filepath.Join(t.TempDir(), "desk"), "--wiki-cache", t.TempDir()}
	d := startDesk(t, append(flags, "--wiki-api", wikitest.Serve(t).API)...)

	settings := url.Values{"wiki": {w.URL + "/index.php/Hauptseite"}}
	if page := d.expect(http.StatusBadRequest, http.MethodPost, "/settings/wiki", settings.Encode()); !strings.Contains(page, "bot password") {
		t.Errorf("without a password, the page is %s", page)
	}
	settings.Set("wiki_user", user)
	settings.Set("wiki_password", password)
	d.post("/settings/wiki", settings)
	d.add("Merkur")
	if page := d.get("/sources"); !strings.Contains(page, "ceid=DE:de") {
		t.Error("the searches are not in German")
	}

	const link = "/edit?heading=Alben&id=Merkur&number=2"
	desktest.Eventually(t, "the claim", func() bool { return strings.Contains(html.UnescapeString(d.get("/citation-needed")), link) })
	w.Edit("Merkur", strings.Replace(band, "== Geschichte", "== Neu ==\nJa.\n== Geschichte", 1))
	if got, want := d.destination(link), w.URL+"/index.php?title=Merkur&action=edit&section=3"; got != want {
		t.Errorf("the link leads to %s, want %s", got, want)
	}

	d.stop()
	w.Move("Merkur", "Merkur (Band)")
	w.Edit("Merkur", "Merkur ist ein Planet.")
	d = startDesk(t, append(flags, "--wiki-refresh")...)
	desktest.Eventually(t, "the move", func() bool { return strings.Contains(d.get("/entity?id=Merkur"), "has moved from") })
	if page := d.get("/entity?id=Merkur"); !strings.Contains(page, `class="profile" dir="auto">Merkur ist eine Band.<`) {
		t.Errorf("the page is %s", page)
	}
	log, _ := os.ReadFile(d.logPath)
	for where, content := range map[string]string{
		"the settings": d.get("/settings"), "a backup": d.get("/export/backup.db"), "the log": string(log),
	} {
		if strings.Contains(content, password) {
			t.Errorf("%s has the password", where)
		}
	}
}
