package desk

import (
	"html"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/citestream/citestream/internal/desk/store"
)

func TestCitation(t *testing.T) {
	published, accessed := time.Date(2024, 4, 6, 23, 0, 0, 0, time.UTC), time.Date(2024, 5, 1, 0, 0, 0, 0, time.UTC)
	for want, row := range map[string]store.Row{
		"|author=Doe, Jane |title=AT&T's year |url=https://www.a.example/x?a=1&b=2 |work=a.example |date=2024-04-06 |access-date=2024-05-01": {
			Card: store.Card{Title: "AT&T's\n year", URL: "https://www.a.example/x?a=1&b=2", Author: "Doe, Jane", Language: "en-GB"},
		},
		"|author1=Jane Doe |author2=Li Wei |title=Flut |url=http://b.example/%7D%7D%7C%20%27%27 |work=Der Bote |language=de |access-date=2024-05-01": {
			Card: store.Card{Title: "Flut - Der Bote", URL: "http://b.example/}}| ''", Author: "By Jane Doe, Li Wei", Publisher: "Der Bote", Language: "de-DE"}, Undated: true,
		},
		"|title=a &#124; &#125;&#125;&#60;/ref&#62; &#126;&#126;&#126; &#38;amp; |date=2024-04-06": {
			Card: store.Card{Title: "a | }}</ref> ~~~ &amp;", URL: "javascript:alert(1)"},
		},
	} {
		row.Time, want = published, "<ref>{{cite news "+want+"}}</ref>"
		if got := Citation(row, accessed); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestSplitAuthors(t *testing.T) {
	for text, want := range map[string]string{
		"By Jane Doe and Li Wei":                  "Jane Doe|Li Wei",
		"Ann Lee, Bo Chan and Cy Young":           "Ann Lee|Bo Chan|Cy Young",
		"Ann Lee, Bo Chan, and Cy Young":          "Ann Lee|Bo Chan|Cy Young",
		"Ann Lee & Bo Chan":                       "Ann Lee|Bo Chan",
		"Doe, Jane; Wei, Li":                      "Doe, Jane|Wei, Li",
		"Martin Luther King, Jr.":                 "Martin Luther King, Jr.",
		"Food and Drug Administration":            "Food and Drug Administration",
		"Department of Health and Human Services": "Department of Health and Human Services",
	} {
		if got := strings.Join(splitAuthors(text), "|"); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestWikiTextShowsAsItsTextAndHasNoMarkup(t *testing.T) {
	source, pieces := rand.New(rand.NewPCG(1, 1)), strings.Fields(`| { } [ ] < > ' ~ _ &amp; &#65; ; : / é x`)
	for range 2000 {
		text := ""
		for range 12 {
			text += pieces[source.IntN(len(pieces))]
		}
		got := wikiText(text)
		if html.UnescapeString(got) != text || strings.ContainsAny(got, "|{}[]<>") || strings.Contains(got, "''") || strings.Contains(got, "~~") || strings.Contains(got, "__") {
			t.Fatalf("%q became %q", text, got)
		}
	}
}
