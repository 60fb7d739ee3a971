package kafka

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
	"golang.org/x/sync/errgroup"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/kafka/broker"
	"github.com/citestream/citestream/internal/app/kafka/kafkatest"
	"github.com/citestream/citestream/internal/app/kafka/monitor"
	"github.com/citestream/citestream/internal/batching"
	"github.com/citestream/citestream/internal/observe"
	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/trec"
)

// bed is an in-process cluster with a stream to send through it.
type bed struct {
	*testing.T
	fake    *kfake.Cluster
	cluster *broker.Cluster
	worker  *Worker
	model   *filter.Model
	lines   []string
}

var hourly = batching.ReadOptions{Batching: batching.BatchHour}

// newBed invents a stream with bursts, repeated stories, duplicates and late documents.
func newBed(t *testing.T, partitions int) *bed {
	t.Parallel()
	fake, flags := kafkatest.Start(t)
	b := &bed{T: t, fake: fake, cluster: kafkatest.Create(t, flags, partitions)}
	names := []string{"Acme Works", "Borealis Bank", "Cobalt Mining", "Dunmore Ferries", "Nobody"}
	var list []entities.Entity
	for _, name := range names[:4] {
		list = append(list, entities.Entity{ID: strings.ReplaceAll(name, " ", "_"), Name: name})
	}
	watch, err := Identify(filter.NewWatchlist(list))
	b.must(err)
	b.worker = &Worker{
		GroupFlags: broker.GroupFlags{SessionTimeout: 6 * time.Second},
		UntilEnd:   true, Watchlist: Fixed(watch), Metrics: monitor.New("test"),
	}
	random, at := rand.New(rand.NewPCG(1, 1)), time.Date(1987, 3, 1, 0, 0, 0, 0, time.UTC)
	for i := range 300 {
		at = at.Add(time.Duration(random.IntN(20+i%100*2)) * time.Minute)
		late := time.Duration(max(random.IntN(100)-90, 0)) * time.Hour
		b.lines = append(b.lines, fmt.Sprintf(`{"time":%q,"text":"%s agreed to buy %d ships. It will pay %s in cash."}`+"\n",
			at.Add(-late).Format(time.RFC3339), names[random.IntN(5)], random.IntN(9), names[random.IntN(5)]))
		if i%25 == 24 {
			b.lines = append(b.lines, b.lines[i-random.IntN(20)])
		}
	}
	b.train()
	return b
}

// train makes a model that goes by the history, so that a wrong history shows in its scores.
func (b *bed) train() {
	observations := b.observe(b.lines)
	var judgments []trec.Judgment
	for _, o := range observations {
		level := []trec.Level{trec.Neutral, trec.Central}[min(o.Past.LastDay/8, 1)]
		judgments = append(judgments, trec.Judgment{StreamID: o.StreamID, Entity: o.Entity, Level: level})
	}
	options := filter.TrainOptions{Until: time.Date(1990, 1, 1, 0, 0, 0, 0, time.UTC), Learner: "svm", C: []float64{1}, Gamma: []float64{0.02}}
	models, err := filter.Train(b.Context(), b.watch(), observations, judgments, options, filter.Central)
	b.must(err)
	b.model = models[0]
}

func (b *bed) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *bed) watch() *filter.Watchlist { return b.worker.Watchlist.Current().Watchlist }

func (b *bed) file(lines []string) []string {
	return []string{testbed.WriteFile(b, "docs.jsonl", strings.Join(lines, ""))}
}

func (b *bed) observe(lines []string) (all []filter.Observation) {
	_, err := batching.Read(b.Context(), b.watch(), b.file(lines), hourly, func(o []filter.Observation) error {
		all = append(all, o...)
		return nil
	})
	b.must(err)
	return all
}

func (b *bed) ingest(name string, lines []string) error {
	_, err := Ingest{Paths: b.file(lines), ReadOptions: hourly, Name: name, Metrics: b.worker.Metrics}.Run(b.Context(), b.cluster)
	return err
}

func (b *bed) extract(ctx context.Context) error { return b.worker.Extract(ctx, b.cluster) }

func (b *bed) rank(ctx context.Context) error {
	all := func(*filter.Watchlist, string, time.Time) bool { return true }
	return b.worker.Rank(ctx, b.cluster, Ranking{Models: Fixed([]*filter.Model{b.model}), Wanted: all})
}

// finish runs workers to the end. Every score, a repeated one too, must be that of one process.
func (b *bed) finish(workers int, want []filter.Observation) (messages int) {
	b.Helper()
	group, ctx := errgroup.WithContext(b.Context())
	for range workers {
		group.Go(func() error { return b.extract(ctx) })
		group.Go(func() error { return b.rank(ctx) })
	}
	b.must(group.Wait())
	scores := map[string]filter.Score{}
	for _, score := range b.model.ScoreAll(b.watch(), want) {
		scores[score.StreamID+score.Entity] = score
	}
	missing := maps.Clone(scores)
	_, err := ReadScores(b.Context(), b.cluster, ReadFlags{}, func(got Score) error {
		pair := got.StreamID + got.Entity
		delete(missing, pair)
		messages++
		if got.Score != scores[pair] {
			return fmt.Errorf("got %+v, want %+v", got.Score, scores[pair])
		}
		return nil
	})
	b.must(err)
	if len(missing) > 0 {
		b.Fatalf("%d of %d scores are missing", len(missing), len(scores))
	}
	return messages
}

// refuseWrites fails for good the writes that refuse chooses, until restore is called.
// That leaves the topics as a crash at that point would.
func (b *bed) refuseWrites(refuse func(topic string, partition int32) bool) (restore func()) {
	var over atomic.Bool
	b.fake.ControlKey(int16(kmsg.Produce), func(request kmsg.Request) (kmsg.Response, error, bool) {
		b.fake.KeepControl()
		topic := &request.(*kmsg.ProduceRequest).Topics[0]
		response := request.ResponseKind().(*kmsg.ProduceResponse)
		response.Topics = []kmsg.ProduceResponseTopic{{Topic: topic.Topic}}
		// The other partitions of the request are stored.
		topic.Partitions = slices.DeleteFunc(topic.Partitions, func(p kmsg.ProduceRequestTopicPartition) bool {
			refused := !over.Load() && refuse(strings.TrimPrefix(topic.Topic, broker.DefaultPrefix+"."), p.Partition)
			if refused {
				response.Topics[0].Partitions = append(response.Topics[0].Partitions,
					kmsg.ProduceResponseTopicPartition{Partition: p.Partition, ErrorCode: kerr.TopicAuthorizationFailed.Code})
			}
			return refused
		})
		if len(topic.Partitions) > 0 {
			return nil, nil, false
		}
		return response, nil, true
	})
	return func() { over.Store(true) }
}

func TestStagesGiveTheScoresOfOneProcess(t *testing.T) {
	for _, c := range []struct{ partitions, workers int }{{1, 1}, {5, 3}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			b := newBed(t, c.partitions)
			b.must(b.ingest("", b.lines))
			b.finish(c.workers, b.observe(b.lines))
		})
	}
}

func TestKindsAndEventsOutlastARestartOfRank(t *testing.T) {
	b := newBed(t, 2)
	var err error
	b.model, err = filter.Builtin(filter.Central)
	b.must(err)
	var lines []string
	for i, text := range []string{
		"Acme Works has bought Quillon Shipping for $2 billion. The takeover of Quillon Shipping was completed on Monday.",
		"Shares of Borealis Bank rose 0.2 percent in quiet trading.",
		"Acme Works completes $2 billion takeover of Quillon Shipping. It now owns all of Quillon Shipping, the company said.",
		"Acme Works has named Mara Velden as its chief executive.",
	} {
		title, _, _ := strings.Cut(text, ". ")
		lines = append(lines, fmt.Sprintf(`{"time":"2024-05-06T1%d:00:00Z","id":"%[1]d","title":%q,"text":%q}`+"\n", i, title, text))
	}
	// Each call of finish starts new workers, and compares whole scores with those of one process.
	b.must(b.ingest("first", lines[:2]))
	b.finish(1, b.observe(lines[:2]))
	b.must(b.ingest("second", lines[2:]))
	b.finish(1, b.observe(lines))

	type fields struct{ ID, Kind, Event, Story string }
	got := map[string]fields{}
	for _, m := range kafkatest.Messages(t, b.cluster, broker.Scores) {
		var score fields
		b.must(json.Unmarshal(m.Value, &score))
		got[score.ID] = score
	}
	deal, again, role := got["0"], got["2"], got["3"]
	if deal.Kind != "deal" || again.Kind != "deal" || role.Kind != "role" ||
		again.Event != deal.Event || again.Story == deal.Story || role.Event == deal.Event {
		t.Errorf("the scores topic has %+v", got)
	}
}

func TestFailureAtEachWrite(t *testing.T) {
	// The first write to the control topic by rank only describes its model,
	// and its first to each partition of the history only takes that over.
	for topic, allowed := range map[string]int{"candidates": 2, "scores": 1, "history": 3, "control": 1} {
		t.Run(topic, func(t *testing.T) {
			b := newBed(t, 3)
			// More than a history holds, which therefore cannot tell a repeat by itself.
			for i := range observe.Length + 50 {
				b.lines = append(b.lines, fmt.Sprintf(`{"time":"1988-01-01T00:%02d:%02dZ","text":"Acme Works sold %d ships."}`+"\n", i/60, i%60, i))
			}
			// An earlier input, so that there is saved state to go wrong.
			b.must(b.ingest("second", b.halfRanked()))
			restore := b.refuseWrites(func(to string, _ int32) bool {
				if to == topic {
					allowed--
				}
				return allowed < 0
			})
			if b.extract(b.Context()) == nil && b.rank(b.Context()) == nil {
				t.Fatal("no worker failed")
			}
			restore()
			b.finish(1, b.observe(b.lines))
		})
	}
}

func TestFailedCommitsChangeNoScore(t *testing.T) {
	b := newBed(t, 3)
	b.must(b.ingest("", b.lines))
	commits := map[string]int{}
	b.fake.ControlKey(int16(kmsg.OffsetCommit), func(request kmsg.Request) (kmsg.Response, error, bool) {
		b.fake.KeepControl()
		commit := request.(*kmsg.OffsetCommitRequest)
		if commit.Topics[0].Partitions[0].Offset == 0 || commits[commit.Group] >= 3 {
			return nil, nil, false
		}
		commits[commit.Group]++
		return nil, errors.New("the connection breaks"), true
	})
	b.finish(1, b.observe(b.lines))
}

func TestTrainingReadsEitherTopic(t *testing.T) {
	b := newBed(t, 3)
	b.must(b.ingest("", b.lines))
	b.must(b.extract(b.Context()))
	want := map[string]string{}
	for _, o := range b.observe(b.lines) {
		want[o.Entity] += fmt.Sprint(o.StreamID, o.Past)
	}
	for _, topic := range []broker.Topic{broker.Documents, broker.Candidates} {
		got := map[string]string{}
		_, err := Replay{Cluster: b.cluster, Topic: topic}.Observe(b.Context(), b.watch(), nil, func(observations []filter.Observation) error {
			for _, o := range observations {
				got[o.Entity] += fmt.Sprint(o.StreamID, o.Past)
			}
			return nil
		})
		b.must(err)
		if !maps.Equal(got, want) {
			t.Errorf("%s gives other observations than the file", topic)
		}
	}
	other := filter.NewWatchlist(b.watch().Entities()[:1])
	_, err := Replay{Cluster: b.cluster, Topic: broker.Candidates, SameEntities: true}.Observe(b.Context(), other, nil, nil)
	if err == nil || !strings.Contains(err.Error(), "other entities") {
		t.Errorf("candidates of other entities: %v", err)
	}
}

func TestLostRecordsAreAnError(t *testing.T) {
	b := newBed(t, 1)
	b.must(b.ingest("", b.lines))
	b.must(b.fake.DeleteRecords(b.cluster.Name(broker.Documents), 0, 10))
	if err := b.extract(b.Context()); !errors.Is(err, broker.ErrLost) || !strings.Contains(err.Error(), "offsets 0 to 9") {
		t.Fatalf("got %v", err)
	}
	b.worker.AcceptLoss = true
	b.must(b.extract(b.Context()))
}

func TestNewerMessageStopsTheWorker(t *testing.T) {
	b := newBed(t, 1)
	kafkatest.Publish(t, b.cluster, broker.Documents, broker.Message{Value: []byte("?"), Header: []byte(`{"version":3,"batch":"x"}`)})
	if err := b.extract(b.Context()); !errors.Is(err, errNewer) || len(kafkatest.Messages(t, b.cluster, broker.DeadLetters)) > 0 {
		t.Fatalf("got %v", err)
	}
}
