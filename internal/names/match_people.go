package names

import (
	"cmp"
	"slices"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/text/language"
	"github.com/citestream/citestream/internal/text/words"
)

// person holds the hashes of the names of someone who represents an organisation. The given name is 0 if it is unknown.
type person struct{ given, surname uint64 }

var (
	offices = hashSet(language.En.Offices + " " + language.En.StateOffices)
	// stateOffices lead countries too, so they count only for what is known to be an organisation.
	stateOffices = hashSet(language.En.StateOffices)
	leadingVerbs = hashSet("managed led headed chaired coached captained run")
	leadingNouns = hashSet("management leadership")
	formerWords  = hashSet("former ex")

	wordBy, wordAt, wordIs = words.Hash("by"), words.Hash("at"), words.Hash("is")
)

const (
	maxPeople = 16
	// introductions is how many of an entity's mentions are searched for its people.
	introductions = 24
	// leadWords is how many words at the start of a profile are searched for an organisation's people.
	leadWords = 500
)

// addPeople records the listed people, and those that the profile's lead names with an office.
func (n *entityNames) addPeople(entity entities.Entity, profile *words.Text) {
	for _, name := range entity.People {
		name, _ = entities.SplitName(name)
		text := words.Parsed(name)
		if first, last := surnameOf(text); first > 0 {
			n.people = append(n.people, person{text.Words[0].Hash, text.Words[last].Hash})
		}
	}
	lead := mentionFinder{Text: profile}
	for i := 0; i+2 < min(len(profile.Words), leadWords) && len(n.people) < maxPeople && n.organisation; i++ {
		word, next, start := profile.Words[i].Hash, profile.Words[i+1].Hash, i+1
		switch {
		case leadingVerbs[word] && next == wordBy, leadingNouns[word] && next == wordOf, offices[word] && next == wordIs:
			start++
		case !offices[word]:
			continue
		}
		if found, ok := lead.personAt(start); ok && found.given != 0 {
			n.people = append(n.people, found)
		}
	}
}

// isPersonalWord reports whether word i could be part of a person's name.
func (f *mentionFinder) isPersonalWord(i int) bool {
	const other = words.Function | words.Opener | words.Institution | words.Compass | words.Role
	word := f.Words[i]
	return word.Class&words.Particle != 0 || word.Capitalised() && word.Class&other == 0 && !offices[word.Hash] && !f.inHeadline(i)
}

// personAt reads a person's name that starts at word i, after any titles.
func (f *mentionFinder) personAt(i int) (person, bool) {
	for i < len(f.Words) && f.Words[i].Gap <= words.Space && f.Words[i].Class&words.Role != 0 {
		i++
	}
	if i == len(f.Words) || f.Words[i].Gap > words.Comma || !f.isPersonalWord(i) {
		return person{}, false
	}
	last := i
	for last+1 < len(f.Words) && f.Words[last+1].Gap <= words.Space && f.isPersonalWord(last+1) {
		last++
	}
	if last == i {
		return person{surname: f.Words[i].Hash}, f.Words[i].Gap == words.Space && !isFamiliar(f.Span(i, i))
	}
	return person{f.Words[i].Hash, f.Words[last].Hash}, true
}

// personBefore reads the person's name that an apposition at word i describes, such as "Ann Lee" in
// "Ann Lee, the head of Acme".
func (f *mentionFinder) personBefore(i int) (person, bool) {
	if f.Words[i].Gap < words.Comma && f.Words[i-1].Hash == wordThe {
		i--
	}
	if f.Words[i].Gap != words.Comma {
		return person{}, false
	}
	first := i
	for first > 0 && f.isPersonalWord(first-1) && (first == i || f.Words[first].Gap <= words.Space) {
		first--
	}
	return person{f.Words[first].Hash, f.Words[i-1].Hash}, i-first > 1
}

func (f *mentionFinder) isOffice(n *entityNames, i int) bool {
	hash := f.Words[i].Hash
	return offices[hash] && (n.organisation || !stateOffices[hash])
}

// introduced returns the person whom the words around a mention present as one of the organisation's people: "Acme boss
// Ann Lee", "Ann Lee, Acme's boss" or "Ann Lee, the head of Acme".
func (f *mentionFinder) introduced(n *entityNames, mention Mention) (person, bool) {
	const reach = 4 // words between the name and the office
	first := mention.First
	if f.Words[first].Gap <= words.Space && formerWords[f.Words[first-1].Hash] {
		return person{}, false
	}
	for i := mention.Last + 1; i < min(mention.Last+1+reach, len(f.Words)); i++ {
		word := f.Words[i]
		if word.Gap > words.Space && (word.Gap != words.Possessive || i > mention.Last+1) ||
			word.Class&words.Function != 0 {
			break
		}
		if !f.isOffice(n, i) {
			continue
		}
		if found, ok := f.personAt(i + 1); ok {
			return found, true
		}
		if found, ok := f.personBefore(first); ok {
			return found, true
		}
	}
	if f.Words[first].Gap == words.Space && f.Words[first-1].Hash == wordThe {
		first--
	}
	if f.Words[first].Gap != words.Space || f.Words[first-1].Hash != wordOf && f.Words[first-1].Hash != wordAt {
		return person{}, false
	}
	office := first - 1
	for f.Words[office].Gap <= words.Space && f.isOffice(n, office-1) {
		office--
	}
	if office == first-1 {
		return person{}, false
	}
	return f.personBefore(office)
}

// addStandIns adds the surnames of an organisation's people, such as its manager, to its mentions.
func (f *mentionFinder) addStandIns(n *entityNames, mentions []Mention) []Mention {
	people := slices.Clip(n.people)
	for _, mention := range mentions[:min(len(mentions), introductions)] {
		if mention.Form == Echo || mention.Doubt&(Namesake|OtherName) != 0 {
			continue
		}
		if found, ok := f.introduced(n, mention); ok {
			people = append(people, found)
		}
	}
	var added []Mention
	for _, someone := range people {
		for _, i := range f.positionsOf(someone.surname) {
			if f.Words[i].Capitalised() && f.isPerson(someone, i) {
				added = append(added, Mention{First: i, Last: i, Form: StandIn})
			}
		}
	}
	return merged(mentions, added)
}

// isPerson reports whether the surname at word i is that person's, and not another's or part of a longer name.
func (f *mentionFinder) isPerson(someone person, i int) bool {
	before, after := f.neighbours(Mention{First: i, Last: i})
	if after {
		return false
	}
	return !before || someone.given == 0 || f.Words[i-1].Hash == someone.given || i > 1 && f.Words[i-2].Hash == someone.given ||
		!f.isPersonalWord(i-1)
}

// merged merges added into the mentions, in the text's order. It drops an added one that overlaps another mention.
func merged(mentions, added []Mention) []Mention {
	if len(added) == 0 {
		return mentions
	}
	slices.SortStableFunc(added, func(a, b Mention) int { return cmp.Compare(a.First, b.First) })
	all := make([]Mention, 0, len(mentions)+len(added))
	for _, mention := range added {
		for len(mentions) > 0 && mentions[0].Last < mention.First {
			all, mentions = append(all, mentions[0]), mentions[1:]
		}
		if (len(mentions) == 0 || mention.Last < mentions[0].First) && (len(all) == 0 || all[len(all)-1].Last < mention.First) {
			all = append(all, mention)
		}
	}
	return append(all, mentions...)
}
