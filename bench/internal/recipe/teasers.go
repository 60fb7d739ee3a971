package recipe

import (
	"math/rand/v2"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/extract"
	"github.com/citestream/citestream/internal/text/words"
	"github.com/citestream/citestream/stream"
)

// teaserWeight scales the rows of addTeasers.
const teaserWeight = 0.3

// addTeasers adds the rows of short names again as a feed would give them, with one sentence of the story. That often
// shares no word with the profile even if the name is right, above all if the profile is one line.
func (rows *IdentityRows) addTeasers(news *Set, described pool) {
	random := rand.New(rand.NewPCG(2, 2))
	for i := range news.Observations {
		whole := &news.Observations[i]
		entity, _ := news.Watch.Entity(whole.Entity)
		other := described.draw(whole.Facts.Person, random)
		if _, judged := news.Level(whole); !judged || entity.Text == "" || allOthers(whole) || asShortName(whole) == nil ||
			other.ID == entity.ID {
			continue
		}
		teaser := &stream.Document{Text: whole.Facts.Evidence.Sentence}
		extract.NewExtractor([]entities.Entity{entity}).Extract(teaser, func(_ int, facts extract.Facts) {
			o := &filter.Observation{}
			o.Facts = facts
			if o = asShortName(o); o == nil {
				return
			}
			swapped := renamed(other, entity)
			for _, pair := range [][2]entities.Entity{{entity, swapped}, {oneLine(entity), oneLine(swapped)}} {
				rows.news = append(rows.news, example(extract.NewProfile(pair[0]), o, true, teaserWeight),
					example(extract.NewProfile(pair[1]), o, false, teaserWeight*swappedWeakWeight))
			}
		})
	}
}

// oneLine returns an entity with only the first sentence of its profile.
func oneLine(entity entities.Entity) entities.Entity {
	const searchedBytes = 1000
	entity.Text, entity.Links = append(words.Sentences("", entity.Text[:min(len(entity.Text), searchedBytes)]), "")[0], nil
	return entity
}
