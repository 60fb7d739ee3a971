package job

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/cutoff"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/cli"
	"github.com/citestream/citestream/internal/evaluation"
	"github.com/citestream/citestream/internal/report"
	"github.com/citestream/citestream/stream"
	"github.com/citestream/citestream/trec"
)

// outcome is what a pipeline found, for the metrics, the report and the summary.
type outcome struct {
	*Pipeline
	counts filter.Counts
	// evidence has the candidates' text, and excerpts that of judged documents, which may be no candidates.
	evidence, excerpts report.Excerpts
	scenarios          []scenarioOutcome
}

type scenarioOutcome struct {
	Scenario filter.Scenario `json:"scenario"`
	Model    filter.Info     `json:"model"`
	Rows     int             `json:"rows"`
	// Repeats counts the rows that were dropped for a pair that had one already.
	Repeats int `json:"repeats"`
	// NotEvaluated says why there is no Set.
	NotEvaluated string `json:"not_evaluated,omitempty"`
	*evaluation.Set
}

// nameMatching is the run that accepts every candidate.
const nameMatching = "name matching"

// learnerNames are the names in the papers.
var learnerNames = map[filter.Learner]string{
	filter.PSVM: "PSVM", filter.SVM: "SVM", filter.RankingSVM: "RankingSVM", filter.SVMPlus: "SVM+", filter.UniversumSVM: "U-SVM", filter.SelfTrainingSVM: "Us-SVM",
}

func (o *outcome) keepJudged(doc *stream.Document, entities []string) {
	for _, entity := range entities {
		if o.InTest(entity, doc.Time) {
			o.excerpts.Add(doc.StreamID, entity, report.Excerpt(doc, entity))
		}
	}
}

// keepEvidence gives the report each candidate's evidence sentence.
func (o *outcome) keepEvidence(observations []filter.Observation) {
	for _, c := range observations {
		if o.InTest(c.Entity, c.Time) {
			o.evidence.Add(c.StreamID, c.Entity, report.Document{ID: c.DocumentID, Title: c.Title, URL: c.URL, Snippet: c.Facts.Evidence.Sentence})
		}
	}
}

func (o *outcome) lookup(streamID, entity string) (report.Document, bool) {
	if doc, ok := o.evidence.Lookup(streamID, entity); ok {
		return doc, true
	}
	return o.excerpts.Lookup(streamID, entity)
}

// evaluate sets a model's run beside name matching.
func (o *outcome) evaluate(ctx context.Context, model filter.Info, rows []trec.Row, repeats int) error {
	settings := o.testSettings(o.Settings, model.Scenario)
	log := zerolog.Ctx(ctx)
	result := scenarioOutcome{Scenario: model.Scenario, Model: model, Rows: len(rows), Repeats: repeats}
	defer func() { o.scenarios = append(o.scenarios, result) }()

	learned, err := cutoff.Evaluate(rows, o.Judgments, settings)
	if err != nil { // the models and runs are worth having without test judgments
		result.NotEvaluated = err.Error()
		log.Warn().Msgf("%s is not evaluated: %v", model.Scenario, err)
		return nil
	}
	for _, warning := range learned.Warnings {
		log.Warn().Msgf("%s: %s", model.Scenario, warning)
	}
	accepted := slices.Clone(rows)
	for i := range accepted {
		accepted[i].Confidence = trec.MaxConfidence
	}
	matched, err := cutoff.Evaluate(accepted, o.Judgments, settings)
	if err != nil {
		return err
	}
	result.Set = &evaluation.Set{Runs: []*evaluation.Run{
		evaluation.NewRun(learnerNames[model.Learner], learned), evaluation.NewRun(nameMatching, matched),
	}}
	result.Runs[0].Choose(model.Cutoff)
	return result.Resample(cutoff.Bootstrap{})
}

func (o *outcome) writeMetrics(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", " ")
	return encoder.Encode(struct {
		Notes     []string          `json:"notes,omitempty"`
		Counts    filter.Counts     `json:"counts"`
		Scenarios []scenarioOutcome `json:"scenarios"`
	}{o.Notes, o.counts, o.scenarios})
}

func (o *outcome) stream() string {
	return fmt.Sprintf("%d documents, %d entities, %d candidates; %s", o.counts.Documents, len(o.Watch.Entities()), o.counts.Candidates, o.Skipped())
}

func (o *outcome) writeReport(w io.Writer) error {
	period := "each entity's own"
	if !o.Options.Until.IsZero() {
		period = "before " + o.Options.Until.Format(time.RFC3339)
	}
	page := report.Page{
		Title: "citestream report", Notes: slices.Clone(o.Notes), Lookup: o.lookup,
		Facts: []report.Fact{{Label: "Stream", Value: o.stream()}, {Label: "Training period", Value: period}},
	}
	for _, s := range o.scenarios {
		if s.Set == nil {
			page.Notes = append(page.Notes, fmt.Sprintf("%s is not evaluated: %s.", s.Scenario, s.NotEvaluated))
			continue
		}
		training := s.Model.Training
		page.Sections = append(page.Sections, report.Section{Set: s.Set, Notes: []string{fmt.Sprintf(
			"The model is %s. It learned from %d judged candidates, %d of them positive; %d more judged positives had no candidate.",
			describeModel(s.Model), training.Rows, training.Positives, training.MissedPositives)}})
	}
	return page.Write(w)
}

func (o *outcome) writeSummary(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, note := range o.Notes {
		fmt.Fprintf(table, "%s\n\n", note)
	}
	fmt.Fprintf(table, "%s\n\n", o.stream())
	var remarks []string
	heading := "scenario\tfilter\tbest macro F\tP\tR\tat cutoff\tbest SU\tbest micro F\n"
	for _, s := range o.scenarios {
		if s.Set == nil {
			remarks = append(remarks, fmt.Sprintf("%s: not evaluated: %s.", s.Scenario, s.NotEvaluated))
			continue
		}
		for _, run := range s.Runs {
			best := run.Macro
			fmt.Fprintf(table, "%s%s\t%s\t%.3f\t%.3f\t%.3f\t%d\t%.3f\t%.3f\n", heading, s.Scenario, run.Name, best.F, best.P, best.R, best.Cutoff, best.SU, run.Micro.F)
			heading = ""
		}
		remarks = append(remarks, fmt.Sprintf("Settings: %v. %v.", s.Runs[0].Settings, s.Runs[0].Coverage.Entities))
	}
	fmt.Fprintln(table)
	for _, remark := range remarks {
		fmt.Fprintln(table, cli.Printable(remark))
	}
	path := func(name string) string { return cli.Printable(filepath.Join(o.Dir, name)) }
	fmt.Fprintf(table, "\nReport\t%s\nMetrics\t%s\n", path(reportName), path(metricsName))
	fmt.Fprintf(table, "Runs\t%s, %s\n", path(runName(filter.Central)), path(runName(filter.CentralRelevant)))
	fmt.Fprintf(table, "Models\t%s, %s\n", path(modelName(filter.Central)), path(modelName(filter.CentralRelevant)))
	fmt.Fprintf(table, "Review\tpipeline review %s\n", cli.Printable(o.Dir))
	return table.Flush()
}
