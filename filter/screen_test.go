package filter_test

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/features"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/batching"
	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/stream"
	"github.com/citestream/citestream/trec"
)

func TestTheScreenSettlesOnlyClearRejections(t *testing.T) {
	list, err := entities.Load(t.Context(), []string{testbed.Shared(t, "reuters/entities.jsonl")}, entities.Options{})
	if err != nil {
		t.Fatal(err)
	}
	judgments, err := trec.JudgmentReader{}.Read([]string{testbed.Shared(t, "reuters/judgments.tsv")})
	if err != nil {
		t.Fatal(err)
	}
	w, end := filter.NewWatchlist(list), time.Date(1987, 3, 25, 0, 0, 0, 0, time.UTC)
	var all []filter.Observation
	opts := batching.ReadOptions{Options: stream.Options{OnProblem: func(*stream.Problem) error { return nil }}}
	_, err = batching.Read(t.Context(), w, []string{testbed.Shared(t, "reuters/documents.jsonl.gz")}, opts, func(chunk []filter.Observation) error {
		all = append(all, chunk...)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	training := filter.TrainOptions{Until: end, Learner: filter.SVM, C: []float64{1}, Gamma: []float64{0.002}}
	models, err := filter.Train(t.Context(), w, all, judgments, training, filter.Central)
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	if err := models[0].Encode(&file); err != nil {
		t.Fatal(err)
	}
	model, err := filter.DecodeModel(&file)
	if err != nil {
		t.Fatal(err)
	}

	later := slices.DeleteFunc(all, func(o filter.Observation) bool { return o.Time.Before(end) })
	scores, plain, rows := model.ScoreAll(w, later), model.WithoutScreen().ScoreAll(w, later), models[0].Rows(w, later)
	changed, recommended, lost := 0, 0, 0
	for i, score := range scores {
		if rows[i] != score.Row() || score.Kind == "" && plain[i].Kind != "" {
			t.Fatalf("got the row %+v for %+v", rows[i], score)
		}
		if plain[i].Recommended {
			recommended++
		}
		if score.Confidence == plain[i].Confidence {
			continue
		}
		if changed++; score.Confidence > model.Info().Cutoff/8+1 {
			t.Fatalf("the screen gave %d", score.Confidence)
		}
		if plain[i].Recommended {
			lost++
		}
		if explained := model.Explain(w, &later[i]); explained.Score != score {
			t.Fatalf("explained as %+v, and scored as %+v", explained.Score, score)
		}
	}
	if changed < len(scores)/4 || lost > recommended/200 {
		t.Errorf("the screen changed %d of %d scores, and lost %d of %d recommendations", changed, len(scores), lost, recommended)
	}
}

func TestNoveltyIsReadOnlyOnRequest(t *testing.T) {
	docs, judgments := generate(60)
	observations := observeNow(watch, docs...)
	plain := train(t, observations, judgments, filter.TrainOptions{})
	asked := train(t, observations, judgments, filter.TrainOptions{With: []features.Family{features.Novelty}})
	refined := train(t, observations, judgments, filter.TrainOptions{Base: asked, Without: []features.Family{features.Novelty}})
	if plain.NeedsEarlier() || !asked.NeedsEarlier() || !refined.NeedsEarlier() {
		t.Errorf("needs earlier documents: by default %v, on request %v, through its base %v",
			plain.NeedsEarlier(), asked.NeedsEarlier(), refined.NeedsEarlier())
	}
}
