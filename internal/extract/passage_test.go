package extract_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/extract"
	"github.com/citestream/citestream/stream"
)

func passageOf(entity entities.Entity, text string) (passage string) {
	extract.NewExtractor([]entities.Entity{entity}).Extract(&stream.Document{Title: "News", Text: text}, func(_ int, facts extract.Facts) {
		passage = facts.Passage
	})
	return passage
}

func TestPassageHasTheSentencesAboutTheEntity(t *testing.T) {
	person, firm := entities.Entity{Name: "Ada Marsh", Type: entities.Person}, entities.Entity{Name: "Halvard", Type: entities.Organisation}
	for _, c := range []struct {
		entity entities.Entity
		// A sentence that starts with + belongs to the passage.
		sentences []string
	}{
		{person, []string{
			"Rain fell all day long.", "+Ada Marsh won $5,000 on Monday.", `+"It was hard," she said.`, "+The 44-year-old lives in York.",
			"Bo Lind said he was glad.", "He came second in Leeds.", "+Marsh plays again in May!", "The hall was sold out.",
		}},
		{entities.Entity{Name: "Guess? Jeans"}, []string{"Rain fell all day long.", "+The maker Guess? Jeans has bought its rival."}},
		{entities.Entity{Name: "Wow! The Store"}, []string{"+Wow! The Store has shut its doors.", "Rain fell all day long."}},
		{person, []string{"+Susan Lind has beaten Ada Marsh in York.", "She lives in Leeds."}},
		{firm, []string{
			"+Halvard has built a turbine.", "+The company will hire 300 people.", "+In June, it opened an office.", "It is hard to say why.",
			"+Critics dislike Halvard (the firm).", "He said that was unfair.",
		}},
	} {
		var want []string
		for _, sentence := range c.sentences {
			if wanted, found := strings.CutPrefix(sentence, "+"); found {
				want = append(want, wanted)
			}
		}
		if got := passageOf(c.entity, strings.ReplaceAll(strings.Join(c.sentences, " "), "+", "")); got != strings.Join(want, "\n") {
			t.Errorf("%s:\n%s", c.entity.Name, got)
		}
	}
}

func TestPassageJoinsWrappedLinesButNotAMenu(t *testing.T) {
	text := "Home\nSport\nThe council said on Monday that it had signed a deal with\nHalvard for ten turbines.\nContact us"
	want := "The council said on Monday that it had signed a deal with Halvard for ten turbines."
	if got := passageOf(entities.Entity{Name: "Halvard"}, text); got != want {
		t.Errorf("got %q", got)
	}
}

func TestPassageIsBounded(t *testing.T) {
	pieces := []string{"Halvard ", "the company ", "it ", "grew ", "北京", ". ", ".\n", "\n", `" `, strings.Repeat("long ", 60)}
	random := rand.New(rand.NewPCG(7, 8))
	longest := 0
	for range 300 {
		var text strings.Builder
		for range random.IntN(400) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		longest = max(longest, len(passageOf(entities.Entity{Name: "Halvard"}, text.String())))
	}
	if longest > extract.MaxPassageBytes || longest < extract.MaxPassageBytes/2 {
		t.Errorf("the longest passage has %d bytes", longest)
	}
}
