package psvm

import (
	"os"
	"testing"
)

// The fuzzer gets the body alone, as it would never find a checksum.
func FuzzModel(f *testing.F) {
	stored, err := os.ReadFile("testdata/model-v1.bin")
	if err != nil {
		f.Fatal(err)
	}
	body, err := unframe("PSVM", "model", stored)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(body)
	f.Fuzz(func(t *testing.T, body []byte) {
		var model, again Model
		if model.UnmarshalBinary(frame("PSVM", body)) != nil {
			return
		}
		data, err := model.MarshalBinary()
		if err != nil || again.UnmarshalBinary(data) != nil {
			t.Fatal("a model that was read cannot be stored and read again", err)
		}
		x := make([]float64, model.Features())
		if first, second := model.Decision(x), again.Decision(x); first != second {
			t.Errorf("decision %v, then %v", first, second)
		}
	})
}
