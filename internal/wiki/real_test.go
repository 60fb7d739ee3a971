//go:build mediawiki

package wiki_test

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/citestream/citestream/internal/testing/mediawiki"
	"github.com/citestream/citestream/internal/testing/wikitest"
	"github.com/citestream/citestream/internal/wiki"
)

type revision = wikitest.Revision

var in2012 = time.Date(2012, 1, 1, 0, 0, 0, 0, time.UTC)

func connect(t *testing.T, config wiki.Config) *wiki.Client {
	t.Helper()
	config.CacheDir = cmp.Or(config.CacheDir, t.TempDir())
	client, err := wiki.NewClient(config)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func read(t *testing.T, client *wiki.Client, title, wantText string) *wiki.Article {
	t.Helper()
	a, err := client.Refresh(t.Context(), wiki.Ref{Title: title})
	if err != nil || !strings.HasPrefix(a.Text, wantText) {
		t.Fatalf("%s: want the text %q, and got %+v, %v", title, wantText, a, err)
	}
	return a
}

// awkward has headings that MediaWiki counts and a reader of the prose would not, and the reverse.
const awkward = `Lead.
{{Box|
== In a template ==
x}}
== One == <!-- a comment -->
First.
<!-- a comment -->== After a comment ==
Second.
<table><tr><td>
== In a table ==
</td></tr></table>
Third.
== Before a note ==<ref>A</ref>
Fourth.
<nowiki>
== Quoted ==
</nowiki>
<!--
== Hidden ==
-->
== Two<ref>B</ref> ==
Fifth.
{{Heading}}
=== ''Deep'' & [[low]] ===
Sixth.
== One ==
Seventh.`

func TestRealWiki(t *testing.T) {
	t.Parallel()
	w := mediawiki.Start(t, mediawiki.Options{},
		revision{Title: "Template:Box", Wikitext: "A box."},
		revision{Title: "Template:Heading", Wikitext: "== From a template =="},
		revision{Title: "Template:Ferry", Wikitext: `the ferry ''{{{name}}}''<sup class="noprint">[which?]</sup>`},
		revision{Title: "Template:Doubtful", Wikitext: `<sup class="noprint Template-Fact">[source?]</sup>`},
		revision{Title: "Museum", Wikitext: "It is old. It bought {{Ferry|name=Heron}} for {{GBP|5}}.{{Doubtful}} It closed."},
		revision{Title: "Awkward", Wikitext: awkward},
		revision{Title: "Mercury", Wikitext: "A band."},
		revision{Title: "Mercury (planet)", Wikitext: "A planet."},
		revision{Title: "Ann Lee", Wikitext: "A poet."},
		revision{Title: "Ann Lee", Wikitext: "A libel.", Time: "2011-01-01T00:00:00Z"},
		revision{Title: "Ann Lee", Wikitext: "A senator.", Time: "2015-01-01T00:00:00Z"},
		revision{Title: "Annie Lee", Wikitext: "#REDIRECT [[Ann Lee]]"},
	)
	client := connect(t, wiki.Config{API: w.API})

	t.Run("any address of the wiki finds its API", func(t *testing.T) {
		for _, path := range []string{"", "/index.php/Main_Page", "/index.php?title=No_such_page"} {
			read(t, connect(t, wiki.Config{API: w.URL + path}), "annie Lee", "A senator.")
		}
	})
	t.Run("the wiki renders the templates in a sentence", func(t *testing.T) {
		const sentence = "It bought the ferry Heron for GBP 5."
		for range 2 { // the second time, the text comes from the cache
			if a := read(t, client, "Museum", "It is old. "+sentence); !slices.Equal(a.CitationNeeded, []string{sentence}) {
				t.Errorf("%q need a citation", a.CitationNeeded)
			}
		}
	})
	t.Run("section numbers are the wiki's", func(t *testing.T) {
		a := read(t, client, "Awkward", "Lead.")
		opens := func(number int, section wiki.Section) {
			t.Helper()
			first, _, _ := strings.Cut(section.Text, ".")
			if text := w.SectionText("Awkward", number); !strings.Contains(text, first+".") {
				t.Errorf("section %d is %q, and lacks %q", number, text, first)
			}
		}
		for _, section := range a.Sections {
			opens(section.Number, section)
		}
		w.Edit("Awkward", strings.Replace(awkward, "Lead.", "Lead.\n== New ==\nAdded.", 1))
		var found []string
		for _, section := range a.Sections[1:] {
			if number, ok, err := client.SectionNumber(t.Context(), a, section); err != nil {
				t.Fatal(err)
			} else if ok {
				opens(number, section)
				found = append(found, section.Text[:5])
			}
		}
		if got := strings.Join(found, " "); got != "First Secon Third Fifth Sixth Seven" {
			t.Errorf("the wiki has numbers for %s", got)
		}
	})
	t.Run("a moved article is followed", func(t *testing.T) {
		id := read(t, client, "Mercury", "A band.").ID
		w.Move("Mercury", "Mercury (band)")
		w.Maintain("Mercury\n", "deleteBatch", "--u", "Admin")
		w.Move("Mercury (planet)", "Mercury")
		for range 2 {
			if a := read(t, client, "Mercury", "A band."); a.ID != id || a.Title != "Mercury (band)" || !strings.Contains(a.Warning, "moved") {
				t.Errorf("%+v", a)
			}
		}
		read(t, connect(t, wiki.Config{API: w.API}), "Mercury", "A planet.")
		read(t, connect(t, wiki.Config{API: w.API, AsOf: in2012}), "Mercury", "A band.")
	})
	t.Run("a suppressed revision gets a warning", func(t *testing.T) {
		w.Maintain("", "sql", "--query", "UPDATE revision SET rev_deleted = 9 WHERE rev_timestamp = '20110101000000'")
		if a := read(t, connect(t, wiki.Config{API: w.API, AsOf: in2012}), "Ann Lee", "A poet."); !strings.Contains(a.Warning, "hides") {
			t.Errorf("the warning is %q", a.Warning)
		}
	})
}

func TestRealWikiInRussianLikeWikipedia(t *testing.T) {
	t.Parallel()
	// The extension Disambiguator is not packaged, so this does its work: it sets a page property.
	const settings = `$wgExtensionCredits['other'][] = [ 'name' => 'Disambiguator' ];
$wgHooks['InternalParseBeforeLinks'][] = function ( $parser, &$text ) {
	if ( str_contains( $text, '__LIST__' ) ) { $parser->getOutput()->setPageProperty( 'disambiguation', '' ); }
};`
	revisions := []revision{
		{Title: "Петров, Иван", Wikitext: "{{однофамильцы|Петров}}\nПоэт."},
		{Title: "Сидоров, Иван", Wikitext: "{{неоднозначность}}\nПевец."},
		{Title: "Петров", Wikitext: "* [[Петров, Иван]]\n__LIST__"},
		{Title: "Христос", Wikitext: "Имя."},
		{Title: "Ока", Wikitext: "Храм [[Христос|Христа]]."},
	}
	refs := []wiki.Ref{{Title: "Христос"}}
	for i := range 29 {
		title := fmt.Sprint("Город ", i)
		revisions = append(revisions, revision{Title: title, Wikitext: "Город {{число|5}} лет."})
		refs = append(refs, wiki.Ref{Title: title})
	}
	w := mediawiki.Start(t, mediawiki.Options{Language: "ru", Settings: settings, LikeWikipedia: true}, revisions...)
	var progress []int
	client := connect(t, wiki.Config{API: w.URL + "/wiki/Ока", OnProgress: func(done, _ int) { progress = append(progress, done) }})
	before := w.Requests()
	results := client.Articles(t.Context(), refs)
	for _, result := range results {
		if result.Err != nil {
			t.Fatal(result.Err)
		}
	}
	if requests := w.Requests() - before; requests > 6 || !slices.Equal(progress, []int{0, 30}) {
		t.Errorf("30 titles took %d requests, with the progress %v", requests, progress)
	}
	if aliases := results[0].Article.Aliases; !slices.Equal(aliases, []string{"Христа"}) {
		t.Errorf("the links give the forms %q", aliases)
	}
	read(t, client, "Петров, Иван", "Поэт.")
	read(t, client, "Сидоров, Иван", "Певец.")
	if _, err := client.Article(t.Context(), wiki.Ref{Title: "Петров"}); !errors.As(err, new(*wiki.AmbiguousError)) {
		t.Errorf("a marked page gives %v", err)
	}
}

func TestRealWikiThatIsPrivateChineseAndCaseSensitive(t *testing.T) {
	t.Parallel()
	const settings = "$wgCapitalLinks = false; $wgGroupPermissions['*']['read'] = false;"
	w := mediawiki.Start(t, mediawiki.Options{Language: "zh", Settings: settings},
		revision{Title: "北京大学", Wikitext: "研究-{zh-cn:激光;zh-tw:雷射}-。"},
		revision{Title: "iPod", Wikitext: "A player."},
		revision{Title: "IPod", Wikitext: "A protocol."},
	)
	user, password := w.BotPassword()
	for wrong, want := range map[string]string{"": "needs a bot password", strings.Repeat("a", len(password)): "refuses the bot password"} {
		_, err := connect(t, wiki.Config{API: w.API, User: user, Password: wrong}).Article(t.Context(), wiki.Ref{Title: "iPod"})
		if err == nil || !strings.Contains(err.Error(), want) || wrong != "" && strings.Contains(err.Error(), wrong) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	config := wiki.Config{API: w.URL, User: user, Password: password, CacheDir: t.TempDir()}
	client := connect(t, config)
	read(t, client, "北京大學", "研究激光。")
	for range 2 {
		for _, c := range [][2]string{{"IPod", "A protocol."}, {"iPod", "A player."}} {
			if a, err := client.Article(t.Context(), wiki.Ref{Title: c[0]}); err != nil || a.Text != c[1] {
				t.Errorf("%s: %+v, %v", c[0], a, err)
			}
		}
	}
	if info, err := os.Stat(config.CacheDir); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the cache is %v, %v", info.Mode(), err)
	}
	config.AsOf = in2012
	read(t, connect(t, config), "iPod", "A player.")
}
