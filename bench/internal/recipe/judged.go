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

// judgedCounts are the numbers of earlier judgments that the training examples simulate.
var judgedCounts = []int{1, 2, 3, 6, 6, 12}

// withJudgments returns an entity's examples as they are after a few of the others have been judged.
func withJudgments(all []identity.Example, random *rand.Rand) []identity.Example {
	var rows []identity.Example
	for _, count := range judgedCounts {
		random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		var verdicts []identity.Verdict
		for _, e := range all[:min(count, len(all))] {
			verdicts = append(verdicts, identity.Verdict{Pair: e.Pair, Right: e.Right})
		}
		for _, e := range all[len(verdicts):] {
			e.Judged, e.Weight = verdicts, e.Weight/float64(len(judgedCounts))
			rows = append(rows, e)
		}
	}
	return rows
}

// addMistaken adds news examples that teach how far to trust an editor's judgments. In the news, a
// namesake that gets through is in the entity's own line of work. So the stories about one entity
// are mixed with those about another of its kind, as if both had one name.
func (rows *IdentityRows) addMistaken(news *Set, random *rand.Rand) {
	const leastStories, mostStories, partners, mistakenWeight = 3, 12, 3, 0.3
	stories := map[string][]*filter.Observation{}
	for i := range news.Observations {
		o := &news.Observations[i]
		if level, judged := news.Level(o); judged && level >= trec.Relevant && len(stories[o.Entity]) < mostStories {
			stories[o.Entity] = append(stories[o.Entity], o)
		}
	}
	frequent := slices.DeleteFunc(slices.Clone(news.Watch.Entities()), func(e entities.Entity) bool {
		return len(stories[e.ID]) < leastStories || e.Text == ""
	})
	for _, entity := range frequent {
		for range partners {
			other := frequent[random.IntN(len(frequent))]
			shared := slices.ContainsFunc(stories[other.ID], func(theirs *filter.Observation) bool {
				return slices.ContainsFunc(stories[entity.ID], func(own *filter.Observation) bool { return own.StreamID == theirs.StreamID })
			})
			if shared {
				continue
			}
			named := entity
			named.Aliases = slices.Concat(entity.Aliases, other.Aliases, []string{NameOf(other)})
			for _, known := range []entities.Entity{named, {Name: named.Name, Aliases: named.Aliases}} {
				var all []identity.Example
				profile := extract.NewProfile(known)
				for _, o := range slices.Concat(stories[entity.ID], stories[other.ID]) {
					all = append(all, example(profile, o, o.Entity == entity.ID, mistakenWeight))
				}
				rows.news = append(rows.news, withJudgments(all, random)...)
			}
		}
	}
}

// addPool adds the pool's stories as they are after some judgments. True judgments teach what shows a namesake. False ones,
// where one or two of an entity's own stories are called garbage, teach what does not.
func (rows *IdentityRows) addPool(pool *Labelled, random *rand.Rand) {
	const mostStories, trueWeight, falseWeight = 16, 0.5, 0.1
	stories := map[string][]*filter.Observation{}
	for i := range pool.Observations {
		if o := &pool.Observations[i]; len(stories[o.Entity]) < mostStories {
			stories[o.Entity] = append(stories[o.Entity], o)
		}
	}
	for _, entity := range pool.Watch.Entities() {
		var all, right []identity.Example
		profile := extract.NewProfile(entity)
		for _, o := range stories[entity.ID] {
			level, _ := pool.Level(o)
			if all = append(all, example(profile, o, level != trec.Garbage, trueWeight)); level != trec.Garbage {
				right = append(right, example(profile, o, true, falseWeight))
			}
		}
		if len(right) < len(all) {
			rows.news = append(rows.news, withJudgments(all, random)...)
		}
		for junk := 1; junk <= min(2, len(right)); junk++ {
			random.Shuffle(len(right), func(i, j int) { right[i], right[j] = right[j], right[i] })
			var verdicts []identity.Verdict
			for _, e := range right[:junk] {
				verdicts = append(verdicts, identity.Verdict{Pair: e.Pair})
			}
			for _, e := range right[junk:] {
				e.Judged = verdicts
				rows.news = append(rows.news, e)
			}
		}
	}
}
