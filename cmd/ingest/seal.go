package main

import (
	"context"

	"github.com/citestream/citestream/internal/app/kafka"
	"github.com/citestream/citestream/internal/app/kafka/broker"
)

type sealCommand struct {
	broker.Flags `embed:""`
}

func (*sealCommand) Help() string {
	return `Gives up the rest of an input that ingest docs did not finish, such as a pipe that cannot be read again. What
it published is scored, workers with --until-end stop, and the topics take a further input under a new --input-name.

Example:

	ingest seal --brokers localhost:9092`
}

func (c *sealCommand) Run(ctx context.Context) error {
	cluster, err := broker.Open(ctx, c.Flags)
	if err != nil {
		return err
	}
	defer cluster.Close()
	return kafka.Seal(ctx, cluster)
}
