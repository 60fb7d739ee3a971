package features

import (
	"cmp"
	"slices"

	"github.com/citestream/citestream/internal/extract"
	"github.com/citestream/citestream/internal/plumbing/arith"
)

// explanation holds the phrases that describe a feature's value to a user who asks why a document got its score.
type explanation struct {
	// high is shown for a value above the training mean, and low for one below it. An empty phrase is not shown.
	high, low string
	// direction is 1 if a reader expects a high value to favour citing the
	// document, -1 if to count against it, and 0 if either.
	direction int
	needs     preconditions
	isReading bool
}

// helps, hurts and either make the explanation of a feature whose high values
// favour citing, count against it, or may do either.
func helps(high, low string) explanation  { return explanation{high: high, low: low, direction: 1} }
func hurts(high, low string) explanation  { return explanation{high: high, low: low, direction: -1} }
func either(high, low string) explanation { return explanation{high: high, low: low} }

// given restricts an explanation to the pairs that meet some preconditions.
func (e explanation) given(needs preconditions) explanation {
	e.needs = needs
	return e
}

// preconditions is a set of things that a pair must have for an explanation to make sense. For example, "the name
// is not in the headline" needs a headline.
type preconditions uint8

const (
	aMention preconditions = 1 << iota // a mention of the entity itself, not of a namesake
	aBodyMention
	aTitle
	aBody
	aProfile
	judgments
)

func (p *pairStats) preconditions() preconditions {
	var all preconditions
	// The order is that of the constants above.
	met := [...]bool{
		len(p.own) > 0, len(p.body) > 0, p.TitleWords > 0, p.Words > 0, p.Profile.Total >= extract.DescribedWords, p.cited+p.rejected > 0,
	}
	for i, has := range met {
		all |= preconditions(arith.Count(has) << i)
	}
	return all
}

// Probe is a copy of a vector in which one feature is set to its training mean, or one group of words is removed.
// The difference between their scores shows what that evidence contributed.
type Probe struct {
	Name string
	// For is the phrase to show if the evidence raises the score, and Against if it lowers it. One is empty if it
	// would puzzle a reader: with correlated features, a model may give one of them a weight of the unexpected sign.
	For, Against string
	Vector
}

// sureIdentity is the probability of identity at or above which explanations do not mention a possible namesake.
const sureIdentity = 0.85

// Probes returns a Probe for each feature that has a phrase to show for this vector, and for each group of words.
func (s *Set) Probes(v Vector) []Probe {
	probes := make([]Probe, 0, len(s.features)+len(wordProbes))
	features := v.Values[:len(s.features)]
	for c, feature := range s.features {
		isIdentity := feature.Name == identityName
		phrase, direction := feature.high, feature.direction
		switch {
		case isIdentity && v.Identity < sureIdentity:
			phrase, direction = cmp.Or(v.Doubt, feature.low), -direction
		case !isIdentity && features[c] < 0:
			phrase, direction = feature.low, -direction
		}
		if needs := feature.needs | aMention; phrase == "" || v.preconditions&needs != needs && !isIdentity {
			continue
		}
		probe := Probe{Name: feature.Name, Vector: v}
		if direction >= 0 {
			probe.For = phrase
		}
		if direction <= 0 {
			probe.Against = phrase
		}
		values := slices.Clone(v.Values)[:len(features)]
		values[c] = 0
		probe.Values = s.learned.Model.appendOdds(values, v.words)
		if isIdentity {
			probe.Identity = 1
		}
		probes = append(probes, probe)
	}
	if probe, reads := s.eventProbe(v); reads {
		probes = append(probes, probe)
	}
	for f, family := range wordFamilies {
		if probe, ok := wordProbes[family]; ok && v.words[f] != (answers{}) && v.preconditions&aMention != 0 {
			probe.Name, probe.Vector = string(family), v
			probe.words[f] = answers{}
			probe.Values = s.learned.Model.appendOdds(slices.Clone(v.Values)[:len(features)], probe.words)
			probes = append(probes, probe)
		}
	}
	return probes
}

var wordProbes = map[Family]Probe{
	Words: {For: "it is worded like news worth citing", Against: "it is worded like a passing mention"},
	Adaptation: {
		For:     "it has words of stories that were kept for this article",
		Against: "it has words of stories that were rejected for this article",
	},
}
