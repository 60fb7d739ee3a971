package cite

import (
	"strings"
	"testing"
	"time"

	"github.com/citestream/citestream/internal/wiki"
)

func TestAFootnoteFollowsItsArticle(t *testing.T) {
	fields := Fields{Title: "T", URL: "https://post.example/a", Work: "The Harbour Post", Date: "2024-05-03"}
	const start = "{{cite news |title=T |url=https://post.example/a "
	footnote := func(name, access, date, accessed string) string {
		return "<ref" + name + ">" + start + access + "|work=The Harbour Post |date=" + date + " |access-date=" + accessed + "}}</ref>"
	}
	for wikitext, want := range map[string]string{
		"A.":                                    footnote("", "", "2024-05-03", "2024-06-01"),
		"{{Use dmy dates|date=May 2020}}A.":     footnote("", "", "3 May 2024", "1 June 2024"),
		"<!-- {{Use dmy dates}} -->{{use mdy}}": footnote("", "", "May 3, 2024", "June 1, 2024"),
		"<ref>{{cite web|date=May 1, 2001|accessdate=2002-01-01}}</ref>": footnote("", "", "May 3, 2024", "2024-06-01"),
		"<ref name=a>B</ref><ref name=HarbourPost-2024>C</ref>":          footnote(` name="HarbourPost-2024-2"`, "", "2024-05-03", "2024-06-01"),
		"<ref>{{cite news|url=https://www.post.example/b|url-access=limited}}</ref>": footnote("", "|url-access=limited ",
			"2024-05-03", "2024-06-01"),
		"<ref name='the post'>[http://www.post.example/a?utm_source=x A]</ref>": `<ref name="the post" />`,
		"<ref name=amp>https://post.example/amp/a</ref>":                        `<ref name="amp" />`,
		"<!--<ref name=a>https://post.example/a</ref>--><ref group=n>https://post.example/a</ref>": footnote("", "",
			"2024-05-03", "2024-06-01"),
	} {
		draft := wiki.NewDraft("A", wikitext)
		got := fields.FootnoteIn(draft, "", time.Date(2024, 6, 1, 9, 0, 0, 0, time.UTC), []string{"", "https://post.example/amp/a"})
		if got != want || draft.Wikitext != wikitext {
			t.Errorf("in %q:\n got %s\nwant %s", draft.Wikitext, got, want)
		}
	}
	draft := wiki.NewDraft("A", "A.<ref>B</ref> C.<REF>https://post.example/a</ref>")
	if got := fields.FootnoteIn(draft, "", time.Now(), nil); got != `<ref name="HarbourPost-2024" />` ||
		draft.Wikitext != `A.<ref>B</ref> C.<ref name="HarbourPost-2024">https://post.example/a</ref>` {
		t.Errorf("an unnamed footnote gives %s in %s", got, draft.Wikitext)
	}
}

func TestAPaywallIsInTheReference(t *testing.T) {
	for _, source := range []Source{{URL: "https://www.wsj.com/a"}, {URL: "https://post.example/a", Access: "subscription"}} {
		if got := New(source).Reference(time.Now()); !strings.Contains(got, " |url-access=subscription ") {
			t.Errorf("got %s", got)
		}
	}
	if _, err := (Fields{Title: "T", Access: "free"}).Checked(); err == nil {
		t.Error("the template refuses that access")
	}
}

func TestCopiedWordsAreFound(t *testing.T) {
	const source = "Ilse Varnhagen, who wrote nine operas for the Royal Ostrey Opera House, died peacefully at her home on 3 May 2024 " +
		"after a long and difficult illness, her family said. 彼女は長い闘病の末に自宅で静かに息を引き取った。"
	for sentence, want := range map[string]string{
		"She died peacefully at her home on 3 May 2024 after a long illness.": "died peacefully at her home on 3 May 2024 after a long",

		"Varnhagen, who wrote nine operas, died peacefully at home.":                      "Varnhagen, who wrote nine operas",
		"Varnhagen died on 3 May 2024, having been ill for some time.":                    "",
		"Ilse Varnhagen composed for the Royal Ostrey Opera House.":                       "",
		"Her family spoke of “a long and difficult illness, her family said” at the end.": "",

		"長い闘病の末に自宅で静かに死去した。": "長い闘病の末に自宅で静かに",
		"": "",
	} {
		if got := Copied(sentence, source); got != want {
			t.Errorf("%q has copied %q, want %q", sentence, got, want)
		}
	}
}
