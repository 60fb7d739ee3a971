package features

import (
	"encoding/json"
	goflag "flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/extract"
	"github.com/citestream/citestream/internal/observe"
	"github.com/citestream/citestream/internal/vital"
	"github.com/citestream/citestream/stream"
	"github.com/citestream/citestream/trec"
)

var update = goflag.Bool("update", false, "rewrite the table in docs/features.md")

var peru = entities.Entity{
	ID: "Peru", Name: "Peru", Type: entities.Location, Links: []string{"Lima", "Andes Mountains", "Copper"},
	Text: "Peru is a country that mines copper. Its capital is Lima, below the Andes Mountains.",
}

func pairOf(t *testing.T, entity entities.Entity, title, text string) Pair {
	t.Helper()
	x := extract.NewExtractor([]entities.Entity{entity})
	pair := Pair{Profile: x.Profile(0)}
	x.Extract(&stream.Document{Title: title, Text: text}, func(_ int, facts extract.Facts) { pair.Facts = &facts })
	if pair.Facts == nil {
		t.Fatalf("%q does not name %s", text, entity.Name)
	}
	return pair
}

func TestValuesAreAsDocumented(t *testing.T) {
	pair := pairOf(t, peru, "Peru sells copper to Chile",
		"LIMA, May 2 - Peru sold copper. Buyers in Chile, Peru and Brazil cheered. Snow fell on the Andes Mountains.")
	pair.Past = observe.Past{Earlier: 4, Hours: 72, LastDay: 3, Likeness: 0.25, StoryHours: 5, Resemblance: 0.4, Background: 2}
	reading := vital.Skim("\x02Peru\x03 sells copper to Chile\nLIMA, May 2 - \x02Peru\x03 sold copper. " +
		"Buyers in Chile, \x02Peru\x03 and Brazil cheered. Snow fell on the Andes Mountains.")
	p := (&Set{learned: learned{Rarest: 1}}).stats(pair)
	closely := vital.Closely(pair.Facts.Excerpt, reading)
	want := map[string]float64{
		"length": math.Log(20), "has_title": 1, "mentions": math.Log(4), "full_names": math.Log(4), "aliases": 0, "partial_names": 0,
		"in_title": 1, "in_lead": 1, "sentences": 2.0 / 3, "inside_names": 0, "identity": 1, "agreement": 0,
		"stand_ins": 0, "title_weight": 1, "person": 0,
		"first": math.Log(4), "first_share": 3.0 / 19, "last_share": 9.0 / 19, "spread": 6.0 / 19, "opens_title": 1,
		"subject": math.Log(3), "setting": 0, "byline": 0,
		"linked": math.Log(3), "known_names": 3.0 / 5, "known_opening": 1, "profile_length": math.Log(9),
		"jaccard": math.Sqrt(4.0 / 18), "cosine": math.Sqrt((3 + extract.Dampen(2)) / math.Sqrt(8*(12+2*extract.Dampen(2)*extract.Dampen(2)))),
		"divergence": 5.0 / 16 * math.Log1p(100*math.E/108),
		"name_share": 3.0 / 8, "rivals": math.Log(5), "title_rivals": math.Log(2), "rivals_before": math.Log(2),
		"rivals_beside": math.Log(2), "listed": 1.0 / 3,
		"burst": math.Log(2), "rate": math.Log(2), "likeness": 0.5, "story_age": math.Log(6), "like_cited": 0, "like_rejected": 0,
		"event_odds": float64(reading.Odds), "rumour": math.Sqrt(reading.Chance(vital.Rumour)), "resemblance": 0.4, "background": math.Log(3),
		"opinion": math.Sqrt(reading.Chance(vital.Opinion)), "passing": math.Sqrt(reading.Chance(vital.Passing)),
		"last_day": math.Log(4), "read_odds": float64(closely.Odds), "read_rumour": math.Sqrt(closely.Chance(vital.Rumour)),
		"read_opinion": math.Sqrt(closely.Chance(vital.Opinion)), "read_passing": math.Sqrt(closely.Chance(vital.Passing)),
	}
	for _, feature := range table {
		if expected, ok := want[feature.Name]; !ok || math.Abs(feature.value(p)-expected) > 1e-9 {
			t.Errorf("%s is %v, want %v", feature.Name, feature.value(p), expected)
		}
	}
}

// randomExamples have levels that nothing in their text predicts.
func randomExamples(t *testing.T, n int) []Example {
	random := rand.New(rand.NewPCG(5, 6))
	examples := make([]Example, n)
	for i := range examples {
		text := "Peru"
		for range 40 {
			text += fmt.Sprintf(" w%d", random.IntN(2000))
		}
		examples[i] = Example{Pair: pairOf(t, peru, "", text), StreamID: fmt.Sprint(i), Level: trec.Level(random.IntN(2) * 2)}
	}
	return examples
}

func TestNoVectorHasSeenItsOwnJudgment(t *testing.T) {
	examples := randomExamples(t, 200)
	for _, families := range [][]Family{{Citations}, {Mentions, Words, Adaptation}} {
		_, before, err := Learn(t.Context(), examples, Options{Families: families})
		if err != nil {
			t.Fatal(err)
		}
		changed := slices.Clone(examples)
		changed[199].Level = trec.Central - changed[199].Level
		set, after, err := Learn(t.Context(), changed, Options{Families: families})
		if err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(before[199].Values, after[199].Values) {
			t.Errorf("%v: a row's vector follows its own level", families)
		}
		columns := len(set.features)
		if !slices.Equal(before[0].Values[:columns], after[0].Values[:columns]) || slices.Equal(before[0].Values, after[0].Values) {
			t.Errorf("%v: a later judgment must reach an earlier row through the word model, and only so", families)
		}
	}
}

func TestTrainingAndScoringGiveTheSameFeatures(t *testing.T) {
	examples := randomExamples(t, 50)
	families := slices.DeleteFunc(Families(), func(f Family) bool { return f == Citations })
	set, vectors, err := Learn(t.Context(), examples, Options{Families: families})
	if err != nil {
		t.Fatal(err)
	}
	stored, err := json.Marshal(set)
	var loaded Set
	if err != nil || json.Unmarshal(stored, &loaded) != nil {
		t.Fatal("the set does not survive JSON")
	}
	for i, e := range examples {
		scored := set.Vectors(e.Pair)[0].Values
		if n := len(set.features); !slices.Equal(scored[:n], vectors[i].Values[:n]) || !slices.Equal(scored, loaded.Vectors(e.Pair)[0].Values) {
			t.Fatalf("row %d differs", i)
		}
	}
	newer := strings.Replace(string(stored), `"in_lead"`, `"tone"`, 1)
	if err := json.Unmarshal([]byte(newer), &loaded); err == nil || !strings.Contains(err.Error(), "newer version") {
		t.Errorf("an unknown feature gave %v", err)
	}
}

func TestTheManualListsEveryFeature(t *testing.T) {
	const path, start = "../docs/features.md", "| Family | Feature | Value |\n|---|---|---|\n"
	listing := start
	for _, feature := range table {
		listing += fmt.Sprintf("| %s | `%s` | %s |\n", feature.Family, feature.Name, feature.Meaning)
	}
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	before, rest, _ := strings.Cut(string(page), start)
	_, after, _ := strings.Cut(rest, "\n\n")
	want := before + listing + "\n" + after
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(page) != want {
		t.Errorf("%s is stale: run go test ./features -update", path)
	}
}

func FuzzExtract(f *testing.F) {
	f.Add("PERU", "LIMA, Peru - Peru, Chile and the Peruvian Army.")
	set := &Set{learned: learned{Rarest: 1, Families: Families()}, features: table}
	x := extract.NewExtractor([]entities.Entity{peru, {Name: "James Baker", Type: entities.Person}, {Name: "Senate of Peru"}})
	f.Fuzz(func(t *testing.T, title, text string) {
		doc := &stream.Document{Title: strings.ToValidUTF8(title, "?"), Text: strings.ToValidUTF8(text, "?")}
		x.Extract(doc, func(entity int, facts extract.Facts) {
			if e := facts.Evidence; e.Start >= e.End || e.End > len(e.Sentence) {
				t.Fatalf("evidence %+v", e)
			}
			p := set.stats(Pair{Profile: x.Profile(entity), Facts: &facts})
			for c, value := range set.measure(p) {
				if math.IsNaN(value) || math.IsInf(value, 0) {
					t.Fatalf("%s is %v", table[c].Name, value)
				}
			}
		})
	})
}
