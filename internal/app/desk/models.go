package desk

import (
	"fmt"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/desk/learning"
	"github.com/citestream/citestream/internal/app/desk/store"
)

// Models holds one model for each scenario.
type Models map[filter.Scenario]*filter.Model

// LoadModels reads model files, and uses the built-in model for each scenario that has no file.
func LoadModels(paths []string) (Models, error) {
	models := Models{}
	for _, path := range paths {
		model, err := filter.LoadModel(path)
		if err != nil {
			return nil, err
		}
		if err := model.SelfContained(); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		scenario := model.Info().Scenario
		if models[scenario] != nil {
			return nil, fmt.Errorf("%s is a second model for the %s scenario: give one for each", path, scenario)
		}
		models[scenario] = model
	}
	for _, scenario := range filter.Scenarios() {
		if models[scenario] != nil {
			continue
		}
		model, err := filter.Builtin(scenario)
		if err != nil {
			return nil, err
		}
		models[scenario] = model
	}
	return models, nil
}

// id identifies the models. It is stored with each score, so that outdated scores can be found.
func (m Models) id() (id string) {
	const digitsPerModel = 8
	for _, scenario := range filter.Scenarios() {
		id += m[scenario].Info().ID[:digitsPerModel]
	}
	return id
}

// corrected returns the models with their identity estimates corrected by some judged rows.
func (m Models) corrected(watch *filter.Watchlist, rows []store.Row) (Models, error) {
	var judged []filter.Judged
	for _, row := range rows {
		if row.Observation != nil {
			judged = append(judged, filter.Judged{Observation: row.Observation, Level: *row.Level})
		}
	}
	corrected := Models{}
	for scenario, model := range m {
		var err error
		corrected[scenario], err = model.Corrected(watch, judged)
		if err != nil {
			return nil, err
		}
	}
	return corrected, nil
}

// activeModels are the models that score rows at one moment. They are replaced whole, and never changed.
type activeModels struct {
	trained Models
	// corrected are the trained models, corrected by all the judgments that existed when they came into use.
	corrected Models
	// byEntity replaces corrected for each entity that has been judged since.
	byEntity map[string]Models
}

// of returns the models that score an entity's rows.
func (a *activeModels) of(entity string) Models {
	if own, found := a.byEntity[entity]; found {
		return own
	}
	return a.corrected
}

// inGroups calls score once for each group of observations that share their models. The results keep the observations' order.
func inGroups[T any](active *activeModels, observations []filter.Observation, score func(Models, []filter.Observation) []T) []T {
	positions := map[*filter.Model][]int{}
	for i := range observations {
		central := active.of(observations[i].Entity)[filter.Central]
		positions[central] = append(positions[central], i)
	}
	results := make([]T, len(observations))
	for _, group := range positions {
		part := make([]filter.Observation, len(group))
		for k, i := range group {
			part[k] = observations[i]
		}
		for k, result := range score(active.of(part[0].Entity), part) {
			results[group[k]] = result
		}
	}
	return results
}

// score scores observations in both scenarios.
func (a *activeModels) score(watch *filter.Watchlist, observations []filter.Observation) []store.Scores {
	id := a.trained.id()
	centralCutoff, relevantCutoff := a.trained[filter.Central].Info().Cutoff, a.trained[filter.CentralRelevant].Info().Cutoff
	return inGroups(a, observations, func(models Models, part []filter.Observation) []store.Scores {
		central, relevant := models[filter.Central].ScoreAll(watch, part), models[filter.CentralRelevant].ScoreAll(watch, part)
		scores := make([]store.Scores, len(part))
		for i := range scores {
			scores[i] = store.Scores{
				Central: central[i].Confidence, Relevant: relevant[i].Confidence, ScoredBy: id,
				// The store applies the desk's own ratings of sources, so this is the model's opinion alone.
				Recommended: central[i].Confidence > centralCutoff,
				Kind:        central[i].Kind, Event: central[i].Event, Sureness: central[i].Identity, Lasting: filter.Lasting(central[i].Kind),
				Uncertainty: learning.Uncertainty(central[i].Confidence, centralCutoff) +
					learning.Uncertainty(relevant[i].Confidence, relevantCutoff),
			}
		}
		return scores
	})
}

// Explain fills in each row's identity estimate, its evidence, and the reasons for its score in a scenario.
func (d *Desk) Explain(rows []store.Row, scenario filter.Scenario) {
	if !d.CanLearn() {
		return
	}
	watch := d.Roster().Watchlist
	explain := func(models Models, part []filter.Observation) []filter.Explanation {
		return models[scenario].ExplainAll(watch, part)
	}
	for i, explanation := range inGroups(d.Learner.active.Load(), observationsOf(rows), explain) {
		rows[i].Reasons, rows[i].Identity, rows[i].Doubt = explanation.Reasons, explanation.Identity, explanation.Doubt
		rows[i].Evidence = explanation.Evidence
	}
}

func observationsOf(rows []store.Row) []filter.Observation {
	observations := make([]filter.Observation, len(rows))
	for i, row := range rows {
		observations[i] = *row.Observation
	}
	return observations
}
