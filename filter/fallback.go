package filter

import (
	"cmp"
	"errors"

	"github.com/citestream/citestream/internal/extract"
)

// AsVital returns a copy of a model of lasting developments, whose kinds then agree with its recommendations. If fallback is
// not nil, it scores the documents whose events cannot be read, such as those that are not in English. Neither model may be
// a refinement, and both must have one scenario and cutoff.
func (m *Model) AsVital(fallback *Model) (*Model, error) {
	other := cmp.Or(fallback, m)
	if m.Base != nil || other.Base != nil || m.info.Scenario != other.info.Scenario || m.info.Cutoff != other.info.Cutoff {
		return nil, errors.New("a model and its fallback need one scenario and cutoff, and cannot be refinements")
	}
	joined := &Model{info: m.info, modelParts: m.modelParts}
	joined.info.Vital = true
	if fallback != nil {
		joined.Fallback = &fallback.modelParts
	}
	return joined, joined.setID()
}

// partsFor returns the chain of models that scores a pair with those facts.
func (m *modelParts) partsFor(facts *extract.Facts) *modelParts {
	if facts.Excerpt != "" || m.root().Fallback == nil {
		return m
	}
	return m.onFallback()
}

// onFallback returns a copy of the chain with its root's fallback in place of the root.
func (m *modelParts) onFallback() *modelParts {
	parts := *m
	if m.Base != nil {
		parts.Base = m.Base.onFallback()
	} else {
		parts = *m.Fallback
		parts.Corrections = m.Corrections
	}
	return &parts
}
