// Package resolver matches judgments to documents by the user's own ids.
package resolver

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/trec"
)

// Resolver turns the user's own document ids in judgments into stream ids. Show
// it every document, not only those that name an entity, since a judged
// positive that a filter missed must still count. Its memory grows with the
// number of judgments, not with the stream.
type Resolver struct {
	judgments []trec.Judgment
	byID      map[string][]int // positions in judgments, by looseID

	mu      sync.Mutex
	matches map[int]match // by position in judgments
}

// match holds the documents that a judgment's id refers to.
type match struct {
	// exact is false while the id was only seen in another letter case.
	exact     bool
	streamIDs []string // two at most, which is enough to show an ambiguity
}

// New returns a Resolver that maps the judgments' document ids to stream ids. It does not modify the slice.
func New(judgments []trec.Judgment) *Resolver {
	r := &Resolver{judgments: judgments, byID: map[string][]int{}, matches: map[int]match{}}
	for i, judgment := range judgments {
		id := looseID(judgment.StreamID)
		r.byID[id] = append(r.byID[id], i)
	}
	return r
}

func looseID(id string) string { return strings.ToLower(norm.NFC.String(strings.TrimSpace(id))) }

// Observe notes a document's stream id and its other names, such as the user's
// own id and the URL. It returns the entities for which the document may be
// judged. It is safe for concurrent use.
func (r *Resolver) Observe(streamID string, names ...string) (entities []string) {
	note := func(name string) {
		for _, i := range r.byID[looseID(name)] {
			entities = append(entities, r.judgments[i].Entity)
			r.note(i, streamID, name == r.judgments[i].StreamID)
		}
	}
	note(streamID)
	for _, name := range names {
		note(name)
	}
	return entities
}

func (r *Resolver) note(judgment int, streamID string, exact bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	m := r.matches[judgment]
	if exact && !m.exact {
		m = match{exact: true}
	}
	if exact == m.exact && len(m.streamIDs) < 2 && !slices.Contains(m.streamIDs, streamID) {
		m.streamIDs = append(m.streamIDs, streamID)
	}
	r.matches[judgment] = m
}

// Resolve returns the judgments with stream ids, once all documents were
// observed. One that had a stream id stays, whether or not its document came.
// One whose id names no document, or several, goes to bad. It is an error if
// none is left.
func (r *Resolver) Resolve(bad input.Handler) ([]trec.Judgment, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var resolved []trec.Judgment
	var problems []trec.Problem
	for i, judgment := range r.judgments {
		_, isStreamID := trec.StreamTime(judgment.StreamID)
		switch found := r.matches[i].streamIDs; {
		case len(found) == 1:
			judgment.StreamID = found[0]
			fallthrough
		case isStreamID:
			resolved = append(resolved, judgment)
		case len(found) == 0:
			problems = append(problems, trec.Problem{Reason: "unknown document", Err: fmt.Errorf(
				"no document has the id or URL %.100q; give the documents that were judged, with their id column", judgment.StreamID)})
		default:
			problems = append(problems, trec.Problem{Reason: "ambiguous document", Err: fmt.Errorf(
				"several documents have the id %.100q; make the ids unique, or judge by stream id, such as %s", judgment.StreamID, slices.Min(found))})
		}
	}
	if len(resolved) == 0 && len(problems) > 0 {
		return nil, fmt.Errorf("the judgments match no document: %w", problems[0].Err)
	}
	for _, problem := range problems {
		if err := bad.Report("judgments", 0, problem.Reason, problem.Err); err != nil {
			return nil, err
		}
	}
	return resolved, nil
}
