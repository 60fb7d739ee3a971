package features

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/citestream/citestream/internal/plumbing/strictjson"
	"github.com/citestream/citestream/internal/text/lexicon"
)

const identityName = "identity"

// Identity estimates whether the name in a document means the watched entity rather than a namesake.
type Identity struct {
	// Chance is the probability that the name means the entity.
	Chance float64
	// Doubt explains a Chance of 0.5 or less to the user, by naming a likelier
	// namesake or the missing evidence. Otherwise it is "".
	Doubt string
}

// IdentityModel is a logistic regression that estimates Identity from the
// profile, the words around the mentions, how ambiguous the name is, and the
// entity's listed namesakes. It is safe for concurrent use, and is stored as JSON.
type IdentityModel struct {
	features []identityFeature
	weights  []float64
	// judged holds the weights with which Corrections apply a user's judgments.
	judged judgedWeights
}

//go:embed identity.json
var builtinIdentity []byte

// BuiltinIdentity returns the identity model that comes with citestream.
var BuiltinIdentity = sync.OnceValue(func() *IdentityModel {
	model := &IdentityModel{}
	if err := json.Unmarshal(builtinIdentity, model); err != nil {
		panic(fmt.Sprint("the built-in identity model does not fit this build: ", err))
	}
	return model
})

// Identify estimates whether the name in the pair's document means the pair's entity.
func (m *IdentityModel) Identify(pair Pair) Identity { return m.identify(newIdentityStats(pair)) }

func (m *IdentityModel) identify(p *identityStats) Identity {
	if vetoed, found := veto(p.Facts); found {
		return vetoed
	}
	values := p.values(m.features)
	identity := Identity{Chance: sigmoid(m.logOdds(values))}
	if identity.Chance <= doubtful {
		identity.Doubt = m.explainLow(p, values)
	}
	return identity
}

// doubtful is the probability at or below which an Identity comes with an explanation.
const doubtful = 0.5

func (m *IdentityModel) logOdds(values []float64) float64 {
	var odds float64
	for i, value := range values {
		odds += m.weights[i] * value
	}
	return odds
}

// explainLow puts into words the one or two causes that most lower the probability that the name means the entity.
func (m *IdentityModel) explainLow(p *identityStats, values []float64) string {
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
	for _, rival := range []func(*identityStats) string{namesAnother, likeNamesake} {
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

// veto reports whether the document has a phrase that the user excluded for the entity, and if so returns an
// Identity of probability 0.
func veto(facts *Facts) (Identity, bool) {
	if !facts.Vetoed() {
		return Identity{}, false
	}
	return Identity{Doubt: fmt.Sprintf("it has %q, which is excluded for this entity", facts.Surroundings.Excluded)}, true
}

// Vetoed reports whether the document has a word or phrase of the entity's Exclude.
func (f *Facts) Vetoed() bool { return f.Surroundings != nil && f.Surroundings.Excluded != "" }

// identify estimates identity with the set's model. Sets of format version 1 have none, and use a fixed rule.
func (s *Set) identify(p *pairStats) Identity {
	if s.learned.Identity != nil {
		return s.learned.Identity.identify(&p.identityStats)
	}
	if vetoed, found := veto(p.Facts); found {
		return vetoed
	}
	identity := Identity{Chance: p.ruleIdentity()}
	if identity.Chance <= doubtful {
		identity.Doubt = "the name may mean someone or something else"
	}
	return identity
}

func sigmoid(logOdds float64) float64 { return 1 / (1 + math.Exp(-logOdds)) }

type storedIdentity struct {
	// Lexicon is the id of the lexicon that the weights were fitted with.
	Lexicon string             `json:"lexicon"`
	Weights map[string]float64 `json:"weights"`
	Judged  judgedWeights      `json:"judged"`
}

// MarshalJSON gives equal bytes for equal models.
func (m *IdentityModel) MarshalJSON() ([]byte, error) {
	stored := storedIdentity{lexicon.Builtin().ID, map[string]float64{}, m.judged}
	for i, input := range m.features {
		stored.Weights[input.name] = m.weights[i]
	}
	return json.Marshal(stored)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (m *IdentityModel) UnmarshalJSON(data []byte) error {
	var stored storedIdentity
	if err := strictjson.Unmarshal(data, &stored); err != nil {
		return err
	}
	*m = IdentityModel{judged: stored.Judged}
	for _, input := range identityFeatures {
		if weight, found := stored.Weights[input.name]; found {
			m.features, m.weights = append(m.features, input), append(m.weights, weight)
		}
	}
	if stored.Lexicon != lexicon.Builtin().ID || len(m.features) != len(stored.Weights) {
		return errNewerIdentity
	}
	return nil
}

var errNewerIdentity = errors.New("its identity model is from a newer version of citestream: upgrade, or train the model again")
