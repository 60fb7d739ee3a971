package wiki

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/internal/testing/testbed"
)

func TestAParagraphGoesAtTheEndOfItsSection(t *testing.T) {
	// The @ is where the paragraph belongs. Its section is "B".
	for _, want := range []string{
		"Lead.\n== B ==\nOne.@\n\n== C ==\nTwo.",
		"Lead.\n== A ==\nNo.\n=== B ===\nOne.\n\nTwo.@\n\n==== C ====\nThree.",
		"Lead.\n== B ==\nThey are:\n* one\n* two@\n\n[[File:A.jpg|thumb|A\ncaption]]\n{{clear}}\n<!--\n== X ==\n-->\n== C ==\nTwo.",
		"Lead.\n== B ==\nShe said:\n{{blockquote|One.\n\nTwo.}}@\n\n== C ==\nTwo.",
		"Lead.\n== B ==\nShe said:\n<blockquote>\nOne.\n</blockquote>@\n\n== C ==\nTwo.",
		"Lead.\n== B ==\nOne.<ref>{{cite web\n|title=A\n\n}}</ref>\n{|\n| cell\n|}@\n\n== C ==\nTwo.",
		"Lead.\n== B ==\nOne.@\n\n<references/>\n{{Navbox\n|a=b}}\n{{DEFAULTSORT:A}}\n[[Category:A]]",
		"Lead.\n== B ==\nOne.@",
	} {
		draft := NewDraft("T", strings.Replace(want, "@", "", 1))
		if err := draft.AddParagraph(Section{Heading: []string{"B"}, Number: 7}, "New."); err != nil {
			t.Errorf("%q: %v", want, err)
		} else if draft.Wikitext != strings.Replace(want, "@", "\n\nNew.", 1) {
			t.Errorf("got %q, want %q", draft.Wikitext, want)
		}
	}
	twins := NewDraft("T", "Lead.\n== B ==\nOne.\n== B ==\nTwo.\n== C ==\n{|\n| never closed")
	err := errors.Join(twins.AddParagraph(Section{Heading: []string{"B"}, Number: 2}, "New."), twins.AddParagraph(Section{}, "First."))
	if want := "Lead.\n\nFirst.\n\n== B ==\nOne.\n== B ==\nTwo.\n\nNew.\n\n== C"; err != nil || !strings.HasPrefix(twins.Wikitext, want) {
		t.Errorf("got %q, %v", twins.Wikitext, err)
	}
	for _, lost := range []Section{{Heading: []string{"B"}, Number: 3}, {Heading: []string{"Gone"}}} {
		if err := twins.AddParagraph(lost, "New."); !errors.Is(err, ErrMoved) {
			t.Errorf("%v gives %v", lost, err)
		}
	}
}

func TestAFootnoteReplacesItsSentencesRequest(t *testing.T) {
	for wikitext, want := range map[string]string{
		"It is old.{{cn}} It is red. {{Citation needed|date=May 2024}} So.{{cn}}": "It is old.{{cn}} It is red.<ref/> So.{{cn}}",

		"It is [[Colour|red]]{{fact}}. It is old.":                      "It is [[Colour|red]].<ref/> It is old.",
		"It is{{cn}} red.{{cn}}":                                        "It is{{cn}} red.<ref/>",
		"It {{cn span|date=May 2024|is [[a|red]]}}.":                    "It is [[a|red]].<ref/>",
		"{{Citation needed span|text=It is red.|date=May 2024}}":        "It is red.<ref/>",
		"{{Infobox|a=It is red.{{cn}}}}\nIt is red.<!--{{cn}}-->{{cn}}": "{{Infobox|a=It is red.{{cn}}}}\nIt is red.<!--{{cn}}--><ref/>",
		"It is red.\n== B ==\n* It is red.{{cn}}":                       "It is red.\n== B ==\n* It is red.<ref/>",

		"It is{{cn}} red.<ref>a</ref>{{failed verification}}": "It is<ref/> red.<ref>a</ref>{{failed verification}}",
		"It is red.<ref>a</ref>{{unreliable source?}}":        "It is red.<ref>a</ref>{{unreliable source?}}<ref/>",
		"It is red.{{Facts|May 2020}}":                        "It is red.<ref/>",
		"It is red.<ref>a</ref>{{Facts|May 2020}}":            "It is red.<ref>a</ref>{{Facts|May 2020}}<ref/>",
		"It {{Doubted|is red}}.":                              "It is red.<ref/>",
	} {
		draft := NewDraft("T", wikitext)
		draft.Renderings = map[string]string{"{{Facts|May 2020}}": requestMark, "{{Doubted|is red}}": "is red" + requestMark}
		if _, err := draft.Cite("It is red.", "<ref/>"); err != nil || draft.Wikitext != want {
			t.Errorf("%q gives %q, %v", wikitext, draft.Wikitext, err)
		}
	}
	if _, err := NewDraft("T", "It is not red.{{cn}} It is red.").Cite("It is red.", "<ref/>"); !errors.Is(err, ErrMoved) {
		t.Errorf("a sentence that is no longer flagged gives %v", err)
	}
}

func TestATypedParagraphStaysOne(t *testing.T) {
	if got, err := Paragraph(" She won\r\n\r\nthe ''[[A|prize]]'' of {{USD|5}}, as 1 < 2. "); err != nil ||
		got != "She won the ''[[A|prize]]'' of {{USD|5}}, as 1 < 2." {
		t.Errorf("got %q, %v", got, err)
	}
	for _, typed := range []string{"", " . ", "== A ==", "* A", "A <!-- b", "A<ref>", "A {{b", "A [[b", "A ~~~~", "{| a", "[[Category:A]]"} {
		if got, err := Paragraph(typed); err == nil {
			t.Errorf("%q passes as %q", typed, got)
		}
	}
}

func realArticles(t *testing.T) map[string]string {
	file, err := input.Open(testbed.Shared(t, "wiki/articles.jsonl.gz"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	articles := map[string]string{}
	for decoder := json.NewDecoder(file); decoder.More(); {
		var a struct{ Article, Wikitext string }
		if err := decoder.Decode(&a); err != nil {
			t.Fatal(err)
		}
		articles[a.Article] = a.Wikitext
	}
	return articles
}

// Each real article takes a paragraph in its last section, and a footnote for each flagged sentence, with no other change.
func TestRealArticlesTakeEdits(t *testing.T) {
	const sentence, footnote = "A zebra came.", "<ref>https://a.example/</ref>"
	flagged, still := 0, 0
	for title, wikitext := range realArticles(t) {
		before, err := NewDraft(title, wikitext).article()
		if err != nil {
			t.Fatal(err)
		}
		draft, want, last := NewDraft(title, wikitext), strings.TrimSpace(before.Text+"\n\n"+sentence), Section{}
		if len(before.Sections) > 0 {
			last = before.Sections[len(before.Sections)-1]
		}
		if err := draft.AddParagraph(last, sentence); err != nil {
			t.Fatalf("%s: %v", title, err)
		}
		for _, claim := range before.CitationNeeded {
			flagged++
			if _, err := draft.Cite(claim, footnote); err != nil {
				t.Errorf("%s: %q: %v", title, claim, err)
			}
		}
		after, err := draft.article()
		if err != nil || after.Text != want || strings.Count(draft.Wikitext, footnote) != len(before.CitationNeeded) ||
			len(after.Sections) != len(before.Sections) {
			t.Errorf("%s: %v; the prose is as wanted: %t", title, err, after.Text == want)
		}
		still += len(after.CitationNeeded)
	}
	// A sentence stays flagged if it has a second request, or a tag that doubts its footnote.
	if t.Logf("%d of %d stay flagged", still, flagged); flagged < 30 || 3*still > flagged {
		t.Error("too few sentences lost their flags")
	}
}

func TestRealArticlesTellWhoLivesAndWhoLeads(t *testing.T) {
	articles := realArticles(t)
	read := func(title, wikitext string) *Article {
		a, err := NewDraft(title, wikitext).article()
		if err != nil {
			t.Fatal(err)
		}
		return a
	}
	for title, want := range map[string]Office{
		"Deliveroo": {"CEO", "Will Shu"}, "F.C. Copenhagen": {"manager", "Ståle Solbakken"}, "ACF Fiorentina": {"Head coach", "Stefano Pioli"},
	} {
		if got := read(title, articles[title]).Offices; !slices.Contains(got, want) {
			t.Errorf("%s has the offices %q", title, got)
		}
	}
	// Billy Squier's infobox has a blank template for his death, and Steny Hoyer's names other people as leaders.
	for _, title := range []string{"Billy Squier", "Beck", "Steny Hoyer"} {
		if a := read(title, articles[title]); !a.Living || a.Dead || a.Offices != nil {
			t.Errorf("%s: living %t, dead %t, offices %q", title, a.Living, a.Dead, a.Offices)
		}
	}
	if a := read("A", "{{Infobox person|birth_date=1900|death_date={{death date and age|1990|1|2|1900|1|1}}}}A was."); a.Living || !a.Dead {
		t.Errorf("living %t, dead %t", a.Living, a.Dead)
	}
}
