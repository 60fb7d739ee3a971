package features

import (
	"math"

	"github.com/citestream/citestream/internal/extract"
	"github.com/citestream/citestream/internal/names"
	"github.com/citestream/citestream/internal/plumbing/arith"
)

// ruleIdentity estimates the probability that the document's names mean this entity, by the
// fixed rule that models of format version 1 were trained with. It is kept so that they
// score as they did; newer models have an IdentityModel.
//
// The result is the product of two probabilities: that the best mention is the entity's
// name, and that the name is not a namesake's. Each starts from a prior, and rises towards 1
// as the document becomes more similar to the profile.
func (p *pairStats) ruleIdentity() float64 {
	const noMention = 0.02
	// These are the prior probabilities that a name is not a namesake's. A qualifier shows that a namesake exists.
	const priorQualified, priorAmbiguous, priorShortProfile = 0.2, 0.35, 0.55
	if len(p.own) == 0 {
		return noMention
	}
	var named float64
	for _, mention := range p.own {
		named = max(named, p.certainty(mention))
	}
	named = p.lift(named, typicalCosine)
	described := p.Profile.Total >= extract.DescribedWords
	switch {
	case p.Profile.Qualifier != "" && described:
		return named * p.lift(priorQualified, (typicalCosine+chanceCosine)/2)
	case p.Profile.Qualifier != "", p.Facts.Person && described:
		return named * p.lift(priorAmbiguous, chanceCosine)
	case p.Facts.Person && p.Profile.Total > 0:
		return named * p.lift(priorShortProfile, chanceCosine)
	}
	return named
}

const (
	// Half of the news that is relevant to an entity has a cosine to its article above typicalCosine. Two thirds of
	// other news has a cosine below chanceCosine.
	typicalCosine = 0.065
	chanceCosine  = 0.04
)

// lift raises a prior probability towards 1 as the document becomes more similar to the profile. It covers two
// thirds of the distance when their cosine equals the given one, and almost none at half of that. Words shared
// with the name's qualifier or with the profile's first sentence add to the similarity.
func (p *pairStats) lift(prior, cosine float64) float64 {
	agreement := p.cosine/cosine + p.definition
	return 1 - (1-prior)*math.Exp(-math.Pow(agreement, 4))
}

// certainty is the fixed rule's probability that one mention is the entity's name, from its form and its capitals.
func (p *pairStats) certainty(mention extract.Mention) float64 {
	const surname, titleBonus, partial, derived = 0.25, 0.35, 0.5, 0.8
	const lowercaseFactor, ordinaryWordFactor, insideFactor = 0.25, 0.1, 0.5
	certainty := 1.0
	switch mention.Form {
	case names.Echo, names.StandIn:
		return 0
	case names.Surname:
		certainty = surname + titleBonus*arith.Flag(mention.Grammar&extract.Titled != 0)
	case names.Part, names.Nickname:
		certainty = partial
	case names.Derived:
		certainty = derived
	}
	switch {
	case mention.Doubt&names.Lowercase != 0:
		certainty *= lowercaseFactor
	case mention.Doubt&names.Unsure != 0 && p.Facts.UsedAsWord():
		certainty *= ordinaryWordFactor
	case mention.Doubt&names.Inside != 0:
		certainty *= insideFactor
	}
	return certainty
}
