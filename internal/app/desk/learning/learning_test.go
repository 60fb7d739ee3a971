package learning

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/desk/desktest"
	"github.com/citestream/citestream/trec"
)

func TestQueue(t *testing.T) {
	source := rand.New(rand.NewPCG(1, 1))
	for size := range 60 {
		uncertain, random := source.Perm(size), source.Perm(size)
		offers := Queue(uncertain, random, Round)
		var taught, heldOut []int
		for _, offer := range offers {
			if offer.HeldOut {
				heldOut = append(heldOut, offer.Row)
			} else {
				taught = append(taught, offer.Row)
			}
		}
		rest := slices.DeleteFunc(slices.Clone(uncertain), func(row int) bool { return slices.Contains(heldOut, row) })
		if len(offers) != min(size, Round) || len(heldOut) != (len(offers)+3)/4 ||
			!slices.Equal(heldOut, random[:len(heldOut)]) || !slices.Equal(taught, rest[:len(taught)]) {
			t.Fatalf("of %v and %v, got %v", uncertain, random, offers)
		}
		if short := Queue(uncertain[:min(size, Round)], random[:min(size, Round)], Round); !slices.Equal(short, offers) {
			t.Fatalf("the lists' first rows give %v, and the whole lists %v", short, offers)
		}
	}
}

func observed(t *testing.T, count int) (*filter.Watchlist, *filter.Model, []filter.Observation) {
	base, err := filter.Builtin(filter.Central)
	if err != nil {
		t.Fatal(err)
	}
	watch := filter.NewWatchlist([]entities.Entity{{ID: "museum", Name: "Quillon Museum"}})
	var observer filter.Observer
	var observations []filter.Observation
	for i := range count {
		observation, _ := observer.Observe(&watch.Extract(desktest.Story(i, "Quillon Museum", i%2 == 0))[0])
		observations = append(observations, observation)
	}
	return watch, base, observations
}

func TestNextRoundAsksAboutTheUncertain(t *testing.T) {
	watch, model, open := observed(t, 60)
	uncertainty := func(i int) float64 { return Uncertainty(model.Score(watch, &open[i]).Confidence, model.Info().Cutoff) }
	offered, least := map[int]bool{}, 2.0
	for _, offer := range NextRound(watch, []*filter.Model{model}, open, rand.New(rand.NewPCG(1, 1))) {
		offered[offer.Row] = true
		if !offer.HeldOut {
			least = min(least, uncertainty(offer.Row))
		}
	}
	for i := range open {
		if len(offered) != Round || !offered[i] && uncertainty(i) > least {
			t.Fatalf("%d rows were offered, and row %d is more uncertain than one of them", len(offered), i)
		}
	}
}

func TestRetrainIsDecidedByHeldOutRowsAlone(t *testing.T) {
	watch, base, observations := observed(t, 40)
	examples := func(taught, tested trec.Level, heldOut int) (list []Example) {
		for i, o := range observations {
			list = append(list, Example{o, taught, i < heldOut})
			if i < heldOut {
				list[i].Level = tested
			}
		}
		return list
	}
	retrain := func(current *filter.Model, examples []Example, want Outcome) *filter.Model {
		t.Helper()
		model, result, err := Retrain(t.Context(), watch, base, current, examples)
		if err != nil || result.Outcome != want || (model != current) != (want == Replaced) {
			t.Fatalf("got %+v, %v; want %s", result, err, want)
		}
		return model
	}
	retrain(base, examples(trec.Garbage, trec.Garbage, MinHeldOut-1), TooFewHeldOut)
	retrain(base, examples(trec.Garbage, trec.Central, 10), Worse)
	taught := retrain(base, examples(trec.Garbage, trec.Garbage, 10), Replaced)
	if rows := taught.Info().Training.Rows; rows != 30 {
		t.Errorf("the model learned from %d rows, want the 30 that are not held out", rows)
	}
	retrain(taught, examples(trec.Garbage, trec.Garbage, 10), Unchanged)
}
