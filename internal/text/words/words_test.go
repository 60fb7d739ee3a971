package words

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func spans(t *Text) []string {
	var list []string
	for i := range t.Words {
		list = append(list, t.Span(i, i))
	}
	return list
}

func TestSplit(t *testing.T) {
	for text, want := range map[string]string{
		"Japan's trade, Peru’s debt":   "Japan|trade|Peru|debt",
		"the U.S. and the U. K. agree": "the|U.S|and|the|U. K|agree",
		"the U.S.'s view":              "the|U.S|view",
		"James A. Baker III":           "James|A|Baker|III",
		"B.Smith and O'Brien":          "B|Smith|and|O|Brien",
		"東京に行くNATO軍":                   "東|京|に|行|く|NATO|軍",
		"Po\u0308hl co\u00adoperates":  "Po\u0308hl|co\u00adoperates",
		"'s":                           "s",
		"":                             "",
	} {
		if got := strings.Join(spans(Parsed(text)), "|"); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestSpellingsShareAHash(t *testing.T) {
	for _, same := range [][]string{
		{"Pöhl", "POHL", "po\u0308hl"}, {"U.S.", "US", "U. S."}, {"Straße", "STRASSE"}, {"Łódź", "Lodz"},
		{"İstanbul", "istanbul"}, {"ＮＡＴＯ", "NATO"}, {"が", "か\u3099"}, {"Αθήνα", "ΑΘΗΝΑ"},
	} {
		for _, spelling := range same {
			if list := Parsed(spelling).Words; len(list) != 1 || list[0].Hash != Hash(same[0]) {
				t.Errorf("%q is not one word with the hash of %q", spelling, same[0])
			}
		}
	}
	if Hash("कम") == Hash("काम") {
		t.Error("a vowel sign was dropped like an accent")
	}
}

// Models store these, so they must never change.
func TestHashesAreFixed(t *testing.T) {
	text := Parsed("Companies company 1987 2012")
	if Hash("a") != 0x6e4883dea651976d || text.Term(0) != 0x70f8c57b {
		t.Errorf("got %#x and %#x", Hash("a"), text.Term(0))
	}
	if text.Term(0) != text.Term(1) || text.Term(2) != text.Term(3) {
		t.Error("a plural, or a number, has a term of its own")
	}
}

func TestSentences(t *testing.T) {
	for text, want := range map[string][]string{
		"Mr. Lee met the U.S. Treasury. It paid 3.5 mln.":      {"Mr", "It"},
		"He lives in the U.S. The rest do not":                 {"He", "The"},
		"Acme Corp. said \"No.\" Then it left":                 {"Acme", "Then"},
		"wrapped\nLines go on\n\nnew paragraph":                {"wrapped", "new"},
		"In Peru's\nAndes, Smith &\nSons sell Coca-\r\nCola":   {"In"},
		"i met mr. lee in the u.s. today. he left! why? dunno": {"i", "he", "why", "dunno"},
		"It has approx. ten":                                   {"It"},
	} {
		parsed := Parsed(text)
		var got []string
		for i, word := range parsed.Words {
			if word.Gap == Stop {
				got = append(got, parsed.Span(i, i))
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: sentences start at %q, want %q", text, got, want)
		}
	}
}

func FuzzText(f *testing.F) {
	f.Add("U.S. TALKS", "Mr. Pöhl's 東京 visit.\n\nA. B. C.")
	f.Add("Eighteen SIXTEENLETTERSxx 1234567é @AZ[`az{/09: 3RD iPod", "internationalisation, naïve and so on to the end")
	f.Fuzz(func(t *testing.T, title, body string) {
		if !utf8.ValidString(title) || !utf8.ValidString(body) {
			return
		}
		var text Text
		text.Split(title, body)
		text.Parse()
		for i, word := range text.Words {
			overlaps := i > 0 && i != text.TitleWords && text.Words[i-1].End > word.Start
			if span := text.Span(i, i); span == "" || !utf8.ValidString(span) || overlaps || (word.Sentence == 0) != (i < text.TitleWords) {
				t.Fatalf("word %d is %q: %+v", i, span, word)
			}
			var plain Word
			plain.readAny(text.Source(i), int(word.Start))
			if fast := readWord(text.Source(i), int(word.Start)); fast != plain || plain.Hash != Hash(text.Source(i)[plain.Start:plain.End]) {
				t.Fatalf("word %d is %+v or %+v", i, fast, plain)
			}
			text.Term(i)
		}
	})
}

func TestPlainRunsSplitAsSingleWordsDo(t *testing.T) {
	pieces := []string{
		" ", " ", " ", "\n", ", ", ". ", "'", "’", "-", "[", "]", "[1]", "[a]", "s", "S", "a", "I", "U.", "the", "Bank", "OPEC", "iPod", "3rd", "1987",
		"sevenLt", "eightLtr", "fifteenLETTERSx", "sixteenLetters16", "é", "東", "\u00ad", "@", "`", "{", "\x00", strings.Repeat("x", 70),
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var text string
		for range random.IntN(80) {
			text += pieces[random.IntN(len(pieces))]
		}
		var want []Word
		for i := 0; i < len(text); {
			want, i = appendWord(want, text, i)
		}
		if got := appendWords(nil, text); !slices.Equal(got, want) {
			t.Fatalf("%q gives %+v, want %+v", text, got, want)
		}
	}
}

func ExampleText() {
	var text Text
	text.Split("Talks end", "The U.S. left. Peru's envoy stayed.")
	text.Parse()
	for i, word := range text.Words {
		fmt.Print(word.Sentence, ":", text.Span(i, i), " ")
	}
	// Output: 0:Talks 0:end 1:The 1:U.S 1:left 2:Peru 2:envoy 2:stayed
}
