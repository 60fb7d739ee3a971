package wiki

import (
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/citestream/citestream/internal/testing/wikitest"
)

var namesakeWiki = []wikitest.Revision{
	{Title: "Ann Lee", Wikitext: "{{Other people}}'''Ann Lee''' is a British politician.[[Category:Living people]]"},
	{Title: "Ann Lee (cellist)", Wikitext: "'''Ann Lee''' is a cellist.[[Category:Living people]]"},
	{Title: "Ann Lee (disambiguation)", Wikitext: `'''[[Ann Lee]]''' is a politician. It may also mean:
* [[Ann Lee (cellist)]] (born 1950), Canadian [[cello|cellist]]
* [[Anne Lee|Anne M. Lee]], swimmer
* Ann Lee, a character in ''[[The Harbour]]''
==See also==
* [[Lee Ann Womack]]
{{hndis}}`},
	{Title: "Vale F.C.", Wikitext: `{{About|the men's club|the women's club|Vale W.F.C.|the mining firm|Vale S.A.}}
{{Infobox football club|nickname=''The Valiants''<br>The Reds|short name=VFC|manager=[[Bo Chen]]|chairman={{ubl|Cy Dahl (acting)|Vacant}}}}
'''Vale Football Club''' has a women's side, [[Vale W.F.C.]]`},
}

func TestNamesakesComeFromHatnotesAndDisambiguationPages(t *testing.T) {
	others := []Homonym{{"Anne Lee", "swimmer"}}
	want := map[string][]Homonym{
		"Ann Lee":           append([]Homonym{{"Ann Lee (cellist)", "(born 1950), Canadian cellist"}}, others...),
		"Ann Lee (cellist)": append([]Homonym{{"Ann Lee", "Ann Lee is a British politician."}}, others...),
		"Vale F.C.":         {{"Vale S.A.", "the mining firm"}},
	}
	server := httptest.NewServer(wikitest.New(namesakeWiki...))
	defer server.Close()
	client, err := NewClient(Config{API: server.URL, CacheDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	for title, namesakes := range want {
		dump := NewDump([]Ref{{Title: title}}, time.Time{})
		if err := dump.Read(t.Context(), strings.NewReader(wikitest.Dump(namesakeWiki...))); err != nil || dump.Widen() {
			t.Fatal("one pass over the dump is not enough:", err)
		}
		for source, get := range map[string]func() (*Article, error){
			"dump":             func() (*Article, error) { return dump.Article(Ref{Title: title}) },
			"wiki":             func() (*Article, error) { return client.Article(t.Context(), Ref{Title: title}) },
			"wiki, once again": func() (*Article, error) { return client.Article(t.Context(), Ref{Title: title}) },
		} {
			if a, err := get(); err != nil || !reflect.DeepEqual(a.Namesakes, namesakes) {
				t.Errorf("%s from the %s: %+v, %v", title, source, a, err)
			}
		}
	}
}

func TestTheInfoboxGivesNicknamesAndPeople(t *testing.T) {
	club := mustArticle(t, "Vale F.C.", namesakeWiki[3].Wikitext)
	wantList(t, "aliases", club.Aliases, "Vale Football Club", "VFC")
	wantList(t, "nicknames", club.Nicknames, "Valiants", "Reds")
	wantList(t, "people", club.People, "Bo Chen", "Cy Dahl")
	firm := mustArticle(t, "Acme",
		"{{Infobox company|key_people={{plainlist|\n* [[Di Eng]] ([[Chairman]])\n* Ed Fox, Chief Executive Officer}}}}")
	wantList(t, "people", firm.People, "Di Eng", "Ed Fox")
}

func TestRedirectsThatShortenTheName(t *testing.T) {
	a := mustArticle(t, "Manchester United F.C.", "{{Infobox football club}}'''Manchester United Football Club''' plays.",
		"Man Utd", "Man United", "Man U", "Manchester Utd", "Man City", "Mad Unit", "Man", "Manchester United kit")
	wantList(t, "aliases", a.Aliases, "Manchester United Football Club", "Man U", "Man United", "Man Utd", "Manchester Utd")
}

func TestRealHatnotes(t *testing.T) {
	for title, want := range map[string][]Homonym{
		"Harry-McPherson": {{"Harry McPherson (footballer)", "the Australian rules footballer"}},
		"United-Kingdom":  nil,
	} {
		a := mustArticle(t, strings.ReplaceAll(title, "-", " "), shared(t, "formats/wikitext/"+title+".txt"))
		if !reflect.DeepEqual(a.Namesakes, want) {
			t.Errorf("%s: %q", title, a.Namesakes)
		}
	}
}
