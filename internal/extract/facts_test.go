package extract

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/names"
	"github.com/citestream/citestream/internal/plumbing/arith"
	"github.com/citestream/citestream/stream"
)

func TestALongDocumentKeepsItsLastMention(t *testing.T) {
	facts := factsOf(t, peru, "", strings.Repeat("Peru grew again. ", 1000))
	if n := len(facts.Mentions); n != maxMentions || facts.Mentions[n-1].Sentence != 1000 {
		t.Errorf("%d mentions, the last in sentence %d", n, facts.Mentions[n-1].Sentence)
	}
}

func TestANameDeepInAListDoesNotLead(t *testing.T) {
	for rivals, want := range map[int]bool{3: true, 500: false} {
		mention := factsOf(t, peru, "", strings.Repeat("Chile, ", rivals)+"Peru agreed").Mentions[0]
		if got := mention.Grammar&AsSubject != 0; got != want {
			t.Errorf("after %d names, leads is %v", rivals, got)
		}
	}
}

func TestRivalsAreTheNamesOutsideTheMentions(t *testing.T) {
	matcher := names.NewMatcher([]entities.Entity{{Name: "James Baker", Type: entities.Person}, {Name: "Bank of Peru"}, peru})
	vocabulary := strings.Split("James Baker|Howard|Baker|Bank of Peru|Peru|Chile|the|bank|met|said|.|,", "|")
	random := rand.New(rand.NewPCG(9, 10))
	text := func(length int) (s string) {
		for range length {
			s += vocabulary[random.IntN(len(vocabulary))] + " "
		}
		return s
	}
	for range 500 {
		var a analysis
		a.Split(text(random.IntN(6)), text(random.IntN(30)))
		matches := matcher.Find(&a.Text)
		a.Parse()
		a.analyse("")
		for _, match := range matches {
			own := slices.DeleteFunc(slices.Clone(match.Mentions), func(m names.Mention) bool { return m.Doubt&names.Namesake != 0 })
			first := len(a.Words)
			if at := slices.IndexFunc(own, func(m names.Mention) bool { return m.First >= a.TitleWords }); at >= 0 {
				first = own[at].First
			}
			var want Rivals
			for _, n := range a.names {
				if slices.ContainsFunc(own, func(m names.Mention) bool { return m.First <= n.last && n.first <= m.Last }) {
					continue
				}
				sentence := a.Words[n.first].Sentence
				want.Mentions++
				want.Distinct += arith.Count(!n.repeat)
				want.InTitle += arith.Count(sentence == 0)
				want.Before += arith.Count(sentence > 0 && n.first < first)
				want.Beside += arith.Count(first < len(a.Words) && sentence == a.Words[first].Sentence)
			}
			if got := a.rivals(match.Mentions); got != want {
				t.Fatalf("%q | %q: got %+v, want %+v", a.Title, a.Body, got, want)
			}
		}
	}
}

// The time for each byte should not grow with the length of the list.
func BenchmarkExtractDirectory(b *testing.B) {
	for _, size := range []int{1000, 10_000} {
		var list []entities.Entity
		var text strings.Builder
		for i := range size {
			list = append(list, entities.Entity{Name: fmt.Sprintf("Aa%d Bb%d", i, i), Links: []string{"Peru"}})
			text.WriteString(list[i].Name + ", ")
		}
		x, doc := NewExtractor(list), &stream.Document{Text: strings.Repeat(text.String(), 10)}
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			b.SetBytes(int64(len(doc.Text)))
			for b.Loop() {
				x.Extract(doc, func(int, Facts) {})
			}
		})
	}
}

var peru = entities.Entity{ID: "Peru", Name: "Peru", Type: entities.Location}

func factsOf(t *testing.T, entity entities.Entity, title, text string) (found *Facts) {
	t.Helper()
	NewExtractor([]entities.Entity{entity}).Extract(&stream.Document{Title: title, Text: text}, func(_ int, facts Facts) { found = &facts })
	if found == nil {
		t.Fatalf("%q does not name %s", text, entity.Name)
	}
	return found
}

func TestEvidence(t *testing.T) {
	evidence := factsOf(t, peru, "PERU WINS", "Rain fell.  After a long\n wait, Peru’s  fans cheered! It was late.").Evidence
	want := Evidence{"After a long wait, Peru’s fans cheered!", 19, 23, []string{"PERU", "Peru"}}
	if !reflect.DeepEqual(evidence, want) {
		t.Errorf("got %+v", evidence)
	}
	endless := strings.Repeat("word ", 500)
	evidence = factsOf(t, peru, "", endless+"Peru "+endless).Evidence
	if s := evidence.Sentence; len(s) > 500 || s[evidence.Start:evidence.End] != "Peru" ||
		!strings.HasPrefix(s, "…") || !strings.HasSuffix(s, "…") {
		t.Errorf("got %+v", evidence)
	}
}
