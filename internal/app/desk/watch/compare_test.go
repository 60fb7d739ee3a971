package watch

import (
	"context"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/citestream/citestream/claims"
	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/desktest"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/stream"
)

// A heldEncoder answers only once it is released, and notes whether it has seen the news.
type heldEncoder struct {
	released chan struct{}
	sawNews  atomic.Bool
}

const news = "Halvard has opened an office in Oslo."

func (e *heldEncoder) Encode(_ context.Context, texts []string) (vectors [][]float32, _ error) {
	<-e.released
	for _, text := range texts {
		vectors = append(vectors, make([]float32, 100))
		vectors[len(vectors)-1][len(text)%100] = 1
		if text == news {
			e.sawNews.Store(true)
		}
	}
	return vectors, nil
}

func TestAPageDoesNotWaitForTheEncoder(t *testing.T) {
	encoder := &heldEncoder{released: make(chan struct{})}
	models, err := desk.LoadModels(nil)
	if err != nil {
		t.Fatal(err)
	}
	d, err := Open(t.Context(), Config{
		Base: models, Path: filepath.Join(t.TempDir(), "desk.db"), Checker: &claims.Checker{Encoder: encoder},
	})
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	if err := d.UseList(t.Context(), []entities.Entity{{ID: "Halvard", Name: "Halvard", Text: "Halvard makes turbines."}}); err != nil {
		t.Fatal(err)
	}
	observation := &filter.Observation{Candidate: d.Roster().Extract(&stream.Document{Text: news})[0]}
	rows := []store.Row{{Entity: "Halvard", Scores: store.Scores{Recommended: true}, Observation: observation}}
	if err := d.Compare(t.Context(), rows); err != nil || len(rows[0].Adds) != 1 {
		t.Fatalf("%+v, %v", rows[0].Comparison, err)
	}
	close(encoder.released)
	desktest.Eventually(t, "the encoder to take over", func() bool { return d.Compare(t.Context(), rows) == nil && encoder.sawNews.Load() })
}
