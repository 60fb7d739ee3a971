package job

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"text/tabwriter"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/cutoff"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/evaluation"
	"github.com/citestream/citestream/internal/batching"
	"github.com/citestream/citestream/trec"
)

// outcome holds a pipeline's results, from which the metrics, the report and the summary are written.
type outcome struct {
	*Pipeline
	counts    batching.Counts
	scenarios []scenarioOutcome
}

type scenarioOutcome struct {
	Scenario filter.Scenario `json:"scenario"`
	Model    filter.Info     `json:"model"`
	Rows     int             `json:"rows"`
	// Repeats counts the rows that were dropped because their entity-document pair already had a row.
	Repeats int `json:"repeats"`
	// NotEvaluated says why the run could not be evaluated. Set is then nil.
	NotEvaluated string `json:"not_evaluated,omitempty"`
	*evaluation.Set
}

// nameMatching is the name of the baseline, which accepts every candidate.
const nameMatching = "name matching"

// evaluate evaluates a model's run and the name-matching baseline, and adds the result to the outcome.
func (o *outcome) evaluate(ctx context.Context, model filter.Info, rows []trec.Row, repeats int) error {
	settings := o.testSettings(o.Settings, model.Scenario)
	log := zerolog.Ctx(ctx).With().Str("scenario", string(model.Scenario)).Logger()
	result := scenarioOutcome{Scenario: model.Scenario, Model: model, Rows: len(rows), Repeats: repeats}
	defer func() { o.scenarios = append(o.scenarios, result) }()

	learned, err := evaluation.Evaluate(model.Learner.Title(), &trec.Run{Rows: rows}, o.Judgments, settings, evaluation.DefaultDepths)
	if err != nil { // the models and runs are worth having without test judgments
		result.NotEvaluated = cli.Advise(err)
		log.Warn().Err(err).Msg("the scenario is not evaluated")
		return nil
	}
	for _, warning := range learned.Warnings {
		log.Warn().Msg(warning)
	}
	accepted := slices.Clone(rows)
	for i := range accepted {
		accepted[i].Confidence = trec.MaxConfidence
	}
	baseline, err := evaluation.Evaluate(nameMatching, &trec.Run{Rows: accepted}, o.Judgments, settings, evaluation.DefaultDepths)
	if err != nil {
		return err
	}
	result.Set = &evaluation.Set{Runs: []*evaluation.Run{learned, baseline}}
	result.Runs[0].Choose(model.Cutoff)
	return result.Resample(cutoff.Bootstrap{})
}

func (o *outcome) writeMetrics(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", " ")
	return encoder.Encode(struct {
		Notes     []string          `json:"notes,omitempty"`
		Counts    batching.Counts   `json:"counts"`
		Scenarios []scenarioOutcome `json:"scenarios"`
	}{o.Notes, o.counts, o.scenarios})
}

// describeStream says in one line how much was read.
func (o *outcome) describeStream() string {
	return fmt.Sprintf("%d documents, %d entities, %d candidates; %s",
		o.counts.Documents, len(o.Watch.IDs()), o.counts.Candidates, o.Skipped())
}

func (o *outcome) writeSummary(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, note := range o.Notes {
		fmt.Fprintf(table, "%s\n\n", cli.Wrap(note))
	}
	fmt.Fprintf(table, "%s\n\n", cli.Wrap(o.describeStream()))
	var footnotes []string
	heading := "scenario\tfilter\tbest macro F\tP\tR\tat cutoff\tbest SU\tbest micro F\n"
	for _, s := range o.scenarios {
		if s.Set == nil {
			footnotes = append(footnotes, fmt.Sprintf("%s: not evaluated: %s.", s.Scenario, s.NotEvaluated))
			continue
		}
		for _, run := range s.Runs {
			best := run.Macro
			fmt.Fprintf(table, "%s%s\t%s\t%.3f\t%.3f\t%.3f\t%d\t%.3f\t%.3f\n",
				heading, s.Scenario, run.Name, best.F, best.P, best.R, best.Cutoff, best.SU, run.Micro.F)
			heading = ""
		}
		footnotes = append(footnotes, fmt.Sprintf("Settings: %v. %v.", s.Runs[0].Settings, s.Runs[0].Covered()))
		if warning := s.MacroWarning(); warning != "" {
			footnotes = append(footnotes, fmt.Sprintf("In %s, %s.", s.Scenario, warning))
		}
	}
	fmt.Fprintln(table)
	for _, footnote := range footnotes {
		fmt.Fprintln(table, cli.Wrap(footnote))
	}
	path := func(name string) string { return cli.Printable(filepath.Join(o.Dir, name)) }
	fmt.Fprintf(table, "\nReport\t%s\nMetrics\t%s\n", path(reportName), path(metricsName))
	fmt.Fprintf(table, "Runs\t%s\n\t%s\n", path(runName(filter.Central)), path(runName(filter.CentralRelevant)))
	fmt.Fprintf(table, "Models\t%s\n\t%s\n", path(modelName(filter.Central)), path(modelName(filter.CentralRelevant)))
	fmt.Fprintf(table, "Review\tpipeline review %s\n", cli.Printable(o.Dir))
	return table.Flush()
}
