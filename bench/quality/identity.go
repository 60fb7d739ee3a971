package main

import (
	"context"
	"fmt"

	"github.com/citestream/citestream/bench/internal/recipe"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/identity"
)

// measure is one figure of the built-in models.
type measure struct {
	set, name string
	value     float64
}

// identityBench holds the sets on which the built-in models are measured without judgments.
type identityBench struct {
	data             *recipe.Data
	rows             *recipe.IdentityRows
	headlined, cited *listedSet
	reuters          *benchmark
}

func loadIdentityBench(ctx context.Context, folder string) (b identityBench, err error) {
	b.data, err = recipe.LoadData(ctx, folder)
	if err != nil {
		return b, err
	}
	b.rows, err = b.data.IdentityRows()
	if err != nil {
		return b, err
	}
	b.headlined, err = loadHeadlined(ctx, folder)
	if err != nil {
		return b, err
	}
	b.cited, err = loadCited(ctx, folder)
	if err != nil {
		return b, err
	}
	b.reuters, err = reuters.load(ctx, folder)
	return b, err
}

// models returns the built-in models, or those that their recipe gives with another learner.
func (b identityBench) models(ctx context.Context, learner filter.Learner) (relevant, central *filter.Model, err error) {
	get := filter.Builtin
	if learner != filter.PSVM {
		get = func(scenario filter.Scenario) (*filter.Model, error) {
			return b.data.Train(ctx, scenario, identity.Builtin(), recipe.Options{Learner: learner})
		}
	}
	relevant, err = get(filter.CentralRelevant)
	if err != nil {
		return nil, nil, err
	}
	central, err = get(filter.Central)
	return relevant, central, err
}

func (b identityBench) measure(ctx context.Context, learner filter.Learner) ([]measure, error) {
	namesakes, err := measureNamesakes(ctx, b.data, b.rows, learner)
	if err != nil {
		return nil, err
	}
	relevant, central, err := b.models(ctx, learner)
	if err != nil {
		return nil, err
	}
	headlined, _ := b.headlined.recommended(relevant)
	cited, others := b.cited.recommended(relevant)
	measures := []measure{
		{"namesakes", "Recommendations that are the wrong person", namesakes.wrong},
		{"namesakes", "The right person's pages that are recommended", namesakes.found},
		{"namesakes", "F of identity", namesakes.f},
		{"namesakes", "MAP of identity", namesakes.meanPrecision},
		{"namesakes", "F of identity on the pages after each person's first six", namesakes.restBefore},
		{"namesakes", "The same, with those six judged", namesakes.restAfter},
		{"namesakes", "The share by which that lowers 1 − F", 1 - (1-namesakes.restAfter)/(1-namesakes.restBefore)},
		{"BBC", "Headlined pairs that are recommended", headlined},
		{"BBC", "Recommendations at 990 or more", b.headlined.crowdedTop(relevant)},
		{"BBC", "The same, for Central", b.headlined.crowdedTop(central)},
		{"citations", "Cited pages that are recommended for their article", cited},
		{"citations", "Other pairs that are recommended", others},
	}
	r, err := b.reuters.run(ctx, fixed(relevant, central), b.reuters.testPeriod())
	if err != nil {
		return nil, err
	}
	for _, scenario := range scenarios {
		f, err := b.reuters.figures(r, scenario)
		if err != nil {
			return nil, err
		}
		measures = append(measures,
			measure{"Reuters", "F, " + string(scenario), f.f}, measure{"Reuters", "Calibration error, " + string(scenario), f.ece})
	}
	return measures, nil
}

type identityCommand struct{ dataFlag }

func (c *identityCommand) Run(ctx context.Context) error {
	b, err := loadIdentityBench(ctx, c.Data)
	if err != nil {
		return err
	}
	preferring, err := b.measure(ctx, filter.PSVM)
	if err != nil {
		return err
	}
	plain, err := b.measure(ctx, filter.SVM)
	if err != nil {
		return err
	}
	heading("Set", "Measure", "Built-in PSVM", "As a plain SVM")
	for i, m := range preferring {
		format := "%.3f"
		if m.value > 1 { // a count
			format = "%.0f"
		}
		row(m.set, m.name, fmt.Sprintf(format, m.value), fmt.Sprintf(format, plain[i].value))
	}
	return nil
}

// allCommand is what runs without a command.
type allCommand struct{ dataFlag }

func (c *allCommand) Run(ctx context.Context) error {
	if err := (&identityCommand{c.dataFlag}).Run(ctx); err != nil {
		return err
	}
	return (&resultsCommand{c.dataFlag}).Run(ctx)
}
