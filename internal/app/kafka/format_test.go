package kafka

import (
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/kafka/broker"
	"github.com/citestream/citestream/internal/app/kafka/kafkatest"
	"github.com/citestream/citestream/internal/plumbing/input"
)

func (b *bed) fixture(name string) string {
	file, err := input.Open(filepath.Join("testdata", name))
	b.must(err)
	defer file.Close()
	content, err := io.ReadAll(file)
	b.must(err)
	return string(content)
}

// restoreTopics publishes the messages of a fixture.
func (b *bed) restoreTopics(name string) {
	for line := range strings.Lines(b.fixture(name)) {
		var m struct {
			Topic         broker.Topic
			Partition     int
			Key           string
			Header, Value json.RawMessage
			Binary        []byte
		}
		b.must(json.Unmarshal([]byte(line), &m))
		if m.Value != nil {
			m.Binary = m.Value
		}
		outbox := b.cluster.Outbox(m.Topic)
		outbox.AddTo(m.Partition, broker.Message{Key: []byte(m.Key), Header: m.Header, Value: m.Binary})
		b.must(outbox.Flush(b.Context()))
	}
}

// Each fixture has the topics as that version's programs left them in Apache Kafka. A third of the built-in
// sample is scored, a third extracted, and a third only published. The model is version 1's,
// and the rows are those of that version's scorer run.
func TestTopicsOfEachVersionGiveItsRows(t *testing.T) {
	for _, name := range []string{"sample-v1", "sample-v2"} {
		t.Run(name, func(t *testing.T) {
			b := newBed(t, 2)
			b.restoreTopics(name + ".jsonl.gz")
			list, err := entities.Load(t.Context(), []string{"../sample/entities.jsonl"}, entities.Options{})
			b.must(err)
			watch, err := Identify(filter.NewWatchlist(list))
			b.must(err)
			b.worker.Watchlist = Fixed(watch)
			b.model, err = filter.LoadModel("testdata/sample-v1.model.gz")
			b.must(err)
			b.must(b.extract(t.Context()))
			b.must(b.rank(t.Context()))
			var rows []string
			_, err = ReadScores(t.Context(), b.cluster, ReadFlags{}, func(score Score) error {
				rows = append(rows, fmt.Sprintf("%s\t%s\t%d\n", score.StreamID, score.Entity, score.Confidence))
				return nil
			})
			b.must(err)
			slices.Sort(rows)
			if want := slices.Sorted(strings.Lines(b.fixture(name + ".rows.gz"))); !slices.Equal(rows, want) {
				t.Errorf("got the rows\n%v\nwant\n%v", rows, want)
			}
		})
	}
}

// The fixture has topics as version 1 left them: the first document is scored,
// the second extracted, and the third only published.
func TestGoesOnFromVersion1Topics(t *testing.T) {
	b := newBed(t, 1)
	b.restoreTopics("topics-v1.jsonl")
	b.must(b.extract(t.Context()))
	b.must(b.rank(t.Context()))
	var got []Score
	scoring, err := ReadScores(t.Context(), b.cluster, ReadFlags{}, func(score Score) error {
		got = append(got, score)
		return nil
	})
	b.must(err)
	if models := scoring.Models; len(got) != 3 || len(models) != 2 || got[0].Model != models[0].ID || got[0].Evidence == nil {
		t.Fatalf("scores %+v of the models %+v", got, models)
	}
	// Only the stored history can tell that the others repeat the first one's story.
	if slices.ContainsFunc(got, func(s Score) bool { return s.Entity != "Acme_Works" || s.Story != got[0].StreamID }) {
		t.Errorf("scores %+v", got)
	}
	if letters := kafkatest.Messages(t, b.cluster, broker.DeadLetters); len(letters) > 0 {
		t.Errorf("set aside: %s", letters[0].Value)
	}
}

func TestJunkInPlaceOfAVersion1HistoryIsAnError(t *testing.T) {
	b := newBed(t, 1)
	b.restoreTopics("topics-v1.jsonl")
	b.overwrite(broker.History, "Acme_Works")
	b.must(b.extract(t.Context()))
	b.refused(b.rank(t.Context()), "version 1 history of Acme_Works; go on with --accept-loss")
}
