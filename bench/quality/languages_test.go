package main

import (
	"testing"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/stream"
)

func TestTranslationsGetWhatEnglishGets(t *testing.T) {
	command := languagesCommand{dataFlag: dataFlag{testbed.Shared(t, ".")}}
	all, err := command.measure(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	mean, worst := summariseLanguages(all)
	if mean.found < 0.95 || worst.found < 0.88 || mean.agreement < 0.92 || worst.agreement < 0.85 || mean.unmatched > 5 {
		t.Errorf("mean %+v, worst %+v", mean, worst)
	}
}

func TestOtherEntitiesAndProfilesCarryOverToo(t *testing.T) {
	for _, command := range []languagesCommand{{Entities: "testdata/languages"}, {Entities: "testdata/languages", Profiles: true}} {
		command.Data = testbed.Shared(t, ".")
		all, err := command.measure(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if mean, _ := summariseLanguages(all); mean.found < 0.93 || mean.agreement < 0.90 {
			t.Errorf("with profiles %v: %+v", command.Profiles, mean)
		}
	}
}

func TestATitleWithTheSurnameFirstScoresAsTheEnglishOne(t *testing.T) {
	const high, entity = 850, "Donald_Trump"
	command := languagesCommand{dataFlag: dataFlag{testbed.Shared(t, ".")}}
	model, err := filter.Builtin(filter.CentralRelevant)
	if err != nil {
		t.Fatal(err)
	}
	english, _, err := command.score(t.Context(), model, "en")
	if err != nil {
		t.Fatal(err)
	}
	russian, _, err := command.score(t.Context(), model, "ru")
	if err != nil {
		t.Fatal(err)
	}
	stories := 0
	for key, score := range english {
		if score.Entity == entity && score.Confidence > high {
			stories++
			t.Logf("%d in English, %d in Russian", score.Confidence, russian[key].Confidence)
			if russian[key].Confidence < score.Confidence-100 {
				t.Errorf("%s falls too far", score.StreamID)
			}
		}
	}
	if stories < 3 {
		t.Errorf("only %d stories score over %d in English", stories, high)
	}
}

func TestShortStoriesInOtherLanguages(t *testing.T) {
	model, err := filter.Builtin(filter.CentralRelevant)
	if err != nil {
		t.Fatal(err)
	}
	const englishProfile = "Angela Merkel is a German politician who was the chancellor. " +
		"She led the Christian Democratic Union and four cabinets."
	for _, c := range []struct {
		entity         entities.Entity
		language, text string
		want           bool
	}{
		{entities.Entity{Name: "Индонезия"}, "ru", "Цунами в Индонезии", true},
		{entities.Entity{Name: "Газпром"}, "ru", "акции «Газпрома»", true},
		{entities.Entity{Name: "Angela Merkel", Type: entities.Person}, "de", "Angela Merkels Rücktritt", true},
		{entities.Entity{Name: "Angela Merkel", Type: entities.Person, Text: englishProfile}, "de", "Angela Merkels Rücktritt", true},
		{entities.Entity{Name: "Andrés Manuel López Obrador", Type: entities.Person}, "es", "López Obrador gana", true},
		{entities.Entity{Name: "印度", Type: entities.Location}, "zh", "印度尼西亚发生地震", false},
	} {
		watch, recommended := filter.NewWatchlist([]entities.Entity{c.entity}), false
		for _, candidate := range watch.Extract(&stream.Document{Language: c.language, Title: c.text, Text: c.text + "."}) {
			score := model.Score(watch, &filter.Observation{Candidate: candidate})
			recommended = score.Recommended
			t.Logf("%s: %d", c.text, score.Confidence)
		}
		if recommended != c.want {
			t.Errorf("%s in %q: recommended is %v", c.entity.Name, c.text, recommended)
		}
	}
}
