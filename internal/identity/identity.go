// Package identity estimates whether a name in a document means the watched entity rather than a namesake, and corrects
// that estimate by a user's judgments.
package identity

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/citestream/citestream/internal/extract"
	"github.com/citestream/citestream/internal/logistic"
	"github.com/citestream/citestream/internal/plumbing/strictjson"
	"github.com/citestream/citestream/internal/text/lexicon"
)

// Pair is an entity and a document that names it.
type Pair struct {
	Profile *extract.Profile
	Facts   *extract.Facts
}

// Estimate says whether the name in a document means the watched entity rather than a namesake.
type Estimate struct {
	// Chance is the probability that the name means the entity.
	Chance float64
	// Doubt explains a Chance of 0.5 or less to the user, by naming a likelier
	// namesake or the missing evidence. Otherwise it is "".
	Doubt string
}

// Model is a logistic regression that makes an Estimate from the
// profile, the words around the mentions, how ambiguous the name is, and the
// entity's listed namesakes. It is safe for concurrent use, and is stored as JSON.
type Model struct {
	features []input
	weights  []float64
	// judged holds the weights with which Corrections apply a user's judgments.
	judged judgedWeights
}

//go:embed identity.json
var builtinFile []byte

// Builtin returns the identity model that comes with citestream.
var Builtin = sync.OnceValue(func() *Model {
	model := &Model{}
	if err := json.Unmarshal(builtinFile, model); err != nil {
		panic(fmt.Sprint("the built-in identity model does not fit this build: ", err))
	}
	return model
})

// Identify estimates whether the name in the pair's document means the pair's entity.
func (m *Model) Identify(pair Pair) Estimate {
	return m.Estimate(newStats(pair))
}

func (m *Model) Estimate(p *Stats) Estimate {
	if vetoed, found := Veto(p.Facts); found {
		return vetoed
	}
	var buffer [48]float64 // on the stack
	values := p.appendValues(buffer[:0], m.features)
	identity := Estimate{Chance: logistic.Sigmoid(m.logOdds(values))}
	if identity.Chance <= Doubtful {
		identity.Doubt = m.explainLow(p, values)
	}
	return identity
}

// Doubtful is the probability at or below which an Estimate comes with an explanation.
const Doubtful = 0.5

func (m *Model) logOdds(values []float64) float64 {
	var odds float64
	for i, value := range values {
		odds += m.weights[i] * value
	}
	return odds
}

// explainLow puts into words the one or two causes that most lower the probability that the name means the entity.
func (m *Model) explainLow(p *Stats, values []float64) string {
	effects := map[string]float64{}
	for i, input := range m.features {
		if input.objection != nil && values[i] != 0 {
			effects[input.objection(p)] += m.weights[i] * values[i]
		}
	}
	causes := slices.SortedFunc(maps.Keys(effects), func(a, b string) int {
		return cmp.Or(cmp.Compare(effects[a], effects[b]), strings.Compare(a, b))
	})
	// Naming the namesake helps a reader more than saying that evidence is missing, so it is preferred.
	const leastEffect = -0.5
	for _, rival := range []func(*Stats) string{namesAnother, likeNamesake} {
		if name := rival(p); effects[name] < leastEffect {
			return name
		}
	}
	switch {
	case len(causes) == 0 || effects[causes[0]] >= 0:
		return unlikeProfile(p)
	case len(causes) > 1 && effects[causes[1]] < leastEffect:
		return causes[0] + ", and " + causes[1]
	}
	return causes[0]
}

// Veto reports whether the document has a phrase that the user excluded for the entity, and if so returns an
// Estimate of probability 0.
func Veto(facts *extract.Facts) (Estimate, bool) {
	if !facts.Vetoed() {
		return Estimate{}, false
	}
	return Estimate{Doubt: fmt.Sprintf("it has %q, which is excluded for this entity", facts.Surroundings.Excluded)}, true
}

type storedModel struct {
	// Lexicon is the id of the lexicon that the weights were fitted with.
	Lexicon  string             `json:"lexicon"`
	Weights  map[string]float64 `json:"weights"`
	Likeness likenessWeights    `json:"judged,omitzero"`
	Evidence evidence           `json:"evidence,omitzero"`
}

// MarshalJSON gives equal bytes for equal models.
func (m *Model) MarshalJSON() ([]byte, error) {
	stored := storedModel{lexicon.Builtin().ID, map[string]float64{}, m.judged.Likeness, m.judged.Evidence}
	for i, input := range m.features {
		stored.Weights[input.name] = m.weights[i]
	}
	return json.Marshal(stored)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (m *Model) UnmarshalJSON(data []byte) error {
	var stored storedModel
	if err := strictjson.Unmarshal(data, &stored); err != nil {
		return err
	}
	*m = Model{judged: judgedWeights{stored.Likeness, stored.Evidence}}
	for _, input := range inputs {
		if weight, found := stored.Weights[input.name]; found {
			m.features, m.weights = append(m.features, input), append(m.weights, weight)
		}
	}
	if stored.Lexicon != lexicon.Builtin().ID || len(m.features) != len(stored.Weights) {
		return errNewer
	}
	return nil
}

var errNewer = errors.New("its identity model is from a newer version of citestream: upgrade, or train the model again")
