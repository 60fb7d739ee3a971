package filter_test

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/stream"
	"github.com/citestream/citestream/trec"
)

var cellist = filter.NewWatchlist([]entities.Entity{{
	ID: "Velden", Name: "Mara Velden", Type: entities.Person, Text: "Mara Velden is a cellist, known for her recordings of Bach.",
}})

// cellistNews has a rumour, a routine story, and two reports of a death.
func cellistNews() []filter.Observation {
	docs := []stream.Document{
		{Title: "Mara Velden could retire next year, sources say", Text: "The cellist Mara Velden is reportedly considering an end to her tours."},
		{Title: "Mara Velden visits school", Text: "Mara Velden told pupils on Monday that she still practises Bach on her cello every day."},
		{Title: "Mara Velden, celebrated cellist, dies at 71", Text: "The flags were lowered at the concert hall. " +
			"Mara Velden died on Sunday after a short illness, her family said."},
		{Title: "Cellist Mara Velden dead aged 71", Text: "Mara Velden, famed for her Bach, has died, according to her family."},
	}
	for i := range docs {
		docs[i].StreamID, docs[i].Time = strings.Repeat("a", i+1), start.Add(time.Duration(i)*time.Hour)
	}
	return observeNow(cellist, docs...)
}

func TestCentralRecommendsALastingDevelopmentAndQuotesIt(t *testing.T) {
	got := builtinModel(t, filter.Central).ExplainAll(cellist, cellistNews())
	for i, kind := range []string{"rumour", "routine", "death", "death"} {
		if got[i].Kind != kind || got[i].Recommended != filter.Lasting(kind) {
			t.Errorf("%q: %s, at %d", got[i].Title, got[i].Kind, got[i].Confidence)
		}
	}
	if got[2].Event != got[3].Event || got[2].Story == got[3].Story || got[1].Event == got[2].Event {
		t.Errorf("the events are %s, %s and %s", got[1].Event, got[2].Event, got[3].Event)
	}
	death := got[2]
	if reason := death.Reasons[0].Text; !strings.HasPrefix(reason, "it reports a death") || !strings.Contains(reason, "die") ||
		!strings.Contains(death.Sentence, "die") || death.Sentence[death.Start:death.End] != "Mara Velden" {
		t.Errorf("%+v", death)
	}
}

func TestAnotherLanguageGetsProminenceAndNoKind(t *testing.T) {
	observations := slices.Concat(cellistNews(), observeNow(cellist,
		stream.Document{Language: "de", Title: "Mara Velden besucht eine Schule", Text: "Mara Velden übt jeden Tag. Velden sprach mit Schülern."},
		stream.Document{Language: "de", Title: "Regen im Mai", Text: "Es regnete. Die Bahn stand still. Auch Oren Taskett und Mara Velden warteten."},
	), cellistNews())
	base := builtinModel(t, filter.Central)
	judgments := []trec.Judgment{{StreamID: observations[1].StreamID, Entity: "Velden", Level: trec.Relevant}}
	refined, err := filter.Train(t.Context(), cellist, observations[:4], judgments, filter.TrainOptions{Base: base}, filter.Central)
	if err != nil {
		t.Fatal(err)
	}
	for _, model := range []*filter.Model{base, refined[0]} {
		for i, score := range model.ScoreAll(cellist, observations) {
			german := observations[i].Language == "de"
			if score != model.Explain(cellist, &observations[i]).Score || (score.Kind == "") != german ||
				german && score.Recommended != strings.HasPrefix(score.Title, "Mara") {
				t.Errorf("%+v", score)
			}
		}
	}
}

func TestOneSidedJudgmentsLeaveOtherEntitiesNearTheBase(t *testing.T) {
	docs, judgments := generate(300)
	observations, base := observeNow(watch, docs...), trainedModel()
	judgments = slices.DeleteFunc(judgments, func(j trec.Judgment) bool { return j.Entity != "Corvo" })
	for i := range judgments {
		judgments[i].Level = trec.Relevant
	}
	refined := train(t, observations, judgments, filter.TrainOptions{Base: base})
	moved := map[bool]int{}
	for i, after := range refined.ScoreAll(watch, observations) {
		judged, change := after.Entity == "Corvo", base.Score(watch, &observations[i]).Confidence-after.Confidence
		moved[judged] = max(moved[judged], change, -change)
	}
	if moved[false] > 25 || moved[true] < 100 {
		t.Errorf("%d judgments moved their entity by up to %d, and others by %d", len(judgments), moved[true], moved[false])
	}
}

// The fixtures are a refinement with the transformer's features and a Garbage judgment, and observations with their facts.
func TestVersion3ModelsAndFactsStillGiveTheirScores(t *testing.T) {
	const modelPath, factsPath = "testdata/v3.model.gz", "testdata/observations-v3.json"
	type scored struct {
		Observation filter.Observation
		Score       filter.Score
	}
	var stored []scored
	if *writeFixture {
		docs, judgments := generate(40)
		observations := observeNow(watch, docs...)
		base := train(t, observations, judgments[:30], filter.TrainOptions{Portable: true, Transformer: true})
		model := train(t, observations, judgments[30:], filter.TrainOptions{Base: base})
		for i := 30; i < 36; i++ {
			stored = append(stored, scored{observations[i], model.Score(watch, &observations[i])})
		}
		content, _ := json.Marshal(stored)
		if model.Save(modelPath) != nil || os.WriteFile(factsPath, content, 0o644) != nil {
			t.Fatal("cannot write the fixtures")
		}
	}
	model, err := filter.LoadModel(modelPath)
	content, _ := os.ReadFile(factsPath)
	if err != nil || json.NewDecoder(bytes.NewReader(content)).Decode(&stored) != nil || len(stored) == 0 {
		t.Fatal("the fixtures do not open", err)
	}
	for _, s := range stored {
		got := model.Score(watch, &s.Observation)
		if change := got.Confidence - s.Score.Confidence; max(change, -change) > 1 || got.Kind != s.Score.Kind {
			t.Errorf("got %+v, want %+v", got, s.Score)
		}
	}
}
