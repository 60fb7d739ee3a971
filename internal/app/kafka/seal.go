package kafka

import (
	"context"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/internal/app/kafka/broker"
)

// emptyInput is the name under which an input without documents is recorded, so that the user's own name stays free for
// another try.
const emptyInput = "(empty)"

// Seal ends the input that an ingest left unfinished, with the documents that it has
// published. Workers then score those and reach the end, and a further input can follow.
// Where no ingest has begun, it ends an empty input.
func Seal(ctx context.Context, c *broker.Cluster) error {
	state, err := readSettledControl(ctx, c)
	if err == nil {
		err = state.checkInputs()
	}
	if err != nil {
		return err
	}
	log := zerolog.Ctx(ctx)
	input := state.nextInput(emptyInput)
	claim, claimed := state.claims[input.After.Batch]
	switch {
	case state.last != nil && !state.last.ended():
		input = *state.last
	case claimed: // an ingest died before its first document
		input.Name = claim.Name
	case state.last != nil:
		log.Info().Str("prefix", c.Prefix()).Msg("every input has ended, so there is nothing to seal")
		return nil
	}
	if err := seal(ctx, state, input); err != nil {
		return err
	}
	log.Info().Str("input", input.Name).Int64("documents", input.Stored-input.After.Seq).
		Int64("perhaps_published", input.Sent.Seq-input.Stored).Msg("sealed the input; give the next one a new --input-name")
	return nil
}

func seal(ctx context.Context, state *control, input inputNote) error {
	input.Sealed = true
	out := newPublisher(state, input, nil)
	if input.Name == emptyInput {
		if err := state.claim(ctx, claimNote{After: input.After.Batch, Name: emptyInput}); err != nil {
			return err
		}
	}
	out.marker = envelope{Batch: max(input.Sent.Batch, input.After.Batch+1), Marker: true, End: true}
	return out.flush(ctx)
}
