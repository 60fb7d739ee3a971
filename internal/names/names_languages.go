package names

// This file derives the spellings that languages other than English need.

import (
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/text/language"
	"github.com/citestream/citestream/internal/text/orgname"
	"github.com/citestream/citestream/internal/text/words"
)

// A condition limits a spelling to some texts. It is one of these constants, or else the code of the texts' language.
type condition string

const (
	ifForeign     condition = "not English"
	ifTwoSurnames condition = "two surnames"
)

func (c condition) holds(text *words.Text) bool {
	switch c {
	case ifForeign:
		return isForeign(text)
	case ifTwoSurnames:
		return isForeign(text) && language.Of(text.Language()).TwoSurnames
	}
	return text.Language() == string(c)
}

// countsIn reports whether a text meets all of a spelling's conditions.
func (s *spelling) countsIn(text *words.Text) bool {
	return !slices.ContainsFunc(s.conditions, func(c condition) bool { return !c.holds(text) })
}

// restrict calls add, and limits the spellings that it adds to the texts that meet a condition.
func (n *entityNames) restrict(only condition, add func()) {
	first := len(n.spellings)
	add()
	for i := first; i < len(n.spellings); i++ {
		n.spellings[i].conditions = append(n.spellings[i].conditions, only)
	}
}

// addTranslations adds the entity's names in other languages, each for the texts in that language.
func (n *entityNames) addTranslations(entity entities.Entity) {
	for _, tag := range slices.Sorted(maps.Keys(entity.Names)) {
		code := language.UnlessEnglish(language.Code(tag))
		matched, _ := entities.SplitName(entity.Names[tag])
		n.restrict(condition(code), func() {
			n.add(matched, FullName)
			n.addLocalForms(matched)
			if name := words.Parsed(matched); len(name.Words) > 0 && n.person {
				n.addSurname(matched)
				n.addLocalSurnames(matched)
			} else if len(name.Words) > 0 && !n.place && !n.commonNoun {
				forms, _ := orgname.Shorten(matched)
				for _, form := range forms {
					n.addShort(form)
				}
			}
		})
	}
}

// addLocalForms adds each language's variant spellings and short forms of a name that is not plain ASCII.
func (n *entityNames) addLocalForms(name string) {
	if !strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII }) {
		return
	}
	for _, code := range language.Codes() {
		l := language.Of(code)
		n.restrict(condition(code), func() {
			n.addVariants(l, name)
			if short := withoutDesignator(l, name); short != name && !n.person {
				n.addShort(short)
			}
		})
	}
}

func (n *entityNames) addVariants(l *language.Language, name string) {
	const leastLength = 4 // characters; a shorter variant is often another word
	if l.NameVariants == nil {
		return
	}
	for _, variant := range l.NameVariants(name) {
		text := words.Parsed(variant)
		if variant == name || len(text.Words) < leastLength {
			continue
		}
		n.add(variant, FullName)
		if first, last := surnameOf(text); n.person && last-first+1 >= leastLength {
			n.addSurname(variant)
		}
	}
}

// withoutDesignator returns カリフォルニア for カリフォルニア州, and a name without such a word as it is.
func withoutDesignator(l *language.Language, name string) string {
	const leastLength = 2
	for designator := range strings.FieldsSeq(l.Designators) {
		short := strings.TrimSuffix(strings.TrimPrefix(name, designator+" "), designator)
		if short != name && utf8.RuneCountInString(short) >= leastLength {
			return strings.TrimSpace(short)
		}
	}
	return name
}

func isForeign(text *words.Text) bool { return text.Language() != "" }

// addLocalSurnames adds the forms of a person's name that English does not have.
func (n *entityNames) addLocalSurnames(full string) {
	name := words.Parsed(full)
	if len(name.Words) == 0 {
		return
	}
	if name.Script(0) == words.Han {
		n.addHanSurname(name)
		return
	}
	first, last := surnameOf(name)
	if first == 0 || name.Script(0) != words.Spaced {
		return
	}
	if first == 1 { // "Orbán Viktor", "Трамп Дональд"
		n.restrict(ifForeign, func() { n.addSpelling(name.Span(first, last)+" "+name.Span(0, 0), Alias) })
		return
	}
	paternal := name.Span(first-1, first-1)
	if word := name.Words[first-1]; word.Case != words.Capital || isOnlyGivenName(paternal) {
		return
	}
	n.restrict(ifTwoSurnames, func() {
		n.addSpelling(name.Span(first-1, last), Alias)
		n.addSpelling(name.Span(0, first-1), FullName)
		n.addSpelling(paternal, Surname)
	})
}

func isOnlyGivenName(name string) bool {
	word := words.LookUp(name)
	return word.IsGivenName() && word.Followers > word.Bearers
}

// addHanAbbreviation adds the usual short form of a long Chinese name, its first and third characters: 北大 for 北京大学.
func (n *entityNames) addHanAbbreviation(name *words.Text) {
	const leastLength = 4
	if len(name.Words) < leastLength || name.Script(0) != words.Han || name.Script(2) != words.Han {
		return
	}
	// Two characters that both spell foreign sounds are someone else's name.
	first, third, chinese := name.Span(0, 0), name.Span(2, 2), language.Of("zh")
	if !strings.Contains(chinese.Transliterations, first) || !strings.Contains(chinese.Transliterations, third) {
		n.restrict(condition(chinese.Code), func() { n.addSpelling(first+third, Nickname) })
	}
}

// addHanSurname adds the surname with which a Chinese or Japanese name starts. A foreign
// name in those scripts has a dot before its surname instead, which addSurname finds.
func (n *entityNames) addHanSurname(name *words.Text) {
	const usualJapanese = 4 // two characters of surname, and two of given name
	parted := slices.IndexFunc(name.Words[1:], func(word words.Word) bool { return word.Gap != words.Joined })
	switch {
	case parted >= 0 && name.Words[parted+1].Gap == words.Space:
		n.addSpelling(name.Span(0, parted), Surname)
	case parted >= 0:
	case len(name.Words) == usualJapanese:
		n.addSpelling(name.Span(0, 1), Surname)
	case len(name.Words) == usualJapanese-1:
		// Either may be the surname, so each needs a title after it.
		for last := range 2 {
			n.addSpelling(name.Span(0, last), Surname)
			n.spellings[len(n.spellings)-1].needsTitle = true
		}
	}
}
