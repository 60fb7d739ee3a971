package cutoff

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/citestream/citestream/internal/entityid"
	"github.com/citestream/citestream/trec"
)

// Evaluate sweeps the cutoff over a run. The order of rows and judgments does
// not matter, and neither slice is changed. Ids may be spelled in any way that
// has the same [trec.Key], or that differs only in letter case where that is unambiguous.
//
// A run without rows is valid. It is an error if the judgments leave no
// positive ([ErrNoPositives]) or share no entity or no document with the run
// ([ErrNoOverlap]).
func Evaluate(rows []trec.Row, judgments []trec.Judgment, settings Settings) (*Result, error) {
	if err := settings.Validate(); err != nil {
		return nil, err
	}
	j, judgments := newJoin(rows, judgments, settings)
	j.addJudgments(judgments)
	targets := j.evaluatedTargets()
	if err := j.addRows(rows); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(targets, (*target).hasJudgedRow) {
		if err := j.checkOverlap(rows, judgments); err != nil {
			return nil, err
		}
	}
	if !slices.ContainsFunc(targets, func(t *target) bool { return t.positives > 0 }) {
		return nil, j.noPositives()
	}

	r := &Result{Settings: settings, Coverage: j.coverage}
	for _, t := range targets {
		pairs := slices.DeleteFunc(t.pairs, func(p Pair) bool { return !p.InRun && !p.Positive })
		r.Entities = append(r.Entities, Entity{ID: t.id, Positives: t.positives, Pairs: pairs, key: t.key})
	}
	r.sweep()
	r.Mistakes = r.mistakes(rows)
	for _, mistake := range r.Mistakes {
		r.Warnings = append(r.Warnings, mistake.Error())
	}
	return r, nil
}

func (r *Result) sweep() {
	for i := range r.Entities {
		r.Entities[i].rank()
	}
	for cutoff := 0; cutoff <= lastCutoff; cutoff += r.Settings.Step {
		point := r.At(cutoff)
		r.Curve = append(r.Curve, point)
		r.Macro.offer(cutoff, point.Macro)
		r.Micro.offer(cutoff, point.Micro)
	}
	f := make([]float64, len(r.Entities))
	for i := range r.Entities {
		e := &r.Entities[i]
		for _, point := range r.Curve {
			e.Best.offer(point.Cutoff, e.At(point.Cutoff).Score())
		}
		e.Counts = e.At(r.Macro.Cutoff)
		e.Score = e.Counts.Score()
		f[i] = e.F
	}
	if len(f) > 1 {
		r.Sigma = stat.StdDev(f, nil)
	}
}

// join brings judgments and rows together by entity and document.
type join struct {
	settings Settings
	byID     map[string]*target // by each spelling seen; nil for an entity without judgments
	byKey    map[string]*target
	coverage Coverage
}

// newJoin finds the judged entities. It returns the judgments with the rows' spelling of the ids.
func newJoin(rows []trec.Row, judgments []trec.Judgment, settings Settings) (*join, []trec.Judgment) {
	judgments = slices.Clone(judgments)
	entityid.Respell(judgments, entityid.InRows(rows))
	j := &join{settings: settings, byID: map[string]*target{}, byKey: map[string]*target{}}
	j.addTargets(judgments)
	return j, judgments
}

// target is a judged entity.
type target struct {
	id, key              string
	since                time.Time
	selected, evaluated  bool
	judgments, positives int
	pairs                []Pair
	position             map[string]int // in pairs, by stream id
}

func (j *join) target(id string) *target {
	t, ok := j.byID[id]
	if !ok {
		t = j.byKey[trec.Key(id)]
		j.byID[id] = t
	}
	return t
}

func (j *join) addTargets(judgments []trec.Judgment) {
	s := j.settings
	var targets []*target
	var ids []string
	for _, judgment := range judgments {
		id := judgment.Entity
		if j.byID[id] != nil {
			continue
		}
		key := trec.Key(id)
		t := j.byKey[key]
		if t == nil {
			t = &target{id: id, key: key, since: s.Since, selected: s.Only == nil && !s.rejects(key), position: map[string]int{}}
			targets, ids = append(targets, t), append(ids, id)
		}
		t.id = min(t.id, id)
		j.byID[id], j.byKey[key] = t, t
	}
	index := entityid.NewIndex(ids)
	for _, id := range s.Only {
		if i, ok := index.Find(id); ok {
			targets[i].selected = !s.rejects(targets[i].key)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(s.EntitySince)) {
		if i, ok := index.Find(id); ok {
			targets[i].since = s.EntitySince[id]
		}
	}
}

func (t *target) isEarly(when time.Time) bool { return !t.since.IsZero() && when.Before(t.since) }

// counts reports whether a judgment of t is evaluated. If it is not, the reason is counted in the coverage.
func (j *join) counts(t *target, judgment trec.Judgment) bool {
	count := &j.coverage.Judgments
	switch when, ok := trec.StreamTime(judgment.StreamID); {
	case !t.selected:
		count.OtherEntity++
	case !ok:
		count.NoStreamID++
	case t.isEarly(when):
		count.Early++
	case judgment.HasTextLength && judgment.TextLength < j.settings.MinTextLength:
		count.ShortText++
	default:
		return true
	}
	return false
}

func (j *join) addJudgments(judgments []trec.Judgment) {
	for _, judgment := range judgments {
		t := j.target(judgment.Entity)
		if j.counts(t, judgment) {
			t.judgments++
			switch pair := t.pair(judgment.StreamID); {
			case !pair.Judged:
				pair.Judged, pair.Level = true, judgment.Level
			case j.settings.AnyUp:
				pair.Level = max(pair.Level, judgment.Level)
			default:
				pair.Level = min(pair.Level, judgment.Level)
			}
		}
	}
}

// pair finds or adds a document. The pointer is valid until the next call.
func (t *target) pair(streamID string) *Pair {
	i, ok := t.position[streamID]
	if !ok {
		i = len(t.pairs)
		t.position[streamID] = i
		t.pairs = append(t.pairs, Pair{StreamID: streamID})
	}
	return &t.pairs[i]
}

// evaluatedTargets marks the positives and drops the entities with too few.
func (j *join) evaluatedTargets() []*target {
	var kept []*target
	count := &j.coverage.Entities
	for _, t := range j.byKey {
		for i := range t.pairs {
			if t.pairs[i].Level >= j.settings.Positive {
				t.pairs[i].Positive = true
				t.positives++
			}
		}
		switch {
		case !t.selected:
			count.NotSelected++
		case t.judgments == 0:
			count.NoJudgments++
		case t.positives < j.settings.RequirePositives:
			count.FewPositives++
			j.coverage.Judgments.OtherEntity += t.judgments
		default:
			t.evaluated = true
			j.coverage.Judgments.Evaluated += t.judgments
			kept = append(kept, t)
		}
	}
	count.Evaluated, count.LeftOut = len(kept), len(j.byKey)-len(kept)
	slices.SortFunc(kept, func(a, b *target) int { return strings.Compare(a.key, b.key) })
	return kept
}

func (j *join) addRows(rows []trec.Row) error {
	count := &j.coverage.Rows
	for i, row := range rows {
		t := j.target(row.Entity)
		switch when, ok := trec.StreamTime(row.StreamID); {
		case !ok || row.Confidence < 0 || row.Confidence > trec.MaxConfidence:
			return fmt.Errorf("row %d needs a stream id and a confidence from 0 to %d, and has %.60q and %d",
				i+1, trec.MaxConfidence, row.StreamID, row.Confidence)
		case t == nil || !t.evaluated:
			count.OtherEntity++
		case t.isEarly(when):
			count.Early++
		case row.Level < j.settings.Positive:
			count.BelowLevel++
		case !j.settings.UnjudgedAreNegative && !t.has(row.StreamID):
			count.Unjudged++
		default:
			pair := t.pair(row.StreamID)
			if pair.InRun {
				count.Repeated++
			} else {
				count.Evaluated++
			}
			pair.InRun, pair.Confidence = true, max(pair.Confidence, row.Confidence)
		}
	}
	return nil
}

func (t *target) hasJudgedRow() bool {
	return slices.ContainsFunc(t.pairs, func(p Pair) bool { return p.InRun && p.Judged })
}

func (t *target) has(streamID string) bool {
	_, ok := t.position[streamID]
	return ok
}
