package main

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/citestream/citestream/bench/internal/recipe"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/trec"
)

// landed is a figure of docs/quality.md.
type landed struct {
	Set, Model       string
	Scenario         filter.Scenario
	F                float64
	RecommendedF     float64 `json:"f_at_recommended_cutoff"`
	CalibrationError float64 `json:"calibration_error"`
}

const slack = 0.01

func mustLoad(t *testing.T, p protocol) *benchmark {
	t.Helper()
	b, err := p.load(t.Context(), testbed.Shared(t, "."))
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func TestNoFigureHasFallen(t *testing.T) {
	var all []landed
	content, err := os.ReadFile("landed.json")
	if err != nil || json.Unmarshal(content, &all) != nil {
		t.Fatal("cannot read landed.json", err)
	}
	for _, c := range []struct {
		protocol
		model string
		system
		scenarios []filter.Scenario
	}{
		{reuters, "PSVM", trained(filter.TrainOptions{}), scenarios}, {wikinews, "PSVM", trained(filter.TrainOptions{}), scenarios},
		{reuters, "built-in", builtin, scenarios[:1]},
	} {
		b := mustLoad(t, c.protocol)
		r, err := b.run(t.Context(), c.system, b.testPeriod())
		if err != nil {
			t.Fatal(err)
		}
		for _, scenario := range c.scenarios {
			got, err := b.figures(r, scenario)
			at := slices.IndexFunc(all, func(l landed) bool { return l.Set == c.name && l.Model == c.model && l.Scenario == scenario })
			if err != nil || at < 0 {
				t.Fatalf("%s, %s, %s: no landed figure, or %v", c.name, c.model, scenario, err)
			}
			t.Logf("%s, %s, %s: F %.4f, %.4f at the recommended cutoff; calibration error %.4f",
				c.name, c.model, scenario, got.f, got.recommendedF, got.ece)
			if want := all[at]; got.f < want.F-slack || got.recommendedF < want.RecommendedF-slack || got.ece > want.CalibrationError+slack {
				t.Errorf("that is worse than %+v", want)
			}
		}
	}
}

// James Baker's garbage rows have only the surname, and include the 43 stories
// about Howard Baker or a firm.
func TestOtherBakersStayBelowTheCutoff(t *testing.T) {
	b := mustLoad(t, reuters)
	const baker = "http://en.wikipedia.org/wiki/James_Baker"
	others := slices.DeleteFunc(b.observations, func(o filter.Observation) bool {
		return o.Entity != baker || !slices.Contains(b.judgments, trec.Judgment{StreamID: o.StreamID, Entity: baker, Level: trec.Garbage})
	})
	for _, scenario := range scenarios {
		model, err := filter.Builtin(scenario)
		if err != nil {
			t.Fatal(err)
		}
		recommended := slices.DeleteFunc(model.ScoreAll(b.watch, others), func(s filter.Score) bool { return !s.Recommended })
		if t.Logf("%s: %d of %d are recommended", scenario, len(recommended), len(others)); len(others) < 43 || len(recommended) > 0 {
			t.Error(recommended)
		}
	}
}

// Each bound is the project's goal or, where the goal is not reached, slightly worse than the
// documented figure.
func TestTheBuiltinModelsKnowWhoAStoryIsAbout(t *testing.T) {
	bounds := map[string][2]float64{
		"Recommendations that are the wrong person":     {0, 0.08},
		"The right person's pages that are recommended": {0.70, 1},
		"F of identity":                        {0.89, 1},
		"MAP of identity":                      {0.96, 1},
		"Errors removed by six judgments":      {0.25, 1},
		"Headlined pairs that are recommended": {0.90, 1},
		"Recommendations at 990 or more":       {0, 0.10},
		"Headlined stories that lose their identity to one Garbage, at worst": {0, 0.10},
		"Cited pages that are recommended for their article":                  {0.72, 1},
		"Other pairs that are recommended":                                    {0, 52},
	}
	measures, err := sharedIdentityBench(t).measure(t.Context(), filter.PSVM)
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range measures {
		t.Logf("%s: %s: %.3f", m.set, m.name, m.value)
		if bound, guarded := bounds[m.name]; guarded && !(m.value >= bound[0] && m.value <= bound[1]) {
			t.Errorf("that is not from %v to %v", bound[0], bound[1])
		}
		delete(bounds, m.name)
	}
	if len(bounds) > 0 {
		t.Error("these were not measured:", bounds)
	}
}

func TestTheBuiltinModelsAreWhatTheirCommandBuilds(t *testing.T) {
	b := sharedIdentityBench(t)
	known, err := b.rows.Learn()
	if err != nil {
		t.Fatal(err)
	}
	for _, scenario := range scenarios {
		rebuilt, err := b.data.Train(t.Context(), scenario, known, recipe.Options{})
		if err != nil {
			t.Fatal(err)
		}
		embedded, err := filter.Builtin(scenario)
		if err != nil {
			t.Fatal(err)
		}
		// Another processor rounds differently, and may even choose other pairs.
		news := b.data.News
		difference, want := 0, embedded.ScoreAll(news.Watch, news.Observations)
		for i, score := range rebuilt.ScoreAll(news.Watch, news.Observations) {
			difference += max(score.Confidence-want[i].Confidence, want[i].Confidence-score.Confidence)
		}
		if rebuilt.Info().Training != embedded.Info().Training || difference > 10*len(want) {
			t.Errorf("%s differs by %d on average: run go generate ./filter", scenario, difference/len(want))
		}
	}
}

var loadedIdentityBench *identityBench

func sharedIdentityBench(t *testing.T) *identityBench {
	t.Helper()
	if loadedIdentityBench == nil {
		b, err := loadIdentityBench(t.Context(), testbed.Shared(t, "."))
		if err != nil {
			t.Fatal(err)
		}
		loadedIdentityBench = &b
	}
	return loadedIdentityBench
}

// Each bound is the project's goal or, where the goal is not reached, slightly worse than the documented figure.
func TestCentralFindsLastingDevelopments(t *testing.T) {
	least := map[string]float64{
		"Average precision": 0.555, "Vital among the top 50": 0.85, "Precision at the cutoff": 0.52, "Events found at the cutoff": 0.61,
		"Recommended vital stories with the right kind": 0.78, "Events, B-cubed F": 0.86, "Events, B-cubed precision": 0.88,
		identityMeasure: 0.96,
	}
	b, err := loadVitalBench(t.Context(), testbed.Shared(t, "."))
	if err != nil {
		t.Fatal(err)
	}
	columns, err := b.measure(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range slices.Concat(columns...) {
		if bound := least[m.name]; bound == 0 || (m.set == "all" || m.name == identityMeasure) && !(m.value >= bound) {
			t.Errorf("%s, %s: %.3f is below %v", m.set, m.name, m.value, bound)
		}
	}
}

func TestRefiningOnTheWorstMistakesDoesNoHarm(t *testing.T) {
	all, err := mustLoad(t, reuters).refineOnMistakes(t.Context())
	if err != nil || len(all) != 3 {
		t.Fatal(all, err)
	}
	for _, result := range all {
		if slices.Min(result.f[:]) < result.f[0]-0.02 {
			t.Errorf("%s: F goes from %.3f to %.3f", result.model, result.f[0], result.f[1:])
		}
	}
}
