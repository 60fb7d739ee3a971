package filter_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/batching"
	"github.com/citestream/citestream/internal/extract"
	"github.com/citestream/citestream/stream"
	"github.com/citestream/citestream/trec"
)

func builtinModel(t *testing.T, scenario filter.Scenario) *filter.Model {
	t.Helper()
	model, err := filter.Builtin(scenario)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func TestCasesOfNames(t *testing.T) {
	for folder, want := range map[string]string{
		"legal-form": "d1 d2 d3", "apostrophe-lookalike": "d1 d2 d3", "place-inside-place": "d3", "name-sign-ignored": "d2",
	} {
		folder = filepath.Join("testdata", "cases", folder)
		list, err := entities.Load(t.Context(), []string{filepath.Join(folder, "entities.jsonl")}, entities.Options{})
		if err != nil {
			t.Fatal(err)
		}
		w := filter.NewWatchlist(list)
		observations, _ := observed(t, w, []string{filepath.Join(folder, "docs.jsonl")}, batching.ReadOptions{})
		for _, scenario := range filter.Scenarios() {
			var got []string
			for _, score := range builtinModel(t, scenario).ScoreAll(w, observations) {
				if score.Recommended {
					got = append(got, score.DocumentID)
				}
			}
			if slices.Sort(got); strings.Join(got, " ") != want {
				t.Errorf("%s, %s: recommended %v, want %s", folder, scenario, got, want)
			}
		}
	}
}

func TestALowIdentitySaysWhy(t *testing.T) {
	model := builtinModel(t, filter.Central)
	for i, want := range map[int]string{
		1: "agrees with the profile", 5: `little in it suggests "planet"`, 9: "an ordinary word", 12: `"Declan Rice"`, 0: "", 8: "",
	} {
		c := identityCases[i]
		w := filter.NewWatchlist([]entities.Entity{c.entity})
		score := model.Score(w, &observeNow(w, stream.Document{Title: c.title, Text: c.text})[0])
		if !strings.Contains(score.Doubt, want) || (score.Identity <= 500) != (want != "") || (score.Doubt != "") != (want != "") {
			t.Errorf("%q: identity %d, doubt %q", c.title, score.Identity, score.Doubt)
		}
	}
}

func TestAnExcludedWordVetoesAStoryInEveryModel(t *testing.T) {
	released, err := filter.LoadModel("testdata/v1.model.gz")
	if err != nil {
		t.Fatal(err)
	}
	w := filter.NewWatchlist([]entities.Entity{{ID: "Acme", Name: "Acme", Exclude: []string{"coyote"}}})
	o := observeNow(w, stream.Document{Title: "Acme wins", Text: "Acme won. Acme thanked the coyote. Acme grew."})[0]
	for _, model := range []*filter.Model{builtinModel(t, filter.Central), trainedModel(), released} {
		if got := model.Explain(w, &o); got.Confidence != 1 || got.Identity != 1 || !strings.Contains(got.Reasons[0].Text, `"coyote"`) {
			t.Errorf("%+v", got)
		}
	}
}

func TestCorrectionsTouchOnlyTheirEntityAndSurviveAFile(t *testing.T) {
	docs, _ := generate(30)
	observations, base := observeNow(watch, docs...), builtinModel(t, filter.CentralRelevant)
	var judged []filter.Judged
	for i := range observations[:10] {
		if observations[i].Entity == "Corvo" {
			judged = append(judged, filter.Judged{Observation: &observations[i], Level: trec.Garbage})
		}
	}
	corrected, err := base.Corrected(watch, judged)
	slices.Reverse(judged)
	again, againErr := base.Corrected(watch, judged)
	if err != nil || againErr != nil || !bytes.Equal(encode(t, corrected), encode(t, again)) || corrected.Info().ID == base.Info().ID {
		t.Fatal("the order of the judgments matters, or the id is the base's:", err, againErr)
	}
	loaded, err := filter.DecodeModel(bytes.NewReader(encode(t, corrected)))
	if err != nil {
		t.Fatal(err)
	}
	for i := range observations {
		before, after := base.Score(watch, &observations[i]), corrected.Score(watch, &observations[i])
		isJudged := i < 10 && after.Entity == "Corvo"
		if after != loaded.Score(watch, &observations[i]) || after.Entity != "Corvo" && after != before || isJudged && after.Identity > 100 {
			t.Errorf("before %+v, after %+v", before, after)
		}
	}
}

func TestFactsWithAMissingOrUnknownFieldAreRefused(t *testing.T) {
	docs, _ := generate(5)
	whole, err := json.Marshal(observeNow(watch, docs...)[0])
	if err != nil {
		t.Fatal(err)
	}
	// change returns what reading the observation gives after a change to one of its objects.
	change := func(path string, edit func(map[string]any)) error {
		var observation map[string]any
		if err := json.Unmarshal(whole, &observation); err != nil {
			t.Fatal(err)
		}
		object := observation
		for key := range strings.FieldsSeq(path) {
			object = object[key].(map[string]any)
		}
		edit(object)
		changed, _ := json.Marshal(observation)
		return json.Unmarshal(changed, new(filter.Observation))
	}
	for path, fields := range map[string]string{
		"facts": "linked rivals context mentions surroundings version", "facts document": "words terms", "facts rivals": "beside",
		"facts surroundings": "near", "past": "likeness",
	} {
		for field := range strings.FieldsSeq(fields) {
			wantError(t, change(path, func(object map[string]any) { delete(object, field) }), field)
		}
		wantError(t, change(path, func(object map[string]any) { object["tone"] = 1 }), `"tone" is not known`)
	}
	wantError(t, change("facts", func(facts map[string]any) { facts["version"], facts["tone"] = extract.FactsVersion+1, 1 }), "upgrade citestream")
	if err := change("facts", func(facts map[string]any) { delete(facts, "version"); delete(facts, "surroundings") }); err != nil {
		t.Error("version 1 is refused:", err)
	}
}

func TestAModelsIDCoversItsCutoffAndNoPartIsIgnored(t *testing.T) {
	model := trainedModel()
	header, weights, _ := strings.Cut(strings.TrimSpace(string(encode(t, model))), "\n")
	cutoff := fmt.Sprintf(`"cutoff":%d`, model.Info().Cutoff)
	changed, err := filter.DecodeModel(strings.NewReader(strings.Replace(header, cutoff, `"cutoff":7`, 1) + "\n" + weights))
	if err != nil || changed.Info().Cutoff != 7 || changed.Info().ID == model.Info().ID {
		t.Errorf("with another cutoff: %v", err)
	}
	checksum := func(line string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(line))) }
	for _, object := range []string{`{"features":`, `{"families":`, `{"lexicon":`, `{"slope":`} {
		longer := strings.Replace(weights, object, `{"extra":1,`+object[1:], 1)
		_, err := filter.DecodeModel(strings.NewReader(strings.Replace(header, checksum(weights), checksum(longer), 1) + "\n" + longer))
		wantError(t, err, `"extra" is not known`)
	}
}

func TestAVersion2ModelStillGivesItsScores(t *testing.T) {
	const path = "testdata/v2.model.gz"
	docs, _ := generate(40)
	observations := observeNow(watch, docs...)
	model, err := filter.LoadModel(path)
	if err != nil {
		t.Fatal(err)
	}
	var got []int
	for _, score := range model.ScoreAll(watch, observations[26:34]) {
		got = append(got, score.Confidence, score.Identity)
	}
	near := func(a, b int) bool { return max(a-b, b-a) <= 1 }
	if want := []int{103, 991, 26, 979, 35, 389, 22, 949, 3, 977, 1, 1, 1, 1, 108, 985}; !slices.EqualFunc(got, want, near) {
		t.Errorf("got %#v, want %v", got, want)
	}
}
