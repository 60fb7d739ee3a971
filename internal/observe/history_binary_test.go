package observe

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"github.com/citestream/citestream/internal/extract"
)

func TestBinaryHistoryKeepsEverything(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var history, restored History
	for i := range Length + 20 {
		sketch := make(extract.Fingerprint, 2*extract.FingerprintBins)
		story := rand.New(rand.NewPCG(random.Uint64N(40), 0))
		for j := range sketch {
			sketch[j] = byte(story.Uint32())
		}
		facts := factsOf(t, "Peru", fmt.Sprintf("The w%d of w%d resigned.", random.IntN(5), random.IntN(5)))
		facts.Document.Fingerprint = sketch
		history.Add(fmt.Sprint("id-", i), time.Unix(random.Int64N(1<<33)-1<<30, random.Int64N(1e9)).UTC(), facts)
	}
	data, err := history.MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	if err := restored.UnmarshalBinary(data); err != nil || !reflect.DeepEqual(restored, history) {
		t.Errorf("the restored history differs: %v", err)
	}
	for _, end := range []int{0, 2, 30, len(data) - 1} {
		if restored.UnmarshalBinary(data[:end]) == nil {
			t.Errorf("the first %d bytes pass for a history", end)
		}
	}
	fields := reflect.TypeFor[dated]().NumField() + reflect.TypeFor[groups]().NumField() + reflect.TypeFor[History]().NumField()
	if fields += reflect.TypeFor[Timeline]().NumField(); fields != 14 {
		t.Errorf("a history has %d fields: give the new one a place in the binary form, under a new version", fields)
	}
}
