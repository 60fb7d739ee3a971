package filter_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/stream"
)

func TestACandidateOfVersion1AddsItsEvidenceSentence(t *testing.T) {
	w := filter.NewWatchlist([]entities.Entity{{ID: "Halvard", Name: "Halvard", Text: "Halvard makes turbines."}})
	candidate := w.Extract(&stream.Document{Text: "Halvard has opened an office in Oslo. The company will hire 300 people."})[0]
	for _, want := range []int{2, 1} {
		comparison, err := filter.NewComparer(w, nil).Compare(t.Context(), &candidate)
		if err != nil || len(comparison.Adds) != want || comparison.Adds[0].Sentence != "Halvard has opened an office in Oslo." {
			t.Errorf("%+v, %v", comparison, err)
		}
		candidate.Facts.Passage = ""
	}
}

func TestReasonsQuoteTheStoryAndMakeEachPointOnce(t *testing.T) {
	list, err := entities.Load(t.Context(), []string{testbed.Shared(t, "bbc/entities.jsonl")}, entities.Options{})
	if err != nil {
		t.Fatal(err)
	}
	model, err := filter.Builtin(filter.CentralRelevant)
	if err != nil {
		t.Fatal(err)
	}
	w, quotation, quoting := filter.NewWatchlist(list), regexp.MustCompile(`“(.+?)”`), map[string]bool{}
	docs := []string{testbed.Shared(t, "bbc/documents.jsonl.gz")}
	_, err = stream.Read(t.Context(), docs, stream.Options{}, func(doc *stream.Document) error {
		for _, o := range observeNow(w, *doc) {
			entity, _ := w.Entity(o.Entity)
			reasons := model.Explain(w, &o).Reasons
			for _, reason := range reasons {
				for _, match := range quotation.FindAllStringSubmatch(reason.Text, -1) {
					quoting[reason.Feature] = true
					stem := strings.ToLower(match[1][:min(len(match[1]), max(2, len(match[1])-3))]) // without a plural ending
					if !strings.Contains(strings.Join(strings.Fields(doc.Title+" "+doc.Text), " "), match[1]) ||
						strings.Contains(reason.Text, "shares") && !strings.Contains(strings.ToLower(entity.Text), stem) {
						t.Errorf("%s: %s", doc.Title, reason.Text)
					}
				}
			}
			has := func(feature string) bool {
				return slices.ContainsFunc(reasons, func(r filter.Reason) bool { return r.Feature == feature })
			}
			if has("in_title") && has("title_weight") {
				t.Errorf("%s: %+v", doc.Title, reasons)
			}
		}
		return nil
	})
	if err != nil || !quoting["words"] || len(quoting) < 2 {
		t.Errorf("these reasons quote words: %v, %v", quoting, err)
	}
}
