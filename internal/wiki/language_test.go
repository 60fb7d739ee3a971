package wiki_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/citestream/citestream/internal/testing/wikitest"
	"github.com/citestream/citestream/internal/wiki"
)

func localWiki(t *testing.T, language, category string, revisions ...wikitest.Revision) (*wiki.Client, *wikitest.Server) {
	t.Helper()
	server := wikitest.Serve(t, revisions...)
	server.Speak(language, category)
	client, err := wiki.NewClient(wiki.Config{API: server.API, CacheDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	return client, server
}

func TestAnArticleIsReadByItsWikisConventions(t *testing.T) {
	for _, c := range []struct {
		language, category, wikitext, wantType, wantText string
		flagged                                          int
	}{
		{"ru", "Категория",
			"Он поэт{{нет АИ}}.\n== См. также ==\n* Другой\n[[Категория:Родившиеся в Москве]]",
			"PER", "Он поэт.", 1},
		{"pl", "Kategoria", "{{Przedsiębiorstwo infobox}}\nFirma{{fakt|data=2020}}.\n== Linki zewnętrzne ==\n* Strona", "ORG", "Firma.", 1},
		{"de", "Kategorie", "Ein Dorf.\n== Belege ==\n* Buch\n[[Kategorie:Ort in Hessen]]", "LOC", "Ein Dorf.", 0},
		{"fr", "Catégorie", "{{refnec|Elle chante}}.\n== Annexes ==\n* Autre\n[[Catégorie:Naissance en 1950]]", "PER", "Elle chante.", 1},
		{"ja", "Category", "政治家。\n== 関連項目 ==\n* 他\n[[Category:1954年生]]", "PER", "政治家。", 0},
		// Only the site information has this name for the namespace.
		{"fi", "Ryhmä", "Laulaja.\n[[Ryhmä:Vuonna 1950 syntyneet]]", "PER", "Laulaja.", 0},
	} {
		client, _ := localWiki(t, c.language, c.category, wikitest.Revision{Title: "X", Wikitext: c.wikitext})
		a, err := client.Article(t.Context(), wiki.Ref{Title: "X"})
		if err != nil || a.Language != c.language || a.Type != c.wantType || a.Text != c.wantText || len(a.CitationNeeded) != c.flagged {
			t.Errorf("%s: %+v, %v", c.language, a, err)
		}
	}
}

func TestADumpSaysWhichLanguageItIsIn(t *testing.T) {
	dump := wiki.NewDump(nil, time.Time{})
	err := dump.Read(t.Context(), strings.NewReader(`<mediawiki xml:lang="pl">`+
		`<siteinfo><namespaces><namespace key="14">Dział</namespace></namespaces></siteinfo>
		<page><title>A</title><ns>0</ns><revision><text>Poeta. [[Dział:Urodzeni w 1950]]</text></revision></page>
		<page><title>B</title><ns>0</ns><revision><text>{{ujednoznacznienie}}
* [[A]]</text></revision></page></mediawiki>`))
	if err != nil {
		t.Fatal(err)
	}
	if a, err := dump.Article(wiki.Ref{Title: "A"}); err != nil || a.Language != "pl" || a.Type != "PER" {
		t.Errorf("%+v, %v", a, err)
	}
	if _, err := dump.Article(wiki.Ref{Title: "B"}); !errors.As(err, new(*wiki.AmbiguousError)) {
		t.Errorf("a disambiguation page gives %v", err)
	}
}

func TestLinksTeachTheFormsThatNoRuleGives(t *testing.T) {
	client, server := localWiki(t, "pl", "Kategoria",
		wikitest.Revision{Title: "Białystok", Wikitext: "Miasto."},
		wikitest.Revision{Title: "Podlasie", Wikitext: "W [[Białystok|Białymstoku]], [[Białystok|stolicy]] i [[Białystok|Mieście]]."},
		wikitest.Revision{Title: "Lwów", Wikitext: "Miasto."},
		wikitest.Revision{Title: "Galicja", Wikitext: "We [[Lwów|Lwowie]]. [[Lwów|Lwowski]] rynek."},
	)
	for title, want := range map[string][]string{"Białystok": {"Białymstoku"}, "Lwów": nil} {
		a, err := client.Article(t.Context(), wiki.Ref{Title: title})
		if err != nil || !slices.Equal(a.Aliases, want) {
			t.Errorf("%s: %+v, %v", title, a, err)
		}
	}
	before := server.Requests()
	a, err := client.Refresh(t.Context(), wiki.Ref{Title: "Białystok"})
	// One request is for the page, and one for a list of its namesakes.
	if err != nil || len(a.Aliases) != 1 || server.Requests() > before+2 {
		t.Errorf("a refresh took %d requests and gives %+v, %v", server.Requests()-before, a, err)
	}
}

func TestRedirectsGiveLocalNames(t *testing.T) {
	client, _ := localWiki(t, "zh", "Category",
		wikitest.Revision{Title: "北京大学", Wikitext: "'''北京大学'''是一所大学。"},
		wikitest.Revision{Title: "北京大學", Wikitext: "#REDIRECT [[北京大学]]"},
		wikitest.Revision{Title: "未名湖", Wikitext: "#REDIRECT [[北京大学]]"},
	)
	if a, err := client.Article(t.Context(), wiki.Ref{Title: "北京大学"}); err != nil ||
		!slices.Equal(a.Aliases, []string{"北京大學"}) {
		t.Errorf("%+v, %v", a, err)
	}
}
