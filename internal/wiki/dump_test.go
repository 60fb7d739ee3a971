package wiki

import (
	"errors"
	"io"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/internal/testing/wikitest"
)

const later = "2015-01-01T00:00:00Z"

var (
	noDate   time.Time
	year2012 = time.Date(2012, 1, 4, 0, 0, 0, 0, time.UTC)
	// smallWiki has redirects on both sides of their target.
	smallWiki = []wikitest.Revision{
		{Title: "Annie Lee", Wikitext: "#REDIRECT [[Ann Lee]]"},
		{Title: "Ann Lee", Wikitext: "'''Ann Marie Lee''' is a poet.[[Category:Living people]]"},
		{Title: "Ann Lee", Wikitext: "'''Ann Marie Lee''' is a senator.[[Category:Living people]]", Time: later},
		{Title: "Ann M. Lee", Wikitext: "#REDIRECT [[Ann Lee]]"},
		{Title: "Senator Lee", Wikitext: "#REDIRECT [[Ann Lee]]", Time: later},
		{Title: "Anna Lee", Wikitext: "#REDIRECT [[Ann Lee#Daughter]]"},
		{Title: "Newco", Wikitext: "A firm.", Time: later},
		{Title: "Oldco", Wikitext: "An old firm."},
		{Title: "Oldco", Wikitext: "#REDIRECT [[Newco]]", Time: later},
		{Title: "Loop", Wikitext: "#REDIRECT [[Loop]]"},
		{Title: "Lee", Wikitext: "* [[Ann Lee]]\n* [[Lee (river)]]\n{{disambiguation}}"},
	}
)

func readDump(t testing.TB, xml string, asOf time.Time, wanted ...Ref) *Dump {
	t.Helper()
	dump := NewDump(wanted, asOf)
	for again := true; again; again = dump.Widen() {
		if err := dump.Read(t.Context(), strings.NewReader(xml)); err != nil {
			t.Fatal(err)
		}
	}
	return dump
}

func TestDumpAndAPIAgree(t *testing.T) {
	server := wikitest.Serve(t, smallWiki...)
	for _, c := range []struct {
		title                  string
		asOf                   time.Time
		text, aliases, problem string
	}{
		{"Ann Lee", noDate, "Ann Marie Lee is a senator.", "Ann Marie Lee|Ann M. Lee|Annie Lee|Senator Lee", ""},
		{"Ann M. Lee", noDate, "Ann Marie Lee is a senator.", "Ann Marie Lee|Ann M. Lee|Annie Lee|Senator Lee", ""},
		{"ann lee", noDate, "Ann Marie Lee is a senator.", "Ann Marie Lee|Ann M. Lee|Annie Lee|Senator Lee", ""},
		{"Ann Lee", year2012, "Ann Marie Lee is a poet.", "Ann Marie Lee|Ann M. Lee|Annie Lee", ""},
		{"Annie Lee", year2012, "Ann Marie Lee is a poet.", "Ann Marie Lee|Ann M. Lee|Annie Lee", ""},
		{"Oldco", noDate, "A firm.", "", ""},
		{"Oldco", year2012, "An old firm.", "", ""},
		{"Newco", year2012, "", "", "no revision as early as 2012-01-04"},
		{"Anna Lee", noDate, "", "", `the section "Daughter" of "Ann Lee"`},
		{"Anna Lee", year2012, "", "", `the section "Daughter" of "Ann Lee"`},
		{"Lee", noDate, "", "", "Ann Lee; Lee (river)"},
		{"Loop", noDate, "", "", "never reach"},
		{"Loop", year2012, "", "", "never reach"},
		{"Nobody", noDate, "", "", "no such page"},
	} {
		ref := Ref{Title: c.title}
		fromDump, dumpErr := readDump(t, wikitest.Dump(smallWiki...), c.asOf, ref).Article(ref)
		fromAPI, apiErr := newClient(t, Config{API: server.API, AsOf: c.asOf}).Article(t.Context(), ref)
		if c.problem != "" {
			wantError(t, dumpErr, c.problem)
			wantError(t, apiErr, c.problem)
			if !errors.Is(dumpErr, ErrNoArticle) || !errors.Is(apiErr, ErrNoArticle) {
				t.Errorf("%s: not ErrNoArticle", c.title)
			}
			continue
		}
		if err := errors.Join(dumpErr, apiErr); err != nil {
			t.Fatal(err)
		}
		fromAPI.Site, fromAPI.Asked, fromAPI.Revision = fromDump.Site, "", 0
		if fromDump.Text != c.text || strings.Join(fromDump.Aliases, "|") != c.aliases || !reflect.DeepEqual(fromDump, fromAPI) {
			t.Errorf("%s as of %v:\ndump %+v\n API %+v", c.title, c.asOf, fromDump, fromAPI)
		}
	}
}

const oldDump = `<?xml version="1.0" encoding="utf-8"?><mediawiki version="0.5">
<siteinfo><base>http://en.wikipedia.org/wiki/Main_Page</base>` +
	`<namespaces><namespace key="0" /><namespace key="1">Talk</namespace></namespaces></siteinfo>
<page><title>Acme Inc</title><redirect /><revision><text>#redirect: [[acme]] {{R from move}}</text></revision></page>
<page><title>Talk:Acme</title><revision><text>Chat.</text></revision></page>
<page><title>Empty</title><revision/></page>
<page><title>Acme</title><revision><text>A &lt;b&gt;firm&lt;/b&gt;.</text></revision></page>
<page><title>ACME</title><revision><text>A protocol.</text></revision></page></mediawiki>`

func TestOldSchema(t *testing.T) {
	acme := Ref{"en.wikipedia.org", "Acme"}
	dump := readDump(t, oldDump, noDate, acme)
	if a, err := dump.Article(acme); err != nil || a.Text != "A firm." || !reflect.DeepEqual(a.Aliases, []string{"Acme Inc"}) {
		t.Errorf("%+v, %v", a, err)
	}
	_, err := dump.Article(Ref{"de.wikipedia.org", "Acme"})
	wantError(t, err, "no such page")
	if pages := readDump(t, oldDump, noDate).Pages(); len(pages) != 3 {
		t.Errorf("pages: %v", pages)
	}
}

func TestRealDumps(t *testing.T) {
	for _, c := range []struct {
		file, title, opening string
		articles, ambiguous  int
	}{
		{"enwiki-2016-shortened", "Abraham Lincoln", "Abraham Lincoln (February 12, 1809 – April 15, 1865) was the 16th President", 98, 8},
		{"enwiki-table-markup", "Economy of Estonia", "Estonian economy is an advanced economy", 5, 0},
	} {
		file, err := input.Open(testbed.Shared(t, "formats/mediawiki/"+c.file+".xml.bz2"))
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		dump := NewDump(nil, noDate)
		if err := dump.Read(t.Context(), file); err != nil {
			t.Fatal(err)
		}
		articles := 0
		for _, ref := range dump.Pages() {
			if a, err := dump.Article(ref); err == nil {
				articles++
				wantClean(t, a)
			}
		}
		if articles != c.articles || len(dump.Pages()) != c.articles+c.ambiguous {
			t.Errorf("%s: %d articles of %d pages", c.file, articles, len(dump.Pages()))
		}
		if a, err := dump.Article(Ref{Title: c.title}); err != nil || !strings.HasPrefix(a.Text, c.opening) {
			t.Errorf("%s: %v", c.title, err)
		}
	}
}

func repeated(start, unit string, times int, end string) io.Reader {
	parts := []io.Reader{strings.NewReader(start)}
	for range times {
		parts = append(parts, strings.NewReader(unit))
	}
	return io.MultiReader(append(parts, strings.NewReader(end))...)
}

func TestUnwantedPagesTakeNoMemory(t *testing.T) {
	const pages = 2000
	other := "<page><title>Other</title><revision><text>" + strings.Repeat("words ", 20_000) + "</text></revision></page>"
	xml := repeated("<mediawiki>", other, pages, "<page><title>Last</title><revision><text>Here.</text></revision></page></mediawiki>")
	dump := NewDump([]Ref{{Title: "Last"}}, noDate)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	if err := dump.Read(t.Context(), xml); err != nil {
		t.Fatal(err)
	}
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > uint64(pages*len(other)/20) {
		t.Errorf("allocated %d bytes for a dump of %d", used, pages*len(other))
	}
	if a, err := dump.Article(Ref{Title: "Last"}); err != nil || a.Text != "Here." {
		t.Errorf("%+v, %v", a, err)
	}
}

func TestBadDumps(t *testing.T) {
	for want, xml := range map[string]io.Reader{
		"not a MediaWiki XML dump":                strings.NewReader("<rss></rss>"),
		`cut short at the page "ACME"`:            strings.NewReader(oldDump[:len(oldDump)-40]),
		`not well-formed XML at the page "Empty"`: strings.NewReader(strings.Replace(oldDump, "<revision/>", "<a></b>", 1)),
		"larger than the limit":                   repeated("<mediawiki><page><title>", strings.Repeat("a", 1<<20), 40, ""),
		"nested":                                  repeated("<mediawiki>", "<a>", 200_000, ""),
	} {
		wantError(t, NewDump(nil, noDate).Read(t.Context(), xml), want)
	}
}

// Asking for one page must give what reading all gives, although it skips the others unparsed.
func FuzzDump(f *testing.F) {
	f.Add(oldDump, "Acme")
	f.Add(wikitest.Dump(smallWiki[:4]...), "Annie Lee")
	f.Fuzz(func(t *testing.T, xml, title string) {
		ref := Ref{Title: title}
		all, one := NewDump(nil, noDate), NewDump([]Ref{ref}, noDate)
		allErr := all.Read(t.Context(), strings.NewReader(xml))
		for again := true; again; again = one.Widen() {
			if one.Read(t.Context(), strings.NewReader(xml)) != nil {
				return
			}
		}
		want, got := all.page(ref), one.page(ref)
		if allErr == nil && !strings.Contains(xml, "<redirect t") && !strings.Contains(xml, "<!") && got.Wikitext != want.Wikitext {
			t.Errorf("got %+v, want %+v", got, want)
		}
	})
}
