package words

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestSentencesAreQuotedWhole(t *testing.T) {
	for _, want := range [][]string{
		{"Mr. Smith joined Acme Inc. in 1990.", "He left on Jan. 5."},
		{"She moved to the U.S.", "The U.S. Treasury hired her."},
		{`"We won," he said.`, `"It was close."`, "(Few came.)", "It cost $3.5m."},
		{"J. K. Rowling reached No. 1 in Roe v. Wade's year.", "She said no.", "Nobody asked!"},
		{"It opened in 1901.[12]", "2,000 people came."},
		{"A survey by Kesh et al. (2004) ranked it first.", "Brig. Ann Holt, Cpl. Bo Lind and Dr. Will Marsh came."},
		{"He served under Adm. James Baker.", "Gen. James Baker left at 5 p.m. Monday.", "It began c. 1900 (see pp. 4–5)."},
		{"She left the U.S.", "A friend stayed.", "He didn't.", "Lee did."},
		{`Her single "Row! Row Harder" sold well.`, `So did “Why? Because I Can” and 'Stop. Look. Listen.'`, "She retired."},
		{`He starred in "Help!" (1965) and ran Yahoo! Japan.`, "He loved Japan!", "It was home."},
		{"他赢了。", "她输了。"},
	} {
		if got := Sentences("", strings.Join(want, " ")); !slices.Equal(got, want) {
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
		if got := Sentences("", text); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSentencesInOtherLanguages(t *testing.T) {
	for code, want := range map[string][]string{
		"es": {"Viajó por EE. UU. entre 1998 y 2004.", "Vive en EE. UU.", "El Sr. De la Rosa no.", "¿Por qué?"},
		"de": {"Am 3. Oktober kam z. B. Dr. Lind.", "„Es war gut.“", "Sie blieb."},
		"fr": {"M. Lind a dit : « Nous avons gagné. »", "Il est né en 50 av. J.-C. à Rome."},
		"ru": {"Памятник А. В. Суворову стоит в г. Москве.", "Он большой."},
		"sv": {"Han bor på t.ex. Gotland.", "Hon gör inte det."},
	} {
		if got := Sentences(code, strings.Join(want, " ")); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestNoSentenceEndsInsideAGivenName(t *testing.T) {
	want := []string{"She wore Guess? Jeans to see Panic! At The Disco.", "Can you guess?", "Jeans were banned."}
	if got := Sentences("", strings.Join(want, " "), "Guess? Jeans", "Panic! At The Disco"); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestSentencesLoseAndRepeatNoWord(t *testing.T) {
	pieces := []string{"a", "B", "Mr", "The", "7", ".", ". ", "\n", " ", `"`, "[", "。", "é", "?", "! ", "» ", "“", "\xff"}
	random := rand.New(rand.NewPCG(1, 2))
	letters := func(text string) string {
		return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !isLetterOrDigit(r) }), "")
	}
	for range 5000 {
		var text string
		for range random.IntN(30) {
			text += pieces[random.IntN(len(pieces))]
		}
		for _, code := range []string{"", "de"} {
			if got := Sentences(code, text); letters(strings.Join(got, "")) != letters(text) {
				t.Fatalf("%q became %q", text, got)
			}
		}
	}
}
