package job

import (
	"cmp"
	"context"
	"io"
	"path/filepath"

	"github.com/citestream/citestream/cutoff"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/batching"
	"github.com/citestream/citestream/internal/plumbing/atomicfile"
	"github.com/citestream/citestream/stream"
	"github.com/citestream/citestream/trec"
)

// Transport moves a pipeline's observations, within the process or over Kafka. Observe supplies them for training, and
// Score then scores them without reading the input again.
type Transport interface {
	ObservationReader
	// Score passes each model's scores to emit, in calls that do not overlap.
	// It may leave out the training period's.
	Score(ctx context.Context, watch *filter.Watchlist, models []*filter.Model, emit func(filter.Score) error) error
}

// Pipeline is the work of pipeline run.
type Pipeline struct {
	*Training
	// Settings say how to evaluate. The scenario and the test period are filled in for each run.
	Settings cutoff.Settings
	Dir      string
	RunFlags
	// Notes stand at the top of the summary and the report.
	Notes []string
	// Skipped returns a sentence on the skipped records. It is called once the stream has been read.
	Skipped func() string
	// MissingFeatures, if set, gives a note on the user's own features once the stream is read.
	MissingFeatures func() string
	// Inputs say how the documents were read, for commands that the review page suggests.
	Inputs Inputs

	review *reviewWriter
}

// KeepText saves a document for the review page, if it falls in any entity's test period. Use it as
// ReadOptions.OnNamed.
func (p *Pipeline) KeepText(doc *stream.Document) { p.review.addDocument(doc) }

// Run trains, scores and evaluates both scenarios, writes the files into Dir,
// and the summary to out.
func (p *Pipeline) Run(ctx context.Context, transport Transport, out io.Writer) error {
	var pending outputs
	defer pending.discard()
	// The files are created first, so that a folder that cannot be written costs no training.
	files, err := p.createFiles(&pending)
	if err != nil {
		return err
	}
	p.review, err = p.startReview(files[reviewName])
	if err != nil {
		return err
	}
	defer p.review.compressed.Close()

	models, counts, err := p.train(ctx, transport)
	if err != nil {
		return err
	}

	runs := map[filter.Scenario]*Run{}
	for _, scenario := range filter.Scenarios() {
		runs[scenario] = NewRun()
		defer runs[scenario].Reset()
	}
	if err := p.scoreTestPeriod(ctx, transport, models, runs); err != nil {
		return err
	}

	result := &outcome{Pipeline: p, counts: counts}
	truth := &Truth{Judgments: p.Judgments}
	for _, model := range models {
		info := model.Info()
		run := runs[info.Scenario]
		rows, err := p.writeModelAndRun(files, model, run)
		if err != nil {
			return err
		}
		if err := result.evaluate(ctx, info, rows, run.Repeats); err != nil {
			return err
		}
		truth.Runs = append(truth.Runs, ReviewedRun{info.Scenario, p.testSettings(p.Settings, info.Scenario), rows})
	}

	if err := p.writeReports(ctx, files, result, truth, models); err != nil {
		return err
	}
	if err := pending.commit(); err != nil {
		return err
	}
	return result.writeSummary(out)
}

// outputFiles holds a pipeline's files by their names in Dir.
type outputFiles map[string]*atomicfile.File

// createFiles opens every output file. None appears in Dir until pending is committed.
func (p *Pipeline) createFiles(pending *outputs) (outputFiles, error) {
	files := outputFiles{}
	for _, name := range outputNames() {
		file, err := pending.create(filepath.Join(p.Dir, name))
		if err != nil {
			return nil, err
		}
		files[name] = file
	}
	return files, nil
}

// train reads the stream once and fits a model for each scenario. While it reads,
// it saves the observations and the judged documents for the review page.
func (p *Pipeline) train(ctx context.Context, reader ObservationReader) ([]*filter.Model, batching.Counts, error) {
	var languages LanguageCheck
	counts, err := p.Gather(ctx, reader, Hooks{
		JudgedDocument: func(doc *stream.Document, _ []string) { p.review.addDocument(doc) },
		Observations: func(observations []filter.Observation) error {
			languages.Count(observations)
			return p.review.add(observations)
		},
	})
	if err != nil {
		return nil, counts, err
	}
	if p.MissingFeatures != nil && p.MissingFeatures() != "" {
		p.Notes = append(p.Notes, p.MissingFeatures())
	}
	models, err := p.Fit(ctx, filter.Scenarios()...)
	if err != nil {
		return nil, counts, err
	}
	languages.Warn(ctx, models[0].Info())
	return models, counts, nil
}

// scoreTestPeriod adds each score of the test period to its scenario's run.
func (p *Pipeline) scoreTestPeriod(ctx context.Context, transport Transport, models []*filter.Model, runs map[filter.Scenario]*Run) error {
	return transport.Score(ctx, p.Watch, models, func(score filter.Score) error {
		if !p.InTest(score.Entity, score.Time) {
			return nil
		}
		return runs[score.Scenario].Add(score.Row())
	})
}

// writeModelAndRun writes one scenario's two files, and returns the run's rows as they were written.
func (p *Pipeline) writeModelAndRun(files outputFiles, model *filter.Model, run *Run) ([]trec.Row, error) {
	info := model.Info()
	var rows []trec.Row
	modelErr := model.Encode(files[modelName(info.Scenario)])
	runErr := run.Write(files[runName(info.Scenario)], p.RunFlags, info, func(row trec.Row) { rows = append(rows, row) })
	return rows, cmp.Or(modelErr, runErr)
}

// writeReports completes the review file, and writes the metrics and the HTML report.
func (p *Pipeline) writeReports(ctx context.Context, files outputFiles, result *outcome, truth *Truth, models []*filter.Model) error {
	if err := p.review.finish(truth); err != nil {
		return err
	}
	metricsErr := result.writeMetrics(files[metricsName])
	reportErr := result.writeReport(files[reportName], files[reviewName], truth, models)
	return cmp.Or(metricsErr, reportErr, ctx.Err())
}

const (
	metricsName = "metrics.json"
	reportName  = "report.html"
)

func runName(scenario filter.Scenario) string   { return string(scenario) + ".run.gz" }
func modelName(scenario filter.Scenario) string { return string(scenario) + ".model" }

// outputNames are in the order in which the files appear. The review file is last, as a running review loads the folder when it changes.
func outputNames() []string {
	names := []string{reportName, metricsName}
	for _, scenario := range filter.Scenarios() {
		names = append(names, runName(scenario), modelName(scenario))
	}
	return append(names, reviewName)
}
