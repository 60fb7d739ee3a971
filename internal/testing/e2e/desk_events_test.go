package e2e

import (
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/citestream/citestream/internal/app/desk/desktest"
	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/internal/testing/testbed"
)

const composer = `{"id": "v", "name": "Ilse Varnhagen", "text": "Ilse Varnhagen is a composer of operas who lives in Ostrey."}` + "\n"

// The stories are invented, and so plain that any model of events must tell them apart.
var (
	deathReports = []string{
		"Composer Ilse Varnhagen dies at 91|Ilse Varnhagen, the opera composer, has died at the age of 91, her family said on Monday.",
		"Ilse Varnhagen, opera composer, dies aged 91|The composer Ilse Varnhagen died on Sunday at her home in Ostrey, aged 91.",
		"Opera composer Ilse Varnhagen has died at 91|Ilse Varnhagen has died at 91, the family of the composer announced in Ostrey.",
	}
	routineReport = "What to see at the library this weekend|Tickets for a talk cost two pounds. " +
		"The cafe is open, and some scores of the composer Ilse Varnhagen are on show upstairs."
)

// report posts a story, given as its title and its text with "|" between them.
func (d *servedDesk) report(day time.Time, story string) {
	d.t.Helper()
	title, text, _ := strings.Cut(story, "|")
	d.expect(http.StatusOK, http.MethodPost, "/api/documents",
		fmt.Sprintf(`{"time": %q, "title": %q, "text": %q, "url": "https://news.example/%x"}`,
			day.Format(time.RFC3339), title, text, crc32.ChecksumIEEE([]byte(day.String()+story))))
}

var dayOfDeath = time.Date(2024, 12, 21, 9, 0, 0, 0, time.UTC)

func startComposersDesk(t *testing.T, others string) *servedDesk {
	d := startDesk(t, "watch", "--no-wiki", "--data", t.TempDir(), "--entities", testbed.WriteFile(t, "entities.jsonl", composer+others))
	d.report(dayOfDeath.AddDate(-1, 0, 0), routineReport)
	d.report(dayOfDeath, deathReports[0])
	d.report(dayOfDeath.Add(time.Hour), deathReports[1])
	return d
}

func TestDeskListsStoriesAndAnnouncesEvents(t *testing.T) {
	d := startComposersDesk(t, "")
	rows := d.rows("")
	if len(rows) != 3 || rows[0].Kind != "death" || rows[1].Event != rows[0].Event || rows[1].Head != rows[0].ID || rows[0].Reports != 1 ||
		rows[2].Recommended || rows[2].Event == rows[0].Event {
		t.Fatalf("got %+v, want two reports of a death and a routine story", rows)
	}
	entries := func() []string {
		return regexp.MustCompile(`<entry>\s*<id>[^<]+`).FindAllString(d.get("/feed.atom"), -1)
	}
	before := entries()
	d.expect(http.StatusOK, http.MethodPatch, fmt.Sprint("/api/recommendations/", rows[1].ID), `{"level": "central"}`)
	d.expect(http.StatusOK, http.MethodPatch, fmt.Sprint("/api/recommendations/", rows[2].ID), `{"level": "relevant"}`)
	d.report(dayOfDeath.Add(2*time.Hour), deathReports[2])
	if after := entries(); len(before) != 1 || !slices.Equal(after, before) {
		t.Errorf("Atom had %q, and now has %q", before, after)
	}
	open, kept, dismissed := d.rows(""), d.rows("box=kept"), d.rows("box=dismissed")
	if len(open) != 0 || len(kept) != 3 || len(dismissed) != 1 {
		t.Errorf("got %v to review, %v to cite and %v dismissed", open, kept, dismissed)
	}
	if judged := d.status().Judged; judged != 2 {
		t.Errorf("%d rows are judged, but only two were", judged)
	}
}

func TestDeskDoesNotAnnounceWhatANewNameFinds(t *testing.T) {
	t.Parallel()
	room, receiver, posted := newNewsroom(t, 6), desktest.NewSite(t), make(chan string, 10)
	receiver.Handle("/hook", func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posted <- string(body)
	})
	room.docs = append(room.docs, desktest.Story(7, "Old Customs House", true))
	room.feed.Set(room.docs...)
	search := desktest.NewSite(t)
	search.Handle("/search", func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("q") == ferryLine {
			fmt.Fprint(w, desktest.RSS(desktest.Story(1000, ferryLine, true)))
		} else {
			fmt.Fprint(w, desktest.RSS())
		}
	})
	d := startDesk(t, append(room.flags, "--feed", search.URL+"/search?q={name}")...)
	room.feed.AwaitRead(t)
	d.post("/settings/webhook", url.Values{
		"on": {"on"}, "when": {"now"}, "at": {"08:00"}, "min_score": {"0"}, "url": {receiver.URL + "/hook"},
	})
	d.add(ferryLine)
	d.post("/entity/aliases", url.Values{"id": {"Quillon_Museum"}, "aliases": {"Old Customs House"}})
	desktest.Eventually(t, "the old stories", func() bool { return len(d.rows("")) == 8 })
	d.report(time.Now(), "Museum and works merge|The Quillon Museum has merged with Halvard Tidal Works.")
	select {
	case message := <-posted:
		if strings.Count(message, `"stream_id"`) != 1 || !strings.Contains(message, "merge") || !strings.Contains(message, "also_names") {
			t.Errorf("got %s, want only the new story, once", message)
		}
	case <-time.After(time.Minute):
		t.Fatal("the new story was not announced")
	}
}

// The fixture was written by the release. It has three reports of a death, of which one is cited, and one verdict of each level.
func TestDeskOfTheReleaseKeepsEveryVerdictAndIsScoredAgain(t *testing.T) {
	t.Parallel()
	fixture, err := input.Open(filepath.Join(testbed.Root(), "internal/app/desk/store/testdata/version2.db.gz"))
	if err != nil {
		t.Fatal(err)
	}
	defer fixture.Close()
	content, err := io.ReadAll(fixture)
	if err != nil {
		t.Fatal(err)
	}
	// Its one feed is paused, and its alerts are off.
	d := startDesk(t, "watch", "--no-wiki", "--data", filepath.Dir(testbed.WriteFile(t, "desk.db", string(content))))
	desktest.Eventually(t, "every story to have a kind", func() bool {
		return !slices.ContainsFunc(d.rows("box=all"), func(row deskRow) bool { return row.Kind == "" })
	})
	got := map[int]string{}
	for _, row := range d.rows("box=all") {
		got[row.ID] = row.Level + row.Mark + " in " + row.Box
	}
	delete(got, 4) // whether this routine story belongs to the event is for the model to say
	want := map[int]string{
		1: "cited in cited", 2: " in cited", 3: " in cited",
		5: "central in kept", 6: "relevant in kept", 7: "neutral in dismissed", 8: "garbage in dismissed",
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
