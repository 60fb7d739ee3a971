package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/citestream/citestream/claims"
	"github.com/citestream/citestream/internal/app/desk/desktest"
	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/internal/testing/wikitest"
	"github.com/citestream/citestream/stream"
)

const (
	markup       = `<img src=x onerror=alert(1)>`
	wikiMarkup   = `<iframe srcdoc=y>`
	bride        = "her partner, the painter Ruth Okafor, a friend of Rayya Elias, at a ceremony in Maine "
	weddingNews  = "Elizabeth Gilbert has married " + bride + markup + "."
	oldNews      = "Elizabeth Gilbert was born in Waterbury, Connecticut."
	sunshineNews = "Toronto gets 2,066 hours of sunshine in an average year, which is 45% of its daylight hours."
)

// An editorsDesk watches two real articles, with stories written for the test.
type editorsDesk struct {
	*servedDesk
	wiki    *wikitest.Server
	gilbert string
}

func startEditorsDesk(t *testing.T) editorsDesk {
	wikitext := func(name string) string {
		content, err := os.ReadFile(testbed.Shared(t, "formats/wikitext/"+name))
		if err != nil {
			t.Fatal(err)
		}
		return string(content)
	}
	flagged := "\n== Hobbies <nowiki>" + wikiMarkup + "</nowiki> ==\nShe keeps bees <nowiki>" + wikiMarkup + "</nowiki> on a roof.{{cn}}\n"
	d := editorsDesk{gilbert: wikitext("Elizabeth-Gilbert.txt") + flagged}
	d.wiki = wikitest.Serve(t, wikitest.Revision{Title: "Elizabeth Gilbert", Wikitext: d.gilbert},
		wikitest.Revision{Title: "Toronto", Wikitext: wikitext("toronto.txt")})
	var docs []*stream.Document
	for i, story := range [][2]string{
		{"Elizabeth Gilbert marries painter", weddingNews + " She is best known for her 2006 memoir, Eat, Pray, Love. " +
			"Gilbert, the author and novelist, said that her next novel will be released by Viking Press in March."},
		// Only a recommended story is compared, so this one has the headline of an event above what the article says.
		{"Elizabeth Gilbert wins Pulitzer Prize", oldNews +
			" Gilbert grew up on a small family Christmas tree farm in Litchfield, Connecticut. " +
			"Gilbert is best known for her 2006 memoir, Eat, Pray, Love."},
		{"Toronto is sunnier than you think " + markup, sunshineNews + " The share is 28% in December and 60% in July. " +
			"Toronto, in Ontario, Canada, has snow in winter."},
	} {
		address := "https://news.example/" + []string{"wedding", "born", "sun"}[i]
		docs = append(docs, &stream.Document{Title: story[0], Text: story[1], URL: address, Time: time.Date(2024, 5, 1+i, 9, 0, 0, 0, time.UTC)})
	}
	var lines []byte
	for _, doc := range docs {
		line, _ := json.Marshal(doc)
		lines = append(append(lines, line...), '\n')
	}
	d.servedDesk = startDesk(t, "watch", "--entities", testbed.WriteFile(t, "watchlist.txt", "Elizabeth Gilbert\nToronto\n"),
		"--docs", testbed.WriteFile(t, "news.jsonl", string(lines)), "--profile-lifetime", "500ms",
		"--wiki-api", d.wiki.API, "--wiki-cache", t.TempDir(), "--data", t.TempDir())
	desktest.Eventually(t, "the stories and the articles", func() bool {
		return len(d.rows("")) == len(docs) && strings.Count(d.get("/api/citation-needed"), `"stories_searched"`) == 2
	})
	return d
}

// citeWedding edits the article as an editor would.
func (d editorsDesk) citeWedding() {
	added := "In 2024 Gilbert married " + bride + "<nowiki>" + markup + "</nowiki>." +
		"<ref>{{cite news |url=https://news.example/wedding |title=Gilbert marries}}</ref>\n"
	before, after, _ := strings.Cut(d.gilbert, "In a 2015 article")
	d.wiki.Edit(wikitest.Revision{Title: "Elizabeth Gilbert", Wikitext: before + added + "\nIn a 2015 article" + after})
}

type comparedRow struct {
	ID           int
	URL          string
	AlreadyCited bool `json:"already_cited"`
	claims.Comparison
}

func (d editorsDesk) compared(query string) []comparedRow {
	d.t.Helper()
	return decodeReply[struct{ Recommendations []comparedRow }](d.t, d.get("/api/recommendations?"+query)).Recommendations
}

func TestDeskSaysWhatStoriesAddAndFollowsTheArticle(t *testing.T) {
	t.Parallel()
	d := startEditorsDesk(t)
	rows := d.compared("order=novelty&entity=Elizabeth_Gilbert")
	if len(rows) != 2 || len(rows[0].Adds) != 2 || rows[0].Adds[0].Sentence != weddingNews ||
		!slices.Equal(rows[0].Adds[0].Section, []string{"Personal life"}) {
		t.Fatalf("%+v", rows)
	}
	if novel := rows[0].Adds[1]; !novel.SectionUnsure || len(novel.Section) > 0 {
		t.Errorf("a sentence that could go in several sections gets %+v", novel)
	}
	if old := rows[1]; old.Adds == nil || len(old.Adds) > 0 || old.Known == nil || old.Known.Told <= claims.ToldCutoff {
		t.Errorf("a story that adds nothing: %+v", old)
	}
	if atom := d.get("/feed.atom"); !strings.Contains(atom, "(New for Personal life.)") || !strings.Contains(atom, "already says this") {
		t.Errorf("the feed: %s", atom)
	}
	first := decodeReply[struct{ After string }](t, d.get("/api/recommendations?order=novelty&entity=Elizabeth_Gilbert&limit=1"))
	if next := d.compared("order=novelty&entity=Elizabeth_Gilbert&after=" + first.After); len(next) != 1 || next[0].ID != rows[1].ID {
		t.Errorf("the second page: %+v", next)
	}
	posted, _ := json.Marshal(map[string]string{"title": "Elizabeth Gilbert marries painter", "text": weddingNews + " " + oldNews})
	if reply := d.expect(200, "POST", "/api/score", string(posted)); !strings.Contains(reply, `"section":["Personal life"]`) {
		t.Errorf("a posted document: %s", reply)
	}

	// The wedding can move down only below another recommended story that adds something.
	d.report(time.Date(2024, 6, 1, 9, 0, 0, 0, time.UTC),
		"Elizabeth Gilbert nominated for Ostrey Prize|Elizabeth Gilbert was nominated for the Ostrey Prize on Monday, the jury said.")
	place := func() int {
		return slices.IndexFunc(d.compared("box=all&order=novelty"), func(row comparedRow) bool { return row.ID == rows[0].ID })
	}
	if place() != 0 {
		t.Errorf("the wedding is not the newest: %+v", d.compared("box=all&order=novelty"))
	}
	d.citeWedding()
	desktest.Eventually(t, "the edit to move the row down", func() bool { return place() > 0 })
	if now := d.compared("box=all&order=novelty")[place()]; !now.AlreadyCited || !now.MainPointTold || now.Known.Sentence != weddingNews {
		t.Errorf("after the edit: %+v", now)
	}
	desktest.Eventually(t, "the edit to close the event", func() bool {
		closed := d.compared("box=cited")
		return len(closed) == 1 && closed[0].ID == rows[0].ID
	})
}

func TestDeskFindsLeadsForFlaggedSentences(t *testing.T) {
	t.Parallel()
	d := startEditorsDesk(t)
	type reply struct {
		Articles []struct {
			Claims []struct {
				Text    string
				EditURL string `json:"edit_url"`
				Sources []struct {
					ID                 int
					Sentence, Citation string
				}
			}
		}
	}
	list := decodeReply[reply](t, d.get("/api/citation-needed?entity=Toronto")).Articles[0].Claims
	if len(list) < 2 || len(list[0].Sources) != 1 || len(list[1].Sources) != 0 {
		t.Fatalf("%+v", list)
	}
	if lead := list[0].Sources[0]; lead.Sentence != sunshineNews || !strings.Contains(lead.Citation, "url=https://news.example/sun") ||
		!strings.Contains(list[0].Text, "2,066 sunshine hours") || !strings.Contains(list[0].EditURL, "action=edit&section=") {
		t.Errorf("%+v", list[0])
	}
	d.expect(200, "PATCH", fmt.Sprint("/api/recommendations/", list[0].Sources[0].ID), `{"level": "garbage"}`)
	if after := decodeReply[reply](t, d.get("/api/citation-needed?entity=Toronto")).Articles[0].Claims; len(after[0].Sources) != 0 {
		t.Errorf("a story judged garbage is still a lead: %+v", after[0])
	}
}

func TestExplainGivesAddsToRecommendedRowsOnly(t *testing.T) {
	passing := `{"time": "2024-05-02", "title": "Oil prices fall", "text": "` + strings.Repeat("Oil fell in Peru and Chile. ", 30) +
		`Guests were Bo Lind, Ada Marsh and Li Wu."}`
	explain := func(flags ...string) (list []claims.Comparison) {
		out := filepath.Join(t.TempDir(), "why.jsonl")
		testbed.Run(t, "scorer", append([]string{"run", "--entities", testbed.WriteFile(t, "e.jsonl", cellistEntity),
			"--docs", testbed.WriteFile(t, "d.jsonl", cellistStory+"\n"+passing), "--out", "run", "--explain", out}, flags...)...)
		content, err := os.ReadFile(out)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(content)) {
			list = append(list, decodeReply[claims.Comparison](t, line))
		}
		return list
	}
	rows := explain()
	if len(rows) != 2 || len(rows[0].Adds) != 1 || rows[1].Adds != nil {
		t.Fatalf("%+v", rows)
	}
	if added := rows[0].Adds[0]; !strings.Contains(added.Sentence, "Bo Lind") || !slices.Equal(added.Section, []string{"Personal life"}) ||
		!strings.HasPrefix(rows[0].Known.Sentence, "She won") {
		t.Errorf("%+v", rows[0])
	}
	if without := explain("--no-adds"); without[0].Adds != nil {
		t.Errorf("with --no-adds: %+v", without[0])
	}
}
