package kafka

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/kafka/broker"
	"github.com/citestream/citestream/internal/observe"
)

// historyPart is one message of the history topic, encoded with gob. Each partition of that topic is a log of numbered
// parts, which hold the histories of the partition's entities.
//
// A save normally appends only the histories that changed. Once those changes are larger than the last snapshot, the
// save is instead a new snapshot of all histories. The control topic says where the latest snapshot starts. So a new
// worker reads at most about twice the live state, however old the stream is and whenever the broker compacts.
//
// Three rules keep a worker that has lost its partition from damaging the log. Each part has its own key, so no write
// replaces another. A worker deletes old parts, and reports a save to the control topic, only after the group has
// confirmed that it still owns the partition. And a new owner first writes an unnumbered part with its generation; any
// later part from an earlier generation is stale.
//
// In version 1 each message was the JSON of a historyV1, with the entity as its key.
type historyPart struct {
	Generation generation
	Number     int64
	// Snapshot is the latest snapshot that is complete once this part is written.
	Snapshot  snapshot
	Histories []savedHistory
}

// generation puts the successive owners of a partition in order. The consumer group's generation number is not enough,
// because it starts again when the brokers forget an idle group. So the offset at which the log ended when the owner
// took over is compared first.
type generation struct {
	LogEnd int64
	Group  int32
}

func (g generation) compare(other generation) int {
	return cmp.Or(cmp.Compare(g.LogEnd, other.LogEnd), cmp.Compare(g.Group, other.Group))
}

// snapshot locates a run of parts that together hold all of a partition's histories.
type snapshot struct {
	// First is the number of the snapshot's first part, which is at or after Offset in the partition.
	Offset, First int64
	Bytes         int
}

type savedHistory struct {
	Entity   string
	Progress progress
	// History is the binary form of a observe.History.
	History []byte
}

type historyV1 struct {
	Entity string `json:"entity"`
	progress
	History observe.History `json:"history"`
}

const (
	// partBytes is the size at which a part is ended and the next begun.
	partBytes = 256 << 10
	// leastSnapshotBytes keeps a small state from being written whole at every save.
	leastSnapshotBytes = 32 << 10
)

// historyLog keeps the histories of one partition's entities in the history topic.
type historyLog struct {
	cluster *broker.Cluster
	broker.Assignment
	observer *filter.Observer
	// saved says which candidates the stored history of each entity holds.
	saved map[string]progress

	generation generation
	lastPart   int64
	snapshot   snapshot
	// bytes is the total size of the messages since the start of the snapshot, and keys are their keys.
	bytes int
	keys  []string
	// needsSnapshot is set if the log has invalid or version 1 messages, or lacks parts. The next save then replaces it
	// all.
	needsSnapshot bool
}

func (l *historyLog) mark() historyMark {
	return historyMark{From: l.snapshot.Offset, Part: l.lastPart}
}

func (l *historyLog) message(part historyPart) (broker.Message, error) {
	var value bytes.Buffer
	part.Generation, part.Snapshot = l.generation, l.snapshot
	err := gob.NewEncoder(&value).Encode(part)
	key := fmt.Sprintf("part/%d.%d/%d", l.generation.LogEnd, l.generation.Group, part.Number)
	l.keys, l.bytes = append(l.keys, key), l.bytes+value.Len()
	return envelope{Version: binaryVersion}.wrap(key, value.Bytes()), err
}

// save stores the histories of the changed entities; now says which candidates they include. It fails if the partition
// has gone to another worker.
func (l *historyLog) save(ctx context.Context, changed map[string]bool, now progress) error {
	for entity := range changed {
		l.saved[entity] = l.saved[entity].max(now)
	}
	expected := l.bytes + l.snapshot.Bytes*len(changed)/max(len(l.saved), 1)
	var replaced []string
	var err error
	if l.needsSnapshot || expected > 2*max(l.snapshot.Bytes, leastSnapshotBytes) {
		replaced, err = l.writeSnapshot(ctx)
	} else if len(changed) > 0 {
		err = l.write(ctx, slices.Collect(maps.Keys(changed)), nil)
	}
	if err == nil {
		err = l.Confirm()
	}
	if err != nil {
		return err
	}
	outbox := l.cluster.Outbox(broker.History)
	for _, key := range replaced {
		outbox.AddTo(l.Partition, broker.Message{Key: []byte(key)})
	}
	return outbox.Flush(ctx)
}

// writeSnapshot stores all histories, and returns the keys of the earlier messages, which can then be deleted.
func (l *historyLog) writeSnapshot(ctx context.Context) (replaced []string, err error) {
	ends, err := l.cluster.Ends(ctx, broker.History)
	if err != nil {
		return nil, err
	}
	replaced, l.keys, l.bytes, l.needsSnapshot = l.keys, nil, 0, false
	return replaced, l.write(ctx, slices.Collect(maps.Keys(l.saved)), &snapshot{Offset: ends[l.Partition], First: l.lastPart + 1})
}

// write stores the entities' histories in one or more parts. If they make up a snapshot, whole says where it starts.
func (l *historyLog) write(ctx context.Context, entities []string, whole *snapshot) error {
	outbox := l.cluster.Outbox(broker.History)
	for more := true; more; {
		l.lastPart++
		part, size := historyPart{Number: l.lastPart}, 0
		for ; len(entities) > 0 && size < partBytes; entities = entities[1:] {
			history, err := l.observer.History(entities[0]).MarshalBinary()
			if err != nil {
				return err
			}
			part.Histories = append(part.Histories, savedHistory{entities[0], l.saved[entities[0]], history})
			size += len(entities[0]) + len(history)
		}
		more = len(entities) > 0
		if whole != nil && !more {
			l.snapshot = snapshot{Offset: whole.Offset, First: whole.First, Bytes: l.bytes + size}
		}
		m, err := l.message(part)
		if err != nil {
			return err
		}
		outbox.AddTo(l.Partition, m)
		if outbox.Full() || !more {
			if err := outbox.Flush(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// historyReader rebuilds the histories from a historyLog, for a worker that has just been given the partition.
type historyReader struct {
	*historyLog
	deadLetters deadLetterWriter
	// latest is the generation of the newest numbered part, which gave the log's lastPart and snapshot.
	latest generation
	// read has the numbers of the parts that were applied, and stale the parts that an earlier owner wrote too late.
	read  map[int64]bool
	stale []historyPart
	// junkKeys are those of the messages that could not be read.
	junkKeys []string
}

// restore records the new owner in the log, and then reads the log from mark, which comes from the control topic.
func (r *historyReader) restore(ctx context.Context, mark historyMark) error {
	ends, err := r.cluster.Ends(ctx, broker.History)
	if err != nil {
		return err
	}
	// A worker that has lost the partition by now must not make its successor's parts look stale.
	if err := r.Confirm(); err != nil {
		return err
	}
	own := generation{LogEnd: ends[r.Partition], Group: r.Generation}
	opening, err := (&historyLog{generation: own}).message(historyPart{})
	if err != nil {
		return err
	}
	outbox := r.cluster.Outbox(broker.History)
	outbox.AddTo(r.Partition, opening)
	if err := outbox.Flush(ctx); err != nil {
		return err
	}
	reader := r.cluster.Reader(broker.History, r.Partition)
	if mark.From <= own.LogEnd { // otherwise the topic was made anew
		reader.Offset = mark.From
	}
	r.read = map[int64]bool{}
	err = reader.CatchUp(ctx, func(m broker.Message) error { return r.take(ctx, m) })
	r.generation, r.lastPart = own, max(r.lastPart, mark.Part)
	return errors.Join(err, r.deadLetters.Flush(ctx))
}

func (r *historyReader) take(ctx context.Context, m broker.Message) error {
	if m.Value == nil {
		return nil
	}
	r.bytes += len(m.Value)
	if len(m.Key) > 0 {
		r.keys = append(r.keys, string(m.Key))
	}
	if err := r.decode(m); err != nil {
		r.needsSnapshot, r.junkKeys = true, append(r.junkKeys, string(m.Key))
		return r.deadLetters.add(ctx, m, err)
	}
	return nil
}

func (r *historyReader) decode(m broker.Message) error {
	e, err := unwrapOwn(m)
	if err != nil {
		return err
	}
	if e.Version < binaryVersion {
		var old historyV1
		if _, err := unwrapJSON(m, &old); err != nil || old.Entity == "" {
			return cmp.Or(err, errors.New("the history names no entity"))
		}
		r.needsSnapshot = true
		r.keep(old.Entity, old.progress, old.History)
		return nil
	}
	var part historyPart
	if err := gob.NewDecoder(bytes.NewReader(m.Value)).Decode(&part); err != nil {
		return fmt.Errorf("the message is no part of a history: %w", err)
	}
	if part.Generation.compare(r.generation) < 0 {
		r.stale = append(r.stale, part)
		return nil
	}
	r.generation = part.Generation
	if part.Number > 0 && cmp.Or(part.Generation.compare(r.latest), cmp.Compare(part.Number, r.lastPart)) > 0 {
		r.latest, r.lastPart, r.snapshot = part.Generation, part.Number, part.Snapshot
	}
	return r.apply(part)
}

func (r *historyReader) apply(part historyPart) error {
	for _, saved := range part.Histories {
		var history observe.History
		if err := history.UnmarshalBinary(saved.History); errors.Is(err, observe.ErrNewerHistory) {
			return fmt.Errorf("%w: %w", err, errNewer)
		} else if err != nil {
			return err
		}
		r.keep(saved.Entity, saved.Progress, history)
	}
	r.read[part.Number] = true
	return nil
}

// keep adopts a stored history, unless the entity already has a more recent one.
func (r *historyReader) keep(entity string, at progress, history observe.History) {
	if at == at.max(r.saved[entity]) {
		r.saved[entity], *r.observer.History(entity) = at, history
	}
}

// check returns an error if histories that were stored are gone. ranked says whether the partition has ever finished a
// batch, according to the control topic.
func (r *historyReader) check(ctx context.Context, watch *Watchlist, ranked bool) error {
	first := max(r.snapshot.First, 1)
	for _, part := range r.stale {
		// A stale part can still be needed: a write that timed out may be stored a second time much later,
		// and compaction then keeps only that late copy.
		if part.Number >= first && part.Number <= r.lastPart && !r.read[part.Number] {
			if err := r.apply(part); err != nil {
				return err
			}
			continue
		}
		zerolog.Ctx(ctx).Warn().Int("partition", r.Partition).Int32("generation", part.Generation.Group).
			Msg("ignored a stale write to the history, by a worker that had lost the partition")
	}
	for number := first; number <= r.lastPart; number++ {
		if !r.read[number] {
			return fmt.Errorf("part %d of the histories is missing or damaged", number)
		}
	}
	for _, key := range r.junkKeys {
		_, watched := watch.Entity(key)
		if _, restored := r.saved[key]; watched && !restored && ranked && r.snapshot.First == 0 {
			return fmt.Errorf("a damaged message has replaced the version 1 history of %s", key)
		}
	}
	return nil
}
