package job

import (
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/report"
	"github.com/citestream/citestream/internal/plumbing/atomicfile"
	"github.com/citestream/citestream/stream"
	"github.com/citestream/citestream/trec"
)

// reviewAddress is where pipeline review serves its page by default.
const reviewAddress = "http://127.0.0.1:8080"

// writeReport writes the HTML report. It reads the documents that the report quotes back from the finished review file,
// so that no text has to stay in memory while the stream is read.
func (o *outcome) writeReport(w io.Writer, reviewFile *atomicfile.File, truth *Truth, models []*filter.Model) error {
	period := "each entity's own"
	if !o.Options.Until.IsZero() {
		period = "before " + o.Options.Until.Format(time.RFC3339)
	}
	page := report.Page{
		Title: "citestream report", Notes: slices.Clone(o.Notes),
		Facts:  []report.Fact{{Label: "Stream", Value: o.describeStream()}, {Label: "Training period", Value: period}},
		Review: report.Review{Address: reviewAddress, Command: "pipeline review " + o.Dir, Run: truth.ID()}, Entities: o.Watch.Entities(),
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
	documents, observations, err := readShown(reviewFile, page.Shown())
	if err != nil {
		return err
	}
	page.Lookup = func(c report.Case) (report.Details, bool) {
		details := report.Details{Document: documents[c.StreamID]}
		if observation := observations[[2]string{c.StreamID, trec.Key(c.Entity)}]; observation != nil {
			details.Evidence = observation.Facts.Evidence
			at := slices.IndexFunc(models, func(m *filter.Model) bool { return string(m.Info().Scenario) == c.Run.Settings.Scenario() })
			if c.Run.Name != nameMatching {
				details.Reasons = models[at].Explain(o.Watch, observation).Reasons
			}
		}
		return details, details.Document != nil
	}
	return page.Write(w)
}

// readShown finds the errors that the report lists in the review file. It returns their documents by stream id, and
// their observations by stream id and entity.
func readShown(reviewFile *atomicfile.File, shown []report.Case) (map[string]*stream.Document, map[[2]string]*filter.Observation, error) {
	file, err := reviewFile.Reopen()
	if err != nil {
		return nil, nil, err
	}
	review := &Review{file: file}
	defer review.Close()
	if err := review.readStart(); err != nil {
		return nil, nil, err
	}
	documents, observations := map[string]*stream.Document{}, map[[2]string]*filter.Observation{}
	for _, c := range shown {
		documents[c.StreamID], observations[[2]string{c.StreamID, trec.Key(c.Entity)}] = nil, nil
	}
	return documents, observations, review.Parts(func(part ReviewPart) error {
		if doc := part.Document; doc != nil {
			if kept, wanted := documents[doc.StreamID]; wanted && kept == nil {
				documents[doc.StreamID] = doc
			}
		}
		for _, o := range part.Observations {
			key := [2]string{o.StreamID, trec.Key(o.Entity)}
			if kept, wanted := observations[key]; wanted && kept == nil {
				observations[key] = &o
			}
		}
		return nil
	})
}
