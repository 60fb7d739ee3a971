package filter_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/citestream/citestream/features"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/psvm"
	"github.com/citestream/citestream/trec"
)

func TestTrainingCountsAndDisputes(t *testing.T) {
	docs, judgments := generate(60)
	observations := observeNow(watch, docs...)
	central := slices.IndexFunc(judgments, func(j trec.Judgment) bool { return j.Level == trec.Central })
	plain := train(t, observations, judgments, filter.TrainOptions{}).Info().Training

	second, absent := judgments[central], judgments[central]
	second.Level, absent.StreamID = trec.Neutral, "1577836800-"+strings.Repeat("0", 32)
	more := append(slices.Clone(judgments), second, absent)
	want := filter.Training{Judged: plain.Judged + 1, Rows: plain.Rows, Positives: plain.Positives - 1, Disputed: 1, MissedPositives: 1}
	if got := train(t, observations, more, filter.TrainOptions{}).Info().Training; got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if got := train(t, observations, more, filter.TrainOptions{AnyUp: true}).Info().Training; got.Positives != plain.Positives {
		t.Errorf("with AnyUp: %+v", got)
	}

	// When every negative is disputed, no preference is left.
	for _, j := range judgments {
		if j.Level < trec.Central {
			j.Level = trec.Central
			more = append(more, j)
		}
	}
	if pairs := train(t, observations, more, filter.TrainOptions{}).Info().Solver.Pairs; pairs != 0 {
		t.Errorf("%d pairs of disputed rows", pairs)
	}
}

func TestEachScenarioHasThePapersPreferences(t *testing.T) {
	docs, judgments := generate(30)
	models, err := filter.Train(t.Context(), watch, observeNow(watch, docs...), judgments, filter.TrainOptions{}, filter.Scenarios()...)
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range [][]psvm.Order{{{Preferred: 1, Other: 0}, {Preferred: 1, Other: -1}, {Preferred: 0, Other: -1}},
		{{Preferred: 2, Other: 1}}} {
		if info := models[i].Info(); !slices.Equal(info.Params.Sampling.Orders, want) || info.Solver.Pairs == 0 {
			t.Errorf("%s: %d pairs by %v", info.Scenario, info.Solver.Pairs, info.Params.Sampling)
		}
	}
}

func TestUnfitJudgmentsAreRefused(t *testing.T) {
	docs, judgments := generate(30)
	observations := observeNow(watch, docs...)
	for message, change := range map[string]func(*trec.Judgment){
		"all of one class":                   func(j *trec.Judgment) { j.Level = trec.Neutral },
		"no judgment is of a watched entity": func(j *trec.Judgment) { j.Entity = "Other" },
		"matches a document":                 func(j *trec.Judgment) { j.StreamID = j.StreamID[:11] + strings.Repeat("0", 32) },
		"no judgment is in the training":     func(j *trec.Judgment) { j.StreamID = "17" + j.StreamID[2:] },
	} {
		changed := slices.Clone(judgments)
		for i := range changed {
			change(&changed[i])
		}
		_, err := filter.Train(t.Context(), watch, observations, changed, filter.TrainOptions{Until: until}, filter.Central)
		wantError(t, err, message)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := filter.Train(ctx, watch, observations, judgments, filter.TrainOptions{}, filter.Central); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled context gave %v", err)
	}
}

func TestRefinement(t *testing.T) {
	base, err := filter.Builtin(filter.Central)
	if err != nil {
		t.Fatal(err)
	}
	docs, judgments := generate(60)
	observations := observeNow(watch, docs...)
	opts := filter.TrainOptions{Base: base}
	if !bytes.Equal(encode(t, train(t, observations, nil, opts)), encode(t, base)) {
		t.Error("no judgments changed the built-in model")
	}
	mean := func(model *filter.Model) (sum int) {
		for _, score := range model.ScoreAll(watch, observations) {
			sum += score.Confidence
		}
		return sum / len(observations)
	}
	refined := func(n int, level trec.Level) *filter.Model {
		same := slices.Clone(judgments[:n])
		for i := range same {
			same[i].Level = level
		}
		model, err := filter.DecodeModel(bytes.NewReader(encode(t, train(t, observations, same, opts))))
		if err != nil {
			t.Fatal(err)
		}
		return model
	}
	if one, many, before := mean(refined(1, trec.Garbage)), mean(refined(40, trec.Garbage)), mean(base); one >= before || many >= one {
		t.Errorf("mean confidence %d before, %d after one negative, %d after forty", before, one, many)
	}
	if many, before := mean(refined(40, trec.Central)), mean(base); many <= before {
		t.Errorf("mean confidence %d before, %d after forty positives", before, many)
	}
}

func TestBadModelFilesAreRefused(t *testing.T) {
	file := string(encode(t, trainedModel()))
	decode := func(content string) error {
		_, err := filter.DecodeModel(strings.NewReader(content))
		return err
	}
	for _, length := range []int{0, 5, 100, strings.Index(file, "\n") + 1, len(file) / 2, len(file) - 2} {
		wantError(t, decode(file[:length]), "cut short")
	}
	wantError(t, decode(strings.Replace(file, `"slope":`, `"slope":1`, 1)), "damaged")
	wantError(t, decode(strings.Replace(file, `"version":3`, `"version":4`, 1)), "format version 4")
	wantError(t, decode("svm_type c_svc\n"), "not a citestream model")
	if err := decode(strings.ReplaceAll(file, "\n", "\r\n")); err != nil {
		t.Errorf("with CRLF: %v", err)
	}
}

var writeFixture = flag.Bool("write-fixture", false, "write testdata/v3.model.gz; never after version 3 is released")

func TestAVersion1ModelStillGivesItsScores(t *testing.T) {
	const path = "testdata/v1.model.gz"
	docs, _ := generate(40)
	observations := observeNow(watch, docs...)
	model, err := filter.LoadModel(path)
	if err != nil {
		t.Fatal(err)
	}
	var got []int
	for _, score := range model.ScoreAll(watch, observations[26:34]) {
		got = append(got, score.Confidence)
	}
	// Another processor may round the kernel differently.
	near := func(a, b int) bool { return max(a-b, b-a) <= 1 }
	if want := []int{102, 49, 117, 36, 11, 9, 11, 108}; !slices.EqualFunc(got, want, near) {
		t.Errorf("got %#v, want %v", got, want)
	}
}

func TestEveryLearnerRanksTheLevels(t *testing.T) {
	docs, judgments := generate(400)
	observations := observeNow(watch, docs...)
	var half []trec.Judgment
	for i := 0; i < len(judgments); i += 2 {
		half = append(half, judgments[i])
	}
	opts := filter.TrainOptions{Until: start.Add(75 * time.Hour), With: features.Optional()}
	ids := map[string]bool{}
	for _, opts.Learner = range []filter.Learner{filter.PSVM, filter.SVM, filter.RankingSVM,
		filter.SVMPlus, filter.UniversumSVM, filter.SelfTrainingSVM} {
		model := train(t, observations, half, opts)
		byLevel := map[trec.Level][]int{}
		for i, score := range model.ScoreAll(watch, observations) { // in the judgments' order
			if !score.Time.Before(opts.Until) {
				byLevel[judgments[i].Level] = append(byLevel[judgments[i].Level], score.Confidence)
			}
		}
		garbage, ordered := slices.Sorted(slices.Values(byLevel[trec.Garbage])), 0
		for _, confidence := range byLevel[trec.Central] {
			below, _ := slices.BinarySearch(garbage, confidence)
			ordered += below
		}
		info := model.Info()
		if pairs := len(garbage) * len(byLevel[trec.Central]); pairs == 0 || ordered*10 < pairs*9 || ids[info.ID] {
			t.Errorf("%s puts central above garbage in %d of %d pairs, or is another learner's model", opts.Learner, ordered, pairs)
		}
		ids[info.ID] = true
		if (info.Training.Unjudged > 0) != (opts.Learner == filter.SelfTrainingSVM) {
			t.Errorf("%s took %d unjudged rows", opts.Learner, info.Training.Unjudged)
		}
	}
}
