package cutoff

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/citestream/citestream/trec"
)

// RankScore holds trec_eval's measures of a ranking. A document is relevant if
// it is a positive, R is the number of those, and its gain is its grade, or 0
// if that is negative or it is unjudged.
//
//	AP      = Σ (precision at each relevant document) / R
//	R-prec  = precision at rank R
//	P@k     = relevant documents among the first k, over k
//	nDCG@k  = Σ gain / log₂(1 + rank) over the first k, over that of the best order
//
// Each is 0 where its denominator is. The JSON names are trec_eval's.
type RankScore struct {
	// ID is the entity's, and empty in a mean.
	ID string `json:"id,omitempty"`
	// AP is the average precision, and its mean over the entities MAP.
	AP         float64 `json:"map"`
	RPrecision float64 `json:"Rprec"`
	// NDCG is that of the whole ranking.
	NDCG float64 `json:"ndcg"`
	// PrecisionAt and NDCGAt are by depth k.
	PrecisionAt map[int]float64 `json:"P"`
	NDCGAt      map[int]float64 `json:"ndcg_cut"`
}

// RankResult is the evaluation of a run as one ranking for each entity.
type RankResult struct {
	// RankScore is the mean over the entities.
	RankScore
	// Entities are in the order of their keys.
	Entities []RankScore `json:"per_entity"`
}

// EvaluateRanking gives the figures of trec_eval -c -l LEVEL, where LEVEL is
// settings.Positive, with P@k and nDCG@k at those depths.
//
// The settings select entities, judgments and rows as for [Evaluate], except
// where trec_eval has its own rule: every judged entity counts, however few
// positives or rows it has, an unjudged document is not relevant, and a row
// counts whatever level it claims.
func EvaluateRanking(run *trec.Run, judgments []trec.Judgment, settings Settings, depths ...int) (*RankResult, error) {
	if err := settings.Validate(); err != nil {
		return nil, err
	}
	if len(depths) > 0 && slices.Min(depths) < 1 {
		return nil, fmt.Errorf("a depth is %d, and must be at least 1", slices.Min(depths))
	}
	j, judgments := newJoin(run.Rows, judgments, settings)
	grades := j.grades(judgments)
	if len(grades) == 0 {
		return nil, fmt.Errorf("%w: no judgment counts", ErrNoPositives)
	}
	rankings := map[string][]trec.Ranked{}
	for _, ranking := range run.Rankings() {
		if t := j.target(ranking.Entity); t != nil {
			rankings[t.key] = slices.DeleteFunc(ranking.Documents, func(doc trec.Ranked) bool {
				when, _ := trec.StreamTime(doc.StreamID)
				return t.isEarly(when)
			})
		}
	}
	result := &RankResult{RankScore: newRankScore()}
	for _, key := range slices.Sorted(maps.Keys(grades)) {
		score := rankScore(rankings[key], grades[key], int(settings.Positive), depths)
		score.ID = j.byKey[key].id
		result.Entities = append(result.Entities, score)
		result.add(score, 1/float64(len(grades)))
	}
	return result, nil
}

// grades returns the grades that count, by entity key and stream id.
func (j *join) grades(judgments []trec.Judgment) map[string]map[string]int {
	grades := map[string]map[string]int{}
	for _, judgment := range judgments {
		t := j.target(judgment.Entity)
		if !j.counts(t, judgment) {
			continue
		}
		if grades[t.key] == nil {
			grades[t.key] = map[string]int{}
		}
		if old, seen := grades[t.key][judgment.StreamID]; !seen || j.settings.AnyUp == (judgment.Grade() > old) {
			grades[t.key][judgment.StreamID] = judgment.Grade()
		}
	}
	return grades
}

func newRankScore() RankScore {
	return RankScore{PrecisionAt: map[int]float64{}, NDCGAt: map[int]float64{}}
}

func (s *RankScore) add(other RankScore, weight float64) {
	s.AP += weight * other.AP
	s.RPrecision += weight * other.RPrecision
	s.NDCG += weight * other.NDCG
	for depth := range other.PrecisionAt {
		s.PrecisionAt[depth] += weight * other.PrecisionAt[depth]
		s.NDCGAt[depth] += weight * other.NDCGAt[depth]
	}
}

func rankScore(ranking []trec.Ranked, grades map[string]int, leastRelevant int, depths []int) RankScore {
	ideal := slices.Sorted(maps.Values(grades))
	belowRelevant, _ := slices.BinarySearch(ideal, leastRelevant)
	relevant := len(ideal) - belowRelevant
	slices.Reverse(ideal)

	score := newRankScore()
	gains := make([]int, len(ranking))
	hits := make([]int, len(ranking)+1) // hits[k] counts the relevant among the first k
	for i, doc := range ranking {
		grade, judged := grades[doc.StreamID]
		gains[i], hits[i+1] = grade, hits[i]
		if judged && grade >= leastRelevant {
			hits[i+1]++
			score.AP += ratio(hits[i+1], i+1) / float64(relevant)
		}
	}
	precision := func(depth int) float64 { return ratio(hits[min(depth, len(ranking))], depth) }
	ndcg := func(depth int) float64 {
		if best := discountedGain(ideal, depth); best > 0 {
			return discountedGain(gains, depth) / best
		}
		return 0
	}
	score.RPrecision, score.NDCG = precision(relevant), ndcg(math.MaxInt)
	for _, depth := range depths {
		score.PrecisionAt[depth], score.NDCGAt[depth] = precision(depth), ndcg(depth)
	}
	return score
}

func discountedGain(gains []int, depth int) (sum float64) {
	for i, gain := range gains[:min(depth, len(gains))] {
		if gain > 0 {
			sum += float64(gain) / math.Log2(float64(i+2))
		}
	}
	return sum
}
