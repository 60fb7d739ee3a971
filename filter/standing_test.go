package filter_test

import (
	"testing"
	"time"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/stream"
)

func TestABarredSourceKeepsItsConfidenceAndIsNotRecommended(t *testing.T) {
	model, err := filter.Builtin(filter.Central)
	if err != nil {
		t.Fatal(err)
	}
	explain := func(address string) filter.Result {
		scorer, err := filter.NewScorer([]entities.Entity{{Name: "Marit Oskeland", Type: entities.Person}}, model)
		if err != nil {
			t.Fatal(err)
		}
		results, err := scorer.Explain(t.Context(), []stream.Document{{
			Title: "Marit Oskeland, novelist, dies at 84", URL: address, Time: time.Date(2026, 5, 4, 9, 0, 0, 0, time.UTC),
			Text: "Marit Oskeland, the novelist, died on Sunday at her home. She was 84. Oskeland wrote twelve books.",
		}})
		if err != nil || len(results) != 1 {
			t.Fatal(results, err)
		}
		return results[0]
	}
	unrated := explain("https://harbour.example/a")
	for address, want := range map[string]struct {
		standing    string
		recommended bool
	}{
		"https://harbour.example/a": {"", true}, "https://www.reuters.com/a": {"reliable", true}, "https://theonion.com/a": {"unreliable", true},
		"https://www.dailymail.co.uk/a": {"deprecated", false}, "https://www.breitbart.com/a": {"blacklisted", false},
	} {
		got := explain(address)
		if got.Standing != want.standing || got.Recommended != want.recommended || got.Confidence != unrated.Confidence || got.Kind != "death" {
			t.Errorf("%s gets %+v", address, got.Score)
		}
	}
}
