package entities

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/citestream/citestream/internal/text/orgname"
	"github.com/citestream/citestream/internal/text/words"
)

// SplitName returns the part of a name that is matched, and the qualifier that
// only tells namesakes apart: "pianist" in "Boris Berezovsky (pianist)", or
// "Lebanon" in "Tripoli, Lebanon". A person's name in Cyrillic with the surname first,
// such as "Трамп, Дональд", is put in its usual order.
func SplitName(name string) (matched, qualifier string) {
	name = strings.TrimSpace(name)
	if open := strings.LastIndex(name, " ("); open > 0 && strings.HasSuffix(name, ")") {
		return uninverted(name[:open]), name[open+2 : len(name)-1]
	}
	if isInverted(name) {
		return uninverted(name), ""
	}
	const maxQualifierWords = 3
	before, after, found := strings.Cut(name, ", ")
	if !found || strings.ContainsAny(after, ",&") || len(strings.Fields(after)) > maxQualifierWords {
		return name, ""
	}
	if orgname.IsKnownLegalForm(after) {
		return name, ""
	}
	list := words.Parsed(after).Words
	for _, word := range list {
		// "Jr." and "Inc." belong to the name.
		if word.Class&words.Suffix != 0 || word.Class&words.Designator != 0 && len(list) == 1 || !word.Capitalised() {
			return name, ""
		}
	}
	return before, after
}

// SplitName splits the entity's name as the function SplitName does. For a person, it also turns "Merkel,
// Angela" into "Angela Merkel".
func (e Entity) SplitName() (matched, qualifier string) {
	matched, qualifier = SplitName(e.Name)
	if e.Type != Person || qualifier == "" || strings.HasSuffix(e.Name, ")") {
		return matched, qualifier
	}
	// "Anne, Princess Royal" and "John Smith, Ohio" are in their usual order.
	isTitle := slices.ContainsFunc(words.Parsed(qualifier).Words, func(word words.Word) bool { return word.Class&words.Role != 0 })
	if isTitle || strings.Contains(matched, " ") && !words.LookUp(qualifier).IsGivenName() {
		return matched, qualifier
	}
	return qualifier + " " + matched, ""
}

// uninverted returns "Дональд Трамп" for "Трамп, Дональд", and any other name as it is.
// The Wikipedias that write Cyrillic keep the comma for people, and qualify titles in brackets.
func uninverted(name string) string {
	surname, given, found := strings.Cut(name, ", ")
	first, _ := utf8.DecodeRuneInString(given)
	if !found || !unicode.Is(unicode.Cyrillic, first) || !unicode.IsUpper(first) ||
		strings.Contains(given, ",") || orgname.IsLegalForm(given) {
		return name
	}
	return given + " " + surname
}

// isInverted reports whether a title is a person's with the surname first.
func isInverted(title string) bool { return uninverted(title) != title }
