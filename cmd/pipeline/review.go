package main

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/desk/review"
	"github.com/citestream/citestream/internal/app/desk/web"
	"github.com/citestream/citestream/internal/app/job"
	"github.com/citestream/citestream/internal/app/kafka/broker"
)

type reviewCommand struct {
	Results string       `arg:"" optional:"" help:"The folder that pipeline run wrote (default: out)."`
	Data    string       `placeholder:"DIR" help:"The folder for your judgments (default: that of the results, or desk with --brokers)."`
	Page    web.Flags    `embed:""`
	Kafka   broker.Flags `embed:""`

	expiryFlag      `embed:""`
	cli.EntityFlags `embed:""`
	cli.Problems    `embed:""`
}

func (*reviewCommand) Help() string {
	return "Serves the review page over the test period of a pipeline run or, with --brokers, over the Kafka scores topic. You can " +
		"judge the rows, export the judgments, and browse a run's false positives and misses by entity and cutoff. The topic " +
		"has no profiles, so add --entities to see what their articles already cite." + `

Examples:

	pipeline run && pipeline review
	pipeline review --brokers localhost:9092 --entities entities.jsonl`
}

func (c *reviewCommand) Run(ctx context.Context) error {
	serve := c.overRun
	switch overTopic := len(c.Kafka.Brokers) > 0; {
	case overTopic && c.Results != "":
		return cli.Usagef("give a folder of results or --brokers, not both")
	case overTopic:
		serve = c.overTopic
	case c.ExpireDays != nil:
		return cli.Usagef("--expire-days goes with --brokers; a run's rows do not expire")
	case len(c.Entities) > 0:
		return cli.Usagef("--entities goes with --brokers; a run has its own")
	}
	site, err := c.Page.Bind()
	if err != nil {
		return err
	}
	defer site.Close()
	return serve(ctx, site)
}

func (c *reviewCommand) overRun(ctx context.Context, site *web.Listener) error {
	dir := cmp.Or(c.Results, "out")
	run, err := job.OpenReview(dir)
	for err == nil && run != nil {
		run, err = serveRun(ctx, site, filepath.Join(cmp.Or(c.Data, dir), "review.db"), run)
	}
	return err
}

// serveRun serves a run until the context ends, or until its folder holds another, which it returns.
func serveRun(ctx context.Context, site *web.Listener, database string, run *job.Review) (next *job.Review, err error) {
	defer run.Close()
	d, err := review.OpenRun(ctx, database, run)
	if err != nil {
		return nil, err
	}
	defer d.Close()
	if err := site.Serve(ctx, d, os.Stdout); err != nil || ctx.Err() != nil {
		return nil, err
	}
	zerolog.Ctx(ctx).Info().Msg("the folder holds a new run, which the page now shows")
	return d.Next, nil
}

func (c *reviewCommand) overTopic(ctx context.Context, site *web.Listener) error {
	cluster, err := broker.Open(ctx, c.Kafka)
	if err != nil {
		return err
	}
	defer cluster.Close()
	d, err := review.OpenTopic(ctx, filepath.Join(cmp.Or(c.Data, "desk"), cluster.Name(broker.Scores)+".db"), cluster)
	if err != nil {
		return err
	}
	defer d.Close()
	if err := c.setExpiry(ctx, d.Expiry); err != nil {
		return err
	}
	if len(c.Entities) > 0 {
		list, err := c.Load(ctx, c.Entities, c.Handler(ctx))
		if err != nil {
			return err
		}
		if err := d.UseList(ctx, list); err != nil {
			return err
		}
	}
	return site.Serve(ctx, d, os.Stdout)
}
