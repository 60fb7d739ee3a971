package desk

import (
	"context"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/cli"
	"github.com/citestream/citestream/internal/desk/store"
	"github.com/citestream/citestream/internal/job"
)

const runSetting = "run"

// UseRun takes in the results of a pipeline, unless the store has them. The
// rows of an earlier run give way, but for those with a verdict.
func (d *Desk) UseRun(ctx context.Context, run *job.Review) error {
	var stamp string
	if err := d.Store.Get(ctx, runSetting, &stamp); err != nil || stamp == run.Stamp {
		return err
	}
	if err := d.UseList(ctx, run.Entities); err != nil {
		return err
	}
	progress := cli.StartProgress(ctx, "scoring the run for review")
	defer progress.Stop()
	d.work.Lock()
	defer d.work.Unlock()
	watch := d.Roster().Watchlist
	return d.Store.Update(ctx, func(tx *store.Tx) error {
		for _, id := range watch.IDs() {
			tx.Outdate(id)
		}
		err := run.Observations(func(observations []filter.Observation) error {
			for _, row := range d.models.Load().rows(watch, observations) {
				tx.PutRow(row)
			}
			progress.Add(len(observations))
			return ctx.Err()
		})
		for _, id := range watch.IDs() {
			tx.DropOutdated(id)
		}
		tx.Set(runSetting, run.Stamp)
		return err
	})
}
