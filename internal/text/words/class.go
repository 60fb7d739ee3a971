package words

import (
	"strings"

	"github.com/citestream/citestream/internal/plumbing/hashtable"
	"github.com/citestream/citestream/internal/text/language"
)

// Class is a set of word classes. They help to decide where a name starts and ends.
type Class uint16

// The classes of words.
const (
	// Function is a word like "the", which says nothing of a text's subject.
	Function Class = 1 << iota
	// Opener is an ordinary word that often opens a sentence, or a day or month.
	Opener
	// Role can stand before a surname: "President", "Mrs".
	Role
	// Institution makes a name that of a firm, body, place or event.
	Institution
	// Designator is an Institution word that a name often goes without: "Inc", "Province".
	Designator
	// Compass turns one place's name into another's: "New", "Northern".
	Compass
	// Particle is a small word inside a surname: "van", "al".
	Particle
	// Suffix follows a surname: "Jr".
	Suffix
	// Pronoun stands for a person: "she", "his".
	Pronoun
	// Preposition is a function word such as "in". The name after it is not the subject of its sentence.
	Preposition
	// Conjunction is "and" or "or".
	Conjunction
	// These are the kinds of abbreviation: with a capital, in any case, and only before a number.
	abbreviation
	smallAbbreviation
	numberAbbreviation
)

var classes = func() (table hashtable.Table[uint64, Class]) {
	const capacity = 2000 // far more than it holds, so that most other words miss at the first slot
	table.Grow(capacity)
	en := &language.En
	for class, list := range map[Class]string{
		Function:                 en.FunctionWords,
		Function | Preposition:   en.Prepositions,
		Function | Conjunction:   en.Conjunctions,
		Function | Pronoun:       en.Pronouns,
		Opener:                   en.Openers + " " + en.Months,
		Role:                     en.Roles,
		Role | abbreviation:      en.ShortRoles,
		Institution:              en.Institutions,
		Institution | Designator: en.Areas + " " + en.UsualLegalForms,
		Compass:                  en.Compass,
		Particle:                 language.Particles,
		Suffix:                   en.Suffixes,
		abbreviation:             en.Abbreviations,
		smallAbbreviation:        en.SmallAbbreviations,
		numberAbbreviation:       en.NumberAbbreviations,
	} {
		for word := range strings.FieldsSeq(list) {
			*table.At(Hash(word)) |= class
		}
	}
	return table
}()

// petNames holds the short forms of given names that are not simply their start.
var petNames = func() map[string]string {
	fullNames := map[string]string{}
	for group := range strings.FieldsSeq(language.En.PetNames) {
		names := strings.Split(group, "/")
		for _, short := range names[1:] {
			fullNames[short] += " " + names[0] + " "
		}
	}
	return fullNames
}()

// IsShortFor reports whether short is a usual pet form of a given name, as Bill is of William.
func IsShortFor(short, name string) bool {
	fullNames := petNames[strings.ToLower(short)]
	return fullNames != "" && strings.Contains(fullNames, " "+strings.ToLower(name)+" ")
}
