package e2e

import (
	"archive/zip"
	"fmt"
	"html"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/desk/desktest"
	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/internal/testing/wikitest"
	"github.com/citestream/citestream/stream"
	"github.com/citestream/citestream/trec"
)

func TestDeskScoresAsScorerRunDoes(t *testing.T) {
	room := newNewsroom(t, 45)
	room.citeFirstStory()
	d := startDesk(t, room.flags...)
	room.feed.AwaitRead(t)
	rows := d.rows("box=all")
	if len(rows) != 30 || !slices.IsSortedFunc(rows, func(a, b deskRow) int { return b.Central - a.Central }) {
		t.Fatalf("got %d rows, want 30 with the best first: %v", len(rows), rows)
	}
	run := filepath.Join(t.TempDir(), "run")
	testbed.Run(t, "scorer", "run", "--docs", testbed.WriteFile(t, "news.rss", desktest.RSS(room.docs...)), "--entities", room.flags[2],
		"--wiki-api", room.wiki.API, "--wiki-cache", t.TempDir(), "--out", run)
	written, _ := os.ReadFile(run)
	for _, row := range rows {
		if want := fmt.Sprintf("%s\t%s\t%d\t", row.StreamID, row.Entity, row.Central); !strings.Contains(string(written), want) {
			t.Errorf("scorer run has no row %q", want)
		}
		if row.AlreadyCited != (row.URL == room.docs[0].URL) {
			t.Errorf("%s: already cited is %v", row.URL, row.AlreadyCited)
		}
	}
	days := fmt.Sprintf("from=%s&to=%s", room.docs[4].Time.Format(time.DateOnly), room.docs[7].Time.Format(time.DateOnly))
	if got := d.rows(days + "&entity=quillon+museum"); len(got) != 2 {
		t.Errorf("got %d of the museum's stories with %s, want 2", len(got), days)
	}
	least := rows[9].Central
	want := slices.DeleteFunc(slices.Clone(rows), func(row deskRow) bool { return row.Central < least })
	if got := d.rows(fmt.Sprint("box=all&min_score=", least)); !reflect.DeepEqual(got, want) {
		t.Errorf("got %d rows of %d or more, want %d", len(got), least, len(want))
	}
}

func TestDeskShowsNothingTwice(t *testing.T) {
	room := newNewsroom(t, 6)
	d := startDesk(t, room.flags...)
	room.feed.AwaitRead(t)
	before := d.rows("")
	d.stop()

	// The feed re-dates its items and adds tracking to their links, and one story is reprinted.
	reprint := *room.docs[0]
	reprint.ID, reprint.URL, reprint.Time = "reprint", "https://other.example/copy", reprint.Time.Add(time.Hour)
	for _, doc := range room.docs {
		doc.Time, doc.URL = doc.Time.Add(48*time.Hour), doc.URL+"?utm_source=rss"
	}
	room.feed.Set(room.docs...)
	d = startDesk(t, room.flags...)
	room.feed.AwaitRead(t)
	if after := d.rows(""); len(before) != 4 || !reflect.DeepEqual(after, before) {
		t.Fatalf("got %v, want the 4 rows from before: %v", after, before)
	}
	original := before[slices.IndexFunc(before, func(row deskRow) bool { return row.URL == "https://news.example/0" })]
	d.expect(http.StatusOK, http.MethodPatch, fmt.Sprint("/api/recommendations/", original.ID), `{"mark": "dismissed"}`)
	room.feed.Set(&reprint)
	room.feed.AwaitRead(t)
	if open, dismissed := d.rows(""), d.rows("box=dismissed"); len(open) != 3 || len(dismissed) != 1 || dismissed[0].Repeats != 1 {
		t.Errorf("got %v and %v; want the reprint folded into the dismissed story", open, dismissed)
	}
}

func TestDeskKeepsConfirmedJudgmentsThroughKill(t *testing.T) {
	t.Parallel()
	room := newNewsroom(t, 30)
	source, next := rand.New(rand.NewPCG(1, 2)), 30
	levels, confirmed := []string{"garbage", "neutral", "relevant", "central"}, map[int]string{}
	for round := range 4 {
		d := startDesk(t, room.flags...)
		var rows []deskRow
		desktest.Eventually(t, "rows", func() bool { rows = d.rows("box=all"); return len(rows) > 0 })
		for _, row := range rows {
			if want, judged := confirmed[row.ID]; judged && row.Level != want {
				t.Fatalf("after kill %d, row %d is %q, but the page confirmed %q", round, row.ID, row.Level, want)
			}
		}
		var busy sync.WaitGroup
		enough, dead := make(chan struct{}), make(chan struct{})
		busy.Go(func() {
			defer close(dead)
			for i := 0; ; i++ {
				id, level := rows[i%len(rows)].ID, levels[(i/len(rows)+i+round)%4]
				delete(confirmed, id) // until the answer comes, it may be either
				status, _, err := d.request(http.MethodPost, fmt.Sprint("/rows/", id), "level="+level, "Accept", "application/json")
				if err != nil || status != http.StatusOK {
					return
				}
				confirmed[id] = level
				if i == 30 {
					close(enough)
				}
			}
		})
		busy.Go(func() {
			for {
				for range 2 {
					room.docs, next = append(room.docs, desktest.Story(next, tidalWorks, next%2 == 0)), next+1
				}
				room.feed.Set(room.docs...)
				select {
				case <-dead:
					return
				case <-time.After(50 * time.Millisecond):
				}
			}
		})
		select {
		case <-enough:
		case <-dead:
			t.Error("a judgment failed before the kill")
		}
		time.Sleep(time.Duration(100+source.IntN(200)) * time.Millisecond)
		d.kill()
		busy.Wait()
	}

	d := startDesk(t, room.flags...)
	room.feed.AwaitRead(t)
	rows := d.rows("box=all&order=time") // the scores, and so the usual order, are still following the verdicts
	for _, row := range rows {
		if row.Repeats != 0 {
			t.Errorf("%q was taken in twice", row.Title)
		}
		if row.Level == confirmed[row.ID] {
			delete(confirmed, row.ID)
		}
	}
	if len(confirmed) > 0 || len(rows) != next-10 {
		t.Errorf("lost the judgments %v; got %d rows, want %d", confirmed, len(rows), next-10)
	}
}

func TestDeskEditsEntities(t *testing.T) {
	room := newNewsroom(t, 9)
	room.citeFirstStory()
	room.feed.Set(append(room.docs, desktest.Story(100, "Old Customs House", true))...)
	flags := append(room.flags, "--profile-lifetime", "300ms")
	d := startDesk(t, flags...)
	room.feed.AwaitRead(t)
	museum := func() int { return len(d.rows("box=all&entity=Quillon_Museum")) }

	d.post("/entity/aliases", url.Values{"id": {"Quillon_Museum"}, "aliases": {" Old  Customs House\r\n\r\n"}})
	if got := museum(); got != 4 {
		t.Errorf("got %d stories with the alias, want 4", got)
	}
	if got := d.get("/api/entities?q=custom"); !strings.Contains(got, mapMuseum) || strings.Contains(got, tidalWorks) {
		t.Errorf("a search for the alias gives %s", got)
	}
	d.post("/entity/aliases", url.Values{"id": {"Quillon_Museum"}})
	if got := museum(); got != 3 {
		t.Errorf("got %d stories without the alias, want 3", got)
	}

	room.wiki.Edit(wikitest.Revision{Title: tidalWorks,
		Wikitext: "'''Halvard Tidal Works''' is an energy company.<ref>https://news.example/3</ref>"})
	desktest.Eventually(t, "the article's new citation to replace the old", func() bool {
		return !slices.ContainsFunc(d.rows("box=all"), func(row deskRow) bool {
			return row.AlreadyCited != (row.URL == "https://news.example/3")
		})
	})

	judged := d.rows("entity=Quillon_Museum")[0]
	d.post(fmt.Sprint("/rows/", judged.ID), url.Values{"level": {"central"}})
	d.post("/entity/remove", url.Values{"id": {"Quillon_Museum"}})
	d.stop()
	d = startDesk(t, flags...)
	if got := d.rows("box=all"); len(got) != 3 {
		t.Errorf("got %d stories, want 3: the watchlist must not bring back what was removed on the page", len(got))
	}
	d.post("/entities", url.Values{"title": {"quillon Museum"}})
	if kept := d.rows("box=kept"); museum() != 3 || len(kept) != 1 || kept[0].ID != judged.ID {
		t.Errorf("after adding it again, got %d stories and the judged %v", museum(), kept)
	}
	if got := d.expect(http.StatusBadRequest, http.MethodPost, "/entities", "title=a|b"); !strings.Contains(got, "neither a URL nor a title") {
		t.Errorf("a bad title gives %s", got)
	}
}

func TestDeskWorksUntilTheWikiDoes(t *testing.T) {
	room := newNewsroom(t, 3)
	room.citeFirstStory()
	var up atomic.Bool
	wiki := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if up.Load() {
			room.wiki.ServeHTTP(w, r)
		} else {
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	t.Cleanup(wiki.Close)
	d := startDesk(t, append(room.flags, "--wiki-api", wiki.URL+"/w/api.php", "--profile-lifetime", "200ms")...)
	room.feed.AwaitRead(t)
	if page := d.get("/entity?id=Quillon_Museum"); len(d.rows("")) != 2 || !strings.Contains(page, "403") {
		t.Errorf("got %d rows, want 2, and a page that says why there is no profile:\n%s", len(d.rows("")), page)
	}
	up.Store(true)
	desktest.Eventually(t, "the profile", func() bool { return d.rows("box=all&entity=Halvard_Tidal_Works")[0].AlreadyCited })
}

func TestDeskExportTrains(t *testing.T) {
	room := newNewsroom(t, 18)
	d := startDesk(t, room.flags...)
	room.feed.AwaitRead(t)
	d.expect(http.StatusBadRequest, http.MethodGet, "/export/training.zip", "")
	want := map[string]trec.Level{}
	for _, row := range d.rows("")[1:] {
		want[row.StreamID] = trec.Garbage
		if strings.Contains(row.Title, "announces") {
			want[row.StreamID] = trec.Central
		}
		d.post(fmt.Sprint("/rows/", row.ID), url.Values{"level": {want[row.StreamID].String()}})
	}
	judgments, err := trec.JudgmentReader{}.Read([]string{testbed.WriteFile(t, "judgments.tsv", d.get("/export/judgments.tsv"))})
	if err != nil || len(judgments) != len(want) ||
		slices.ContainsFunc(judgments, func(j trec.Judgment) bool { return j.Level != want[j.StreamID] }) {
		t.Errorf("got %v, %v; want %v", judgments, err, want)
	}
	if training := trainOnExport(t, d, ""); training.Rows != len(want) {
		t.Errorf("trainer fit learned from %+v, want %d rows", training, len(want))
	}
}

// trainOnExport runs the command that the export itself gives.
func trainOnExport(t *testing.T, d *servedDesk, docs string) filter.Training {
	t.Helper()
	content, dir := d.get("/export/training.zip"), t.TempDir()
	archive, err := zip.NewReader(strings.NewReader(content), int64(len(content)))
	if err == nil {
		err = os.CopyFS(dir, archive)
	}
	if err != nil {
		t.Fatal(err)
	}
	readme, _ := os.ReadFile(filepath.Join(dir, "README.txt"))
	_, line, _ := strings.Cut(string(readme), "\ntrainer ")
	line, _, _ = strings.Cut(line, "\n")
	cmd := testbed.Command(t, "trainer", strings.Fields(strings.Replace(line, "DOCS", docs, 1))...)
	cmd.Dir = dir
	result := testbed.Finish(t, cmd)
	model, err := filter.LoadModel(filepath.Join(dir, "corrected-central.model"))
	if err != nil {
		t.Fatalf("%v\n%s", err, result.Stderr)
	}
	return model.Info().Training
}

func TestDeskTakesFilesAndPostedDocuments(t *testing.T) {
	room, folder := newNewsroom(t, 0), t.TempDir()
	d := startDesk(t, append(room.flags, "--docs", folder)...)
	line := func(number int) string { return string(desktest.Story(number, mapMuseum, true).AppendJSON(nil)) + "\n" }
	for count, content := range []string{line(1), line(1) + "{broken\n" + line(2)} {
		if err := os.WriteFile(filepath.Join(folder, "news.jsonl"), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		desktest.Eventually(t, "the file's stories", func() bool { return len(d.rows("")) == count+1 })
	}
	desktest.Eventually(t, "word of the broken line", func() bool { return strings.Contains(d.get("/sources"), "Skipped records: 1") })

	scores := decodeReply[struct{ Scores []filter.Explanation }](t, d.expect(http.StatusOK, http.MethodPost, "/api/score", line(3))).Scores
	if len(scores) != 2 || len(d.rows("")) != 2 {
		t.Fatalf("got %v and %d rows; want a score for each scenario, and nothing kept", scores, len(d.rows("")))
	}
	for _, want := range []string{`{"new":true}`, `{"new":false}`} {
		if got := d.expect(http.StatusOK, http.MethodPost, "/api/documents", line(3)); strings.TrimSpace(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if kept := d.rows("order=time")[0]; kept.Central != scores[0].Confidence || kept.Relevant != scores[1].Confidence {
		t.Errorf("the kept document has %+v, but was scored %+v", kept, scores)
	}
	if got := d.expect(http.StatusOK, http.MethodPost, "/api/score",
		`{"text": "The Quillon Museum has shut."}`); !strings.Contains(got, "Quillon_Museum") {
		t.Errorf("an undated document gives %s", got)
	}
	for _, bad := range []string{"", "null", "[]", `{"time": "soon", "text": "x"}`, `{"url": "x"}`} {
		d.expect(http.StatusBadRequest, http.MethodPost, "/api/score", bad)
	}
	for _, bad := range []string{"box=x", "order=id", "from=3/4/2024", "min_score=1001", "after=x", "limit=0"} {
		d.expect(http.StatusBadRequest, http.MethodGet, "/api/recommendations?"+bad, "")
	}
	d.expect(http.StatusNotFound, http.MethodPatch, "/api/recommendations/999", `{"level": "central"}`)
	d.expect(http.StatusBadRequest, http.MethodPatch, "/api/recommendations/1", `{"level": "great"}`)
}

func TestDeskKeepsFeedTextAsText(t *testing.T) {
	room := newNewsroom(t, 1)
	const title = `Halvard Tidal Works <script src=x> "}}" | [[a]] ]]>`
	room.docs[0].Title, room.docs[0].URL = title, "javascript:alert(1)"
	room.feed.Set(room.docs...)
	d := startDesk(t, room.flags...)
	room.feed.AwaitRead(t)
	for _, path := range []string{"/?show=all", "/teach", "/rows/1", "/feed.atom?min_score=0"} {
		page := d.get(path)
		if strings.Contains(page, "<script src=x") || strings.Contains(page, "javascript:") ||
			!strings.Contains(html.UnescapeString(page), title) {
			t.Errorf("%s does not show the title as text, or has the link:\n%s", path, page)
		}
	}
	feed, err := stream.ParseFeed([]byte(d.get("/feed.atom?min_score=0&entity=Halvard_Tidal_Works")), "", d.base, time.Now())
	if err != nil || len(feed.Items) != 1 || feed.Items[0].URL != d.base+"/rows/1" {
		t.Errorf("the Atom feed reads as %+v, %v", feed, err)
	}
	if other := d.get("/feed.atom?min_score=0&entity=Quillon_Museum"); strings.Contains(other, "<entry>") {
		t.Errorf("another entity's feed has the story: %s", other)
	}
}

func TestDeskGuards(t *testing.T) {
	room := newNewsroom(t, 1)
	d := startDesk(t, room.flags...)
	room.feed.AwaitRead(t)
	d.expect(http.StatusForbidden, http.MethodGet, "/", "", "Host", "evil.example")
	d.expect(http.StatusForbidden, http.MethodPost, "/rows/1", "level=garbage", "Origin", "https://evil.example")
	d.expect(http.StatusForbidden, http.MethodPost, "/rows/1", "level=garbage", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document")
	d.expect(http.StatusForbidden, http.MethodGet, "/api/status", "", "Sec-Fetch-Site", "same-site", "Sec-Fetch-Dest", "script")
	d.expect(http.StatusOK, http.MethodGet, "/", "", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document", "Host", "localhost:1")
	if d.status().Judged != 0 {
		t.Error("a refused request judged a row")
	}
	testbed.Refused(t, 1, "is open in another citestream", "pipeline", append(room.flags, "--listen", "127.0.0.1:0")...)
	testbed.Refused(t, 2, "at least 16", "pipeline", append(room.flags, "--token", "short")...)
	testbed.Refused(t, 2, "not a feed's address", "pipeline", append(room.flags, "--feed", "news.rss")...)
	d.stop()

	token := d.token
	d = startDesk(t, append(room.flags, "--new-token")...)
	d.stop()
	if d.token == token {
		t.Error("--new-token keeps the old token")
	}
	token = d.token
	d = startDesk(t, append(room.flags, "--host", "desk.example")...).stranger()
	for _, path := range []string{"/", "/?token=wrong", "/api/status", "/feed.atom", "/feed.atom?key=", "/export/backup.db"} {
		d.expect(http.StatusUnauthorized, http.MethodGet, path, "")
	}
	d.expect(http.StatusForbidden, http.MethodGet, "/", "", "Authorization", "Bearer "+token, "Host", "evil.example")
	page := d.expect(http.StatusOK, http.MethodGet, "/", "", "Authorization", "Bearer "+token, "Host", "desk.example")
	_, key, _ := strings.Cut(page, "/feed.atom?key=")
	key, _, _ = strings.Cut(key, `"`)
	d.get("/feed.atom?key=" + key)
	d.expect(http.StatusUnauthorized, http.MethodGet, "/api/status?key="+key, "")
	if strings.Contains(page, token) {
		t.Error("the page gives the token away")
	}
}

func TestDeskExportsNoFormulaAndStillTrains(t *testing.T) {
	ids := map[string]string{"=SUM(A1)": tidalWorks, "@Quillon": mapMuseum, "+44": ferryLine}
	room, lines := newNewsroom(t, 6), ""
	for id, name := range ids {
		lines += fmt.Sprintf(`{"id": %q, "name": %q, "text": "It is in Ostrey."}`+"\n", id, name)
	}
	d := startDesk(t, "watch", "--no-wiki", "--data", t.TempDir(), "--entities", testbed.WriteFile(t, "entities.jsonl", lines),
		"--feed", room.feed.URL, "--interval", "100ms")
	room.feed.AwaitRead(t)
	for i, row := range d.rows("") {
		d.post(fmt.Sprint("/rows/", row.ID), url.Values{"level": {[]string{"central", "neutral"}[i/3]}})
	}
	for cell := range strings.SplitSeq(d.get("/export/judgments.tsv"), "\t") {
		if _, isID := ids[cell]; isID {
			t.Errorf("a spreadsheet would run %s", cell)
		}
	}
	if training := trainOnExport(t, d, ""); training.Rows != 6 {
		t.Errorf("trainer fit learned from %+v, want 6 rows", training)
	}
}
