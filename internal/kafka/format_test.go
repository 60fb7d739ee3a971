package kafka

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/kafka/broker"
	"github.com/citestream/citestream/internal/kafka/kafkatest"
)

// The fixture has topics as version 1 left them: the first document is scored,
// the second extracted, and the third only published.
func TestGoesOnFromVersion1Topics(t *testing.T) {
	b := newBed(t, 1)
	content, err := os.ReadFile("testdata/topics-v1.jsonl")
	b.must(err)
	for line := range strings.Lines(string(content)) {
		var m struct {
			Topic         broker.Topic
			Key           string
			Header, Value json.RawMessage
		}
		b.must(json.Unmarshal([]byte(line), &m))
		kafkatest.Publish(t, b.cluster, m.Topic, broker.Message{Key: []byte(m.Key), Header: m.Header, Value: m.Value})
	}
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
