package recipe

import (
	"math/rand/v2"
	"slices"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/extract"
	"github.com/citestream/citestream/internal/identity"
	"github.com/citestream/citestream/trec"
)

// addLookalikes adds examples in which the profile alone misleads, and a listed namesake decides.
// Each story is paired with the best-fitting profile among the entities that it does not name, and
// the two entities list each other as namesakes.
func (rows *IdentityRows) addLookalikes(news *Set, described pool, random *rand.Rand) error {
	const tried = 40
	first, err := identity.Learn(rows.news)
	if err != nil {
		return err
	}
	named, profiles := map[pairKey]bool{}, map[string]*extract.Profile{}
	for _, o := range news.Observations {
		named[pairKey{o.StreamID, o.Entity}] = true
	}
	fit := func(other entities.Entity, o *filter.Observation) float64 {
		if profiles[other.ID] == nil {
			profiles[other.ID] = extract.NewProfile(entities.Entity{Name: NameOf(other), Text: other.Text})
		}
		return first.Identify(identity.Pair{Profile: profiles[other.ID], Facts: &o.Facts}).Chance
	}
	for i := range news.Observations {
		o := &news.Observations[i]
		entity, _ := news.Watch.Entity(o.Entity)
		if level, _ := news.Level(o); level < trec.Relevant || entity.Text == "" || allOthers(o) || !o.Facts.Person && random.IntN(3) > 0 {
			continue
		}
		var others []entities.Entity
		for range tried {
			others = append(others, described.draw(o.Facts.Person, random))
		}
		others = slices.DeleteFunc(others, func(other entities.Entity) bool { return named[pairKey{o.StreamID, other.ID}] })
		best, bestFit := entities.Entity{}, -1.0
		for _, other := range others {
			if chance := fit(other, o); chance > bestFit {
				best, bestFit = other, chance
			}
		}
		// A disambiguation page says what someone is known for, and that is what the news says beside the name.
		evidence := o.Facts.Evidence
		beside := evidence.Sentence[max(evidence.Start-lineBytes, 0):min(evidence.End+lineBytes, len(evidence.Sentence))]
		swapped := renamed(best, entity)
		swapped.Namesakes = []entities.Homonym{{Text: line(entity).Text + " " + beside}}
		rows.news = append(rows.news,
			example(extract.NewProfile(swapped), o, false, lookalikeWeight),
			example(described.withNamesakes(entity, o.Facts.Person, random, best), o, true, lookalikeWeight))
	}
	return nil
}

const (
	lookalikeWeight = 0.25
	lineBytes       = 25
)
