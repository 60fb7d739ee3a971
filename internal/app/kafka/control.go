package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/kafka/broker"
)

// control is the state of a topic prefix, built from the notes that have been read from its control topic.
type control struct {
	cluster *broker.Cluster
	reader  *broker.Reader
	// claims has the first claim to follow each batch number, and inputs the latest note of each input, by name.
	claims map[int64]claimNote
	inputs map[string]*inputNote
	// last is the input that was begun last, or nil.
	last *inputNote
	// ranked has the last batch that rank has stored for each partition, and histories says where that partition's
	// histories are.
	ranked    map[int]int64
	histories map[int]historyMark
	// junk has the invalid messages that are not yet in the dead-letter topic. junkKeys has the keys of all invalid
	// messages.
	junk     []junkMessage
	junkKeys map[string]bool
	Scoring
}

// junkMessage is a message of the control topic that is not a valid note.
type junkMessage struct {
	broker.Message
	reason error
}

// Scoring describes what the rank workers have scored with.
type Scoring struct {
	// Models lists every model that a worker has loaded, the latest last.
	Models []filter.Info
	// scenarios has each distinct set of scenarios for which a worker has scored a batch.
	scenarios [][]filter.Scenario
}

// Lacks reports whether some worker finished a batch without a model for the scenario, so that scores are missing.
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
	state := newControl(c)
	return state, state.refresh(ctx)
}

// readSettledControl is readControl for a command that takes over from an ingest that may have died a moment ago. A
// note is readable only once the replicas have it. So it first writes a barrier note: when that write returns, every
// earlier note is readable too.
func readSettledControl(ctx context.Context, c *broker.Cluster) (*control, error) {
	if err := (note{Barrier: true}).write(ctx, c); err != nil {
		return nil, err
	}
	return readControl(ctx, c)
}

func newControl(c *broker.Cluster) *control {
	return &control{
		cluster: c, reader: c.Reader(broker.Control, 0),
		claims: map[int64]claimNote{}, inputs: map[string]*inputNote{}, ranked: map[int]int64{},
		histories: map[int]historyMark{}, junkKeys: map[string]bool{},
	}
}

func (c *control) refresh(ctx context.Context) error {
	defer c.warnOfJunk(ctx, c.reader.Offset)
	return c.reader.CatchUp(ctx, c.take)
}

// awaitNotes applies the next notes. It waits for them for at most pollInterval.
func (c *control) awaitNotes(ctx context.Context) error {
	defer c.warnOfJunk(ctx, c.reader.Offset)
	c.reader.Wait = pollInterval
	messages, err := c.reader.Next(ctx)
	for _, m := range messages {
		err = cmp.Or(err, c.take(m))
	}
	return err
}

func (c *control) take(m broker.Message) error {
	var n note
	_, err := unwrapJSON(m, &n)
	switch {
	case errors.Is(err, errNewer):
		return messageError(c.cluster, broker.Control, m, err)
	case err == nil && n != note{}:
		c.apply(n)
	default:
		c.junk = append(c.junk, junkMessage{m, cmp.Or(err, errors.New("the message is no note of a stage"))})
		c.junkKeys[string(m.Key)] = true
	}
	return nil
}

func (c *control) warnOfJunk(ctx context.Context, from int64) {
	if i := slices.IndexFunc(c.junk, func(m junkMessage) bool { return m.Offset >= from }); i >= 0 {
		zerolog.Ctx(ctx).Warn().Err(messageError(c.cluster, broker.Control, c.junk[i].Message, c.junk[i].reason)).Int("messages", len(c.junk)-i).
			Msg("skipped junk in the control topic")
	}
}

// setAside sends the invalid messages to the dead-letter topic, and writes a note so that later readers do not send
// them again.
func (c *control) setAside(ctx context.Context, letters deadLetterWriter) error {
	if len(c.junk) == 0 {
		return nil
	}
	for _, m := range c.junk {
		if err := letters.add(ctx, m.Message, m.reason); err != nil {
			return err
		}
	}
	if err := letters.Flush(ctx); err != nil {
		return err
	}
	c.junk = nil
	return note{SetAside: c.reader.Offset}.write(ctx, c.cluster)
}

// checkInputs fails if the progress of an input has been lost. That happens when an invalid message has the same key as
// the input's note, because compaction then keeps only the invalid message.
func (c *control) checkInputs() error {
	for key := range c.junkKeys {
		for _, claim := range c.claims {
			if strings.HasPrefix(key+"/", inputKey+claim.Name+"/") && c.inputs[claim.Name] == nil {
				return fmt.Errorf("junk in %s has replaced the note of how far the input named %q is: workers without --until-end "+
					"still score what is there; for more input, use a new --topic-prefix", c.cluster.Name(broker.Control), claim.Name)
			}
		}
	}
	return nil
}

// nextInput returns the first note of a new input, whose numbering continues from the end of the last input.
func (c *control) nextInput(name string) inputNote {
	var end sequenceNumber
	if c.last != nil {
		end = c.last.Sent
	}
	return inputNote{Name: name, After: end, Stored: end.Seq, Sent: end}
}

func (c *control) apply(n note) {
	switch {
	case n.Claim != nil:
		if _, taken := c.claims[n.Claim.After]; !taken {
			c.claims[n.Claim.After] = *n.Claim
		}
	case n.Input != nil:
		if !n.Input.follows(c.inputs[n.Input.Name]) {
			return
		}
		c.inputs[n.Input.Name] = n.Input
		if c.last == nil || n.Input.After.Batch >= c.last.After.Batch {
			c.last = n.Input
		}
	case n.Ranked != nil:
		c.ranked[n.Ranked.Partition] = max(c.ranked[n.Ranked.Partition], n.Ranked.Batch)
		c.addScenarios(n.Ranked.Scenarios)
		if n.Ranked.History.Part > c.histories[n.Ranked.Partition].Part {
			c.histories[n.Ranked.Partition] = n.Ranked.History
		}
	case n.SetAside > 0:
		c.junk = slices.DeleteFunc(c.junk, func(m junkMessage) bool { return m.Offset < n.SetAside })
	case n.Model != nil:
		c.Models = append(c.Models, *n.Model)
	}
}

// claim reserves the next document and batch numbers for an input. It fails if another input has claimed them first.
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
			"run it again once that one has finished, or after 'ingest seal' if it has died", first.Name, c.cluster.Name(broker.Documents))
	}
	return nil
}

const (
	// pollInterval is the longest that one read of the control topic waits for a new note.
	pollInterval = 200 * time.Millisecond
	// A command that waits for other stages logs so after firstReminder, and then once every reminderInterval.
	firstReminder    = 10 * time.Second
	reminderInterval = time.Minute
)

// await reads new notes until done reports true. During a long wait it logs whom it waits for, unless whom is empty.
func (c *control) await(ctx context.Context, whom string, done func() (bool, error)) error {
	remind := time.Now().Add(firstReminder)
	for {
		if ok, err := done(); ok || err != nil {
			return err
		}
		if err := c.checkInputs(); err != nil {
			return err
		}
		if whom != "" && time.Now().After(remind) {
			zerolog.Ctx(ctx).Info().Str("prefix", c.cluster.Prefix()).Msg("waiting for " + whom)
			remind = time.Now().Add(reminderInterval)
		}
		if err := c.awaitNotes(ctx); err != nil {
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
