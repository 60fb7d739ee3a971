package e2e

import (
	"archive/zip"
	"fmt"
	"html"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/app/desk/desktest"
	"github.com/citestream/citestream/internal/app/desk/mailtest"
	"github.com/citestream/citestream/internal/testing/testbed"
)

const marker = "MARKER"

// TestDeskLetsNoSecretOut plants a marker in every secret. The servers quote the secrets back, as careless ones do.
func TestDeskLetsNoSecretOut(t *testing.T) {
	t.Parallel()
	room, site, mail := newNewsroom(t, 0), desktest.NewSite(t), mailtest.Serve(t)
	doc := desktest.Story(1, mapMuseum, true)
	doc.URL = site.URL + "/story?id=1&apikey=" + marker + "query"
	doc.ID = doc.URL
	site.Handle("/private.rss", func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != marker+"password" || r.URL.Query().Get("apikey") != marker+"query" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		fmt.Fprint(w, desktest.RSS(doc))
	})
	site.Handle("/broken.rss", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "no such key: ", r.URL.Query().Get("token"))
	})
	site.Handle("/moved.rss", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "/search.rss?"+r.URL.RawQuery, http.StatusMovedPermanently)
	})
	site.Set("/search.rss", desktest.RSS())
	site.Handle("/hook/"+marker+"hook", func(w http.ResponseWriter, r *http.Request) { http.Error(w, "no "+r.URL.Path, http.StatusGone) })
	withUser := func(address, password string) string {
		return strings.Replace(address, "//", "//reader:"+marker+password+"@", 1)
	}
	private := withUser(site.URL, "password") + "/private.rss?apikey=" + marker + "query"

	data, cache := filepath.Join(t.TempDir(), "data"), t.TempDir()
	if err := os.Mkdir(data, 0o755); err != nil {
		t.Fatal(err)
	}
	d := startDesk(t, "watch", "--data", data, "--entities", room.flags[2], "--wiki-api", withUser(room.wiki.API, "wiki"),
		"--wiki-user", "Ann@desk", "--wiki-password", marker+"bot",
		"--wiki-cache", cache, "--interval", "200ms", "--log-level", "debug", "--feed", site.URL+"/search.rss?q={name}&key="+marker+"search",
		"--feed", site.URL+"/broken.rss?token="+marker+"broken", "--feed", site.URL+"/moved.rss?secret="+marker+"moved")
	room.wiki.Watch("Ann", marker+"watchlist", mapMuseum)
	invited := d.expect(http.StatusOK, http.MethodPost, "/project/invite", "name=Bob", "Accept", "application/json")
	_, invitation, _ := strings.Cut(decodeReply[struct{ Link string }](t, invited).Link, "token=")
	d.expect(http.StatusOK, http.MethodGet, "/project", "", "Authorization", "Bearer "+invitation)
	check := func(where, content string) string {
		t.Helper()
		for _, hidden := range []string{marker, d.token, invitation, mailtest.Password} {
			if at := strings.Index(content, hidden); at >= 0 {
				t.Errorf("%s gives a secret away: %q", where, content[max(at-120, 0):min(at+40, len(content))])
			}
		}
		return content
	}
	send := func(method, path, body string) string {
		t.Helper()
		_, content, err := d.request(method, path, body)
		if err != nil {
			t.Fatal(err)
		}
		return html.UnescapeString(check(method+" "+path, content))
	}
	post := func(path string, form url.Values) string {
		t.Helper()
		return send(http.MethodPost, path, form.Encode())
	}

	// The feed is added by posting what its preview shows.
	preview := post("/sources/find", url.Values{"url": {private}})
	post("/sources", url.Values{"url": {regexp.MustCompile(`checkbox" name="url" value="([^"]+)"`).FindStringSubmatch(preview)[1]}})
	for _, typed := range []string{site.URL + "/broken.rss?token=" + marker + "typed", withUser("ftp://a.example/", "typed")} {
		post("/sources/find", url.Values{"url": {typed}})
		post("/sources/1", url.Values{"address": {"bad " + typed}})
		post("/setup", url.Values{"feeds": {typed}})
		send(http.MethodPost, "/api/feeds", fmt.Sprintf(`{"url": %q}`, typed))
	}
	post("/entities", url.Values{"title": {private}})
	post("/settings/wiki", url.Values{"wiki": {withUser(site.URL, "typed")}})
	post("/settings/wiki", url.Values{"wiki": {site.URL}, "wiki_user": {"Ann@desk"}, "wiki_password": {marker + "typed"}})

	if refused := post("/lists/count", url.Values{"user": {"Ann"}, "token": {marker + "wrong"}}); !strings.Contains(refused, "Incorrect") {
		t.Errorf("a wrong watchlist token gives %s", refused)
	}
	post("/lists/count", url.Values{"list": {private}})
	offer := post("/lists/count", url.Values{"user": {"Ann"}, "token": {marker + "watchlist"}})
	post("/lists", url.Values{"count": {regexp.MustCompile(`name="count" value="(\w+)"`).FindStringSubmatch(offer)[1]}})
	send(http.MethodPost, "/api/lists", `{"user": "Ann", "token": "`+marker+`watchlist"}`)
	for _, page := range []string{private, "Project:News"} {
		post("/project/report", url.Values{"page": {page}, "user": {"Ann@report"}, "password": {marker + "report"}})
	}

	// A secret that was only tested is saved without being typed again.
	alerts := url.Values{"on": {"on"}, "when": {"now"}, "at": {"08:00"}, "min_score": {"0"}}
	for channel, fields := range map[string]url.Values{
		"webhook": {"url": {site.URL + "/hook/" + marker + "hook"}},
		"email": {
			"to": {"editor@example.org"}, "host": {"127.0.0.1"}, "port": {fmt.Sprint(mail.Port)}, "security": {"none"},
			"user": {"editor"}, "password": {mailtest.Password},
		},
	} {
		maps.Copy(fields, alerts)
		post("/settings/"+channel, url.Values{"test": {"1"}, "url": fields["url"], "password": fields["password"]})
		fields.Set("test", "1")
		post("/settings/"+channel, fields)
		maps.DeleteFunc(fields, func(name string, _ []string) bool { return name == "test" || name == "url" || name == "password" })
		fields.Set("unsaved", "")
		post("/settings/"+channel, fields)
	}
	desktest.Eventually(t, "the private feed's story", func() bool { return len(d.rows("")) == 1 })
	send(http.MethodPost, "/api/documents", string(desktest.Story(2, tidalWorks, true).AppendJSON(nil)))
	desktest.Eventually(t, "the alerts and the failing feed", func() bool {
		return len(mail.Letters()) >= 2 && strings.Contains(d.get("/settings"), "410") && strings.Contains(d.get("/sources"), "no such key")
	})
	post("/rows/1", url.Values{"level": {"central"}})

	for _, path := range []string{
		"/", "/?box=all", "/rows/1", "/teach", "/model", "/entities", "/entity?id=Quillon_Museum", "/citation-needed", "/sources", "/settings",
		"/setup", "/feed.atom?min_score=0", "/api/status", "/api/feeds", "/api/entities", "/api/recommendations?box=all", "/api/titles?q=quill",
		"/export/feeds.opml", "/export/judgments.tsv", "/export/backup.db", "/lists", "/api/lists", "/project", "/report.wiki",
	} {
		check(path, d.get(path))
		d.stranger().expect(http.StatusUnauthorized, http.MethodGet, path, "")
	}
	training := d.get("/export/training.zip")
	archive, err := zip.NewReader(strings.NewReader(training), int64(len(training)))
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.File {
		content, err := fs.ReadFile(archive, file.Name)
		if check(file.Name, string(content)); err != nil {
			t.Fatal(err)
		}
	}
	check("the mail", fmt.Sprint(mail.Letters()))
	check("the log", string(contentOf(t, d.logPath)))
	for _, dir := range []string{data, cache} {
		err := filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
			if err == nil && !info.IsDir() && info.Mode().Perm()&0o077 != 0 {
				check(path, path+string(contentOf(t, path)))
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}

	// A restored desk says what is missing, and reads a feed again once it has its secrets.
	backup := testbed.WriteFile(t, "desk.db", d.get("/export/backup.db"))
	d.stop()
	stored := string(contentOf(t, filepath.Join(data, "desk.db")))
	for secret, wanted := range map[string]bool{marker + "bot": true, marker + "watchlist": true, marker + "report": true, invitation: false} {
		if strings.Contains(stored, secret) != wanted {
			t.Errorf("that the database has %s is %v", secret, !wanted)
		}
	}
	token := d.token
	d = startDesk(t, "watch", "--data", filepath.Dir(backup), "--wiki-cache", cache, "--interval", "200ms", "--token", token)
	d.expect(http.StatusUnauthorized, http.MethodGet, "/project", "", "Authorization", "Bearer "+invitation)
	page := html.UnescapeString(d.get("/"))
	for _, missing := range []string{
		"mail server's password", "webhook's address", "wiki's password", "key of The Ostrey Courier", "watchlist token", "report's bot password",
	} {
		if !strings.Contains(page, missing) {
			t.Errorf("the restored desk does not ask for the %s", missing)
		}
	}
	feed := d.feeds()[slices.IndexFunc(d.feeds(), func(feed deskFeed) bool { return strings.Contains(feed.URL, "private") })]
	post(fmt.Sprint("/sources/", feed.ID), url.Values{"address": {private}})
	site.AwaitPoll(t, "/private.rss")
	for _, now := range d.feeds() {
		if now.ID == feed.ID && (now.Failures > 0 || now.Documents != 1) {
			t.Errorf("with its secrets again, the feed is %+v", now)
		}
	}
}
