// Package review fills a desk with rows that were found elsewhere: by a finished run, or by the workers of a Kafka scores topic.
package review

import (
	"context"
	"io"
	"sync"
	"time"

	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/app/job"
	"github.com/citestream/citestream/stream"
)

// runSetting holds the stamp of the run that the database contains. Older versions
// used another name, so their databases are filled again, this time with the text.
const runSetting = "run_with_text"

// loadChunk is the number of rows and documents of a run that are stored in one transaction.
const loadChunk = 5000

// Finished is the desk of pipeline review over the folder of a finished run.
type Finished struct {
	*desk.Desk
	Results *Results
	// Next is set if Run has ended because another run was written to the folder.
	Next *job.Review

	run *job.Review
}

// OpenRun opens a database, and loads a run into it unless it holds that run already. The rows of an
// earlier run are replaced. A verdict is kept if this run has the same document and entity, in
// either period, and is otherwise set aside. Call Close when done.
func OpenRun(ctx context.Context, path string, run *job.Review) (*Finished, error) {
	models := desk.Models{}
	for _, model := range run.Models {
		models[model.Info().Scenario] = model
	}
	d, err := desk.Open(ctx, path, models, nil)
	if err != nil {
		return nil, err
	}
	d.Notes = run.Notes
	r := &Finished{Desk: d, Results: &Results{Inputs: run.Inputs}, run: run}
	var earlier []store.Shelved
	err = r.load(ctx, run)
	if err == nil {
		earlier, err = d.Store.Shelved(ctx)
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	r.Results.Earlier = len(earlier)
	return r, nil
}

// Mode implements desk.Service.
func (*Finished) Mode() desk.Mode { return desk.OverRun }

// Run implements desk.Service.
func (r *Finished) Run(ctx context.Context) {
	ctx, stop := context.WithCancel(ctx)
	var tasks sync.WaitGroup
	tasks.Go(func() { r.Desk.Run(ctx) })
	r.Next = r.run.AwaitNext(ctx)
	stop()
	tasks.Wait()
}

// load needs no lock, because nothing else uses the desk yet. The run's stamp is cleared in the first transaction
// and set in the last, which alone moves verdicts. So an interrupted load loses nothing, and is repeated.
func (r *Finished) load(ctx context.Context, run *job.Review) error {
	var stamp string
	if err := r.Store.Get(ctx, runSetting, &stamp); err != nil {
		return err
	}
	if stamp == run.Stamp {
		return run.Parts(r.Results.take)
	}
	verdicts, err := r.priorVerdicts(ctx)
	if err != nil {
		return err
	}
	if err := r.UseListByID(ctx, run.Entities); err != nil {
		return err
	}
	watch := r.Roster().Watchlist
	err = r.Store.Update(ctx, func(tx *store.Tx) error {
		tx.Set(runSetting, "")
		for _, id := range watch.IDs() {
			tx.Outdate(id)
		}
		tx.DropUndecidedDocuments()
		return nil
	})
	if err != nil {
		return err
	}
	if err := r.loadParts(ctx, run, verdicts); err != nil {
		return err
	}
	return r.Store.Update(ctx, func(tx *store.Tx) error {
		for _, verdict := range verdicts.restored {
			tx.Restore(verdict)
		}
		for _, id := range watch.IDs() {
			tx.DropOutdated(id)
		}
		tx.SetAside(verdicts.unmatched(func(entity string) bool {
			// A review file of version 1 does not list the training period's pairs, so a watched entity keeps all its verdicts.
			_, watched := watch.Entity(entity)
			return watched && !r.Results.Evaluated()
		}))
		tx.Set(runSetting, run.Stamp)
		return nil
	})
}

// loadParts scores and stores the run's rows, stores its documents, and matches its pairs with the prior verdicts.
func (r *Finished) loadParts(ctx context.Context, run *job.Review, verdicts *priorVerdicts) error {
	progress := cli.StartProgress(ctx, "scoring the run for review")
	defer progress.Stop()
	by := r.Learner.Scorer()
	var docs []*stream.Document
	var rows []store.Row
	commit := func() error {
		defer func() { docs, rows = nil, nil }()
		return r.Store.Update(ctx, func(tx *store.Tx) error {
			for _, doc := range docs {
				tx.AddDocument(store.Item{Document: doc}, time.Now())
			}
			for _, row := range rows {
				tx.PutRow(row)
			}
			return nil
		})
	}
	err := run.Parts(func(part job.ReviewPart) error {
		if part.Document != nil {
			docs = append(docs, part.Document)
		}
		for i, scores := range by.Score(part.Observations) {
			row := desk.NewRow(&part.Observations[i])
			row.Scores = scores
			rows = append(rows, row)
			verdicts.match([2]string{row.StreamID, row.Entity}, true)
		}
		for _, pair := range part.TrainingPairs {
			verdicts.match(pair, false)
		}
		progress.Add(len(part.Observations))
		if err := r.Results.take(part); err != nil {
			return err
		}
		if len(docs)+len(rows) >= loadChunk {
			return commit()
		}
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	return commit()
}

// Export implements desk.Service. The commands read the documents where the run read them.
func (r *Finished) Export(ctx context.Context, out io.Writer) error {
	return r.WriteTraining(ctx, out, r.Results.Inputs, nil)
}
