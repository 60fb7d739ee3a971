package filter_test

import (
	"bytes"
	"context"
	"crypto/md5"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/batching"
	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/stream"
	"github.com/citestream/citestream/trec"
)

var (
	start = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	until = start.Add(100 * time.Hour)
	firms = []entities.Entity{
		{ID: "Acme", Name: "Acme", Type: entities.Organisation, Text: "Acme makes w1 and w2."},
		{ID: "Borel", Name: "Borel", Type: entities.Organisation, Text: "Borel sells w3."},
		{ID: "Corvo", Name: "Corvo", Type: entities.Organisation},
	}
	watch = filter.NewWatchlist(firms)
)

// generate makes a seeded stream in order of time, four documents an hour, in
// which an entity's level follows its mentions but for some noise.
func generate(documents int) (docs []stream.Document, judgments []trec.Judgment) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range documents {
		at := start.Add(time.Duration(i) * 15 * time.Minute)
		doc := stream.Document{StreamID: fmt.Sprintf("%d-%x", at.Unix(), md5.Sum(fmt.Append(nil, i))), Time: at, Title: "News"}
		for _, firm := range firms {
			mentions := max(random.IntN(7)-2, 0)
			for range mentions {
				doc.Text += fmt.Sprintf("The w%d of %s has w%d and w%d. ", random.IntN(200), firm.Name, random.IntN(200), random.IntN(200))
			}
			if level := min(max(mentions-3+random.IntN(3), -1), 2); mentions > 0 {
				judgments = append(judgments, trec.Judgment{StreamID: doc.StreamID, Entity: firm.ID, Level: trec.Level(level)})
			}
		}
		docs = append(docs, doc)
	}
	return docs, judgments
}

func writeDocs(t *testing.T, docs []stream.Document) []string {
	var lines []byte
	for i := range docs {
		lines = append(docs[i].AppendJSON(lines), '\n')
	}
	return []string{testbed.WriteFile(t, "docs.jsonl", string(lines))}
}

func observed(t *testing.T, w *filter.Watchlist, paths []string,
	opts batching.ReadOptions) (observations []filter.Observation, counts batching.Counts) {
	t.Helper()
	counts, err := batching.Read(t.Context(), w, paths, opts, func(chunk []filter.Observation) error {
		observations = append(observations, chunk...)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return observations, counts
}

func observeDocs(t *testing.T, docs []stream.Document, opts batching.ReadOptions) []filter.Observation {
	t.Helper()
	observations, _ := observed(t, watch, writeDocs(t, docs), opts)
	return observations
}

func train(t *testing.T, observations []filter.Observation, judgments []trec.Judgment, opts filter.TrainOptions) *filter.Model {
	t.Helper()
	models, err := filter.Train(t.Context(), watch, observations, judgments, opts, filter.Central)
	if err != nil {
		t.Fatal(err)
	}
	return models[0]
}

func encode(t *testing.T, model *filter.Model) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := model.Encode(&file); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// observeNow observes documents one at a time.
func observeNow(w *filter.Watchlist, docs ...stream.Document) (observations []filter.Observation) {
	var observer filter.Observer
	for _, doc := range docs {
		for _, candidate := range w.Extract(&doc) {
			observation, _ := observer.Observe(&candidate)
			observations = append(observations, observation)
		}
	}
	return observations
}

// trainedModel is trained on the first 400 generated documents.
var trainedModel = sync.OnceValue(func() *filter.Model {
	docs, judgments := generate(400)
	models, err := filter.Train(context.Background(), watch, observeNow(watch, docs...),
		judgments, filter.TrainOptions{Until: until}, filter.Central)
	if err != nil {
		panic(err)
	}
	return models[0]
})

func wantError(t *testing.T, err error, message string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), message) {
		t.Errorf("got %v, want an error with %q", err, message)
	}
}
