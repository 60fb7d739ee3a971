package filter

import "github.com/citestream/citestream/internal/observe"

// Observation is a candidate with its burst and novelty statistics, which come from the entity's earlier
// documents.
type Observation struct {
	Candidate
	Past observe.Past `json:"past"`
}

// Observer keeps a history of capped length for each entity. The zero value has
// seen nothing. It is not safe for concurrent use.
type Observer struct {
	histories map[string]*observe.History
}

// History returns an entity's history. The caller may save it, or assign a saved history through the pointer.
func (o *Observer) History(entity string) *observe.History {
	history := o.histories[entity]
	if history == nil {
		if o.histories == nil {
			o.histories = map[string]*observe.History{}
		}
		history = &observe.History{}
		o.histories[entity] = history
	}
	return history
}

// Observe adds a candidate to its entity's history. It reports false for a
// duplicate of a stream id that the history holds. Pass each batch's candidates
// in the order of Compare.
func (o *Observer) Observe(c *Candidate) (Observation, bool) {
	past, fresh := o.History(c.Entity).Add(c.StreamID, c.Time, &c.Facts)
	return Observation{*c, past}, fresh
}
