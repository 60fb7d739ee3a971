package wiki

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/citestream/citestream/internal/testing/testbed"
)

func mustArticle(t testing.TB, title, wikitext string, redirects ...string) *Article {
	t.Helper()
	a, err := page{Title: title, Wikitext: wikitext, Redirects: redirects}.article()
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func shared(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile(testbed.Shared(t, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func wantList(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s = %q, want %q", what, got, want)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("error %v, want one with %q", err, part)
	}
}

var proseCases = map[string]string{
	"'''Ann''' ({{IPA|æn}}; born 1950) is a ''[[poet]]ess''.<ref>Note</ref>":            "Ann (born 1950) is a poetess.",
	"Oslo ({{IPAc-en|x}} or {{respell|y}}), in [[Norway|the north]].":                   "Oslo, in the north.",
	"{{Infobox x|a={{b|[[c|d]]}}\n|e=f}}\nOne\nline.\n\nTwo.":                           "One line.\n\nTwo.",
	"[[File:A.jpg|thumb|A [[b]] [http://c d]]]Text[[Category:X|y]][[de:Z]]":             "Text",
	"[[Datei:A.png|mini|B]][[Kategorie:C|d]][[Star Trek: Voyager]]":                     "Star Trek: Voyager",
	"[[wikt:word|A word]] and [[:fr:Paris|Paris]]":                                      "A word and Paris",
	"A\n{| class=x\n|-\n| b\n{|\n| c\n|}\nd\n|}\nE":                                     "A\n\nE",
	"A\n==Life==\n* b\n# c\n==See also==\n* d\n===More===\ne\n==Death==\nF":             "A\n\nb\n\nc\n\nF",
	":''For the river, see X.''\nTown<!-- hidden\n\n -->ship__NOTOC__":                  "Township",
	"It is {{convert|5|to|7|km|mi}} from {{lang|fr|le {{nowrap|Pont}}}}.":               "It is 5 to 7 km from le Pont.",
	"{{As of|2012|3}}, born {{birth date|df=y|1950|1|2}}":                               "As of March 2012, born 2 January 1950",
	"a&nbsp;b &amp; c<br/>d <small>e</small> <math>x^{{2}}</math> 1 < 2":                "a b & c d e 1 < 2",
	"See [http://example.org/a the site] <nowiki>[[as is]]</nowiki>":                    "See the site [[as is]]",
	"The ''Iliad'''s hero<ref name=a/> lives<REF name=\"b\">x</ref >, still.":           "The Iliad's hero lives, still.",
	"Open [[link and {{template <ref>stay":                                              "Open link and template stay",
	"It got {{MV|Grey Heron}} for {{GBP|4.5 million}}.{{sfn|Lee|2005}}":                 "It got MV Grey Heron for GBP 4.5 million.",
	"Il ouvre le {{date|4|mars|1998}} à {{unité|85|mètres}}{{note|a}} de là.":           "Il ouvre le 4 mars 1998 à 85 mètres de là.",
	"{{Hatnote|Not this}}\n{{Ship|Heron}} sank ({{langue|en|at sea}}).{{Who|date=May}}": "Heron sank (at sea).",
	"{|\n| a\n{{end}}\n\nShe left.\n{|\n| b\n\nc\n|}\nHe stayed.":                       "She left.\n\nHe stayed.",
	"-{H|zh-cn:a;zh-tw:b}-这是-{zh-cn:激光;zh-tw:雷射}-和-{光}-。":                               "这是激光和光。",
	"No &#27;[31m escape\x01 or \u202ereversal":                                         "No [31m escape or reversal",
}

func TestProse(t *testing.T) {
	for wikitext, want := range proseCases {
		if got := mustArticle(t, "T", wikitext).Text; got != want {
			t.Errorf("%q\n got %q\nwant %q", wikitext, got, want)
		}
	}
}

func TestLinksAndCitations(t *testing.T) {
	a := mustArticle(t, "T", `{{Infobox company|owner=[[ann_Lee#Life|Ann]]|website=http://home.example}}
[[Oslo]], [[Oslo|again]], [[#Below]], [[AT&amp;T]], [[File:X.jpg|By [[Bo]]]] [[Category:C]]
<ref>{{cite news|url=http://a.example/1?x=1&copy=2&amp;y=3|work=[[The Times]]|`+
		`archive-url=https://web.archive.org/web/1/http://a.example/1}}</ref>
<ref>[//b.example/(2) Title], see http://c.example/3.</ref><!-- <ref>http://hidden.example</ref> -->
{{Reflist|refs=<ref name=d>{{cite journal|doi=10.1000/4}}</ref>}}
==References==
* [http://e.example/5 Five]
==External links==
* [http://fans.example Fans]`)
	wantList(t, "links", a.Links, "Ann Lee", "Oslo", "AT&T", "Bo")
	wantList(t, "citations", a.Citations, "http://a.example/1?x=1&copy=2&y=3", "https://web.archive.org/web/1/http://a.example/1",
		"https://b.example/(2)", "http://c.example/3", "https://doi.org/10.1000/4", "http://e.example/5")
}

func TestEveryKindOfFootnoteCites(t *testing.T) {
	a := mustArticle(t, "T", `A.{{refn|See [http://a.example/1 this].}}{{#tag:ref|http://a.example/2|group=n}}{{efn|http://a.example/3}}
<table><tr><td>B<ref>http://a.example/4</ref></td></tr></table><references><ref name=x>http://a.example/5</ref></references>`)
	wantList(t, "citations", a.Citations,
		"http://a.example/1", "http://a.example/2", "http://a.example/3", "http://a.example/4", "http://a.example/5")
}

func TestTheSentenceThatNeedsACitationIsWhole(t *testing.T) {
	for _, c := range []struct{ language, wikitext, want string }{
		{"en", "It is old. A survey by Kesh et al. (2004) ranked it.{{cn}}", "A survey by Kesh et al. (2004) ranked it."},
		{"en", "She sang in ''Oh! What a Day'' with [[Wow! The Band]].{{cn}} She left.", "She sang in Oh! What a Day with Wow! The Band."},
		{"es", "Es viejo. Viajó por EE. UU. entre 1998 y 2004.{{cita requerida}} Hoy abre.", "Viajó por EE. UU. entre 1998 y 2004."},
		{"it", "Si trova qui. {{Citazione necessaria|Ha molti visitatori.}}", "Ha molti visitatori."},
		{"sv", "Det ligger här. Museet stängdes 1984.{{Källa behövs|datum=2021-05}}", "Museet stängdes 1984."},
	} {
		a, err := page{Title: "T", Wikitext: c.wikitext, Wiki: siteInfo{Language: c.language}}.article()
		if err != nil {
			t.Fatal(err)
		}
		wantList(t, c.language, a.CitationNeeded, c.want)
	}
}

func TestAliases(t *testing.T) {
	const born = "[[Category:1940 births]]"
	for _, c := range []struct{ title, wikitext, redirects, want string }{
		{
			"William Cohen", `'''William Sebastian Cohen''' is a senator. His wife is Janet Langhart.` + born,
			"Bill Cohen|Cohen, William|William S. Cohen|William s cohen|Janet Langhart|Janet Cohen|Cohen|" +
				"William Cohen (politician)|William Cohen bibliography",
			"William Sebastian Cohen|Bill Cohen|William S. Cohen",
		},
		{
			"Ruth Rendell",
			"'''Ruth Barbara Rendell''' (née '''Grasemann''') wrote ''The Reason Why''.\n\nShe used the pseudonym Barbara Vine." + born,
			"Barbara Vine|The Reason Why|Lady Rendell|Ruth Rendall|ルース・レンデル",
			"Ruth Barbara Rendell|Barbara Vine|Lady Rendell|Ruth Rendall|ルース・レンデル",
		},
		{"Al Lee", "'''Alan Lee''' (born 1940) is a singer in the '''Gull Band'''." + born, "", "Alan Lee"},
		{"Al Lee (singer)", `'''Alan John''' "'''Buzz'''" '''Lee''' sings.` + born, "", "Alan John Lee|Buzz Lee"},
		{
			"Iran", "{{Infobox country|conventional_long_name=Islamic Republic of Iran|" +
				"demonym=Iranian<br>Persian (historically)}}'''Iran''' has Tehran.",
			"Iraq|IRAN|IRI|I.R.I.|ISO 3166-1:IR|Republic of Iran|Name of Iran|Tehran|IranHistory|Iran/People|Republic",
			"Islamic Republic of Iran|Iranian|Persian|I.R.I.|IRI|Republic of Iran",
		},
		{
			"Acme Oil Company",
			"{{Infobox company}}'''Acme Oil''' ('''A'''cme '''O'''il) drills.\n\nIt owns '''Best Pumps''' and was formerly '''Zenith Oil'''.",
			"Acme Oil Inc.|Acme|Oil|Acme Oil spill|Acme Oil Tower", "Acme Oil|Zenith Oil|Acme|Acme Oil Inc.",
		},
		{"Asphalt", "'''Asphalt''' (plural '''asphalts'''), also known as '''bitumen''', is black.", "", "bitumen"},
	} {
		a := mustArticle(t, c.title, c.wikitext, strings.Split(c.redirects, "|")...)
		wantList(t, c.title, a.Aliases, strings.Split(c.want, "|")...)
	}
}

func TestType(t *testing.T) {
	for wikitext, want := range map[string]string{
		"[[Category:Living people]]":                                            "PER",
		"{{Infobox musical artist|birth_date=1970}}":                            "PER",
		"{{Infobox musical artist|current_members=A}}":                          "ORG",
		"[[Category:1950 births]][[Category:Pop duos]]{{Infobox organization}}": "ORG",
		"{{Infobox radio station}}":                                             "ORG",
		"{{Infobox airport}}":                                                   "FAC",
		"[[Category:Cities in Peru]]":                                           "LOC",
		"{{Infobox football club season}}":                                      "",
		"{{Infobox character|birth_date=1900}}":                                 "",
		"A {{disambiguation needed}} thing":                                     "",
	} {
		if got := mustArticle(t, "T", wikitext).Type; got != want {
			t.Errorf("%s: type %q, want %q", wikitext, got, want)
		}
	}
}

func TestDisambiguation(t *testing.T) {
	const wikitext = "'''Lee''' may be:\n* [[Ann Lee]], a [[poet]]\n* [[Lee (river)]]\n==See also==\n* [[Leigh]]\n{{hndis}}"
	_, err := page{Title: "Lee", Wikitext: wikitext}.article()
	var ambiguous *AmbiguousError
	if !errors.As(err, &ambiguous) || !errors.Is(err, ErrNoArticle) {
		t.Fatal(err)
	}
	wantList(t, "choices", ambiguous.Choices, "Ann Lee", "Lee (river)")
}

func TestRealArticles(t *testing.T) {
	for _, c := range []struct{ file, title, kind, aliases, prose, link, citation string }{
		{"BBDO", "BBDO", "ORG", "", "BBDO ist eine weltweit agierende Werbe- und Marketingagentur", "Werbeagentur", "http"},
		{"Elizabeth-Gilbert", "Elizabeth Gilbert", "PER", "Elizabeth M. Gilbert",
			"Elizabeth M. Gilbert (born July 18, 1969) is an American author", "Eat, Pray, Love", "nytimes.com"},
		{"Harry-McPherson", "Harry McPherson", "PER", "Harry Cummings McPherson, Jr.",
			"Harry Cummings McPherson, Jr. (August 22, 1929 – February 16, 2012) served", "Lyndon B. Johnson", "gIQAS6QDKR_story.html"},
		{
			"United-Kingdom", "United Kingdom", "LOC",
			"United Kingdom of Great Britain and Northern Ireland|UK|Great Britain|GB|Britain|British|Briton",
			"The United Kingdom of Great Britain and Northern Ireland, commonly known as the United Kingdom (UK)", "Scotland",
			"http://www.scotcourts.gov.uk/session/index.asp",
		},
		{"statoil", "Statoil", "ORG", "Statoil ASA", "Statoil ASA (STL) er eit børsnotert oljeselskap", "Helge Lund", "Arsrapport_2009.pdf"},
		{"toronto", "Toronto", "LOC", "", "Toronto is the most populous city in Canada", "Ontario", "statcan"},
	} {
		a := mustArticle(t, c.title, shared(t, "formats/wikitext/"+c.file+".txt"))
		if a.Type != c.kind || strings.Join(a.Aliases, "|") != c.aliases || !strings.HasPrefix(a.Text, c.prose) {
			t.Errorf("%s: type %q, aliases %q, text %.120q", c.file, a.Type, a.Aliases, a.Text)
		}
		if !slices.Contains(a.Links, c.link) || !strings.Contains(strings.Join(a.Citations, " "), c.citation) {
			t.Errorf("%s: lacks the link %q or the citation %q", c.file, c.link, c.citation)
		}
		wantClean(t, a)
	}
	if r, _ := parseRedirect("T", shared(t, "formats/wikitext/redirect.txt")); r.To != "Toronto" {
		t.Errorf("redirect.txt: %+v", r)
	}
}

func wantClean(t *testing.T, a *Article) {
	t.Helper()
	for _, markup := range []string{"{{", "[[", "<ref", "&nbsp;", "thumb|", "Category:", "colspan", "http://"} {
		if at := strings.Index(a.Text, markup); at >= 0 {
			t.Errorf("%s: markup in the prose: %.60q", a.Title, a.Text[at:])
		}
	}
}

// Time that grows faster than the text would run into the test's time limit.
func TestRepeatedMarkup(t *testing.T) {
	for _, unit := range []string{"{{", "[[", "{{lang|x|", "{{quote|[[a|", "<ref>", "<a ", "'''a", "[http://a ", "(,", "<!--", "=",
		"]]}}", "\n==a==", "{|\n\na\n", " {{a|b", "<table>\n=", "-{"} {
		text := strings.Repeat(unit, 200_000/len(unit))
		if a := mustArticle(t, "T", "Start.\n\n"+text+strings.Repeat("]]}}", 100)); !strings.HasPrefix(a.Text, "Start.") {
			t.Errorf("%q: text %.40q", unit, a.Text)
		}
	}
	_, err := page{Title: "T", Wikitext: strings.Repeat("a", maxWikitext+1)}.article()
	wantError(t, err, "larger than the limit")
}

func TestParseRef(t *testing.T) {
	for text, want := range map[string]Ref{
		" Le\u0301on_Bottou ": {"", "Léon Bottou"},
		"100% Design":         {"", "100% Design"},
		"http://en.wikipedia.org/wiki/L%C3%A9on_Bottou#Life":        {"en.wikipedia.org", "Léon Bottou"},
		"https://DE.m.wikipedia.org/wiki/AC/DC?wprov=sfti1":         {"de.wikipedia.org", "AC/DC"},
		"en.wikipedia.org/wiki/C++":                                 {"en.wikipedia.org", "C++"},
		"https://wiki.example/w/index.php?oldid=1&title=AT%26T+Inc": {"wiki.example", "AT&T Inc"},
		"http://wiki.example/wiki/index.php/AC/DC":                  {"wiki.example", "AC/DC"},
		"https://twitter.com/someone":                               {},
		"A|B":                                                       {},
	} {
		if got, ok := ParseRef(text); ok != (want != Ref{}) || ok && got != want {
			t.Errorf("ParseRef(%q) = %+v, %v", text, got, ok)
		}
	}
}

func FuzzArticle(f *testing.F) {
	for wikitext := range proseCases {
		f.Add(wikitext, "A. Lee")
	}
	f.Add("{{Infobox person|birth_name=Ann Lee|birth_date=1}}"+
		"'''Ann \"Bo\" Lee''', known as Cy<ref>{{cite web|url=http://a|doi=10.1}}</ref>", "Cy")
	f.Add("A {{MV|b}} -{zh:c}-.{{cn}}\n{|\n|d\n\nE\n<table>\n==F==\n</table>\n==G==<!--h-->\n{{a|\n==I==\n}}", "")
	f.Add("* [[A]]\n{{dab}}", "Lee, Jr.")
	f.Fuzz(func(t *testing.T, wikitext, redirect string) {
		a, err := page{Title: "Ann Lee", Wikitext: wikitext, Redirects: []string{spaced(withoutControls(redirect))}}.article()
		if err != nil {
			if !errors.Is(err, ErrNoArticle) {
				t.Fatal(err)
			}
			return
		}
		inlineCalls(parse(withoutControls(wikitext)))
		if !slices.IsSortedFunc(a.Sections, func(x, y Section) int { return x.Number - y.Number }) {
			t.Errorf("the sections' numbers are out of order: %+v", a.Sections)
		}
		for _, sentence := range a.CitationNeeded {
			if !strings.Contains(a.Text, sentence) {
				t.Errorf("%q is not in the text", sentence)
			}
		}
		for _, text := range slices.Concat(strings.Split(a.Text, "\n\n"), a.Aliases, a.Links, a.Citations) {
			if !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) || text != strings.TrimSpace(text) ||
				text == "" && a.Text != "" {
				t.Errorf("not a clean line: %q", text)
			}
		}
	})
}

func FuzzParseRef(f *testing.F) {
	f.Add("https://en.m.wikipedia.org/wiki/L%C3%A9on_Bottou#x")
	f.Add("http://a/w/index.php?title=A+b")
	f.Fuzz(func(t *testing.T, text string) {
		if ref, ok := ParseRef(text); ok && (!validTitle(ref.Title) || ref.Title != squeeze(ref.Title)) {
			t.Errorf("title %q", ref.Title)
		}
	})
}
