package entityid

import (
	"testing"

	"github.com/citestream/citestream/trec"
)

func TestRespell(t *testing.T) {
	const wiki = "http://en.wikipedia.org/wiki/"
	ids := []string{wiki + "OPEC", "SAP", "Sap", wiki + "Red_meat"}
	given := []string{"opec", "OPEC", "sap", "SaP", "Other", wiki + "Red_Meat", wiki + "Red_meat"}
	want := []string{wiki + "OPEC", wiki + "OPEC", "Sap", "SaP", "Other", wiki + "Red_Meat", wiki + "Red_meat"}
	judgments := make([]trec.Judgment, len(given))
	for i, id := range given {
		judgments[i].Entity = id
	}
	Respell(judgments, ids)
	for i, j := range judgments {
		if j.Entity != want[i] {
			t.Errorf("%q became %q, want %q", given[i], j.Entity, want[i])
		}
	}
}
