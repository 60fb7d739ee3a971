package cutoff

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/citestream/citestream/trec"
)

// id is the stream id of a document of the nth day of 1970.
func id(n int) string { return fmt.Sprintf("%d-%032x", n*86400, n) }

func day(n int) time.Time { return time.Unix(int64(n)*86400, 0) }

func row(n int, entity string, confidence int) trec.Row {
	return trec.Row{StreamID: id(n), Entity: entity, Confidence: confidence, Level: trec.Central}
}

func judged(n int, entity string, level trec.Level) trec.Judgment {
	return trec.Judgment{StreamID: id(n), Entity: entity, Level: level}
}

func allEntities() Settings {
	s := Defaults()
	s.RequirePositives = 0
	return s
}

func evaluate(t *testing.T, rows []trec.Row, judgments []trec.Judgment, s Settings) *Result {
	t.Helper()
	r, err := Evaluate(rows, judgments, s)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-9) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

// randomRun has calibrated confidences, repeats, misses and unjudged rows.
func randomRun(random *rand.Rand, documents, entities int) (rows []trec.Row, judgments []trec.Judgment) {
	for n := range documents {
		for range 1 + random.IntN(2) {
			entity, confidence, level := fmt.Sprint("E", random.IntN(entities)), random.IntN(1001), trec.Neutral
			if random.IntN(1000) < confidence {
				level = trec.Central
			}
			if random.IntN(10) > 0 {
				rows = append(rows, row(n, entity, confidence))
			}
			if random.IntN(10) > 0 {
				judgments = append(judgments, judged(n, entity, level))
			}
		}
	}
	return rows, judgments
}

func TestWorkedExample(t *testing.T) {
	judgments := []trec.Judgment{
		judged(1, "A", 2), judged(2, "A", 2), judged(3, "A", 1), judged(4, "A", 2),
		judged(1, "B", 2), judged(2, "B", 2), judged(2, "B", 0),
	}
	rows := []trec.Row{
		row(1, "A", 900), row(2, "A", 100), row(2, "a", 500), row(3, "A", 500), row(9, "A", 999),
		row(1, "B", 301), row(2, "B", 300), row(1, "C", 5),
	}
	r := evaluate(t, rows, judgments, allEntities())

	if got, want := r.At(300).Counts, (Counts{TP: 3, FP: 1, FN: 1, TN: 1}); got != want {
		t.Errorf("counts at 300 are %+v, want %+v", got, want)
	}
	if got, want := r.At(500).Counts, (Counts{TP: 1, FN: 3, TN: 2}); got != want {
		t.Errorf("counts at 500 are %+v, want %+v", got, want)
	}
	near(t, "macro F", r.Macro.F, 5.0/6)
	near(t, "micro F", r.Micro.F, 0.75)
	near(t, "macro SU", r.Macro.SU, 5.0/6)
	near(t, "sigma", r.Sigma, math.Sqrt2/6)
	want := Coverage{}.Rows
	want.Evaluated, want.OtherEntity, want.Unjudged, want.Repeated = 5, 1, 1, 1
	if r.Macro.Cutoff != 300 || r.Coverage.Rows != want {
		t.Errorf("cutoff %d, rows %+v", r.Macro.Cutoff, r.Coverage.Rows)
	}
}

func TestAnEmptyRunEarnsAThird(t *testing.T) {
	r := evaluate(t, nil, []trec.Judgment{judged(1, "A", 2)}, allEntities())
	near(t, "SU", r.Macro.SU, 1.0/3)
	near(t, "F", r.Macro.F, 0)
	near(t, "calibration error", r.CalibrationError(), 0)
}

func TestOwnTestPeriodsReplaceSince(t *testing.T) {
	var rows []trec.Row
	var judgments []trec.Judgment
	for n := range 10 {
		for _, entity := range []string{"A", "B", "C"} {
			rows, judgments = append(rows, row(n, entity, 9)), append(judgments, judged(n, entity, 2))
		}
	}
	s := allEntities()
	s.Since, s.EntitySince = day(5), map[string]time.Time{"http://en.wikipedia.org/wiki/A": day(2), "B": day(10)}
	r := evaluate(t, rows, judgments, s)
	if len(r.Entities) != 2 || r.Entities[0].TP != 8 || r.Entities[1].TP != 5 || r.Coverage.Entities.NoJudgments != 1 {
		t.Errorf("got %+v, %v", r.Entities, r.Coverage.Entities)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	judgments := []trec.Judgment{judged(1, "A", 2), judged(2, "A", 2), judged(3, "A", 2), judged(4, "A", 2)}
	for want, c := range map[string]struct {
		row    trec.Row
		change func(*Settings)
	}{
		"match no entity":        {row: row(1, "B", 9)},
		"match no document":      {row: row(7, "A", 9)},
		"a confidence from 0":    {row: row(1, "A", 1001)},
		"Since=1970-01-05":       {row: row(4, "A", 9)},
		"multiply probabilities": {row: row(1, "A", 0)},
		"Positive=relevant":      {row: trec.Row{StreamID: id(1), Entity: "A", Confidence: 9, Level: trec.Relevant}},
		"RequirePositives=4":     {row(1, "A", 9), func(s *Settings) { s.RequirePositives = 5 }},
		"older than the test":    {row(1, "A", 9), func(s *Settings) { s.Since = day(9) }},
		"Only=":                  {row(1, "A", 9), func(s *Settings) { s.RejectWikipedia = true }},
		"cutoff step is 0":       {row(1, "A", 9), func(s *Settings) { s.Step = 0 }},
	} {
		s := Defaults()
		if c.change != nil {
			c.change(&s)
		}
		r, err := Evaluate([]trec.Row{c.row}, judgments, s)
		mistakes, said := []error{err}, ""
		if err == nil {
			mistakes, said = r.Mistakes, fmt.Sprint(r.Warnings)
		}
		for _, mistake := range mistakes {
			said += mistake.Error()
			if option, ok := errors.AsType[*OptionError](mistake); ok {
				said += option.Option + "=" + option.Value
			}
		}
		if !strings.Contains(said, want) || strings.Contains(said, "--") {
			t.Errorf("got %s, want %q", said, want)
		}
	}
	if _, err := Evaluate(nil, []trec.Judgment{judged(1, "A", 1)}, allEntities()); !errors.Is(err, ErrNoPositives) {
		t.Errorf("without positives: %v", err)
	}
}

func TestOrderDoesNotMatterAndEverythingIsCounted(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 1))
		rows, judgments := randomRun(random, 200, 15)
		s := Defaults()
		s.Since, s.AnyUp, s.UnjudgedAreNegative = day(40), seed%2 == 0, seed%3 == 0
		before := evaluate(t, rows, judgments, s)
		random.Shuffle(len(rows), reflect.Swapper(rows))
		random.Shuffle(len(judgments), reflect.Swapper(judgments))
		if after := evaluate(t, rows, judgments, s); !reflect.DeepEqual(before, after) {
			t.Fatalf("seed %d: shuffling changed the result", seed)
		}
		r, j := before.Coverage.Rows, before.Coverage.Judgments
		if r.Evaluated+r.OtherEntity+r.Early+r.BelowLevel+r.Unjudged+r.Repeated != len(rows) ||
			j.Evaluated+j.OtherEntity+j.Early+j.ShortText+j.NoStreamID != len(judgments) {
			t.Errorf("seed %d: %+v of %d rows and %d judgments", seed, before.Coverage, len(rows), len(judgments))
		}
	}
}

func TestWeightedSweepEqualsEvaluatingCopies(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 2))
		const n = 120
		rows, judgments := randomRun(random, n, 40)
		s := allEntities()
		s.Step, s.UnjudgedAreNegative = []int{1, 7, 50, 333, 999}[seed%5], seed%2 == 0

		documents, weights := map[string]int{}, make([]int, n)
		for i := range weights {
			documents[id(i)], weights[i] = i, 1+random.IntN(3)
		}
		var copiedRows []trec.Row
		var copiedJudgments []trec.Judgment
		for _, r := range rows {
			for c := range weights[documents[r.StreamID]] {
				copiedRows = append(copiedRows, row(documents[r.StreamID]+c*n, r.Entity, r.Confidence))
			}
		}
		for _, j := range judgments {
			for c := range weights[documents[j.StreamID]] {
				copiedJudgments = append(copiedJudgments, judged(documents[j.StreamID]+c*n, j.Entity, j.Level))
			}
		}
		want := evaluate(t, copiedRows, copiedJudgments, s)
		macro, micro := newWeightedSweep(evaluate(t, rows, judgments, s), documents).bestF(weights)
		near(t, "macro F", macro, want.Macro.F)
		near(t, "micro F", micro, want.Micro.F)
	}
}

func TestIntervalsCoverTheTrueF(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	draw := func(documents int) *Result {
		rows, judgments := randomRun(random, documents, 5)
		return evaluate(t, rows, judgments, Defaults())
	}
	truth := draw(100_000)
	macro, micro := 0, 0
	for seed := range uint64(100) {
		intervals := Bootstrap{Samples: 200, Seed: seed}.Intervals(draw(1000))
		if contains(intervals.Macro, truth.Macro.F) {
			macro++
		}
		if contains(intervals.Micro, truth.Micro.F) {
			micro++
		}
		if width := intervals.Micro.High - intervals.Micro.Low; width > 0.08 {
			t.Errorf("an interval is %.3f wide", width)
		}
	}
	if macro < 85 || micro < 85 {
		t.Errorf("of 100 intervals, %d hold the true macro F and %d the true micro F", macro, micro)
	}
}

func TestCompareIsPairedAndSeeded(t *testing.T) {
	rows, judgments := randomRun(rand.New(rand.NewPCG(4, 4)), 1500, 12)
	flat := slices.Clone(rows)
	for i := range flat {
		flat[i].Confidence = 1000
	}
	good, poor := evaluate(t, rows, judgments, Defaults()), evaluate(t, flat, judgments, Defaults())
	b := Bootstrap{Samples: 200}
	same, err := b.Compare(good, good)
	if err != nil || same != (Comparison{}) {
		t.Errorf("a run against itself: %+v, %v", same, err)
	}
	lead, _ := b.Compare(good, poor)
	if lead.Macro.Low <= 0 || !contains(lead.Macro.Interval, good.Macro.F-poor.Macro.F) || lead.TTest.P > 0.001 || lead.TTest.T <= 0 {
		t.Errorf("a clear lead: %+v, %+v", lead, lead.TTest)
	}
	if first, again := b.Intervals(good), b.Intervals(good); first != again || first == (Bootstrap{Samples: 200, Seed: 1}).Intervals(good) {
		t.Error("the seed does not decide the samples")
	}
	if _, err := b.Compare(good, evaluate(t, rows, judgments[:900], Defaults())); err == nil {
		t.Error("results of different judgments were compared")
	}
}

// The differences are those of Student's sleep data of 1908.
func TestPairedTTest(t *testing.T) {
	got := pairedTTest([]float64{1.2, 2.4, 1.3, 1.3, 0, 1, 1.8, 0.8, 4.6, 1.4})
	if math.Abs(got.T-4.0621) > 1e-4 || math.Abs(got.P-0.002833) > 1e-6 || got.Degrees != 9 {
		t.Errorf("got %+v", got)
	}
	if pairedTTest([]float64{0.3}) != nil {
		t.Error("one entity gave a test")
	}
}

func TestCalibrationError(t *testing.T) {
	of := func(confidence func(n int) int, positive func(n int) bool) float64 {
		var rows []trec.Row
		judgments := []trec.Judgment{judged(99, "A", 2)} // a miss, which has no confidence
		for n := range 20 {
			rows = append(rows, row(n, "A", confidence(n)))
			if positive(n) {
				judgments = append(judgments, judged(n, "A", 2))
			}
		}
		s := allEntities()
		s.UnjudgedAreNegative = true
		return evaluate(t, rows, judgments, s).CalibrationError()
	}
	late := func(n int) bool { return n >= 10 }
	near(t, "always 500, half right", of(func(int) int { return 500 }, late), 0)
	near(t, "always 1000, half right", of(func(int) int { return 1000 }, late), 0.5)
	near(t, "a ramp, with the top half right", of(func(n int) int { return 25 + 50*n }, late), 0.25)
	near(t, "a ramp, with one of each bin right", of(func(n int) int { return 25 + 50*n }, func(n int) bool { return n%2 == 0 }), 0.25)
}

func contains(i Interval, x float64) bool { return i.Low <= x && x <= i.High }
