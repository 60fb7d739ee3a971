package filter

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/citestream/citestream/claims"
	"github.com/citestream/citestream/features"
	"github.com/citestream/citestream/internal/extract"
	"github.com/citestream/citestream/internal/vital"
	"github.com/citestream/citestream/trec"
)

// Explanation is a score with the evidence and the reasons behind it.
type Explanation struct {
	Score
	extract.Evidence
	// Reasons are the few things that moved the score most, the greatest first.
	Reasons []Reason `json:"reasons"`
	// Comparison is set by Comparer.Complete, for a recommended document.
	claims.Comparison
}

// Reason is one piece of evidence.
type Reason struct {
	// Feature is the feature's name. Text describes it in plain words, and quotes the document's words that
	// counted.
	Feature string `json:"feature"`
	Text    string `json:"text"`
	// Effect is the confidence minus the confidence that the document would have with a typical value of this
	// feature, rounded away from 0.
	Effect int `json:"effect"`
}

const (
	maxReasons = 4
	// minOddsChange is the smallest change of the log odds that is reported as a reason.
	minOddsChange = 0.02
	// oddsMargin keeps the log odds of a probability of 0 or 1 finite.
	oddsMargin = 1e-12
)

// contribution is a reason with the change that it makes to the probability and to the log odds. Reasons are
// ranked by the log odds, because a probability near 0 or 1 hardly changes.
type contribution struct {
	Reason
	change, odds float64
	// depth is 0 for a feature of the model itself, 1 for a feature of the model that it refines, and so on.
	depth int
}

// Explain scores an observation and gives the reasons for the score. It takes several times as long as Score.
func (m *Model) Explain(w *Watchlist, o *Observation) Explanation {
	pair := w.pair(o)
	v := m.predict(pair)
	contributions := v.parts.contributions(v.vectors, v.unscreened)
	switch {
	case o.Facts.Vetoed():
		contributions = []contribution{{Reason{Feature: "exclude", Text: v.identity.Doubt}, -v.uncorrected, math.Inf(-1), 0}}
	case v.probability != v.uncorrected:
		contributions = append(contributions, v.correction())
	}
	slices.SortStableFunc(contributions, func(a, b contribution) int { return cmp.Compare(math.Abs(b.odds), math.Abs(a.odds)) })
	explanation := Explanation{Score: m.score(o, v), Evidence: o.Facts.Evidence, Reasons: []Reason{}}
	kind := vital.Kind(explanation.Kind)
	if kind.Lasting() {
		explanation.Evidence = reportingSentence(&o.Candidate, kind)
	}
	vocabularies, said := v.parts.vocabularies(pair, o.Title), map[string]bool{}
	for _, f := range contributions {
		point := cmp.Or(samePoint[f.Feature], f.Feature)
		if f.Feature == features.EventProbe {
			f.Text = m.eventReason(v, kind, f.odds > 0)
		}
		if len(explanation.Reasons) == maxReasons || f.Text == "" || math.Abs(f.odds) < minOddsChange || said[point] {
			continue
		}
		said[point] = true
		f.Effect = int(math.Copysign(math.Ceil(math.Abs(f.change)*trec.MaxConfidence), f.change))
		if counted := vocabularies[f.depth].Counted(f.Feature, f.odds > 0, explanation.Scenario == Central); len(counted) > 0 {
			f.Text += ": “" + strings.Join(counted, "”, “") + "”"
		}
		explanation.Reasons = append(explanation.Reasons, f.Reason)
	}
	return explanation
}

// samePoint groups the features that a reader sees as one reason, such as the many ways in which a name is
// prominent. Only the strongest of a group is reported, which leaves room for reasons about the story's
// content.
var samePoint = map[string]string{
	"title_weight": "in_title", "opens_title": "in_title",
	"first": "mentions", "first_share": "mentions", "in_lead": "mentions", "subject": "mentions", "sentences": "mentions",
	"last_share": "mentions", "spread": "mentions", "name_share": "mentions", "full_names": "mentions", "partial_names": "mentions",
	"aliases": "mentions", "rivals_before": "mentions", "rivals_beside": "mentions",
	"jaccard": "cosine", "divergence": "cosine", "agreement": "cosine", "linked": "known_names",
}

// vocabularies returns the word weights that apply to the pair, for the model and then for each model that it
// refines.
func (m *modelParts) vocabularies(pair features.Pair, title string) (list []*features.Vocabulary) {
	for ; m != nil; m = m.Base {
		list = append(list, m.Features.Vocabulary(pair, title))
	}
	return list
}

// correction returns the change of probability that is due to the document's similarity to the entity's
// judged documents.
func (v prediction) correction() contribution {
	text := "it resembles a story that was judged to be about this entity"
	if v.probability < v.uncorrected {
		text = cmp.Or(v.identity.Doubt, "it resembles a story that was judged to be about something else")
	}
	odds := logOdds(v.probability, oddsMargin) - logOdds(v.uncorrected, oddsMargin)
	return contribution{Reason{Feature: "corrections", Text: text}, v.probability - v.uncorrected, odds, 0}
}

// contributions measures the effect of each feature of the model, and of the models that it refines, by
// scoring again with a typical value in its place. Effects with the same feature and text are summed.
func (m *modelParts) contributions(vectors []features.Vector, actual float64) []contribution {
	var contributions []contribution
	for depth, parts := 0, m; parts != nil; depth, parts = depth+1, parts.Base {
		probes := parts.Features.Probes(vectors[depth])
		rows := slices.Collect(slices.Chunk(slices.Repeat(vectors, len(probes)), len(vectors)))
		for i := range probes {
			rows[i][depth] = probes[i].Vector
		}
		for i, ordinary := range m.probabilities(rows) {
			probe := &probes[i]
			odds := logOdds(actual, oddsMargin) - logOdds(ordinary, oddsMargin)
			found := contribution{Reason{Feature: probe.Name, Text: probe.For}, actual - ordinary, odds, depth}
			if found.change < 0 {
				found.Text = probe.Against
			}
			switch at := slices.IndexFunc(contributions, func(f contribution) bool { return f.Feature == probe.Name }); {
			case found.Text == "":
			case at < 0:
				contributions = append(contributions, found)
			case contributions[at].Text == found.Text:
				contributions[at].change += found.change
				contributions[at].odds += found.odds
			}
		}
	}
	return contributions
}

// ExplainAll gives what Explain gives for each observation, on all cores.
func (m *Model) ExplainAll(w *Watchlist, observations []Observation) []Explanation {
	return inParallel(observations, func(o *Observation) Explanation { return m.Explain(w, o) })
}
