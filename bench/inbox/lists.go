package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/citestream/citestream/internal/app/desk/desktest"
	"github.com/citestream/citestream/internal/testing/wikitest"
)

var (
	articleCount = flag.Int("articles", listedArticles, "how many articles the category of the part lists has")
	storyCount   = flag.Int("stories", 10_000, "how many stories its desk has read before it subscribes")
	longArticles = flag.Bool("long", false, "copy each real article equally often, which makes the articles twice as long")
)

// The goals are for this many articles. For another number, those of requests and memory are in proportion.
const (
	listedArticles                        = 20_000
	firstStoriesGoal                      = time.Minute
	profileRequestsGoal, dailyRequestGoal = 600, 450
	listMemoryMB                          = 1500
)

// A listTrial is a desk that subscribes to a large category.
type listTrial struct {
	project
	wiki   *wikitest.Server
	home   string
	misses []error
}

// report prints a figure, and notes whether it has missed its goal.
func (t *listTrial) report(what string, got, most float64, unit string) {
	fmt.Printf("%s: %.0f %s (at most %.0f)\n", what, got, unit, most)
	if got > most {
		t.misses = append(t.misses, fmt.Errorf("%s: %.0f %s is more than %.0f", what, got, unit, most))
	}
}

// followCategory runs the real command, so that the wiki does not count towards its memory.
func followCategory(ctx context.Context) error {
	dir, err := buildPipeline()
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	t, news := &listTrial{}, filepath.Join(dir, "news.jsonl")
	if t.project, err = newProject(*articleCount); err != nil {
		return err
	}
	if err := os.WriteFile(news, t.news(*storyCount), 0o600); err != nil {
		return err
	}
	fmt.Printf("%d articles of %d kB on average, and %d stories\n", len(t.titles), t.bytes/len(t.titles)/1000, *storyCount)
	t.wiki = wikitest.New(t.pages...)
	server := httptest.NewServer(t.wiki)
	defer server.Close()
	desk := exec.CommandContext(ctx, filepath.Join(dir, "pipeline"), "watch", "--data", cmp.Or(*data, filepath.Join(dir, "desk")),
		"--listen", "127.0.0.1:0", "--docs", news, "--wiki-api", server.URL+"/w/api.php", "--wiki-cache", filepath.Join(dir, "cache"))
	desk.Stderr = os.Stderr
	if t.home, err = startDesk(desk); err != nil {
		return err
	}
	defer func() { _, _ = desk.Process.Kill(), desk.Wait() }() // their errors only say that it was killed
	if err := t.await("api/status", fmt.Sprintf(`"documents":%d`, *storyCount), true); err != nil {
		return err
	}
	scale := float64(len(t.titles)) / listedArticles
	for _, step := range []func(scale float64) error{t.subscribe, t.refresh, t.browse} {
		if err := step(scale); err != nil {
			return err
		}
	}
	peak, err := peakMB(desk.Process.Pid)
	t.report("peak memory", float64(peak), listMemoryMB*max(1, scale), "MB")
	fmt.Println()
	return errors.Join(append(t.misses, err)...)
}

// await asks for a page until it has a text or, if wanted is false, until it no longer has it.
func (t *listTrial) await(path, text string, wanted bool) error {
	const patience = 30 * time.Minute
	for started := time.Now(); time.Since(started) < patience; time.Sleep(time.Second) {
		if body, err := ask(http.MethodGet, t.home+path, ""); err != nil || strings.Contains(body, text) == wanted {
			return err
		}
	}
	return fmt.Errorf("waited in vain for %q at /%s", text, path)
}

func (t *listTrial) subscribe(scale float64) error {
	started, before := time.Now(), t.wiki.Requests()
	if _, err := ask(http.MethodPost, t.home+"api/lists", fmt.Sprintf(`{"title": %q}`, projectCategory)); err != nil {
		return err
	}
	if err := t.await("?show=all", `<article class="row`, true); err != nil {
		return err
	}
	t.report("first stories after", time.Since(started).Seconds(), firstStoriesGoal.Seconds(), "s")
	if err := cmp.Or(t.await("lists", "Fetching profiles", false), t.await("api/status", `"rescoring":false`, true)); err != nil {
		return err
	}
	fmt.Printf("all profiles, and the stories scored with them, after: %.0f s\n", time.Since(started).Seconds())
	t.report("requests for the list and its profiles", float64(t.wiki.Requests()-before), profileRequestsGoal*scale, "requests")
	var reply struct {
		Entities []struct {
			HasProfile bool `json:"has_profile"`
		}
	}
	body, err := ask(http.MethodGet, t.home+"api/entities", "")
	if err := errors.Join(err, json.Unmarshal([]byte(body), &reply)); err != nil {
		return err
	}
	if got := strings.Count(body, `"has_profile":true`); got != len(t.titles) || len(reply.Entities) != got {
		return fmt.Errorf("%d of %d entities have profiles, for %d articles", got, len(reply.Entities), len(t.titles))
	}
	return nil
}

// refresh does what the desk does once a day, first over an unchanged wiki and then after an edit.
func (t *listTrial) refresh(scale float64) error {
	check := func() error {
		_, err := ask(http.MethodPost, t.home+"lists/1", "")
		return cmp.Or(err, t.await("lists", "being read", false), t.await("lists", "Fetching profiles", false))
	}
	before := t.wiki.Requests()
	if err := check(); err != nil {
		return err
	}
	t.report("an unchanged refresh", float64(t.wiki.Requests()-before), dailyRequestGoal*scale, "requests")
	t.wiki.Edit(wikitest.Revision{Title: t.titles[1], Wikitext: "It has closed.[[" + projectCategory + "]]"})
	return cmp.Or(check(), t.await("entity?id="+url.QueryEscape(t.titles[1]), "It has closed.", true))
}

func (t *listTrial) browse(float64) error {
	source := rand.New(rand.NewPCG(3, 3))
	anyone := func() string { return url.QueryEscape(t.titles[source.IntN(len(t.titles))]) }
	rows := *storyCount / 2 // nearly every story has a row, and none has been dropped yet
	log.Print("timing the pages")
	t.misses = append(t.misses, timeEach(strings.TrimSuffix(t.home, "/"), rows, 0, []timedPage{
		{"all entities", func() string { return "/" }},
		{"routine news", func() string { return "/?show=rest" }},
		{"one entity", func() string { return "/?show=all&entity=" + anyone() }},
		{"the largest entity", func() string { return "/?show=all&entity=" + url.QueryEscape(t.titles[0]) }},
		{"one story", func() string { return fmt.Sprint("/rows/", 1+source.IntN(rows)) }},
		{"an entity's page", func() string { return "/entity?id=" + anyone() }},
		{"entities", func() string { return fmt.Sprint("/entities?start=", source.IntN(len(t.titles))) }},
		{"a search for an entity", func() string { return "/entities?q=" + anyone() }},
		{"citation needed", func() string { return "/citation-needed" }},
		{"lists", func() string { return "/lists" }},
	}))
	return nil
}

// news returns invented stories as JSON Lines. As in real news, a few of the subjects have many and most have none.
func (p project) news(count int) (lines []byte) {
	const skew, flatTop = 1.01, 50
	source := rand.New(rand.NewPCG(4, 4))
	subjects, start := rand.NewZipf(source, skew, flatTop, uint64(len(p.titles)-1)), time.Now().AddDate(0, 0, -20).Truncate(time.Hour)
	for i := range count {
		subject, _, _ := strings.Cut(p.titles[subjects.Uint64()], " (")
		doc := desktest.Story(i, subject, source.IntN(3) == 0)
		doc.Title, doc.Text = ownWords(doc.Title, i/2), ownWords(doc.Text, i/2)
		if i%6 == 0 {
			doc.Title = subject + " is appointed director"
		}
		doc.Time = start.Add(19 * 24 * time.Hour / time.Duration(count) * time.Duration(i)).Truncate(time.Second)
		doc.StreamID = doc.MakeStreamID()
		lines = append(doc.AppendJSON(lines), '\n')
	}
	return lines
}
