package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/citestream/citestream/cutoff"
	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/evaluation"
	"github.com/citestream/citestream/trec"
)

// figures are one model's measures on a test period.
type figures struct {
	result               *cutoff.Result
	f, recommendedF, ece float64
}

func (b *benchmark) figures(r *run, scenario filter.Scenario) (figures, error) {
	result, err := b.evaluate(r, scenario)
	if err != nil {
		return figures{}, err
	}
	recommended := result.At(r.models[scenario].Cutoff)
	return figures{
		result, average(b.protocol, result.Macro, result.Micro).F,
		average(b.protocol, recommended.Macro, recommended.Micro).F, result.CalibrationError(),
	}, nil
}

func (b *benchmark) withInterval(result *cutoff.Result) string {
	intervals := cutoff.Bootstrap{}.Intervals(result)
	interval := average(b.protocol, intervals.Macro, intervals.Micro)
	return fmt.Sprintf("%.3f (%.3f–%.3f)", average(b.protocol, result.Macro, result.Micro).F, interval.Low, interval.High)
}

// lead compares two runs on the same samples of documents.
func (b *benchmark) lead(r, baseline *run, scenario filter.Scenario) (cutoff.Difference, error) {
	ours, err := b.evaluate(r, scenario)
	if err != nil {
		return cutoff.Difference{}, err
	}
	theirs, err := b.evaluate(baseline, scenario)
	if err != nil {
		return cutoff.Difference{}, err
	}
	comparison, err := cutoff.Bootstrap{}.Compare(ours, theirs)
	return average(b.protocol, comparison.Macro, comparison.Micro), err
}

// nameMatching accepts every candidate of a run.
func (r *run) nameMatching() *run {
	accepted := &run{r.period, map[filter.Scenario][]trec.Row{}, r.models}
	for scenario, rows := range r.rows {
		for _, row := range rows {
			row.Confidence = trec.MaxConfidence
			accepted.rows[scenario] = append(accepted.rows[scenario], row)
		}
	}
	return accepted
}

type resultsCommand struct{ dataFlag }

// entry is a system's run on a set's test period.
type entry struct {
	*benchmark
	system string
	*run
}

func (c *resultsCommand) Run(ctx context.Context) error {
	both, err := c.loadBoth(ctx)
	if err != nil {
		return err
	}
	var entries []entry
	for _, b := range both {
		first := len(entries)
		systems := []system{trained(filter.TrainOptions{}), trained(filter.TrainOptions{Learner: filter.SVM}), builtin}
		for i, name := range []string{"PSVM", "SVM", "built-in"} {
			if name == "built-in" && b.protocol == wikinews { // it was trained on this test period
				continue
			}
			r, err := b.run(ctx, systems[i], b.testPeriod())
			if err != nil {
				return err
			}
			entries = append(entries, entry{b, name, r})
		}
		entries = append(entries, entry{b, "name matching", entries[first].nameMatching()})
	}
	for _, table := range []func([]entry) error{printBest, printCalibration, printByType, printAgainstSVM} {
		if err := table(entries); err != nil {
			return err
		}
	}
	return nil
}

// printRow prints a row whose last cells are those of each scenario in turn.
func (e entry) printRow(labels []string, cells func(filter.Scenario) ([]string, error)) error {
	for _, scenario := range scenarios {
		if e.rows[scenario] == nil {
			continue
		}
		more, err := cells(scenario)
		if err != nil {
			return err
		}
		labels = append(labels, more...)
	}
	row(labels...)
	return nil
}

func printBest(entries []entry) error {
	heading("Set", "Filter", "Central+Relevant", "Central")
	for _, e := range entries {
		err := e.printRow([]string{e.name, e.system}, func(scenario filter.Scenario) ([]string, error) {
			result, err := e.evaluate(e.run, scenario)
			if err != nil {
				return nil, err
			}
			return []string{e.withInterval(result)}, nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func printCalibration(entries []entry) error {
	heading("Set", "Model", "C+R: cutoff", "F there", "calibration error", "Central: cutoff", "F there", "calibration error")
	for _, e := range entries {
		if e.system != "PSVM" && e.system != "built-in" {
			continue
		}
		err := e.printRow([]string{e.name, e.system}, func(scenario filter.Scenario) ([]string, error) {
			f, err := e.figures(e.run, scenario)
			return []string{fmt.Sprint(e.models[scenario].Cutoff), fmt.Sprintf("%.3f", f.recommendedF), fmt.Sprintf("%.3f", f.ece)}, err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func printByType(entries []entry) error {
	heading("Type", "Filter", "C+R: entities", "F", "Central: entities", "F")
	for _, kind := range []entities.Type{entities.Location, entities.Person, entities.Organisation} {
		for _, e := range entries {
			ids := slices.DeleteFunc(e.watch.IDs(), func(id string) bool {
				entity, _ := e.watch.Entity(id)
				return entity.Type != kind
			})
			if len(ids) == 0 || e.system == "SVM" {
				continue
			}
			err := e.printRow([]string{string(kind), e.system}, func(scenario filter.Scenario) ([]string, error) {
				result, err := e.evaluate(e.run, scenario, ids...)
				if err != nil {
					return nil, err
				}
				return []string{fmt.Sprint(len(result.Entities)), e.withInterval(result)}, nil
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func printAgainstSVM(entries []entry) error {
	heading("Set", "C+R: pairs chosen", "PSVM minus SVM", "Central: pairs chosen", "PSVM minus SVM")
	for i, e := range entries {
		if e.system != "PSVM" {
			continue
		}
		err := e.printRow([]string{e.name}, func(scenario filter.Scenario) ([]string, error) {
			d, err := e.lead(e.run, entries[i+1].run, scenario)
			sampling := e.models[scenario].Params.Sampling
			pairs := fmt.Sprintf("%d %s", sampling.Count, sampling.Sampler)
			if sampling.WithinGroup {
				pairs += ", within entities"
			}
			return []string{pairs, fmt.Sprintf("%+.3f (%+.3f to %+.3f), %s", d.F, d.Low, d.High, evaluation.Verdict(d))}, err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
