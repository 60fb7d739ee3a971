package entities

// This file derives the spellings that languages other than English need.

import (
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/citestream/citestream/internal/text/language"
	"github.com/citestream/citestream/internal/text/words"
)

// SplitName splits the entity's name as the function SplitName does. For a person, it also turns "Merkel,
// Angela" into "Angela Merkel".
func (e Entity) SplitName() (matched, qualifier string) {
	matched, qualifier = SplitName(e.Name)
	if e.Type != Person || qualifier == "" || strings.HasSuffix(e.Name, ")") {
		return matched, qualifier
	}
	// "Anne, Princess Royal" and "John Smith, Ohio" are in their usual order.
	isTitle := slices.ContainsFunc(words.Parsed(qualifier).Words, func(word words.Word) bool { return word.Class&words.Role != 0 })
	if isTitle || strings.Contains(matched, " ") && !lookUp(qualifier).IsGivenName() {
		return matched, qualifier
	}
	return qualifier + " " + matched, ""
}

// uninverted returns "Дональд Трамп" for "Трамп, Дональд", and any other name as it is.
// The Wikipedias that write Cyrillic keep the comma for people, and qualify titles in brackets.
func uninverted(name string) string {
	surname, given, found := strings.Cut(name, ", ")
	first, _ := utf8.DecodeRuneInString(given)
	if !found || !unicode.Is(unicode.Cyrillic, first) || !unicode.IsUpper(first) || strings.Contains(given, ",") || isLegalForm(given) {
		return name
	}
	return given + " " + surname
}

// isInverted reports whether a title is a person's with the surname first.
func isInverted(title string) bool { return uninverted(title) != title }

// restrict calls add, and limits the spellings that it adds to the texts for which counts is true.
func (n *entityNames) restrict(counts func(*words.Text) bool, add func()) {
	first := len(n.spellings)
	add()
	for i := range n.spellings[first:] {
		spelt := &n.spellings[first+i]
		if earlier := spelt.countsIn; earlier != nil {
			spelt.countsIn = func(text *words.Text) bool { return earlier(text) && counts(text) }
		} else {
			spelt.countsIn = counts
		}
	}
}

// addTranslations adds the entity's names in other languages, each for the texts in that language.
func (n *entityNames) addTranslations(entity Entity) {
	for _, tag := range slices.Sorted(maps.Keys(entity.Names)) {
		code := unlessEnglish(language.Code(tag))
		matched, _ := SplitName(entity.Names[tag])
		n.restrict(func(text *words.Text) bool { return text.Language() == code }, func() {
			n.add(matched, FullName)
			n.addLocalForms(matched)
			if name := words.Parsed(matched); len(name.Words) > 0 && n.person {
				n.addSurname(matched)
				n.addLocalSurnames(matched)
			} else if len(name.Words) > 0 && !n.place && !n.commonNoun {
				forms, _ := shorten(matched)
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
		n.restrict(func(text *words.Text) bool { return text.Language() == code }, func() {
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

func hasTwoSurnames(text *words.Text) bool {
	l := language.Of(text.Language())
	return l != nil && l.TwoSurnames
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
		n.restrict(isForeign, func() { n.addSpelling(name.Span(first, last)+" "+name.Span(0, 0), Alias) })
		return
	}
	paternal := name.Span(first-1, first-1)
	if word := name.Words[first-1]; word.Case != words.Capital || word.Class != 0 || len(paternal) < 3 || isOnlyGivenName(paternal) {
		return
	}
	n.restrict(hasTwoSurnames, func() {
		n.addSpelling(name.Span(first-1, last), Alias)
		n.addSpelling(name.Span(0, first-1), FullName)
		n.addSpelling(paternal, Surname)
	})
}

func isOnlyGivenName(name string) bool {
	word := lookUp(name)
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
		n.restrict(func(text *words.Text) bool { return text.Language() == chinese.Code }, func() { n.addSpelling(first+third, Nickname) })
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
