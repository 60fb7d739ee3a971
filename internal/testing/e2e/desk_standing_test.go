package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/citestream/citestream/internal/app/desk/desktest"
	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/internal/testing/wikitest"
)

// reportFrom posts one of deathReports. Each is an hour later than the one before.
func (d *servedDesk) reportFrom(address string, report int) {
	d.t.Helper()
	title, text, _ := strings.Cut(deathReports[report], "|")
	published := dayOfDeath.Add(time.Duration(report) * time.Hour)
	d.expect(http.StatusOK, http.MethodPost, "/api/documents",
		fmt.Sprintf(`{"time": %q, "title": %q, "text": %q, "url": %q}`, published.Format(time.RFC3339), title, text, address))
}

type ratedRow struct {
	ID, Head                 int
	URL, Standing, Outdates  string
	StandingURL              string `json:"standing_url"`
	Recommended, Unconfirmed bool
}

func TestDeskHoldsBackAnUnconfirmedDeath(t *testing.T) {
	t.Parallel()
	wiki := wikitest.Serve(t, wikitest.Revision{
		Title: "Ilse Varnhagen", Wikitext: "'''Ilse Varnhagen''' is a composer of operas who lives in Ostrey.[[Category:Living people]]",
	})
	d := startDesk(t, "watch", "--entities", testbed.WriteFile(t, "watchlist.txt", "Ilse Varnhagen\n"),
		"--wiki-api", wiki.API, "--wiki-cache", t.TempDir(), "--data", t.TempDir())
	desktest.Eventually(t, "the article", func() bool { return strings.Contains(d.get("/api/entities"), `"has_profile":true`) })
	var alerts atomic.Int64
	receiver := desktest.NewSite(t)
	receiver.Handle("/hook", func(http.ResponseWriter, *http.Request) { alerts.Add(1) })
	d.post("/settings/webhook", url.Values{"on": {"on"}, "when": {"now"}, "at": {"08:00"}, "url": {receiver.URL + "/hook"}})
	row := func(id int) ratedRow { return decodeReply[ratedRow](t, d.get(fmt.Sprint("/api/recommendations/", id))) }

	d.reportFrom("https://www.dailymail.co.uk/a", 0)
	d.reportFrom("https://harbour.example/a", 1)
	if mail := row(1); mail.Standing != "deprecated" || mail.Recommended || mail.Head != 2 ||
		!strings.HasSuffix(mail.StandingURL, "#Daily_Mail") {
		t.Errorf("got %+v", mail)
	}
	if local := row(2); local.Standing != "" || !local.Recommended || !local.Unconfirmed || !strings.Contains(local.Outdates, "as living") {
		t.Errorf("got %+v", local)
	}
	if !strings.Contains(d.get("/"), ">Unconfirmed<") || !strings.Contains(d.get("/feed.atom"), "<title>Unconfirmed: ") {
		t.Error("the inbox or its feed does not say that the death is unconfirmed")
	}
	edit := url.Values{"sentence": {"She died."}, "section": {"{}"}}
	if page := d.expect(http.StatusBadRequest, http.MethodPost, "/rows/1/edit", edit.Encode()); !strings.Contains(page, "is deprecated") {
		t.Errorf("an edit that cites a deprecated source gives %s", page)
	}
	if page := d.expect(http.StatusBadRequest, http.MethodPost, "/ratings", "own=harbour.example+good"); !strings.Contains(page, "Line 1") {
		t.Errorf("a bad rating gives %s", page)
	}
	if alerts.Load() > 0 {
		t.Fatal("an unconfirmed death was announced")
	}

	d.post("/ratings", url.Values{"own": {"harbour.example reliable"}})
	if local := row(2); local.Standing != "reliable" || local.Unconfirmed {
		t.Errorf("with the project's rating, got %+v", local)
	}
	desktest.Eventually(t, "the alert", func() bool { return alerts.Load() == 1 })
}
