package sentence

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestSplit(t *testing.T) {
	for _, want := range [][]string{
		{"Mr. Smith joined Acme Inc. in 1990.", "He left on Jan. 5."},
		{"She moved to the U.S.", "The U.S. Treasury hired her."},
		{`"We won," he said.`, `"It was close."`, "(Few came.)", "It cost $3.5m."},
		{"J. K. Rowling reached No. 1 in Roe v. Wade's year.", "She said no.", "Nobody asked!"},
		{"It opened in 1901.[12]", "2,000 people came."},
		{"他赢了。", "她输了。"},
	} {
		if got := Split(strings.Join(want, " ")); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestLineEndsSplitUnlessTheTextIsWrapped(t *testing.T) {
	for text, want := range map[string][]string{
		"Home\nLatest news\n***\nShe won the cup.":                         {"Home", "Latest news", "She won the cup."},
		"She won.The rest went to example.com.":                            {"She won.", "The rest went to example.com."},
		"Talks between\nJapan and the\nunion ended and\nfailed.\n\nReuter": {"Talks between Japan and the union ended and failed.", "Reuter"},
	} {
		if got := Split(text); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSpansAreOrderedAndLoseNoWord(t *testing.T) {
	pieces := []string{"a", "B", "Mr", "7", ".", ". ", "\n", " ", `"`, "[1]", "[", "。", "é", "?", "\xff"}
	random := rand.New(rand.NewPCG(1, 2))
	notWord := func(r rune) bool { return !isWordRune(r) }
	for range 2000 {
		var text, kept string
		for range random.IntN(30) {
			text += pieces[random.IntN(len(pieces))]
		}
		end := 0
		for _, span := range Spans(text) {
			if span.Start < end || span.End <= span.Start {
				t.Fatalf("%q: %v follows %d", text, span, end)
			}
			kept, end = kept+text[span.Start:span.End], span.End
		}
		if strings.Join(strings.FieldsFunc(kept, notWord), "") != strings.Join(strings.FieldsFunc(text, notWord), "") {
			t.Fatalf("%q became %q", text, kept)
		}
	}
}
