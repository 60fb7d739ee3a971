package cutoff

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/citestream/citestream/trec"
)

// Result is the evaluation of one run.
type Result struct {
	Macro Best `json:"macro"`
	Micro Best `json:"micro"`
	// Sigma is the sample standard deviation, over the entities, of their F at
	// the cutoff of the best macro F.
	Sigma    float64  `json:"sigma"`
	Settings Settings `json:"settings"`
	Coverage Coverage `json:"coverage"`
	// Warnings name likely mistakes in the settings or the files.
	Warnings []string `json:"warnings,omitempty"`
	// Mistakes holds the Warnings as error values. One that another setting would avoid is an [OptionError].
	Mistakes []error `json:"-"`
	// Curve has a point for each cutoff, in rising order.
	Curve []Point `json:"per_cutoff"`
	// Entities are the evaluated ones, in the order of their keys.
	Entities []Entity `json:"per_entity"`
}

// Entity is the part of a result that concerns one entity.
type Entity struct {
	// ID is spelled as in the run, or else as in the judgments.
	ID        string `json:"id"`
	Positives int    `json:"positives"`
	// Counts and Score are those at the cutoff of the best macro F.
	Counts
	Score
	// Best is what a cutoff of the entity's own would reach.
	Best Best `json:"best"`
	// Pairs are the evaluated rows by falling confidence, and then the
	// positives that the run lacks.
	Pairs []Pair `json:"-"`

	key string
	// hits[i] is the number of positives in Pairs[:i], up to the last row.
	hits []int
}

// Pair is a document as it counts for one entity.
type Pair struct {
	StreamID string
	// Confidence is 0 unless InRun.
	Confidence int
	// Level is the assessors' level, if Judged.
	Level                   trec.Level
	InRun, Judged, Positive bool
}

// At returns the entity's counts at any cutoff.
func (e *Entity) At(cutoff int) Counts {
	rows := len(e.hits) - 1
	accepted := sort.Search(rows, func(i int) bool { return e.Pairs[i].Confidence <= cutoff })
	tp := e.hits[accepted]
	fp := accepted - tp
	return Counts{TP: tp, FP: fp, FN: e.Positives - tp, TN: rows - e.hits[rows] - fp}
}

// rank orders the pairs and counts the positives down the ranking.
func (e *Entity) rank() {
	place := func(p Pair) int {
		if !p.InRun {
			return -1
		}
		return p.Confidence
	}
	slices.SortFunc(e.Pairs, func(a, b Pair) int {
		if order := cmp.Compare(place(b), place(a)); order != 0 {
			return order
		}
		return strings.Compare(a.StreamID, b.StreamID)
	})
	e.hits = append(make([]int, 0, len(e.Pairs)+1), 0)
	hits := 0
	for _, pair := range e.Pairs {
		if !pair.InRun {
			break
		}
		if pair.Positive {
			hits++
		}
		e.hits = append(e.hits, hits)
	}
}

// Coverage says what became of each entity, row and judgment.
type Coverage struct {
	// Entities counts the entities that have judgments.
	Entities struct {
		Evaluated int `json:"evaluated"`
		// LeftOut is the sum of the three reasons below.
		LeftOut int `json:"left_out"`
		// NotSelected were excluded by Only, RejectTwitter or RejectWikipedia.
		NotSelected int `json:"not_selected"`
		// NoJudgments lost all theirs to the test period or the text length.
		NoJudgments  int `json:"no_judgments_left"`
		FewPositives int `json:"too_few_positives"`
	} `json:"entities"`
	// Rows counts each row of the run once.
	Rows struct {
		Evaluated   int `json:"evaluated"`
		OtherEntity int `json:"entity_not_evaluated"`
		Early       int `json:"before_test_period"`
		BelowLevel  int `json:"below_positive_level"`
		Unjudged    int `json:"unjudged"`
		Repeated    int `json:"repeated"`
	} `json:"rows"`
	// Judgments counts each judgment once.
	Judgments struct {
		Evaluated   int `json:"evaluated"`
		OtherEntity int `json:"entity_not_evaluated"`
		Early       int `json:"before_test_period"`
		ShortText   int `json:"short_text"`
		NoStreamID  int `json:"no_stream_id"`
	} `json:"judgments"`
}
