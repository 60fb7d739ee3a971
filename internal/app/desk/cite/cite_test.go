package cite

import (
	"encoding/base64"
	"html"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

func TestReference(t *testing.T) {
	accessed := time.Date(2024, 5, 1, 23, 0, 0, 0, time.UTC)
	for want, source := range map[string]Source{
		"|author=Doe, Jane |title=AT&T's year |url=https://www.a.example/x?a=1&b=2 |work=a.example |date=2024-04-06 |access-date=2024-05-01": {
			Title: "AT&T's\n ye\u00adar\u200b", URL: "https://www.a.example/x?a=1&utm_source=rss&b=2#top", Byline: "Doe,\u00a0Jane",
			Language: "en-GB", Day: "2024-04-06", Domain: "a.example",
		},
		"|author1=Jane Doe |author2=Li Wei |title=Flut |url=http://b.example/%7D%7D%7C%20%27%27 " +
			"|work=Der Bote |language=de |access-date=2024-05-01": {
			Title: "Flut - Der Bote", URL: "http://b.example/}}| ''", Byline: "By Jane Doe, Li Wei", Publisher: "Der Bote", Language: "de-DE",
		},
		"|title=a &#124; &#125;&#125;&#60;/ref&#62; &#126;&#126;&#126; &#38;amp;": {Title: "a | }}</ref> ~~~ &amp;", URL: "javascript:alert(1)"},
		"|title=Flood |url=http://c/ |work=The Guardian |agency=Associated Press |date=2024-05-02 |access-date=2024-05-02": {
			Title: "Flood | World news | The Guardian", URL: "http://me:secret@c/?ref=rss", Publisher: "World news | The Guardian",
			Byline: "AP in Oslo", Day: "2024-05-02", Domain: "theguardian.com",
		},
		"|author=Li Wei |title=Flood |work=The Dish": {
			Title: "Flood | Li Wei", Byline: "Li Wei", Publisher: "The Dish – Food and more", Named: true,
		},
		"|title=Flood":                             {Title: "Flood", Domain: "a.example", Unread: true, Day: "2999-01-01"},
		"|title=":                                  {Title: "Are you a robot?"},
		"|title=((404 jobs go))":                   {Title: "404 jobs go"},
		"|title=Flood |work=b.example":             {Title: "Flood", Publisher: "Top stories", Domain: "b.example"},
		"|title=Flood |work=Reuters":               {Title: "Flood - Reuters", Byline: "Reuters", Domain: "reuters.com"},
		"|title=Flood - and after |work=a.example": {Title: "Flood - and after", Publisher: "News - Top Stories", Domain: "a.example"},
		"|title=می\u200cرود |work=Bote |agency=Reuters": {
			Title: "\u200fمی\u200cرود", Publisher: "Bote", Agency: DatelineAgency("OSLO (Reuters) - A"),
		},
	} {
		if got, want := New(source).Reference(accessed), "<ref>{{cite news "+want+"}}</ref>"; got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestBylines(t *testing.T) {
	for byline, want := range map[string]string{
		"By Jane Doe and Li Wei":                       "Jane Doe|Li Wei",
		"Ann Lee, Bo Chan and Cy Young":                "Ann Lee|Bo Chan|Cy Young",
		"Ann Lee, Bo Chan, and Cy Young":               "Ann Lee|Bo Chan|Cy Young",
		"Ann Lee & Bo Chan":                            "Ann Lee|Bo Chan",
		"Ann Lee, Suharto, Jane North":                 "Ann Lee|Suharto|Jane North",
		"Doe, Jane; Wei, Li":                           "Doe, Jane|Wei, Li",
		"van der Berg, Jan":                            "van der Berg, Jan",
		"Kesh, Daniel W., Jr.":                         "Kesh, Daniel W. Jr.",
		"Kesh, Jr., Daniel":                            "Kesh, Daniel Jr.",
		"García Márquez, Gabriel":                      "García Márquez, Gabriel",
		"Lloyd Webber, Andrew":                         "Lloyd Webber, Andrew",
		"Vaughan Williams, R. J.":                      "Vaughan Williams, R. J.",
		"Doe, Jane and Ruiz Zafón, Carlos":             "Doe, Jane|Ruiz Zafón, Carlos",
		"Kesh, D., Harrow, M. J., & Doe, J.":           "Kesh, D.|Harrow, M. J.|Doe, J.",
		"Jane Doe, Berlin":                             "Jane Doe",
		"Ann Lee und Bo Chan, Nairobi":                 "Ann Lee|Bo Chan",
		"Jane Doe, New York":                           "Jane Doe",
		"Jane Doe, University of Lysford":              "Jane Doe",
		"Jane Doe, lecturing fellow in marine history": "Jane Doe",
		"CNN Business":                                 "",
		"Prof. Dr. Ann Lee og Bo Chan":                 "Ann Lee|Bo Chan",
		"José Ortega y Gasset":                         "José Ortega y Gasset",
		"Super User":                                   "",
		"Submitted":                                    "",
		"Jane Doe, CNN":                                "Jane Doe",
		"siteadmin":                                    "",
		"HG-Redaktion":                                 "",
		"Bote.de":                                      "",
		"Lysford Sailing Editorial Staff":              "",
		"Harbour Gazette Weekly":                       "",
		"Martin Luther King, Jr.":                      "Martin Luther King, Jr.",
		"Food and Drug Administration":                 "Food and Drug Administration",
		"Department of Health and Human Services":      "Department of Health and Human Services",
		"Arts correspondent":                           "",
		"Health and science correspondent":             "",
		"White House correspondent":                    "",
		"Gazette staff":                                "",
		"Harbour Gazette":                              "",
		"Gazette Sport":                                "",
		"desk@a.example":                               "",
		"Jane Doe, Arts correspondent":                 "Jane Doe",
		"Jane Doe, Northern Isles Editor":              "Jane Doe",
		"Jane Doe Chief political correspondent":       "Jane Doe",
		"Jane White Arts correspondent":                "Jane White",
		"Ann Lee and Jane Doe Arts editor":             "Ann Lee|Jane Doe",
		"Jane Doe in Oslo and Li Wei in New York":      "Jane Doe|Li Wei",
		"Jane Doe in Stanstead, Quebec":                "Jane Doe",
		"Jane Doe in Oslo, Li Wei and Bo Chan":         "Jane Doe|Li Wei|Bo Chan",
		"AP in Santa Fe, New Mexico":                   "+Associated Press",
		"Ann Lee (now) and Li Wei (earlier)":           "Ann Lee|Li Wei",
		"By Jane Doe | Tuesday, February 21":           "Jane Doe",
		"Feb 17 9:01a by Jane Doe":                     "Jane Doe",
		"Jane Doe https://a.example/jane":              "Jane Doe",
		"Jane Doe and agencies":                        "Jane Doe",
		"Jane Doe | Updated 4 March 2024":              "Jane Doe",
		"Jane Doe, Harbour Gazette":                    "Jane Doe",
		"Reuters":                                      "+Reuters",
		"Reuters Staff":                                "+Reuters",
		"Jane Doe (Reuters), Li Wei":                   "Jane Doe|Li Wei+Reuters",
		"Jane Doe, The Associated Press":               "Jane Doe+Associated Press",
		"JANE DOE Associated Press":                    "JANE DOE+Associated Press",
		"Jane Doe, AP Sports Writer":                   "Jane Doe+Associated Press",
		"Staff and AFP/dpa":                            "+Agence France-Presse+Deutsche Presse-Agentur",
		"Ani Petrosyan, Jane Reuter":                   "Ani Petrosyan|Jane Reuter",
	} {
		authors, agencies := readByline(byline, "Harbour Gazette")
		if got := strings.Join(append([]string{strings.Join(authors, "|")}, agencies...), "+"); got != want {
			t.Errorf("%q gives %q, want %q", byline, got, want)
		}
	}
}

func TestNameInFeedTitle(t *testing.T) {
	for _, c := range [][3]string{
		{"World news | The Guardian", "theguardian.com", "The Guardian"},
		{"BBC News - Business", "bbc.co.uk", "BBC News"},
		{"The New York Times > World", "nytimes.com", "The New York Times"},
		{"heise online News", "heise.de", ""},
		{"Harbour Gazette RSS Feed", "hg.example", "Harbour Gazette"},
		{"Top stories", "a.example", ""},
		{"Football", "a.example", ""},
		{`"Morning Post" - Example News Search`, "a.example", ""},
	} {
		if got := NameInFeedTitle(c[0], c[1]); got != c[2] {
			t.Errorf("%q gives %q, want %q", c[0], got, c[2])
		}
	}
}

func TestUnwrap(t *testing.T) {
	id := base64.RawURLEncoding.EncodeToString([]byte("\x08\x13\x22\x13https://a.example/1\xd2\x01\x00"))
	for wrapper, want := range map[string]string{
		"http://www.bing.com/news/apiclick.aspx?ref=FexRss&url=https%3a%2f%2fa.example%2f1": "https://a.example/1",
		"https://www.google.com/url?rct=j&url=https://a.example/1&ct=ga":                    "https://a.example/1",
		"https://news.google.com/rss/articles/" + id + "?oc=5":                              "https://a.example/1",
		"https://news.google.com/rss/articles/CBMiAU_yqLM?oc=5":                             "",
	} {
		if got := Unwrap(wrapper); got != want || !IsWrapper(wrapper) {
			t.Errorf("%s gives %q, want %q", wrapper, got, want)
		}
	}
}

func TestCorrectionsAreChecked(t *testing.T) {
	for want, fields := range map[string]Fields{
		"needs a title": {Title: "\u200b"},
		"https://":      {Title: "a", URL: "javascript:x"},
		"in the future": {Title: "a", Date: "2999"},
		"as an author":  {Title: "a", Authors: []string{"Super User"}},
		"as a title":    {Title: "Page not found"},
		"the date":      {Title: "a", Date: "03/04/2024"},
	} {
		if _, err := fields.Checked(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gives %v, want %q", fields, err, want)
		}
	}
	got, err := Fields{Title: " a ", Authors: []string{"", "Li\u00a0Wei"}, Date: "04 march 2024", URL: "https://a/?fbclid=1"}.Checked()
	if err != nil || got.Title != "a" || strings.Join(got.Authors, "|") != "Li Wei" || got.URL != "https://a/" || got.Date != "4 March 2024" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestWikiTextShowsAsItsTextAndHasNoMarkup(t *testing.T) {
	source, pieces := rand.New(rand.NewPCG(1, 1)), strings.Fields(`| { } [ ] < > ' ~ _ &amp; &#65; ; : / é x`)
	for range 2000 {
		text := ""
		for range 12 {
			text += pieces[source.IntN(len(pieces))]
		}
		got := WikiText(text)
		if html.UnescapeString(got) != text || strings.ContainsAny(got, "|{}[]<>") ||
			strings.Contains(got, "''") || strings.Contains(got, "~~") || strings.Contains(got, "__") {
			t.Fatalf("%q became %q", text, got)
		}
	}
}
