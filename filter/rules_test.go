package filter_test

import (
	"bytes"
	"math/rand/v2"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/batching"
	"github.com/citestream/citestream/internal/entityid"
	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/stream"
	"github.com/citestream/citestream/trec"
)

func TestAScoreDoesNotDependOnLaterDocuments(t *testing.T) {
	docs, _ := generate(600)
	whole := trainedModel().ScoreAll(watch, observeDocs(t, docs, batching.ReadOptions{}))
	early := trainedModel().ScoreAll(watch, observeDocs(t, docs[:500], batching.ReadOptions{}))
	if len(early) < 500 || !slices.Equal(early, whole[:len(early)]) {
		t.Error("later documents changed earlier scores")
	}

	// One that arrives late is scored as if it had come in its turn.
	inTurn := observeDocs(t, docs[:100], batching.ReadOptions{})
	late := observeDocs(t, append(slices.Concat(docs[:50], docs[51:100]), docs[50]), batching.ReadOptions{Batching: batching.BatchHour})
	of50 := func(list []filter.Observation) []filter.Observation {
		return slices.DeleteFunc(list, func(o filter.Observation) bool { return o.StreamID != docs[50].StreamID })
	}
	if got := of50(late); len(got) == 0 || !reflect.DeepEqual(got, of50(inTurn)) {
		t.Error("a late document saw later ones, or was dropped")
	}
}

func TestAModelLearnsOnlyFromTheTrainingPeriod(t *testing.T) {
	docs, judgments := generate(600)
	observations := observeDocs(t, docs, batching.ReadOptions{})
	if !bytes.Equal(encode(t, train(t, observations, judgments, filter.TrainOptions{Until: until})), encode(t, trainedModel())) {
		t.Error("the test period changed the model")
	}
	if train(t, observations, judgments, filter.TrainOptions{Until: until.Add(time.Hour)}).Info().ID == trainedModel().Info().ID {
		t.Error("a longer training period did not change the model")
	}
}

func TestOneAnswerWhateverTheCoresOrderAndBatches(t *testing.T) {
	docs, judgments := generate(600)
	// Stream ids that come again: with other text, and at another time.
	edited, resent := docs[10], docs[11]
	edited.Text, resent.Time = "Acme, Borel and Corvo.", docs[20].Time
	docs = slices.Insert(slices.Insert(docs, 20, resent), 10, edited)
	shuffled := slices.Clone(docs)
	random := rand.New(rand.NewPCG(2, 2))
	random.Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })

	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var wantModel []byte
	var wantScores []filter.Score
	for _, c := range []struct {
		name  string
		cores int
		docs  []stream.Document
		opts  batching.ReadOptions
	}{
		{"one core", 1, docs, batching.ReadOptions{}},
		{"shuffled, on eight cores", 8, shuffled, batching.ReadOptions{}},
		{"sorted on disk", 3, shuffled, batching.ReadOptions{BatchMemory: 20_000}},
		{"hourly", 2, docs, batching.ReadOptions{Batching: batching.BatchHour}},
	} {
		runtime.GOMAXPROCS(c.cores)
		random.Shuffle(len(judgments), func(i, j int) { judgments[i], judgments[j] = judgments[j], judgments[i] })
		observations := observeDocs(t, c.docs, c.opts)
		model := train(t, observations, judgments, filter.TrainOptions{Until: until})
		file, scores := encode(t, model), model.ScoreAll(watch, observations)
		if wantModel == nil {
			wantModel, wantScores = file, scores
			if len(model.Info().Trials) == 0 {
				t.Fatal("the stream is too short to exercise validation")
			}
		}
		if !bytes.Equal(file, wantModel) || !slices.Equal(scores, wantScores) {
			t.Errorf("%s: another model or other scores", c.name)
		}
	}
}

func TestEntitiesAreIndependent(t *testing.T) {
	load := func(name string) []entities.Entity {
		list, err := entities.Load(t.Context(), []string{testbed.Shared(t, name)}, entities.Options{})
		if err != nil {
			t.Fatal(err)
		}
		return list
	}
	few := filter.NewWatchlist(load("reuters/entities.jsonl"))
	known := entityid.NewIndex(few.IDs())
	others := slices.DeleteFunc(load("wikipedia/profiles.jsonl.gz"), func(e entities.Entity) bool {
		_, listed := known.Find(e.ID)
		return listed
	})
	many := filter.NewWatchlist(append(others, few.Entities()...))

	read := func(w *filter.Watchlist) (kept []filter.Observation, counts batching.Counts) {
		opts := batching.ReadOptions{Batching: batching.BatchHour}
		opts.OnProblem = func(*stream.Problem) error { return nil }
		counts, err := batching.Read(t.Context(), w, []string{testbed.Shared(t, "reuters/documents.jsonl.gz")},
			opts, func(chunk []filter.Observation) error {
				kept = append(kept, slices.DeleteFunc(chunk, func(o filter.Observation) bool {
					_, listed := few.Entity(o.Entity)
					return !listed
				})...)
				return nil
			})
		if err != nil {
			t.Fatal(err)
		}
		return kept, counts
	}
	alone, fewCounts := read(few)
	together, manyCounts := read(many)
	if len(others) < 7900 || manyCounts.Candidates < 2*fewCounts.Candidates {
		t.Fatalf("%d other entities gave %d candidates in all", len(others), manyCounts.Candidates)
	}

	judgments, err := trec.JudgmentReader{}.Read([]string{testbed.Shared(t, "reuters/judgments.tsv")})
	if err != nil {
		t.Fatal(err)
	}
	scores := func(w *filter.Watchlist, observations []filter.Observation) []filter.Score {
		opts := filter.TrainOptions{Until: time.Date(1987, 3, 6, 0, 0, 0, 0, time.UTC)}
		models, err := filter.Train(t.Context(), w, observations, judgments, opts, filter.Central)
		if err != nil {
			t.Fatal(err)
		}
		return models[0].ScoreAll(w, observations)
	}
	if !reflect.DeepEqual(alone, together) || !slices.Equal(scores(few, alone), scores(many, together)) {
		t.Error("other entities changed the observations or the scores")
	}
}

func TestMemoryDoesNotFollowTheStream(t *testing.T) {
	docs, _ := generate(30_000)
	for i := range docs { // so that even the short stream fills the reader's queue
		docs[i].Text += strings.Repeat(" ", 4000)
	}
	short, long := writeDocs(t, docs[:6000]), writeDocs(t, docs)
	model := trainedModel()
	for _, mode := range []batching.Batching{batching.BatchAll, batching.BatchHour} {
		peak := func(paths []string) (most uint64) {
			events := 0
			sample := func(n int) {
				events += n
				if events > 1000 {
					var stats runtime.MemStats
					runtime.GC()
					runtime.ReadMemStats(&stats)
					most, events = max(most, stats.HeapAlloc), 0
				}
			}
			opts := batching.ReadOptions{Batching: mode, BatchMemory: 4 << 20, OnDocument: func(*stream.Document) { sample(1) }}
			_, err := batching.Read(t.Context(), watch, paths, opts, func(chunk []filter.Observation) error {
				sample(len(model.ScoreAll(watch, chunk)))
				return nil
			})
			if err != nil {
				t.Fatal(err)
			}
			return most
		}
		// Holding the long stream's 50,000 candidates would take 50 MB.
		if small, large := peak(short), peak(long); large > small+12<<20 {
			t.Errorf("batch %s: %d MB for the stream, %d MB for five times as much", mode, small>>20, large>>20)
		}
	}
}

func TestEveryRecordIsAccountedFor(t *testing.T) {
	docs, judgments := generate(40)
	paths := writeDocs(t, append(docs, docs[3]))
	content, err := os.ReadFile(paths[0])
	if err != nil {
		t.Fatal(err)
	}
	paths[0] = testbed.WriteFile(t, "bad.jsonl", string(content)+"{broken\n"+`{"title": "Acme has no time"}`+"\n")
	opts := batching.ReadOptions{Batching: batching.BatchHour}
	var lines []int
	opts.OnProblem = func(p *stream.Problem) error {
		lines = append(lines, p.Line)
		return nil
	}
	observations, counts := observed(t, watch, paths, opts)
	repeated := len(watch.Extract(&docs[3]))
	if counts.Documents != 41 || counts.Skipped != 2 || counts.Late != 1 || !slices.Equal(lines, []int{42, 43}) ||
		repeated == 0 || counts.Duplicates != repeated || counts.Candidates != len(judgments)+repeated || len(observations) != len(judgments) {
		t.Errorf("%+v, problems on lines %v, %d observations of %d pairs", counts, lines, len(observations), len(judgments))
	}
}
