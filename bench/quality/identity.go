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

// model returns the built-in Central+Relevant model, or the one that its recipe gives with another learner.
func (b identityBench) model(ctx context.Context, learner filter.Learner) (*filter.Model, error) {
	if learner == filter.PSVM {
		return filter.Builtin(filter.CentralRelevant)
	}
	return b.data.Train(ctx, filter.CentralRelevant, identity.Builtin(), recipe.Options{Learner: learner})
}

func (b identityBench) measure(ctx context.Context, learner filter.Learner) ([]measure, error) {
	namesakes, err := measureNamesakes(ctx, b.data, b.rows, learner)
	if err != nil {
		return nil, err
	}
	relevant, err := b.model(ctx, learner)
	if err != nil {
		return nil, err
	}
	headlined, _ := b.headlined.recommended(relevant)
	cited, others := b.cited.recommended(relevant)
	harm, err := b.headlined.worstGarbage(relevant)
	if err != nil {
		return nil, err
	}
	measures := []measure{
		{"namesakes", "Recommendations that are the wrong person", namesakes.wrong},
		{"namesakes", "The right person's pages that are recommended", namesakes.found},
		{"namesakes", "F of identity", namesakes.f},
		{"namesakes", "MAP of identity", namesakes.meanPrecision},
		{"namesakes", "F of identity on the pages after each person's first six", namesakes.restBefore},
		{"namesakes", "The same, with those six judged", namesakes.restAfter},
		{"namesakes", "Errors removed by six judgments", 1 - (1-namesakes.restAfter)/(1-namesakes.restBefore)},
		{"BBC", "Headlined pairs that are recommended", headlined},
		{"BBC", "Recommendations at 990 or more", b.headlined.crowdedTop(relevant)},
		{"BBC", "Headlined stories that lose their identity to one Garbage, at worst", harm},
		{"citations", "Cited pages that are recommended for their article", cited},
		{"citations", "Other pairs that are recommended", others},
	}
	r, err := b.reuters.run(ctx, fixed(relevant), b.reuters.testPeriod())
	if err != nil {
		return nil, err
	}
	f, err := b.reuters.figures(r, filter.CentralRelevant)
	return append(measures, measure{"Reuters", "F", f.f}, measure{"Reuters", "Calibration error", f.ece}), err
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
	for _, command := range []interface{ Run(context.Context) error }{
		&vitalCommand{c.dataFlag}, &citedCommand{c.dataFlag}, &preferencesCommand{c.dataFlag},
		&mistakesCommand{c.dataFlag}, &identityCommand{c.dataFlag}, &resultsCommand{c.dataFlag},
	} {
		if err := command.Run(ctx); err != nil {
			return err
		}
	}
	return nil
}
