package names

import (
	"slices"
	"strings"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/text/language"
	"github.com/citestream/citestream/internal/text/words"
)

// Form is the kind of name by which a text mentions an entity.
type Form uint8

// These are the forms of a name, from the strongest evidence to the weakest.
const (
	// FullName is the entity's name, for a person with or without middle names.
	FullName Form = iota
	// Alias is a listed alias, or one that the profile's first sentence gives.
	Alias
	Surname
	// Derived is the name's initials, its plural, the name without "Inc", "F.C."
	// or "Province", or the adjective of a place.
	Derived
	// Part is the head of a longer name whose rest stands elsewhere in the
	// text: "Senate" and "Canada" for the Senate of Canada.
	Part
	// Echo is an anaphor: words that refer back to an earlier mention, such as "the Fund".
	Echo
	// Nickname is a name that others have too: "the Reds".
	Nickname
	// StandIn is the surname of someone who represents an organisation, such as its manager. Like an Echo, it counts
	// only in a text that also names the entity.
	StandIn
)

// spelling is one way to write an entity's name.
type spelling struct {
	text  string
	words []words.Word
	form  Form
	// symbols must follow the last word, as in "C++".
	symbols string
	// possessive means that "'s" must follow the last word, as in "Sainsbury's".
	possessive bool
	// short marks the entity's everyday name, such as "Arsenal" for Arsenal F.C.
	short bool
	// needsSupport means that the spelling counts only in a text that also has a stronger mention.
	needsSupport bool
	// needsTitle means that the spelling counts only next to a word like "President".
	needsTitle bool
	// conditions restrict the spelling to some texts, such as those in one language.
	conditions []condition
	// rest, for a Part, is the name's other words.
	rest remainder
}

func (s spelling) hashes() []uint64 {
	hashes := make([]uint64, len(s.words))
	for i, word := range s.words {
		hashes[i] = word.Hash
	}
	return hashes
}

// entityNames holds an entity's spellings, and the other facts that the matcher needs to recognise it.
type entityNames struct {
	spellings []spelling
	// phrases holds the hash of each spelling's words. They lie together because every occurrence is compared with them all.
	phrases []uint64
	// language is the code of the entity's language, or "" for English or none.
	language string
	// At most one of person, organisation and place is set. A club is an organisation.
	person, organisation, place, club bool
	// otherTitles are the titles that cannot be this person's, such as "Mrs" if the profile says "he".
	otherTitles map[uint64]bool
	// given holds a person's names before the surname, for each spelling of the name.
	given [][]string
	// properNoun and commonNoun say whether the name is capitalised inside a sentence. Neither is set if that is
	// unknown; the title does not show it, because an encyclopedia capitalises every title.
	properNoun, commonNoun bool
	// These are the hashes of words that refer back to the entity: head after "the" ("the Fund"), initials in capitals
	// ("IMF"), and loneWord when it is capitalised and stands alone ("United").
	head, initials, loneWord uint64
	// number is the hash of a ruler's number, or 0.
	number     uint64
	people     []person
	longer     []longerName
	exclusions []exclusion
	// maybePerson is set if the entity's type is unknown but its name looks like a person's, so that the
	// last word may be a surname.
	maybePerson bool
	// opening holds the words of the profile's first sentence, and a person's middle name.
	opening map[uint64]bool
}

// umlauts respells German and Nordic names in ASCII, as news wires do: "Poehl" for Pöhl.
var umlauts = strings.NewReplacer("ä", "ae", "ö", "oe", "ü", "ue", "Ä", "Ae", "Ö", "Oe", "Ü", "Ue", "ø", "oe", "å", "aa",
	"a\u0308", "ae", "o\u0308", "oe", "u\u0308", "ue")

var ampersands = strings.NewReplacer(" & ", " and ", " and ", " & ")

func newEntityNames(entity entities.Entity) *entityNames {
	n := findNames(entity)
	n.language = language.UnlessEnglish(entity.OwnLanguage())
	n.addTranslations(entity)
	n.phrases = make([]uint64, len(n.spellings))
	for i := range n.spellings {
		for _, word := range n.spellings[i].words {
			n.phrases[i] = words.Extend(n.phrases[i], word.Hash)
		}
	}
	return n
}

// findNames derives an entity's spellings from its name, its aliases and its profile.
func findNames(entity entities.Entity) *entityNames {
	matched, qualifier := entity.SplitName()
	if entity.Type == "" && !strings.HasPrefix(strings.TrimSpace(entity.Name), matched) { // "Трамп, Дональд" was turned round
		entity.Type = entities.Person
	}
	name, profile := words.Parsed(matched), words.ParsedIn(entity.TextLanguage(), profileOpening(entity.Text))
	n := &entityNames{opening: firstSentenceWords(profile, qualifier)}
	n.add(matched, FullName)
	for _, alias := range entity.Aliases {
		alias, _ = entities.SplitName(alias)
		n.add(alias, Alias)
	}
	for _, phrase := range entity.Exclude {
		n.exclusions = append(n.exclusions, newExclusion("", phrase))
	}
	if len(name.Words) == 0 {
		return n
	}
	n.commonNoun, n.properNoun = nounKind(entity, name, profile)
	n.decideKind(entity, name, profile, qualifier)
	n.addLeadNames(name, profile)
	n.addLocalForms(matched)
	for _, nickname := range slices.Concat(entity.Nicknames, leadNicknames(profile)) {
		n.add(strings.TrimPrefix(strings.TrimPrefix(nickname, "the "), "The "), Nickname)
	}
	switch {
	case n.person && n.addRegnalNames(name, profile):
	case n.person:
		n.addSurname(matched)
		n.addSpellingsOfSurname(name, entity.Aliases)
		n.addSurname(umlauts.Replace(matched))
		n.addLocalSurnames(matched)
		for _, alias := range append(slices.Clip(entity.Aliases), leadSubject(profile)) {
			n.addGivenNames(words.Parsed(alias), name)
		}
		n.otherTitles = titlesOfOtherSex(profile)
	case n.commonNoun:
		n.add(matched+"s", Derived)
		n.addSubject(name)
	default:
		n.deriveForms(entity, name, profile)
		n.addHanAbbreviation(name)
		n.addPeople(entity, profile)
		n.addLongerNames(entity)
	}
	return n
}

// add adds a spelling and its usual variants: "oe" for "ö" and the like, "&" and "and" swapped, and no leading "The".
func (n *entityNames) add(text string, form Form) {
	n.addSpelling(text, form)
	if plain := umlauts.Replace(text); plain != text {
		n.addSpelling(plain, form)
	}
	if strings.Contains(text, "ʻ") { // a letter in "Hawaiʻi", but often typed as an apostrophe
		n.addSpelling(strings.ReplaceAll(text, "ʻ", "'"), form)
	}
	if other := ampersands.Replace(text); other != text {
		n.addSpelling(other, form)
	}
	// "The Washington Post" is "a Washington Post reporter" too, but "The Who" needs its article.
	if rest, ok := strings.CutPrefix(text, "The "); ok && strings.Contains(rest, " ") {
		n.add(rest, form)
	}
}

func (n *entityNames) addSpelling(text string, form Form) {
	parsed := words.Parsed(text)
	list := parsed.Words
	if len(list) == 0 {
		return
	}
	if last := &list[len(list)-1]; form == Surname && (last.Case == words.Lower || last.Case == words.Upper) {
		last.Case = words.Capital // however the user's list writes it
	}
	spelt := spelling{
		text: text, words: list, form: form,
		symbols: text[len(strings.TrimRight(text, "+#")):], possessive: parsed.HasPossessive(len(list) - 1),
	}
	exclaims := len(list) == 1 && strings.HasSuffix(text, "!") && int(list[0].End) == len(text)-1
	if exclaims {
		spelt.symbols = "!"
	}
	n.spellings = append(n.spellings, spelt)
	if exclaims || spelt.possessive {
		n.addWithoutMark(text, spelt)
	}
}
