package features

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/citestream/citestream/internal/identity"
	"github.com/citestream/citestream/internal/plumbing/strictjson"
	"github.com/citestream/citestream/internal/vital"
)

// Set turns pairs into vectors. It holds all that was learned for that from
// the training period: word rarity, scales, judged documents and the word
// model. It is safe for concurrent use, and is stored as JSON.
type Set struct {
	learned  learned
	features []definition // of each column
	serial   uint64       // identifies this Set in a Profile's cache
}

var serials atomic.Uint64

type learned struct {
	Families []Family `json:"families"`
	Columns  []column `json:"columns"`
	// Rarity maps a term to its inverse document frequency. Rarest is the value for terms that it lacks.
	Rarity    weights[float32] `json:"rarity"`
	Rarest    float32          `json:"rarest"`
	Citations citations        `json:"citations"`
	Model     wordModel        `json:"word_model"`
	Glance    *glance          `json:"glance,omitempty"`
	// Identity is nil in a set of format version 1, which estimates identity by a fixed rule.
	Identity *identity.Model `json:"identity,omitempty"`
	// Reader is the id of the weights that read the documents, if a feature does.
	Reader string `json:"reader,omitempty"`
}

// column holds a feature's training range, to which its values are clipped, and the mean and scale that standardise them.
type column struct {
	Name  string  `json:"name"`
	Min   float64 `json:"min"`
	Max   float64 `json:"max"`
	Mean  float64 `json:"mean"`
	Scale float64 `json:"scale"`
}

// scaled clips and standardises a value. A missing value, NaN, becomes the mean.
func (c column) scaled(value float64) float64 {
	if math.IsNaN(value) {
		return 0
	}
	return (min(max(value, c.Min), c.Max) - c.Mean) * c.Scale
}

// Width is the length of a vector.
func (s *Set) Width() int { return len(s.features) + questions }

// Families lists the families that the vectors draw on.
func (s *Set) Families() []Family { return slices.Clone(s.learned.Families) }

// Reads reports whether a vector has any feature of a family.
func (s *Set) Reads(family Family) bool {
	return slices.ContainsFunc(s.features, func(f definition) bool { return f.Family == family })
}

// IdentityModel returns the set's identity model, or nil for a set of format version 1.
func (s *Set) IdentityModel() *identity.Model { return s.learned.Identity }

func (s *Set) rarity(term uint32) float64 {
	if rarity, ok := s.learned.Rarity.Get(term); ok {
		return float64(rarity)
	}
	return float64(s.learned.Rarest)
}

// Vector holds a pair's standardised feature values, followed by the word model's outputs. It is a learner's input.
type Vector struct {
	Values []float64
	// Identity is the probability that the name in the document means this entity rather than a namesake.
	Identity float64
	// Doubt says why Identity is low, or is "".
	Doubt string
	// Reading says what the document reports. It is nil if the set has no feature that reads it.
	Reading *vital.Reading
	// Glanced stands for Set.Glance in a vector that Learn returns, and is otherwise zero.
	Glanced [questions]float64
	// Entity is the key of the entity's profile.
	Entity        uint32
	words         [len(wordFamilies)]answers
	preconditions preconditions
}

// Vectors computes the feature vectors of pairs. It is fastest if the pairs of one document are consecutive.
func (s *Set) Vectors(pairs ...Pair) []Vector {
	vectors := make([]Vector, len(pairs))
	p := statsBuffers.Get().(*pairStats)
	for i, pair := range pairs {
		s.fillStats(p, pair)
		vectors[i] = s.vector(p)
	}
	p.release()
	return vectors
}

// release returns p to the pool. Only its memory is reused, since the next user may be another set.
func (p *pairStats) release() {
	p.set, p.Pair, p.Document, p.identityStats.Pair = nil, Pair{}, nil, identity.Pair{}
	statsBuffers.Put(p)
}

var statsBuffers = sync.Pool{New: func() any { return new(pairStats) }}

func (s *Set) vector(p *pairStats) Vector {
	values := s.measure(p)
	s.scale(values)
	words := s.wordOdds(p)
	return Vector{
		Values: s.learned.Model.appendOdds(values, words), Identity: p.identity.Chance, Doubt: p.identity.Doubt,
		Reading: cmp.Or(p.closely, p.skim), Entity: p.Profile.Key, words: words, preconditions: p.preconditions(),
	}
}

// measure returns the raw value of each of the set's features.
func (s *Set) measure(p *pairStats) []float64 {
	s.learned.Citations.compare(p)
	values := make([]float64, len(s.features), s.Width())
	for c := range s.features {
		values[c] = s.features[c].value(p)
	}
	return values
}

func (s *Set) scale(values []float64) {
	for c, column := range s.learned.Columns {
		values[c] = column.scaled(values[c])
	}
}

// MarshalJSON gives equal bytes for equal sets.
func (s *Set) MarshalJSON() ([]byte, error) { return json.Marshal(s.learned) }

// UnmarshalJSON reads what MarshalJSON wrote.
func (s *Set) UnmarshalJSON(data []byte) error {
	*s = Set{serial: serials.Add(1)}
	if err := strictjson.Unmarshal(data, &s.learned); err != nil {
		return err
	}
	for _, column := range s.learned.Columns {
		if name, isOwn := strings.CutPrefix(column.Name, ownPrefix); isOwn {
			s.features = append(s.features, ownFeature(name))
			continue
		}
		at := slices.IndexFunc(table, func(f definition) bool { return f.Name == column.Name })
		if at < 0 {
			return fmt.Errorf("the feature %q is from a newer version of citestream: upgrade, or train the model again", column.Name)
		}
		s.features = append(s.features, table[at])
	}
	if reader := s.learned.Reader; reader != "" && reader != vital.ID {
		return errors.New("it reads events as a newer version of citestream does: upgrade, or train the model again")
	}
	if len(s.learned.Model.Columns) != len(s.features) || s.learned.Glance != nil && !s.learned.Glance.fits(s) {
		return errors.New("the word model does not fit the features")
	}
	return nil
}
