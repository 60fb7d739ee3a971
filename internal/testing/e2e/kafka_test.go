package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/kafka"
	"github.com/citestream/citestream/internal/app/kafka/broker"
	"github.com/citestream/citestream/internal/app/kafka/kafkatest"
	"github.com/citestream/citestream/internal/testing/testbed"
)

// These tests use an in-process broker; internal/app/kafka/integration has a real one.

func kafkaFile(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestKafkaCommandsGiveTheFilesOfOneProcess(t *testing.T) {
	t.Parallel()
	_, flags := kafkatest.Start(t)
	want, got, staged := t.TempDir(), t.TempDir(), t.TempDir()
	run := func(program string, args ...string) {
		testbed.Run(t, program, append(args, "--brokers", flags.Brokers[0])...)
	}
	testbed.Run(t, "pipeline", "run", "--out", want)
	run("pipeline", "run", "--out", got)

	sample, model := filepath.Join(want, "sample"), filepath.Join(staged, "central.model")
	entities := "--entities=" + filepath.Join(sample, "entities.jsonl")
	run("ingest", "docs", filepath.Join(sample, "documents.jsonl"), "--partitions", "3")
	run("trainer", "fit", entities, "--judgments", filepath.Join(sample, "judgments.csv"),
		"--train-until", "2024-04-01", "--scenario", "central", "--out", model)
	run("scorer", "extract", entities, "--until-end")
	run("scorer", "rank", entities, "--until-end", "--model", model, "--scenario", "central+relevant")
	run("scorer", "collect", "--scenario", "central", "--since", "2024-04-01", "--out", filepath.Join(staged, "central.run.gz"))
	for _, name := range []string{"central.model", "central.run.gz"} {
		if file := kafkaFile(t, want, name); kafkaFile(t, got, name) != file || kafkaFile(t, staged, name) != file {
			t.Errorf("%s differs", name)
		}
	}
	testbed.Refused(t, 2, "choose one with --scenario", "scorer", "collect", "--out", "run", "--brokers", flags.Brokers[0])
	testbed.Refused(t, 1, "another run's model", "pipeline", "run", "--topic-prefix", "citestream", "--brokers", flags.Brokers[0])
	testbed.Refused(t, 1, "has no topic typo.documents", "scorer", "collect", "--out", "run",
		"--topic-prefix", "typo", "--connect-timeout", "3s", "--brokers", flags.Brokers[0])
}

func TestKafkaSaysWhichScoresAreNotInTheRun(t *testing.T) {
	t.Parallel()
	_, flags := kafkatest.Start(t)
	trained, brokers := t.TempDir(), "--brokers="+flags.Brokers[0]
	testbed.Run(t, "pipeline", "run", "--out", trained)
	entities := "--entities=" + testbed.WriteFile(t, "entities.txt", "Acme Works\n")
	says := func(result testbed.Result, want string) {
		t.Helper()
		if !strings.Contains(result.Stderr, want) {
			t.Errorf("the log lacks %q:\n%s", want, result.Stderr)
		}
	}
	rank := func(args ...string) testbed.Result {
		return testbed.Run(t, "scorer", append([]string{"rank", entities, brokers, "--until-end"}, args...)...)
	}
	add := func(day string) {
		docs := testbed.WriteFile(t, "docs.jsonl", `{"time": "`+day+`", "text": "Acme Works bought ships."}`)
		testbed.Run(t, "ingest", "docs", docs, brokers, "--input-name", day, "--partitions", "1")
		testbed.Run(t, "scorer", "extract", entities, brokers, "--until-end")
	}
	collect := []string{"collect", brokers, "--out", "-", "--scenario"}

	add("2024-05-01")
	rank("--scenario", "central", "--scenario", "central+relevant")
	says(rank("--model", filepath.Join(trained, "central.model")), "this worker did nothing")
	says(testbed.Run(t, "scorer", append(collect, "central")...), "gave none of these scores")

	add("2024-05-02")
	says(rank("--scenario", "central"), "give each worker all the models")
	testbed.Run(t, "scorer", append(collect, "central")...)
	testbed.Refused(t, 1, "scores are missing", "scorer", append(collect, "central+relevant")...)
	says(testbed.Run(t, "scorer", append(collect, "central+relevant", "--accept-loss")...), "scores are missing")
}

// scoreOf publishes a document as another program would, and waits for its score.
func scoreOf(t *testing.T, cluster *broker.Cluster, id, text string) (found kafka.Score) {
	t.Helper()
	document, _ := json.Marshal(map[string]string{"id": id, "url": "https://example.org/" + id, "time": "2024-05-0" + id, "text": text})
	kafkatest.Publish(t, cluster, broker.Documents, broker.Message{Key: []byte(id), Value: document})
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	err := kafka.FollowScores(ctx, cluster, nil, func(scores []kafka.Score, _ kafka.Position) error {
		if i := slices.IndexFunc(scores, func(s kafka.Score) bool { return s.DocumentID == id }); i >= 0 {
			found = scores[i]
			cancel()
		}
		return nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("%s was not scored: %v", id, err)
	}
	return found
}

func TestKafkaWorkersServeReloadAndDrain(t *testing.T) {
	t.Parallel()
	_, flags := kafkatest.Start(t)
	cluster, trained := kafkatest.Create(t, flags, 2), t.TempDir()
	testbed.Run(t, "pipeline", "run", "--out", trained)
	entities, model := testbed.WriteFile(t, "entities.jsonl", `{"name": "Acme Works"}`+"\n"), filepath.Join(t.TempDir(), "model")
	builtin, err := filter.Builtin(filter.Central)
	if err != nil || builtin.Save(model) != nil {
		t.Fatal(err)
	}
	worker := func(args ...string) *kafkatest.Process {
		return kafkatest.Spawn(t, testbed.Command(t, "scorer",
			append(args, "--entities", entities, "--brokers", flags.Brokers[0], "--commit-interval", "1h")...))
	}
	replace := func(path, content string) {
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	extract, rank := worker("extract"), worker("rank", "--model", model, "--explain")

	kafkatest.Publish(t, cluster, broker.Documents, broker.Message{Value: []byte(`{"text": "Acme Works has no time."}`)})
	first := scoreOf(t, cluster, "1", "Acme Works bought two ships.")
	if first.Version != 1 || first.Model != builtin.Info().ID || first.Name != "Acme Works" ||
		first.Evidence == nil || !strings.Contains(first.Evidence.Sentence, "two ships") {
		t.Errorf("the score is %+v", first)
	}
	if !first.Recommended || len(first.Adds) != 1 || first.Adds[0].Sentence != "Acme Works bought two ships." {
		t.Errorf("the score adds %+v", first)
	}

	replace(entities, `{"name": "Borealis Bank"}`+"\n"+`{"name": "Acme Wo`)
	replace(model, kafkaFile(t, trained, "central.model")[:2000])
	extract.AwaitLog("cannot reload " + entities)
	rank.AwaitLog("cannot reload " + model)
	if kept := scoreOf(t, cluster, "2", "Acme Works sold a ship."); kept.Model != first.Model || kept.Entities != first.Entities {
		t.Errorf("broken files changed the score to %+v", kept)
	}

	replace(entities, `{"name": "Borealis Bank"}`+"\n"+`{"name": "Acme Works"}`+"\n")
	replace(model, kafkaFile(t, trained, "central.model"))
	extract.AwaitLog("reloaded " + entities)
	rank.AwaitLog("reloaded " + model)
	if added := scoreOf(t, cluster, "3", "Borealis Bank lent the money."); added.Model == first.Model || added.Name != "Borealis Bank" {
		t.Errorf("after the reload the score is %+v", added)
	}

	kafkatest.Eventually(t, "the metrics count the work", func() bool {
		return extract.Metric("documents_total") == 3 && extract.Metric("candidates_total") == 3 && extract.Metric("rejects_total") == 1 &&
			rank.Metric("scores_total") == 3 && rank.Metric("latency_seconds_count") == 3 && rank.Metric("lag_messages") == 0
	})
	if status, _ := rank.Get("/healthz"); status != http.StatusOK {
		t.Errorf("/healthz gives %d", status)
	}
	if letters := kafkatest.Messages(t, cluster, broker.DeadLetters); len(letters) != 1 ||
		!strings.Contains(string(letters[0].Value), `"reason":"bad time`) {
		t.Errorf("dead letters: %v", letters)
	}

	for topic, process := range map[broker.Topic]*kafkatest.Process{broker.Documents: extract, broker.Candidates: rank} {
		process.Terminate()
		committed, _ := cluster.Committed(t.Context(), topic)
		if ends, err := cluster.Ends(t.Context(), topic); err != nil || !slices.Equal(committed, ends) {
			t.Errorf("%s: committed %v of %v on SIGTERM (%v)", topic, committed, ends, err)
		}
	}
	worker("extract")
	worker("rank")
	if again := scoreOf(t, cluster, "4", "Acme Works bought two ships."); again.Story != first.StreamID {
		t.Errorf("the new worker lost the history: %+v", again)
	}
	if run := testbed.Run(t, "scorer", "collect", "--no-wait", "--out", "-",
		"--brokers", flags.Brokers[0]); strings.Count(run.Stdout, "\n") != 5 {
		t.Errorf("the run is\n%s", run.Stdout)
	}
}

func TestKafkaLogin(t *testing.T) {
	t.Parallel()
	_, flags := kafkatest.Start(t, kfake.EnableSASL(), kfake.Superuser("SCRAM-SHA-512", "reader", "open sesame"))
	docs := testbed.WriteFile(t, "docs.jsonl", `{"time": "2024-05-01", "text": "News."}`)
	args := []string{"docs", docs, "--brokers", flags.Brokers[0], "--sasl", "scram-sha-512", "--sasl-user", "reader", "--sasl-password-file"}
	testbed.Run(t, "ingest", append(args, testbed.WriteFile(t, "password", "\ufeffopen sesame\r\n"))...)
	for _, wrong := range []string{"shut sesame", "shut\tsesame"} {
		result := testbed.Finish(t,
			testbed.Command(t, "ingest", append(args, testbed.WriteFile(t, "password", wrong), "--connect-timeout", "1s")...))
		if result.Exit != 1 || !strings.Contains(result.Stderr, "password") || strings.Contains(result.Stderr, "sesame") {
			t.Errorf("exit %d: %s", result.Exit, result.Stderr)
		}
	}
}

func TestKafkaRefusals(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	closed := listener.Addr().String()
	listener.Close()
	testbed.Refused(t, 1, "no Kafka broker answered at "+closed+" within 200ms",
		"pipeline", "run", "--brokers", closed, "--connect-timeout", "200ms")
	for message, args := range map[string][]string{
		"is not HOST:PORT":         {"--brokers", "127.0.0.1"},
		"--topic-prefix takes":     {"--brokers", closed, "--topic-prefix", "a b"},
		"--partitions must be":     {"--brokers", closed, "--partitions", "0"},
		"CITESTREAM_SASL_PASSWORD": {"--brokers", closed, "--sasl", "plain"},
	} {
		testbed.Refused(t, 2, message, "pipeline", append([]string{"run"}, args...)...)
	}
}
