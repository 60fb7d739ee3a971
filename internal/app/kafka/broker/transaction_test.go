package broker_test

import (
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/citestream/citestream/internal/app/kafka/broker"
	"github.com/citestream/citestream/internal/app/kafka/kafkatest"
)

func TestOnlyCommittedMessagesAreRead(t *testing.T) {
	_, flags := kafkatest.Start(t)
	c := kafkatest.Create(t, flags, 1)
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	begin := func(p *kgo.Client) { must(p.BeginTransaction()) }
	send := func(p *kgo.Client, value string) {
		must(p.ProduceSync(t.Context(), kgo.StringRecord(value)).FirstErr())
	}
	end := func(p *kgo.Client, how kgo.TransactionEndTry) { must(p.EndTransaction(t.Context(), how)) }
	producer := func(id string) *kgo.Client {
		p, err := kgo.NewClient(kgo.SeedBrokers(flags.Brokers...), kgo.TransactionalID(id), kgo.DefaultProduceTopic(c.Name(broker.Documents)))
		must(err)
		t.Cleanup(p.Close)
		begin(p)
		return p
	}
	a, b := producer("a"), producer("b")
	send(a, "aborted")
	send(b, "one")
	kafkatest.Publish(t, c, broker.Documents, broker.Message{Value: []byte("two")})
	send(a, "aborted")
	end(b, kgo.TryCommit)

	early := c.Reader(broker.Documents, 0)
	defer early.Close()
	if messages, err := early.Next(t.Context()); err != nil || len(messages) > 0 || early.Offset != 0 {
		t.Fatalf("an open transaction gives %v up to offset %d, %v", messages, early.Offset, err)
	}

	end(a, kgo.TryAbort)
	begin(a)
	send(a, "three")
	end(a, kgo.TryCommit)
	begin(a)
	send(a, "aborted")
	end(a, kgo.TryAbort)

	// A worker may take over at any offset, also inside a transaction.
	for offset, want := range []string{"one two three", "one two three", "two three", "three", "three", "three", "three", "", "", ""} {
		reader := c.Reader(broker.Documents, 0)
		reader.Offset = int64(offset)
		var got []string
		must(reader.CatchUp(t.Context(), func(m broker.Message) error {
			got = append(got, string(m.Value))
			return nil
		}))
		if strings.Join(got, " ") != want {
			t.Errorf("from offset %d: got %q, want %q", offset, got, want)
		}
	}
}
