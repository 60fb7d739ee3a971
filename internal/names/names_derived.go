package names

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/plumbing/hashtable"
	"github.com/citestream/citestream/internal/text/words"
)

// deriveForms adds the short forms of a name that is not known to be a person's.
func (n *entityNames) deriveForms(entity entities.Entity, name, profile *words.Text) {
	last := len(name.Words) - 1
	if entity.Type == entities.Location || entity.Type == "" && last < 2 && name.Words[last].Class == 0 {
		n.addAdjectives(name, profile)
	}
	shortened := !n.place && n.addShortNames(name.Body, profile)
	switch {
	case n.club:
		n.head = words.Hash("club")
	case shortened && name.Words[last].Class&words.Institution == 0, n.organisation && name.Words[last].Class&words.Designator != 0:
		n.head = words.Hash("company")
	}
	if last == 0 {
		if !n.properNoun {
			n.add(name.Body+"s", Derived)
		}
		return
	}
	if initials := initialsOf(name); len(initials) > 1 {
		n.initials = words.Hash(initials)
		// Initials are only guessed if there are three or more, as two stand for too many things, and if the
		// entity has no known acronym.
		guess := len(initials) > 2 && !looksPersonal(name) && !slices.ContainsFunc(n.spellings, spelling.isAcronym)
		if guess || countCapitalised(profile, n.initials) > 1 {
			n.add(initials, Derived)
		}
	}
	n.head = cmp.Or(n.head, name.Words[last].Hash)
	if shortened {
		return
	}
	if name.Words[last].Class&words.Designator != 0 {
		// Hainan Province is Hainan, but the Ohio River is seldom "Ohio".
		if waters[strings.ToLower(name.Span(last, last))] {
			n.add(name.Span(0, last-1), Nickname)
		} else {
			n.addShort(name.Span(0, last-1))
		}
		return
	}
	if entity.Type == "" && looksPersonal(name) &&
		(len(profile.Words) == 0 || !n.organisation && !n.place && words.LookUp(name.Body).IsGivenName()) {
		n.maybePerson = true
		n.addSurname(name.Body)
		n.addLocalSurnames(name.Body)
		return
	}
	if entity.Type != entities.Location {
		n.addParts(name)
		n.addSubject(name)
	}
}

var waters = words.Set("river island islands")

func (s spelling) isAcronym() bool { return len(s.words) == 1 && s.words[0].Case == words.Upper }

func initialsOf(name *words.Text) string {
	var initials strings.Builder
	for i, word := range name.Words {
		switch {
		case word.Class&words.Function != 0:
		case word.Case != words.Capital:
			return ""
		default:
			r, _ := utf8.DecodeRuneInString(name.Span(i, i))
			initials.WriteRune(r)
		}
	}
	return initials.String()
}

// adjectives returns the regular English adjectives and demonyms of a place.
// Most are not words, and never match.
func adjectives(place string) []string {
	const shortestStem = 4
	stem := strings.TrimRight(place, "aeoy")
	if len(stem) < shortestStem {
		return nil
	}
	forms := []string{stem + "ese", stem + "ish"}
	for _, form := range []string{stem + "an", stem + "ian", place + "an", place + "i"} {
		forms = append(forms, form, form+"s")
	}
	return forms
}

func (n *entityNames) addAdjectives(name, profile *words.Text) {
	last := name.Words[len(name.Words)-1]
	place := name.Body[last.Start:last.End]
	for _, adjective := range append(adjectives(place), irregularAdjective(place, profile)) {
		if adjective != "" && last.Case == words.Capital {
			n.add(name.Body[:last.Start]+adjective, Derived)
		}
	}
}

var adjectiveEnding = regexp.MustCompile(`(?:ish|ch|ese|an|i)$`)

// irregularAdjective finds "French" for France and "Thai" for Thailand: a word
// that the profile uses often, starts like the name and ends like an adjective.
func irregularAdjective(place string, profile *words.Text) string {
	const leastUses, shortestPlace = 4, 4
	best, uses := "", map[string]int{"": leastUses - 1}
	for i, word := range profile.Words {
		if word.Case != words.Capital || len(place) < shortestPlace {
			continue
		}
		if written := profile.Span(i, i); written != place && strings.HasPrefix(written, place[:2]) &&
			adjectiveEnding.MatchString(written) {
			uses[written]++
			if uses[written] > uses[best] {
				best = written
			}
		}
	}
	return best
}

// addParts adds the head of a name as a Part: "Senate" for "Senate of Canada" or "United States Senate".
func (n *entityNames) addParts(name *words.Text) {
	list, last := name.Words, len(name.Words)-1
	const kinds = words.Institution | words.Role
	for i := 1; i <= last; i++ {
		switch word := list[i]; {
		case word.Class&words.Preposition != 0 && i < last:
			n.head = list[i-1].Hash
			n.addPart(name.Span(0, i-1), name.Span(i+1, last))
			return
		case word.Gap == words.Space && (i < last || word.Class&kinds != 0 || isTeamName(name)) && i <= 2:
			n.addPart(name.Span(i, last), name.Span(0, i-1))
		}
	}
}

// isTeamName reports whether a name ends in a plural, as the New Jersey Devils do.
func isTeamName(name *words.Text) bool {
	last := len(name.Words) - 1
	return name.Words[last].Case == words.Capital && name.Term(last) != uint32(words.Extend(0, name.Words[last].Hash))
}

// addSubject adds the proper noun in an event's name as a Part: "Haditha" for the Haditha killings.
func (n *entityNames) addSubject(name *words.Text) {
	last := len(name.Words) - 1
	small := slices.IndexFunc(name.Words, func(word words.Word) bool { return !word.Capitalised() })
	if small == last && last > 0 && name.Words[last].Case == words.Lower {
		n.addPart(name.Span(0, last-1), name.Span(last, last))
	}
}

func (n *entityNames) addPart(part, rest string) {
	if list := words.Parsed(part).Words; list[0].Capitalised() && list[0].Class&words.Function == 0 {
		n.spellings = append(n.spellings, spelling{text: part, words: list, form: Part, rest: remainderOf(words.Parsed(rest))})
	}
}

// remainder is the words that a Part leaves out of the name, as hashes.
type remainder struct {
	// initials is 0 if there are fewer than two.
	initials uint64
	words    []remainingWord
}

type remainingWord struct {
	hash        uint64
	capitalised bool
	adjectives  []uint64
}

func remainderOf(rest *words.Text) (r remainder) {
	if initials := initialsOf(rest); len(initials) > 1 {
		r.initials = words.Hash(initials)
	}
	for i, word := range rest.Words {
		if word.Class&words.Function != 0 {
			continue
		}
		remaining := remainingWord{hash: word.Hash, capitalised: word.Capitalised()}
		for _, adjective := range adjectives(rest.Span(i, i)) {
			remaining.adjectives = append(remaining.adjectives, words.Hash(adjective))
		}
		r.words = append(r.words, remaining)
	}
	return r
}

// isIn reports whether a text has the words, or their adjectives or initials. Present maps each of the text's words to its most
// capitalised use.
func (r remainder) isIn(present *hashtable.Table[uint64, words.Case]) bool {
	if written, _ := present.Get(r.initials); r.initials != 0 && written == words.Upper {
		return true
	}
	hasAdjective := func(hash uint64) bool {
		written, _ := present.Get(hash)
		return written == words.Capital
	}
	return !slices.ContainsFunc(r.words, func(word remainingWord) bool {
		written, found := present.Get(word.hash)
		return (!found || written == words.Lower && word.capitalised) && !slices.ContainsFunc(word.adjectives, hasAdjective)
	})
}
