// Command inbox measures the desk, through HTTP on loopback. It fails if a goal is missed.
//
//	go run ./bench/inbox [-only pages|lists|ingest|feeds|wiki]
//
// pages times the review page over a large database of invented stories, which are ingested as real ones would be. A tenth of them
// are about one entity, a twentieth are repeats, and a twentieth are from a blocked domain. The desk has 100 feeds and a search
// for each entity. A row is judged before each request, so that the timings include the effect of recent writes.
//
// lists subscribes pipeline watch to a category of 20,000 articles, which are copies of real ones. It reports the wait for the first
// stories, the requests to the wiki, the times of the pages and the peak memory.
//
// ingest gives pipeline watch 61,000 real stories, and reports its processor time, beside an earlier release's with -earlier.
//
// feeds gives pipeline watch many large feeds at once, and reports its peak memory.
//
// wiki counts the requests for a pasted list of titles, and for their refresh.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime/pprof"
	"slices"
	"strings"
	"sync"
	"text/tabwriter"
	"time"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/desktest"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/app/desk/watch"
	"github.com/citestream/citestream/internal/app/desk/web"
)

var (
	only     = flag.String("only", "", "run one part: pages, lists, ingest, feeds or wiki")
	rows     = flag.Int("rows", 100_000, "how many recommendations to store")
	watched  = flag.Int("entities", 1000, "how many entities to watch")
	requests = flag.Int("requests", 200, "how many times to ask for each kind of page")
	data     = flag.String("data", "", "a folder in which the store is kept for the next time")
	profile  = flag.String("cpuprofile", "", "a file for the profile of the requests in the part pages")
)

const (
	goal          = 100 * time.Millisecond
	verdictGoal   = 50 * time.Millisecond
	subscribed    = 100
	citationsEach = 100
	batchSize     = 5000
	// minutesApart is the time between two stories.
	minutesApart = 5
)

func main() {
	flag.Parse()
	var failures []error
	ran := false
	for _, part := range []struct {
		name string
		run  func(context.Context) error
	}{{"wiki", countWikiRequests}, {"feeds", readLargeFeeds}, {"ingest", timeIngest}, {"lists", followCategory}, {"pages", timePages}} {
		if *only == "" || *only == part.name {
			ran, failures = true, append(failures, part.run(context.Background()))
		}
	}
	if !ran {
		log.Fatalf("-only is pages, lists, ingest, feeds or wiki, not %q", *only)
	}
	if err := errors.Join(failures...); err != nil {
		log.Fatal(err)
	}
}

func timePages(ctx context.Context) (err error) {
	if *data == "" {
		*data, err = os.MkdirTemp("", "inbox-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(*data)
	}
	models, err := desk.LoadModels(nil)
	if err != nil {
		return err
	}
	d, err := watch.Open(ctx, watch.Config{Path: filepath.Join(*data, "desk.db"), Base: models})
	if err != nil {
		return err
	}
	defer d.Close()
	if err := fill(ctx, d); err != nil {
		return err
	}
	if *profile != "" {
		file, err := os.Create(*profile)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	// The poller does not run, but verdicts are followed in the background as at any desk.
	running, stop := context.WithCancel(ctx)
	var tasks sync.WaitGroup
	tasks.Go(func() { d.Desk.Run(running) })
	defer tasks.Wait()
	defer stop()
	server := httptest.NewServer(web.Handler(d, web.Access{Token: token}))
	defer server.Close()
	return measure(ctx, d, server.URL)
}

// name invents a distinct one-word name for each number.
func name(number int) string {
	syllables := strings.Fields("ba de fi go ku la me ni po ru")
	word := "Os"
	for _, digit := range fmt.Sprintf("%04d", number) {
		word += syllables[digit-'0']
	}
	return word
}

// storiesPerEvent is about how many of an entity's stories share their words, and so become one event.
const storiesPerEvent = 2

var contentWord = regexp.MustCompile(`\b[a-z]{5,}`)

// ownWords gives a text words that only stories of one happening have.
func ownWords(text string, happening int) string {
	return contentWord.ReplaceAllString(text, strings.ToLower(name(happening))+"$0")
}

func fill(ctx context.Context, d *watch.Watcher) error {
	if last, err := d.Store.LastRowID(ctx); err != nil || last >= int64(*rows) {
		return err
	}
	var list []entities.Entity
	for i := range *watched {
		entity := entities.Entity{Name: name(i), Text: desktest.Story(i, name(i), true).Text}
		for j := range citationsEach {
			entity.Citations = append(entity.Citations, fmt.Sprint("https://news.example/", i*citationsEach+j))
		}
		list = append(list, entity)
	}
	if err := d.UseList(ctx, entities.Merge(list)); err != nil {
		return err
	}
	for i := range subscribed {
		// The poller does not run, so these feeds are never fetched.
		if _, err := d.Poller.Subscribe(ctx, fmt.Sprint("https://news.example/feed/", i)); err != nil {
			return err
		}
	}
	if _, err := d.Poller.Subscribe(ctx, "https://news.example/search?q={name}"); err != nil {
		return err
	}
	if err := d.Store.Block(ctx, "spam.example", true); err != nil {
		return err
	}
	source := rand.New(rand.NewPCG(1, 1))
	var batch []store.Item
	for i := range *rows {
		subject := source.IntN(*watched)
		if i%10 == 5 {
			subject = 0
		}
		doc := desktest.Story(i, name(subject), source.IntN(3) == 0)
		happening := i / (storiesPerEvent * *watched)
		doc.Title, doc.Text = ownWords(doc.Title, happening), ownWords(doc.Text, happening)
		if i%6 == 0 {
			doc.Title = name(subject) + " appoints a new director"
		}
		if i%20 == 19 {
			doc.Title, doc.Text = batch[len(batch)-1].Title, batch[len(batch)-1].Text
		}
		if i%20 == 7 {
			doc.URL = fmt.Sprint("https://spam.example/", i)
		}
		doc.Time = time.Date(2024, 1, 1, 0, minutesApart*i, 0, 0, time.UTC)
		doc.StreamID = doc.MakeStreamID()
		batch = append(batch, store.Item{Document: doc})
		if len(batch) == batchSize || i == *rows-1 {
			if err := d.Ingest(ctx, batch, func(*store.Tx, int) {}); err != nil {
				return err
			}
			batch = nil
			log.Printf("stored %d", i+1)
		}
	}
	return nil
}

func measure(ctx context.Context, d *watch.Watcher, base string) error {
	source := rand.New(rand.NewPCG(2, 2))
	day := func() string {
		return time.Date(2024, 1, 1, 0, minutesApart*source.IntN(*rows), 0, 0, time.UTC).Format(time.DateOnly)
	}
	pages := []timedPage{
		{"all entities", func() string { return "/" }},
		{"routine news", func() string { return "/?show=rest" }},
		{"one entity", func() string { return "/?entity=" + name(source.IntN(*watched)) }},
		{"the largest entity", func() string { return "/?entity=" + name(0) }},
		{"a later page", func() string { return fmt.Sprintf("/?after=%d_1", 50+source.IntN(500)) }},
		{"one day", func() string { on := day(); return "/?from=" + on + "&to=" + on }},
		{"date and score", func() string { return "/?min_score=500&from=" + day() }},
		{"newest first", func() string { return "/?order=time&min_score=500" }},
		{"teach queue", func() string { return "/teach" }},
		{"one story", func() string { return fmt.Sprint("/rows/", 1+source.IntN(*rows)) }},
		{"an entity's page", func() string { return "/entity?id=" + name(0) }},
		{"entities", func() string { return "/entities" }},
		{"sources", func() string { return "/sources" }},
	}
	last, err := d.Store.LastRowID(ctx)
	if err != nil {
		return err
	}
	totals, err := d.Store.Totals(ctx)
	if err != nil {
		return err
	}
	fmt.Printf("%d recommendations, %d entities, %d requests each\n\n", last, len(d.Roster().IDs()), *requests)
	return timeEach(base, int(last), totals.Judged, pages)
}

type timedPage struct {
	name string
	path func() string
}

// timeEach prints the times of some pages, and of a verdict on one of the stored rows before each request.
// The number of rows that are judged already seeds the choice, since repeating the verdicts of an earlier run would change nothing.
func timeEach(base string, stored, judged int, pages []timedPage) error {
	source, table := rand.New(rand.NewPCG(6, 6+uint64(judged))), tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	defer table.Flush()
	fmt.Fprint(table, "page\trows shown\tp50 ms\tp95 ms\tmax ms\n")
	var slow []string
	var verdictTimes []time.Duration
	for _, page := range pages {
		times, shown := make([]time.Duration, *requests), 0
		for i := range times {
			level := url.Values{"level": {"neutral"}}.Encode()
			start := time.Now()
			if _, err := ask(http.MethodPost, fmt.Sprint(base, "/rows/", 1+source.IntN(stored)), level); err != nil {
				return err
			}
			verdictTimes = append(verdictTimes, time.Since(start))
			start = time.Now()
			body, err := ask(http.MethodGet, base+page.path(), "")
			times[i] = time.Since(start)
			if err != nil {
				return err
			}
			shown += strings.Count(body, `<article class="row`)
		}
		fmt.Fprintf(table, "%s\t%.1f\t%s\n", page.name, float64(shown)/float64(len(times)), percentileCells(times))
		if percentile(times, 95) >= goal {
			slow = append(slow, page.name)
		}
	}
	fmt.Fprintf(table, "a verdict\t\t%s\n", percentileCells(verdictTimes))
	var misses []error
	if len(slow) > 0 {
		misses = append(misses, fmt.Errorf("p95 is not under %v for: %s", goal, strings.Join(slow, ", ")))
	}
	if percentile(verdictTimes, 95) > verdictGoal {
		misses = append(misses, fmt.Errorf("a verdict's p95 is above %v", verdictGoal))
	}
	return errors.Join(misses...)
}

func percentile(times []time.Duration, percent int) time.Duration {
	return slices.Sorted(slices.Values(times))[(len(times)*percent+99)/100-1]
}

func percentileCells(times []time.Duration) string {
	ms := func(percent int) float64 { return percentile(times, percent).Seconds() * 1e3 }
	return fmt.Sprintf("%.1f\t%.1f\t%.1f", ms(50), ms(95), ms(100))
}

const token = "the-token-of-the-benchmark"

func ask(method, address, form string) (string, error) {
	request, err := http.NewRequest(method, address, strings.NewReader(form))
	if err != nil {
		return "", err
	}
	if method == http.MethodPost {
		request.Header = http.Header{"Accept": {"application/json"}, "Content-Type": {"application/x-www-form-urlencoded"}}
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s %s: %s", method, address, response.Status)
	}
	return string(body), err
}
