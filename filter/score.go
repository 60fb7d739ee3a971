package filter

import (
	"cmp"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/citestream/citestream/features"
	"github.com/citestream/citestream/internal/identity"
	"github.com/citestream/citestream/internal/standing"
	"github.com/citestream/citestream/psvm"
	"github.com/citestream/citestream/trec"
)

// Model scores observations for one scenario. It is safe for concurrent use.
type Model struct {
	info Info
	// version is the format version of the file that the model was read from, or the current one for a new
	// model.
	version int
	// lateID, if set, gives the id in place of info.ID.
	lateID func() string
	modelParts
}

// modelParts is what scoring needs.
type modelParts struct {
	Features    *features.Set    `json:"features"`
	Machine     *psvm.Model      `json:"machine"`
	Calibration psvm.Calibration `json:"calibration"`
	// Curve, if set, is applied after Calibration. It is a pointer so that the struct stays comparable.
	Curve *[]Knot `json:"curve,omitempty"`
	// Screen, if set, settles the clear rejections in place of the Machine.
	Screen *screen `json:"screen,omitempty"`
	// Identity means that the probability is multiplied by identity.
	Identity bool `json:"identity"`
	// SureIdentity, if set, is the identity from which that factor is 1.
	SureIdentity float64 `json:"sure_identity,omitempty"`
	// Base is the frozen model that this one corrects.
	Base *modelParts `json:"base,omitempty"`
	// Trust says how much of this model's correction is added to its Base.
	Trust *trust `json:"trust,omitempty"`
	// Fallback, if set, scores the documents whose events cannot be read. Only the first model of a chain has one.
	Fallback *modelParts `json:"fallback,omitempty"`
	// Corrections are judged documents that adjust their entities' identity. Only the last model of a chain
	// of refinements has them.
	Corrections *identity.Corrections `json:"corrections,omitempty"`
}

// Info returns how the model was made.
func (m *Model) Info() Info {
	info := m.info
	if m.lateID != nil {
		info.ID = m.lateID()
	}
	return info
}

// Score is a model's result for a document and an entity.
type Score struct {
	StreamID   string    `json:"stream_id"`
	DocumentID string    `json:"id,omitempty"`
	Entity     string    `json:"entity"`
	Scenario   Scenario  `json:"scenario"`
	Time       time.Time `json:"time"`
	// Confidence is the chance that the document is worth citing, in
	// thousandths, from 1 to 1000.
	Confidence int `json:"confidence"`
	// Recommended means that the confidence is above the model's cutoff, and that the source is neither deprecated nor blacklisted.
	Recommended bool `json:"recommended"`
	// Identity is the chance that the document's names mean this entity, in
	// thousandths, from 1 to 1000. If it is 500 or less, Doubt says why.
	Identity int    `json:"identity"`
	Doubt    string `json:"doubt,omitempty"`
	// Kind says what the document reports of the entity. The lasting kinds are death, role, deal, legal, honour, work and
	// life. The others are routine, rumour, opinion, passing, and other for a namesake. It is "" if the document is not in
	// English.
	Kind string `json:"kind,omitempty"`
	// Event is an id that the entity's documents about one happening share, whatever their words.
	Event string `json:"event"`
	// Story is an id that near-duplicate documents about the entity share.
	Story string `json:"story"`
	Title string `json:"title,omitempty"`
	URL   string `json:"url,omitempty"`
	// Standing is the source's rating in Wikipedia's list of perennial sources: reliable, mixed, unreliable, deprecated or
	// blacklisted, or "" if it has none. Caution marks a "press release", "opinion", "self-published" or "mirror" address.
	Standing string `json:"standing,omitempty"`
	Caution  string `json:"caution,omitempty"`
}

// Row returns the score as a row of a run file.
func (s Score) Row() trec.Row {
	return trec.Row{StreamID: s.StreamID, Entity: s.Entity, Confidence: s.Confidence, Level: s.Scenario.Level()}
}

// Score scores an observation of one of w's entities.
func (m *Model) Score(w *Watchlist, o *Observation) Score {
	return m.score(o, m.predict(w.pair(o)))
}

func (m *Model) score(o *Observation, v prediction) Score {
	confidence := confidenceOf(v.probability)
	score := Score{
		StreamID: o.StreamID, DocumentID: o.DocumentID, Entity: o.Entity, Scenario: m.info.Scenario, Time: o.Time,
		Identity: confidenceOf(v.identity.Chance), Doubt: v.identity.Doubt,
		Confidence: confidence, Recommended: confidence > m.info.Cutoff, Story: o.Past.Story, Title: o.Title, URL: o.URL,
		Event: cmp.Or(o.Past.Event, o.Past.Story),
	}
	score.Kind = string(m.kindOf(v, &score))
	rating := standing.Shipped().Rate(o.URL, o.Time)
	score.Standing, score.Caution = string(rating.Standing), string(rating.Caution)
	score.Recommended = score.Recommended && !rating.Standing.Barred()
	return score
}

// ScoreAll gives what Score gives for each observation, on all cores.
func (m *Model) ScoreAll(w *Watchlist, observations []Observation) []Score {
	scores := make([]Score, len(observations))
	inBlocks(w, observations, func(first int, pairs []features.Pair) {
		for i, v := range m.predictAll(pairs) {
			scores[first+i] = m.score(&observations[first+i], v)
		}
	})
	return scores
}

// Rows gives the Row of each score of ScoreAll. It is quicker, since it computes only what the confidences depend on.
func (m *Model) Rows(w *Watchlist, observations []Observation) []trec.Row {
	rows := make([]trec.Row, len(observations))
	inBlocks(w, observations, func(first int, pairs []features.Pair) {
		for i, probability := range m.finalProbabilities(pairs) {
			o := &observations[first+i]
			rows[first+i] = trec.Row{StreamID: o.StreamID, Entity: o.Entity, Confidence: confidenceOf(probability), Level: m.info.Scenario.Level()}
		}
	})
	return rows
}

// NeedsEarlier reports whether the model compares a document with its entity's earlier ones, rather than only counting those.
func (m *Model) NeedsEarlier() bool { return m.needsEarlier() }

func (m *modelParts) needsEarlier() bool {
	return m != nil && (m.Features.Reads(features.Novelty) || m.Base.needsEarlier() || m.Fallback.needsEarlier())
}

// inBlocks passes the observations' pairs to work a few at a time, with the index of the first, on all cores. Work may change them.
func inBlocks(w *Watchlist, observations []Observation, work func(first int, pairs []features.Pair)) {
	// Scoring a block at a time shares the per-document work among candidates, and needs one pass over the
	// support vectors.
	const blockLength = 96
	inParts(len(observations), func(next, end int) {
		pairs := make([]features.Pair, min(end-next, blockLength))
		for block := range slices.Chunk(observations[next:end], blockLength) {
			pairs = pairs[:len(block)]
			for i := range block {
				pairs[i] = w.pair(&block[i])
			}
			work(next, pairs)
			next += len(block)
		}
	})
}

func inParallel[T, R any](items []T, work func(*T) R) []R {
	results := make([]R, len(items))
	inParts(len(items), func(first, end int) {
		for i := first; i < end; i++ {
			results[i] = work(&items[i])
		}
	})
	return results
}

// inParts splits the indexes from 0 to count into one range for each core, and calls work on the ranges concurrently.
func inParts(count int, work func(first, end int)) {
	const minItemsPerWorker = 16
	workers := min(runtime.GOMAXPROCS(0), 1+count/minItemsPerWorker)
	var group sync.WaitGroup
	for worker := range workers {
		group.Go(func() { work(worker*count/workers, (worker+1)*count/workers) })
	}
	group.Wait()
}

func confidenceOf(probability float64) int {
	return min(max(int(math.Round(probability*trec.MaxConfidence)), 1), trec.MaxConfidence)
}

// vectors returns each pair's vector for this model, then for its base, and so on.
func (m *modelParts) vectors(pairs ...features.Pair) [][]features.Vector {
	rows := make([][]features.Vector, len(pairs))
	for ; m != nil; m = m.Base {
		vectors := m.Features.Vectors(pairs...)
		for i := range vectors {
			if rows[i] == nil {
				rows[i] = vectors[i : i+1 : i+1]
			} else {
				rows[i] = append(rows[i], vectors[i])
			}
		}
	}
	return rows
}

// probabilities returns the calibrated probability of each row. A row holds a pair's vectors, as the vectors
// method returns them.
func (m *modelParts) probabilities(rows [][]features.Vector) []float64 {
	values, rest := make([][]float64, len(rows)), make([][]features.Vector, len(rows))
	for i, vectors := range rows {
		values[i], rest[i] = vectors[0].Values, vectors[1:]
	}
	results := m.Machine.Decisions(values)
	if m.Base != nil {
		for i, probability := range m.Base.probabilities(rest) {
			results[i] = results[i]*m.Trust.of(rows[i][0].Entity) + offsetOf(probability)
		}
	}
	for i, decision := range results {
		results[i] = m.calibrated(decision)
		if m.Identity {
			results[i] *= m.identityFactor(rows[i][0].Identity)
		}
	}
	return results
}

// offsetOf converts a base model's probability to the decision value f₀ to which a refining model adds its
// own. The probability includes the identity factor, so that the refining judgments can overrule that too.
func offsetOf(probability float64) float64 {
	const margin = 1e-4
	return logOdds(probability, margin) / marginOdds
}

// logOdds returns log(p / (1 − p)), after clamping the probability p to [margin, 1 − margin].
func logOdds(probability, margin float64) float64 {
	probability = min(max(probability, margin), 1-margin)
	return math.Log(probability / (1 - probability))
}

// marginOdds is the log odds that typically corresponds to an SVM decision value of 1.
const marginOdds = 2

// Foreign reports whether the document is in a language other than English, by its language field or, without
// one, by its text.
func (c *Candidate) Foreign() bool {
	switch language, _, _ := strings.Cut(strings.ToLower(strings.ReplaceAll(c.Language, "_", "-")), "-"); language {
	case "en", "eng", "english":
		return false
	case "", "un", "und", "unknown":
		english, known := c.Facts.Document.LooksEnglish()
		return known && !english
	}
	return true
}
