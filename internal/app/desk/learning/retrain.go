package learning

import (
	"context"
	"math"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/trec"
)

// MinHeldOut is the least number of held-out judgments needed to compare two models. One round provides that many.
const MinHeldOut = Round / RandomEvery

// Example is a judged row.
type Example struct {
	Observation filter.Observation
	Level       trec.Level
	HeldOut     bool
}

// Outcome says whether a retraining replaced the model, or why it did not.
type Outcome string

// The outcomes.
const (
	Replaced      Outcome = "replaced"
	Worse         Outcome = "worse"
	Unchanged     Outcome = "unchanged"
	TooFewHeldOut Outcome = "too_few_held_out"
	// RecommendsTooLittle is for a model that passed the test, but would have taken away most recommendations.
	RecommendsTooLittle Outcome = "recommends_too_little"
)

// Result describes a retraining for one scenario.
type Result struct {
	Scenario filter.Scenario `json:"scenario"`
	Outcome  Outcome         `json:"outcome"`
	Trained  int             `json:"trained"`
	HeldOut  int             `json:"held_out"`
	// OldError and NewError are the two models' root Brier scores on the held-out judgments.
	OldError float64 `json:"old_error"`
	NewError float64 `json:"new_error"`
}

// Retrain refines base with the examples that are not held out. It returns the new model if that is no worse than current on the
// held-out ones, and current otherwise. It leaves the identity model alone, since the desk corrects that after each judgment.
func Retrain(ctx context.Context, watch *filter.Watchlist, base, current *filter.Model, examples []Example) (*filter.Model, Result, error) {
	var observations []filter.Observation
	var judgments []trec.Judgment
	var heldOut []Example
	for _, e := range examples {
		if e.HeldOut {
			heldOut = append(heldOut, e)
			continue
		}
		observations = append(observations, e.Observation)
		judgments = append(judgments, trec.Judgment{StreamID: e.Observation.StreamID, Entity: e.Observation.Entity, Level: e.Level})
	}
	result := Result{Scenario: base.Info().Scenario, Outcome: TooFewHeldOut, Trained: len(judgments), HeldOut: len(heldOut)}
	if len(heldOut) < MinHeldOut {
		return current, result, nil
	}
	models, err := filter.Train(ctx, watch, observations, judgments, filter.TrainOptions{Base: base, KeepIdentity: true}, result.Scenario)
	if err != nil {
		return current, result, err
	}
	trained := models[0]
	result.OldError, result.NewError = heldOutError(watch, current, heldOut), heldOutError(watch, trained, heldOut)
	switch {
	case trained.Info().ID == current.Info().ID:
		result.Outcome = Unchanged
	case result.NewError > result.OldError:
		result.Outcome = Worse
	default:
		result.Outcome, current = Replaced, trained
	}
	return current, result, nil
}

// heldOutError is the root of the Brier score: how far, from 0 to 1, the
// model's probabilities are from the judgments. Unlike F it tells models apart
// on a handful of rows, even if those are all of one class.
func heldOutError(watch *filter.Watchlist, model *filter.Model, examples []Example) float64 {
	sum := 0.0
	for i := range examples {
		miss := float64(model.Score(watch, &examples[i].Observation).Confidence) / trec.MaxConfidence
		if examples[i].Level >= model.Info().Scenario.Level() {
			miss = 1 - miss
		}
		sum += miss * miss
	}
	return math.Sqrt(sum / float64(len(examples)))
}
