package features

import (
	"math"

	"github.com/citestream/citestream/entities"
)

const identityName = "identity"

// identity is how sure it is, from 0 to 1, that the document's names mean this
// entity. It is a rule, not learned, because judgments seldom include the
// wrong entities that a live stream brings.
//
// The best mention sets a floor, and agreement with the profile lifts the
// value from there towards 1.
func (r *reading) identity() float64 {
	if len(r.own) == 0 {
		return 0.02
	}
	var floor float64
	for _, mention := range r.own {
		floor = max(floor, r.certainty(mention))
	}
	switch {
	case r.Profile.qualified:
		floor *= 0.25
	case r.Facts.Person && r.Profile.total >= describedWords:
		floor *= 0.4
	}
	return floor + (1-floor)*r.agreement()
}

// describedWords is the length from which a profile says enough for the lack
// of agreement with it to mean something.
const describedWords = 30

func (r *reading) certainty(mention Mention) float64 {
	certainty := 1.0
	switch mention.Form {
	case entities.Echo:
		return 0
	case entities.Surname:
		certainty = 0.25
	case entities.Part:
		certainty = 0.5
	case entities.Derived:
		certainty = 0.8
	}
	switch {
	case mention.Doubt&entities.Lowercase != 0:
		certainty *= 0.25
	case mention.Doubt&entities.Unsure != 0 && r.usedAsWord():
		certainty *= 0.1
	case mention.Doubt&entities.Inside != 0:
		certainty *= 0.5
	}
	return certainty
}

// usedAsWord reports whether the text has the name in lower case too.
func (r *reading) usedAsWord() bool {
	return r.Facts.AsWord > 0 || r.mentions(func(m Mention) bool { return m.Doubt&entities.Lowercase != 0 }) > 0
}

// agreement is near 1 for a document with a few telling words of the profile's
// first sentence or the qualifier, or on the profile's subject, and near 0 for
// the overlap that any two texts have.
func (r *reading) agreement() float64 {
	evidence := r.definition/5 + r.cosine/0.08
	return 1 - math.Exp(-evidence*evidence*evidence)
}
