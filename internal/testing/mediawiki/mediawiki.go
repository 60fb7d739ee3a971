// Package mediawiki gives tests a real MediaWiki on loopback: Debian's package, on SQLite and PHP's own web server.
// Tests that use it have the build tag "mediawiki", and .ci/wiki installs what it needs.
package mediawiki

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/citestream/citestream/internal/testing/wikitest"
)

const root = "/usr/share/mediawiki"

// Options describe a kind of wiki. The zero value is a default install in English.
type Options struct {
	Language string
	// Settings are lines of PHP for LocalSettings.php.
	Settings string
	// LikeWikipedia serves the API at /w/api.php and the articles at /wiki/Title.
	LikeWikipedia bool
}

// Wiki is a running wiki, which ends with its test.
type Wiki struct {
	// URL has no path. API is the address of api.php.
	URL, API string

	t        testing.TB
	dir      string
	requests atomic.Int64
	stopped  atomic.Bool
}

// Start installs a wiki with these revisions, and waits until it answers.
func Start(t testing.TB, opts Options, revisions ...wikitest.Revision) *Wiki {
	t.Helper()
	w, backend := &Wiki{t: t, dir: t.TempDir()}, &url.URL{Scheme: "http", Host: freeAddress(t)}
	scriptPath, articlePath := "", "/index.php/$1"
	if opts.LikeWikipedia {
		scriptPath, articlePath = "/w", "/wiki/$1"
	}
	// A proxy counts the requests, and rewrites the paths as Wikipedia's web server does.
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		w.requests.Add(1)
		r.SetURL(backend)
		r.Out.Host, r.Out.URL.Path, r.Out.URL.RawPath = r.In.Host, strings.TrimPrefix(r.In.URL.Path, scriptPath+"/"), ""
		r.Out.URL.Path = "/" + strings.TrimPrefix(r.Out.URL.Path, "/")
		if w.stopped.Load() {
			r.Out.URL.Path = "/stopped.php"
			return
		}
		if title, isArticle := strings.CutPrefix(r.In.URL.Path, "/wiki/"); isArticle {
			r.Out.URL.Path, r.Out.URL.RawQuery = "/index.php", "title="+url.QueryEscape(title)+"&"+r.In.URL.RawQuery
		}
	}})
	t.Cleanup(proxy.Close)
	w.URL, w.API = proxy.URL, proxy.URL+scriptPath+"/api.php"
	w.install(opts, scriptPath, articlePath)
	w.Import(revisions...)
	w.serve(backend.Host)
	return w
}

func freeAddress(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

func (w *Wiki) settingsPath() string { return filepath.Join(w.dir, "LocalSettings.php") }

func (w *Wiki) install(opts Options, scriptPath, articlePath string) {
	w.Maintain("", "install", "--dbtype", "sqlite", "--dbname", "wiki", "--dbpath", filepath.Join(w.dir, "db"), "--confpath", w.dir,
		"--lang", cmp.Or(opts.Language, "en"), "--skins", "Vector", "--pass", "a password for tests", filepath.Base(w.dir), "Admin")
	settings, err := os.ReadFile(w.settingsPath())
	if err == nil {
		err = os.WriteFile(w.settingsPath(), fmt.Appendf(settings, `
$wgServer = '%s'; $wgScriptPath = '%s'; $wgResourceBasePath = $wgScriptPath; $wgArticlePath = '%s'; $wgSitename = '%s';
$wgPingback = false; $wgUseInstantCommons = false; $wgEnableEmail = false; $wgJobRunRate = 0;
$wgCacheDirectory = '%s/cache'; $wgLocalisationCacheConf['store'] = 'array'; $wgUploadDirectory = '%[5]s/images';
wfLoadExtensions( [ 'Cite', 'ParserFunctions' ] );
%s
`, w.URL, scriptPath, articlePath, w.name(), w.dir, opts.Settings), 0o600)
	}
	if err != nil {
		w.t.Fatal(err)
	}
}

// name is different for each wiki, so that a test knows that the server on its port is its own.
func (w *Wiki) name() string { return "Test" + w.URL[strings.LastIndexByte(w.URL, ':')+1:] }

func (w *Wiki) php(args ...string) *exec.Cmd {
	command := exec.Command("php", args...)
	command.Env = append(os.Environ(), "MW_CONFIG_FILE="+w.settingsPath())
	return command
}

// serve starts PHP with one worker, so that it is one process, and no two requests meet in SQLite.
func (w *Wiki) serve(address string) {
	server := w.php("-d", "opcache.enable_cli=1", "-S", address, "-t", root)
	if err := server.Start(); err != nil {
		w.t.Fatal(err)
	}
	w.t.Cleanup(func() {
		_ = server.Process.Kill() // it may have ended already
		_ = server.Wait()
	})
	const patience = time.Minute
	for start := time.Now(); time.Since(start) < patience; time.Sleep(50 * time.Millisecond) {
		if connection, err := net.Dial("tcp", address); err == nil {
			connection.Close()
			if strings.Contains(w.Page("/index.php?title=Special:UserLogin"), w.name()) {
				return
			}
		}
	}
	w.t.Fatal("the wiki did not start")
}

// Page returns the body of a page of the wiki, such as "/index.php?title=A&action=edit".
func (w *Wiki) Page(path string) string {
	w.t.Helper()
	response, err := http.Get(strings.TrimSuffix(w.API, "/api.php") + path)
	if err != nil {
		w.t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		w.t.Fatal(err)
	}
	return string(body)
}

// SectionText returns the wikitext that an edit link with that section number opens.
func (w *Wiki) SectionText(title string, number int) string {
	w.t.Helper()
	var reply struct{ Parse struct{ Wikitext string } }
	body := w.Page(fmt.Sprintf("/api.php?action=parse&prop=wikitext&format=json&formatversion=2&page=%s&section=%d",
		url.QueryEscape(title), number))
	if err := json.Unmarshal([]byte(body), &reply); err != nil {
		w.t.Fatal(err)
	}
	return reply.Parse.Wikitext
}

// Maintain runs one of MediaWiki's maintenance scripts, and returns its output.
func (w *Wiki) Maintain(input, script string, args ...string) string {
	w.t.Helper()
	command := w.php(append([]string{filepath.Join(root, "maintenance", script+".php")}, args...)...)
	command.Stdin = strings.NewReader(input)
	output, err := command.CombinedOutput()
	if err != nil {
		w.t.Fatalf("%s: %v (.ci/wiki installs MediaWiki)\n%s", script, err, output)
	}
	return string(output)
}

// Import adds revisions with their own times. Those of one page must be consecutive.
func (w *Wiki) Import(revisions ...wikitest.Revision) {
	w.t.Helper()
	var dump strings.Builder
	dump.WriteString(`<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/" version="0.10">`)
	for _, r := range revisions {
		fmt.Fprintf(&dump, "<page><title>%s</title><revision><timestamp>%s</timestamp><contributor><username>Admin</username></contributor>"+
			"<text>%s</text></revision></page>", html.EscapeString(r.Title), cmp.Or(r.Time, "2001-01-15T00:00:00Z"), html.EscapeString(r.Wikitext))
	}
	w.Maintain(dump.String()+"</mediawiki>", "importDump")
}

// Edit saves a page now.
func (w *Wiki) Edit(title, wikitext string) {
	w.t.Helper()
	w.Maintain(wikitext, "edit", "--user", "Admin", title)
}

// Move moves a page, and leaves a redirect.
func (w *Wiki) Move(from, to string) {
	w.t.Helper()
	w.Maintain(from+"|"+to+"\n", "moveBatch", "--u", "Admin")
}

// BotPassword makes a bot password that may read and has any further grants, and returns its user name and the password.
func (w *Wiki) BotPassword(grants ...string) (user, password string) {
	w.t.Helper()
	password = "0123456789abcdefghijklmnopqrstuv"
	w.Maintain("", "createBotPassword", "--appid", "citestream", "--grants", strings.Join(append(grants, "basic"), ","), "Admin", password)
	return "Admin@citestream", password
}

// Watch puts titles on the watchlist of the user Admin, and returns its token.
func (w *Wiki) Watch(titles ...string) string {
	w.t.Helper()
	const token = "0f1e2d3c4b5a69788796a5b4c3d2e1f00f1e2d3c"
	script := `$s = MediaWiki\MediaWikiServices::getInstance(); $u = User::newFromName('Admin'); $o = $s->getUserOptionsManager();` +
		` $o->setOption($u, 'watchlisttoken', '` + token + `'); $o->saveOptions($u);`
	for _, title := range titles {
		script += fmt.Sprintf(" $s->getWatchedItemStore()->addWatch($u, Title::newFromText(%q));", title)
	}
	w.Maintain(script+"\n", "eval")
	return token
}

// Stop makes the wiki answer every request with status 404.
func (w *Wiki) Stop() { w.stopped.Store(true) }

// Requests is how many requests the wiki has had.
func (w *Wiki) Requests() int { return int(w.requests.Load()) }
