package vital

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"
)

// excerptOf marks each use of name.
func excerptOf(name, headline, body string) Excerpt {
	marked := func(text string) Text {
		t := Text{Text: text}
		for at := 0; strings.Contains(text[at:], name); at = t.Names[len(t.Names)-1].End {
			at += strings.Index(text[at:], name)
			t.Names = append(t.Names, Span{at, at + len(name)})
		}
		return t
	}
	return NewExcerpt(marked(headline), marked(body), 0)
}

func read(e Excerpt) Reading { return Closely(e, Skim(e)) }

const (
	deathHeadline = "Mara Velden, celebrated cellist, dies at 71"
	deathOpening  = "Mara Velden, whose recordings of Bach won her a following around the world, died on Sunday at her home " +
		"after a short illness, her family said in a statement. She was 71."
)

func TestAReadingTellsWhatHappenedAndToWhom(t *testing.T) {
	const sacking = "Ostrey United sack manager Oren Taskett after five defeats"
	for _, c := range []struct {
		name, headline, body string
		want                 Kind
	}{
		{"Mara Velden", deathHeadline, deathOpening, Death},
		{"Oren Taskett", sacking, "", Role},
		{"Oren Taskett", "", "Oren Taskett was jailed for six years on Friday after a jury found him guilty of fraud.", Legal},
		{"Acme", "Acme agrees to buy rival Norvex for $4bn", "Acme has agreed to acquire Norvex, the two firms said.", Deal},
		{"Acme", "Acme reportedly in talks over possible bid for Norvex", "Acme is considering an offer, sources say.", Rumour},
		{"Oren Taskett", "Mara Velden dies at 71", "The cellist, who once taught Oren Taskett and many others, has died.", Passing},
	} {
		reading := read(excerptOf(c.name, c.headline, c.body))
		if got := reading.Likeliest(reading.Odds > 0); got != c.want {
			t.Errorf("%q, %q: %s is %s, with odds %.2f", c.headline, c.body, c.name, got, reading.Odds)
		}
	}
}

func TestNoReadingDependsOnTheName(t *testing.T) {
	want := read(excerptOf("Mara Velden", deathHeadline, deathOpening))
	other := strings.NewReplacer("Mara Velden", "Elon Musk 3")
	if got := read(excerptOf("Elon Musk 3", other.Replace(deathHeadline), other.Replace(deathOpening))); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAQuotationHasTheWordsThatReport(t *testing.T) {
	if quoted := excerptOf("Mara Velden", deathHeadline, deathOpening).Quote(Death); !strings.Contains(quoted, "dies at 71") {
		t.Errorf("got %q", quoted)
	}
}

func TestAQuotationKeepsWhoDidIt(t *testing.T) {
	for _, sentence := range []string{
		"An executive at US insurance firm Acme has pleaded guilty to criminal charges.",
		"The former wife of Acme has died at the age of 91.", "A man who stalked Acme was jailed for life on Friday.",
	} {
		e := excerptOf("Acme", "", sentence)
		reading := Skim(e)
		if quoted := e.Quote(reading.Likeliest(true)); quoted == "" || !strings.HasPrefix(sentence, strings.TrimSuffix(quoted, " …")) {
			t.Errorf("%q is quoted as %q", sentence, quoted)
		}
	}
}

func TestAnyTextGivesABoundedExcerptThatMarksOnlyNames(t *testing.T) {
	pieces := []string{"Acme", " ", " ", "\n", "\x02", "\x03", "é", "北京", "dies", ". ", "[MASK]", strings.Repeat("x", 150), "“"}
	random := rand.New(rand.NewPCG(1, 2))
	text := func() (s string) {
		for range random.IntN(60) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	for range 500 {
		e := excerptOf("Acme", text(), text())
		plain := strings.ReplaceAll(string(e), "\x02Acme\x03", "")
		if !utf8.ValidString(plain) || strings.ContainsAny(plain, "\x02\x03") || strings.Count(plain, "\n") != 1 ||
			len(plain) > headlineBytes+openingBytes+1 {
			t.Fatalf("the excerpt is %q", e)
		}
		if quoted := e.Quote(Death); !utf8.ValidString(quoted) || strings.ContainsAny(quoted, "\x02\x03\n") {
			t.Fatalf("%q gives the quotation %q", e, quoted)
		}
	}
}

func TestTheWeightsFitInTheProgram(t *testing.T) {
	if size := len(builtinWords) + len(builtinWeights) + len(builtinVocabulary); size > 25e6 {
		t.Errorf("they take %d bytes", size)
	}
}

func BenchmarkTransformer(b *testing.B) {
	t, e := builtinTransformer(), excerptOf("Mara Velden", deathHeadline, deathOpening)
	for b.Loop() {
		t.read(e)
	}
	b.ReportMetric(float64(len(t.tokens(e))), "tokens")
}
