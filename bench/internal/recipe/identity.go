package recipe

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/extract"
	"github.com/citestream/citestream/internal/identity"
	"github.com/citestream/citestream/internal/names"
	"github.com/citestream/citestream/internal/text/lexicon"
	"github.com/citestream/citestream/internal/text/words"
	"github.com/citestream/citestream/trec"
)

// The weights of the kinds of rows. They were chosen by cross-validation by
// name, and say how common each kind of mistake is taken to be.
const (
	// namesakeRows is the total weight of one person's pages in the namesakes set.
	namesakeRows = 120.0
	// personWeight is the weight of a news row about a person with a profile. The set has few, and
	// they are what editors watch.
	personWeight = 4.0
	// A swapped row is a news story set against another entity's profile, as if
	// that one had the same name. Most names in the news have no such namesake,
	// but a qualifier or a weak name shows that there is one.
	swappedWeight, swappedWeakWeight = 0.02, 0.5
	// listedWeight is the weight of the copy of a row in which the entity lists namesakes.
	listedWeight = 0.3
	// judgedWeight multiplies the weight of those pages after some judgments. Only they have real namesakes that people
	// told apart, so they outweigh the news in what judgments count for.
	judgedWeight = 10.0
	// inventedWeight is the weight of a row of Data.Invented.
	inventedWeight = 0.3
)

// IdentityRows holds the examples from which identity is learned.
type IdentityRows struct {
	news []identity.Example
	// byName holds the examples from the namesakes set, by the shared name.
	byName map[string][]identity.Example
	names  []string
}

// IdentityRows prepares the examples.
func (d *Data) IdentityRows() (*IdentityRows, error) {
	rows := &IdentityRows{byName: map[string][]identity.Example{}}
	random := rand.New(rand.NewPCG(1, 1))
	described := rows.addNews(d, random)
	rows.addInvented(d.Invented)
	rows.addTeasers(d.News, described)
	if err := rows.addLookalikes(d.News, described, random); err != nil {
		return nil, err
	}
	rows.addMistaken(d.News, random)
	for _, entity := range d.Namesakes.Watch.Entities() {
		rows.addPerson(d.Namesakes, entity, random)
	}
	rows.addPool(d.Pool, random)
	return rows, nil
}

// Learn fits an identity model to the rows, without those of the held-out names.
func (rows *IdentityRows) Learn(heldOut ...string) (*identity.Model, error) {
	examples := slices.Clone(rows.news)
	for _, name := range rows.names {
		if !slices.Contains(heldOut, name) {
			examples = append(examples, rows.byName[name]...)
		}
	}
	return identity.Learn(examples)
}

// Names returns the shared names of the namesakes set.
func (rows *IdentityRows) Names() []string { return rows.names }

func example(profile *extract.Profile, o *filter.Observation, right bool, weight float64) identity.Example {
	return identity.Example{Pair: identity.Pair{Profile: profile, Facts: &o.Facts}, Right: right, Weight: weight}
}

// line describes an entity as a disambiguation page would: by its qualifier and the start of its profile.
func line(entity entities.Entity) entities.Homonym {
	const mostWords = 14
	text := entity.Text
	for _, verb := range []string{" is ", " was "} {
		if at := strings.Index(text, verb); at >= 0 && at < 300 {
			text = text[at+len(verb):]
			break
		}
	}
	sentence := words.Parsed(text[:min(len(text), 400)])
	count := min(len(sentence.Words), mostWords)
	if count == 0 {
		return entities.Homonym{Name: entity.Name}
	}
	_, qualifier := entities.SplitName(entity.Name)
	return entities.Homonym{Name: qualifier, Text: sentence.Span(0, count-1)}
}

// pool holds the entities that have a profile, people apart from the rest.
type pool map[bool][]entities.Entity

func (p pool) draw(person bool, random *rand.Rand) entities.Entity {
	return p[person][random.IntN(len(p[person]))]
}

// withNamesakes lists from 1 to 12 random entities as namesakes, besides the known ones.
func (p pool) withNamesakes(entity entities.Entity, person bool, random *rand.Rand, known ...entities.Entity) *extract.Profile {
	entity.Namesakes = nil
	for range 1 + random.IntN(12) {
		if other := p.draw(person, random); other.ID != entity.ID {
			known = append(known, other)
		}
	}
	for _, other := range known {
		entity.Namesakes = append(entity.Namesakes, line(other))
	}
	return extract.NewProfile(entity)
}

// renamed returns other's article under entity's name.
func renamed(other, entity entities.Entity) entities.Entity {
	name, qualifier := entities.SplitName(entity.Name)
	otherName, otherQualifier := entities.SplitName(other.Name)
	if qualifier != "" {
		name += " (" + otherQualifier + ")"
		if otherQualifier == "" {
			name = NameOf(entity) + " (II)"
		}
	}
	other.Name, other.Aliases = name, slices.Concat(entity.Aliases, []string{otherName})
	return other
}

// allOthers reports whether every mention is a namesake's or part of a longer name.
func allOthers(o *filter.Observation) bool {
	return !slices.ContainsFunc(o.Facts.Mentions, func(m extract.Mention) bool { return m.Doubt&(names.Namesake|names.OtherName) == 0 })
}

func isWeak(entity entities.Entity, o *filter.Observation) bool {
	_, qualifier := entities.SplitName(entity.Name)
	return qualifier != "" || !slices.ContainsFunc(o.Facts.Mentions, func(m extract.Mention) bool {
		return m.Form <= names.Alias || m.Form == names.Derived && (!m.Short || len(o.Facts.Surroundings.Name) > 1)
	})
}

// drawQualified returns a random qualifier.
func (p pool) drawQualified(random *rand.Rand) string {
	for {
		if _, qualifier := entities.SplitName(p.draw(false, random).Name); qualifier != "" {
			return qualifier
		}
	}
}

// addBare adds a weak name's row as it would be if the entity had no profile. If the name is the
// entity's, it also adds a negative row in which the title has a wrong qualifier.
func (rows *IdentityRows) addBare(entity entities.Entity, o *filter.Observation, right bool, otherQualifier string) {
	if entity.Text != "" {
		rows.news = append(rows.news, example(extract.NewProfile(entities.Entity{Name: entity.Name}), o, right, 1))
	}
	if right && strings.HasSuffix(entity.Name, ")") {
		other := entities.Entity{Name: NameOf(entity) + " (" + otherQualifier + ")"}
		rows.news = append(rows.news, example(extract.NewProfile(other), o, false, 1))
	}
}

// asShortName returns a copy of an observation in which a full name of one
// ambiguous word is a short form, or nil. The set has few real short forms.
func asShortName(o *filter.Observation) *filter.Observation {
	name := o.Facts.Surroundings.Name
	if word := lexicon.Builtin().Word(name[0]); len(name) > 1 || o.Facts.Person || word.IsOrdinary() || word.Ambiguity() < 0.5 {
		return nil
	}
	short := *o
	short.Facts.Mentions = slices.Clone(o.Facts.Mentions)
	for i, mention := range short.Facts.Mentions {
		if mention.Form <= names.Alias {
			short.Facts.Mentions[i].Form, short.Facts.Mentions[i].Short = names.Derived, true
		}
	}
	return &short
}

// asTitledSurname returns a copy of an observation without the person's full name,
// if the story also calls them "President Obama" or the like, and else nil.
func asTitledSurname(o *filter.Observation) *filter.Observation {
	mentions := slices.DeleteFunc(slices.Clone(o.Facts.Mentions),
		func(m extract.Mention) bool { return m.Form != names.Surname || m.Doubt != 0 })
	if !slices.ContainsFunc(mentions, extract.Mention.IsTitled) {
		return nil
	}
	surname, around := *o, *o.Facts.Surroundings
	around.Name = around.Name[len(around.Name)-1:]
	surname.Facts.Mentions, surname.Facts.Surroundings = mentions, &around
	return &surname
}

// addInvented adds the rows of entities that do not exist, which are all negatives.
func (rows *IdentityRows) addInvented(set *Set) {
	for i := range set.Observations {
		o := &set.Observations[i]
		entity, _ := set.Watch.Entity(o.Entity)
		unsure := !slices.ContainsFunc(o.Facts.Mentions, func(m extract.Mention) bool { return m.Doubt&names.Unsure == 0 })
		if o.Facts.Person || unsure && o.Facts.AsWord > 0 {
			rows.news = append(rows.news, example(extract.NewProfile(entity), o, false, inventedWeight))
		}
	}
}

// addNews adds the rows from the news, and returns the entities with a profile that the news names.
func (rows *IdentityRows) addNews(d *Data, random *rand.Rand) pool {
	profiles, described, seen := map[string]*extract.Profile{}, pool{}, map[string]bool{}
	for i := range d.News.Observations {
		o := &d.News.Observations[i]
		if entity, _ := d.News.Watch.Entity(o.Entity); entity.Text != "" && !seen[o.Entity] {
			described[o.Facts.Person], seen[o.Entity] = append(described[o.Facts.Person], entity), true
		}
	}
	for _, set := range []*Set{d.News, d.Doubtful} {
		for i := range set.Observations {
			o := &set.Observations[i]
			level, judged := set.Level(o)
			if !judged {
				continue
			}
			// The crowd graded only entities that an article links to, so even the lowest grade is the right entity.
			right := set == d.News || level != trec.Garbage
			entity, _ := set.Watch.Entity(o.Entity)
			if profiles[entity.ID] == nil {
				profiles[entity.ID] = extract.NewProfile(entity)
			}
			if allOthers(o) {
				rows.news = append(rows.news, example(profiles[entity.ID], o, right, 1))
				continue
			}
			weight := 1.0
			if right && o.Facts.Person && entity.Text != "" {
				weight = personWeight
			}
			rows.news = append(rows.news, example(profiles[entity.ID], o, right, weight))
			if isWeak(entity, o) {
				rows.addBare(entity, o, right, described.drawQualified(random))
			}
			if surname := asTitledSurname(o); surname != nil && right {
				rows.news = append(rows.news, example(extract.NewProfile(entities.Entity{Name: entity.Name}), surname, true, 1))
			}
			if !right || entity.Text == "" {
				continue
			}
			weight = swappedWeight
			if isWeak(entity, o) {
				weight = swappedWeakWeight
			}
			other := described.draw(o.Facts.Person, random)
			if other.ID == entity.ID {
				continue
			}
			swapped := renamed(other, entity)
			rows.news = append(rows.news, example(extract.NewProfile(swapped), o, false, weight))
			if short := asShortName(o); short != nil && level >= trec.Relevant {
				rows.news = append(rows.news, example(profiles[entity.ID], short, true, 1),
					example(extract.NewProfile(swapped), short, false, swappedWeakWeight))
			}
			if o.Facts.Person || isWeak(entity, o) || random.IntN(4) == 0 {
				rows.news = append(rows.news,
					example(described.withNamesakes(entity, o.Facts.Person, random), o, true, listedWeight),
					example(described.withNamesakes(swapped, o.Facts.Person, random, entity), o, false, listedWeight*swappedWeakWeight))
			}
		}
	}
	return described
}

func (rows *IdentityRows) addPerson(set *Set, entity entities.Entity, random *rand.Rand) {
	name := NameOf(entity)
	if !slices.Contains(rows.names, name) {
		rows.names = append(rows.names, name)
	}
	var pages []*filter.Observation
	for i := range set.Observations {
		if _, judged := set.Level(&set.Observations[i]); judged && set.Observations[i].Entity == entity.ID {
			pages = append(pages, &set.Observations[i])
		}
	}
	isRight := func(o *filter.Observation) bool {
		level, _ := set.Level(o)
		return level != trec.Garbage
	}
	weight := namesakeRows / float64(len(pages))
	profile, listing := extract.NewProfile(entity), entity
	for _, other := range set.Watch.Entities() {
		if NameOf(other) == name && other.ID != entity.ID {
			listing.Namesakes = append(listing.Namesakes, line(other))
		}
	}
	listingProfile := extract.NewProfile(listing)
	for _, o := range pages {
		rows.byName[name] = append(rows.byName[name], example(profile, o, isRight(o), weight))
		if len(listing.Namesakes) > 0 {
			rows.byName[name] = append(rows.byName[name], example(listingProfile, o, isRight(o), weight*listedWeight))
		}
	}
	for _, known := range []*extract.Profile{profile, extract.NewProfile(entities.Entity{Name: name, Type: entity.Type})} {
		var all []identity.Example
		for _, o := range pages {
			all = append(all, example(known, o, isRight(o), weight*judgedWeight))
		}
		rows.byName[name] = append(rows.byName[name], withJudgments(all, random)...)
	}
}
