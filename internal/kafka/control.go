package kafka

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/kafka/broker"
)

// note is a message of the control topic. One of its fields is set.
type note struct {
	Claim  *claimNote   `json:"claim,omitempty"`
	Input  *inputNote   `json:"input,omitempty"`
	Ranked *rankedNote  `json:"ranked,omitempty"`
	Model  *filter.Info `json:"model,omitempty"`
}

// place is a document's number, and its batch's.
type place struct {
	Seq   int64 `json:"seq"`
	Batch int64 `json:"batch"`
}

// claimNote asks for the numbers that follow a batch. The first in the topic gets
// them: rank would drop a second input's documents as repeats of the first's.
type claimNote struct {
	After int64  `json:"after"`
	Name  string `json:"name"`
	// First is the digest of the first document, which tells apart inputs of one name.
	First string `json:"first"`
}

// inputNote says how far ingest is with one input. It is written before the
// documents, so that a second run can check all that may have been published.
type inputNote struct {
	Name string `json:"name"`
	// After is where the input before this one ended.
	After place `json:"after"`
	// Documents up to Stored are in the topic, and those up to Sent may be.
	Stored int64 `json:"stored"`
	Sent   place `json:"sent"`
	// Digest covers this input's documents up to Sent, and their batches.
	Digest string `json:"digest"`
	// Ends are the documents topic's end offsets, once the input is all there.
	Ends []int64 `json:"ends,omitempty"`
}

func (n *inputNote) ended() bool { return n != nil && n.Ends != nil }

// rankedNote says that a partition's scores and histories are stored up to a batch.
type rankedNote struct {
	Partition int   `json:"partition"`
	Batch     int64 `json:"batch"`
	// Scenarios are those that the worker had models for.
	Scenarios []filter.Scenario `json:"scenarios,omitempty"`
}

// key has all that must outlast compaction.
func (n note) key() string {
	switch {
	case n.Claim != nil:
		return fmt.Sprintf("claim/%d/%s/%s", n.Claim.After, n.Claim.First, n.Claim.Name)
	case n.Input != nil:
		return "input/" + n.Input.Name
	case n.Ranked != nil:
		return fmt.Sprintf("ranked/%d/%v", n.Ranked.Partition, n.Ranked.Scenarios)
	}
	return "model/" + n.Model.ID
}

func (n note) write(ctx context.Context, c *broker.Cluster) error {
	m, err := envelope{}.wrapJSON(n.key(), n)
	if err != nil {
		return err
	}
	outbox := c.Outbox(broker.Control)
	outbox.Add(m)
	return outbox.Flush(ctx)
}

// control is what the control topic has said so far.
type control struct {
	cluster *broker.Cluster
	reader  *broker.Reader
	claims  map[int64]claimNote
	inputs  map[string]*inputNote
	// last is the input that was begun last, or nil.
	last   *inputNote
	ranked map[int]int64
	Scoring
}

// Scoring describes what the rank workers have scored with.
type Scoring struct {
	// Models are all that they have had, the latest last.
	Models []filter.Info
	// scenarios has each combination that some batch was scored for.
	scenarios [][]filter.Scenario
}

// Lacks reports whether a worker closed batches without a model for the scenario.
func (s *Scoring) Lacks(scenario filter.Scenario) bool {
	return slices.ContainsFunc(s.scenarios, func(had []filter.Scenario) bool { return !slices.Contains(had, scenario) })
}

func (s *Scoring) addScenarios(scenarios []filter.Scenario) {
	known := slices.ContainsFunc(s.scenarios, func(had []filter.Scenario) bool { return slices.Equal(had, scenarios) })
	if !known && len(scenarios) > 0 {
		s.scenarios = append(s.scenarios, scenarios)
	}
}

func readControl(ctx context.Context, c *broker.Cluster) (*control, error) {
	state := &control{
		cluster: c, reader: c.Reader(broker.Control, 0),
		claims: map[int64]claimNote{}, inputs: map[string]*inputNote{}, ranked: map[int]int64{},
	}
	return state, state.refresh(ctx)
}

func (c *control) refresh(ctx context.Context) error {
	return c.reader.CatchUp(ctx, func(m broker.Message) error {
		var n note
		if _, err := unwrapJSON(m, &n); err != nil {
			return at(c.cluster, broker.Control, m, err)
		}
		c.apply(n)
		return nil
	})
}

// apply ignores a note that goes back, as one from a retry or a second ingest may.
func (c *control) apply(n note) {
	switch {
	case n.Claim != nil:
		if _, taken := c.claims[n.Claim.After]; !taken {
			c.claims[n.Claim.After] = *n.Claim
		}
	case n.Input != nil:
		if old := c.inputs[n.Input.Name]; old.ended() || old != nil && old.Sent.Seq > n.Input.Sent.Seq {
			return
		}
		if c.inputs[n.Input.Name] = n.Input; c.last == nil || n.Input.After.Batch >= c.last.After.Batch {
			c.last = n.Input
		}
	case n.Ranked != nil:
		c.ranked[n.Ranked.Partition] = max(c.ranked[n.Ranked.Partition], n.Ranked.Batch)
		c.addScenarios(n.Ranked.Scenarios)
	case n.Model != nil:
		c.Models = append(c.Models, *n.Model)
	}
}

// claim fails if another input has asked for the same numbers first.
func (c *control) claim(ctx context.Context, claim claimNote) error {
	if _, taken := c.claims[claim.After]; !taken {
		if err := (note{Claim: &claim}).write(ctx, c.cluster); err != nil {
			return err
		}
		if err := c.refresh(ctx); err != nil {
			return err
		}
	}
	if first := c.claims[claim.After]; first != claim {
		return fmt.Errorf("another ingest, of the input named %q, began first, so none of this input is in %s: "+
			"run it again once that one has finished, or use a new --topic-prefix", first.Name, c.cluster.Name(broker.Documents))
	}
	return nil
}

const pollInterval = 200 * time.Millisecond

// await refreshes until done holds. A long wait is logged, unless whom is empty.
func (c *control) await(ctx context.Context, whom string, done func() (bool, error)) error {
	remind := time.Now().Add(10 * time.Second)
	for {
		if ok, err := done(); ok || err != nil {
			return err
		}
		if whom != "" && time.Now().After(remind) {
			zerolog.Ctx(ctx).Info().Str("prefix", c.cluster.Prefix()).Msg("waiting for " + whom)
			remind = time.Now().Add(time.Minute)
		}
		if err := sleep(ctx, pollInterval); err != nil {
			return err
		}
		if err := c.refresh(ctx); err != nil {
			return err
		}
	}
}

func (c *control) allIngested() (bool, error) { return c.last.ended(), nil }

func (c *control) allExtracted(ctx context.Context) (bool, error) {
	if !c.last.ended() {
		return false, nil
	}
	committed, err := c.cluster.Committed(ctx, broker.Documents)
	if err == nil && len(committed) != len(c.last.Ends) {
		err = fmt.Errorf("the input went to %d partitions, and now there are %d: use a new --topic-prefix", len(c.last.Ends), len(committed))
	}
	for partition, offset := range committed {
		if err != nil || offset < c.last.Ends[partition] {
			return false, err
		}
	}
	return true, nil
}

func (c *control) allRanked() (bool, error) {
	for partition := range c.cluster.Partitions(broker.Candidates) {
		if !c.last.ended() || c.ranked[partition] < c.last.Sent.Batch {
			return false, nil
		}
	}
	return true, nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err()
}
