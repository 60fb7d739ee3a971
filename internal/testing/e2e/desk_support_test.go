package e2e

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/citestream/citestream/internal/app/desk/desktest"
	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/internal/testing/wikitest"
	"github.com/citestream/citestream/stream"
)

const (
	tidalWorks = "Halvard Tidal Works"
	mapMuseum  = "Quillon Museum"
	ferryLine  = "Dunmarrow Ferries"
)

// newsroom is a wiki and a feed on loopback, and a watchlist of two of the wiki's three subjects.
type newsroom struct {
	wiki  *wikitest.Server
	feed  *desktest.Feed
	docs  []*stream.Document
	flags []string
}

const worksArticle = "'''Halvard Tidal Works''' is an energy company that builds a [[turbine]] for each estuary."

// citeFirstStory has the wiki cite the first story, under another spelling of its address.
func (n *newsroom) citeFirstStory() {
	const reference = "<ref>{{cite news |url=http://www.news.example/0?utm_source=x |title=Old news}}</ref>"
	n.wiki.Edit(wikitest.Revision{Title: tidalWorks, Wikitext: worksArticle + reference})
}

func newNewsroom(t *testing.T, stories int) *newsroom {
	n := &newsroom{wiki: wikitest.Serve(t,
		wikitest.Revision{Title: tidalWorks, Wikitext: worksArticle},
		wikitest.Revision{Title: mapMuseum, Wikitext: "The '''Quillon Museum''' is a museum of maps by the harbour of [[Ostrey]]."},
		wikitest.Revision{Title: ferryLine, Wikitext: "'''Dunmarrow Ferries''' is a company that runs the ferry to the island."},
	)}
	for i := range stories {
		doc := desktest.Story(i, []string{tidalWorks, mapMuseum, ferryLine}[i%3], i%2 == 0)
		// The stories share their few words, so only months between them keep an entity's from being one event.
		doc.Time = time.Date(2023, 9, 1+(i-stories)*52, 9, 0, 0, 0, time.UTC)
		doc.StreamID = doc.MakeStreamID()
		n.docs = append(n.docs, doc)
	}
	n.feed = desktest.Serve(t, n.docs...)
	n.flags = []string{
		"watch", "--entities", testbed.WriteFile(t, "watchlist.txt", tidalWorks+"\n"+mapMuseum+"\n"), "--feed", n.feed.URL, "--interval", "100ms",
		"--wiki-api", n.wiki.API, "--wiki-cache", t.TempDir(), "--data", t.TempDir(),
	}
	return n
}

// servedDesk is a running pipeline watch or pipeline review.
type servedDesk struct {
	t   *testing.T
	cmd *exec.Cmd
	// printed is the address as the program gave it, and base that without a path.
	printed, base string
	// token goes with every request that has no Authorization of its own.
	token, logPath string
}

func startDesk(t *testing.T, args ...string) *servedDesk {
	t.Helper()
	return startDeskAt(t, "127.0.0.1:0", args...)
}

func startDeskAt(t *testing.T, address string, args ...string) *servedDesk {
	t.Helper()
	d := &servedDesk{t: t, cmd: testbed.Command(t, "pipeline", append(args[:len(args):len(args)], "--listen", address)...)}
	logPath := filepath.Join(t.TempDir(), "log")
	d.logPath = logPath
	log, err := os.Create(logPath)
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	d.cmd.Stderr = log
	stdout, err := d.cmd.StdoutPipe()
	if err == nil {
		err = d.cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		d.kill()
		if logged, _ := os.ReadFile(logPath); t.Failed() || strings.Contains(string(logged), "panic") {
			t.Errorf("the log of %v:\n%s", args, logged)
		}
	})
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	var found bool
	d.printed, found = strings.CutPrefix(strings.TrimSpace(line), "Review page: ")
	if !found {
		t.Fatalf("got %q, want the page's address", line)
	}
	d.base, d.token, _ = strings.Cut(d.printed, "/?token=")
	deskTokens.Store(d.base, d.token)
	return d
}

// stranger returns the desk as someone without its token finds it.
func (d *servedDesk) stranger() *servedDesk { return &servedDesk{t: d.t, base: d.base} }

// deskTokens holds the desks' tokens, by their base addresses.
var deskTokens sync.Map

// stoppedDesks has, as keys, the base addresses of the desks that the tests have ended.
var stoppedDesks sync.Map

// kill is kill -9. Its errors only say that the program was killed, or had ended.
func (d *servedDesk) kill() {
	stoppedDesks.Store(d.base, nil)
	_ = d.cmd.Process.Kill()
	_ = d.cmd.Wait()
}

func (d *servedDesk) stop() {
	d.t.Helper()
	stoppedDesks.Store(d.base, nil)
	if err := d.cmd.Process.Signal(os.Interrupt); err != nil {
		d.t.Fatal(err)
	}
	if err := d.cmd.Wait(); err != nil {
		d.t.Fatalf("after Ctrl-C: %v", err)
	}
}

// request takes headers as names and values by turns.
func (d *servedDesk) request(method, path, body string, headers ...string) (status int, content string, err error) {
	request, err := http.NewRequestWithContext(d.t.Context(), method, d.base+path, strings.NewReader(body))
	if err != nil {
		return 0, "", err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if d.token != "" {
		request.Header.Set("Authorization", "Bearer "+d.token)
	}
	for i := 0; i < len(headers); i += 2 {
		if request.Header.Set(headers[i], headers[i+1]); headers[i] == "Host" {
			request.Host = headers[i+1]
		}
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	return response.StatusCode, string(data), err
}

func (d *servedDesk) expect(want int, method, path, body string, headers ...string) string {
	d.t.Helper()
	status, content, err := d.request(method, path, body, headers...)
	if err != nil || status != want {
		d.t.Fatalf("%s %s %v: got %d, %v; want %d\n%.500s", method, path, headers, status, err, want, content)
	}
	return content
}

func (d *servedDesk) get(path string) string {
	d.t.Helper()
	return d.expect(http.StatusOK, http.MethodGet, path, "")
}

func (d *servedDesk) post(path string, form url.Values) string {
	d.t.Helper()
	return d.expect(http.StatusOK, http.MethodPost, path, form.Encode())
}

func decodeReply[T any](t *testing.T, content string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(content), &value); err != nil {
		t.Fatalf("%v in %.300s", err, content)
	}
	return value
}

type deskRow struct {
	ID                                        int
	StreamID                                  string `json:"stream_id"`
	Entity, Title, URL, Level, Mark, Citation string
	Kind, Event, Box                          string
	Central, Relevant, Repeats, Reports, Head int
	Recommended                               bool
	AlreadyCited                              bool   `json:"already_cited"`
	Warning                                   string `json:"citation_warning"`
	Evidence                                  struct{ Sentence string }
	Reasons                                   []struct{ Text string }
}

// rows follows the API's paging to the end.
func (d *servedDesk) rows(query string) (all []deskRow) {
	d.t.Helper()
	for after := ""; ; {
		page := decodeReply[struct {
			Recommendations []deskRow
			After           string
		}](d.t, d.get("/api/recommendations?limit=25&after="+after+"&"+query))
		all, after = append(all, page.Recommendations...), page.After
		if after == "" {
			return all
		}
	}
}

type deskFeed struct {
	ID                         int
	URL, Title, Error, Warning string
	MovedTo                    string `json:"moved_to"`
	Paused, Gone               bool
	Documents, Failures        int
}

func (d *servedDesk) feeds() []deskFeed {
	d.t.Helper()
	return decodeReply[struct{ Feeds []deskFeed }](d.t, d.get("/api/feeds")).Feeds
}

type deskStatus struct {
	Judged   int
	HeldOut  int `json:"held_out"`
	Learning struct {
		Busy        bool
		Retrainings []struct{ Results []struct{ Outcome string } }
	}
}

func (d *servedDesk) status() deskStatus {
	d.t.Helper()
	return decodeReply[deskStatus](d.t, d.get("/api/status"))
}
