package names

import (
	"regexp"
	"slices"
	"strings"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/text/language"
	"github.com/citestream/citestream/internal/text/orgname"
	"github.com/citestream/citestream/internal/text/words"
)

// profileOpening returns the start of a profile, which is the only part that is searched for the entity's other names.
func profileOpening(text string) string {
	const searchedBytes = 8000
	return text[:min(len(text), searchedBytes)]
}

func firstSentenceWords(profile *words.Text, qualifier string) map[uint64]bool {
	set := map[uint64]bool{}
	for _, word := range words.Parsed(qualifier).Words {
		set[word.Hash] = true
	}
	for _, word := range profile.Words {
		if word.Sentence > 1 {
			break
		}
		set[word.Hash] = true
	}
	return set
}

const properName = `["“]?(\p{Lu}[\p{L}\d.&'’-]*(?: (?:(?:of|the|for|and|de|&) )*[\p{Lu}\d][\p{L}\d.&'’-]*)*)["”]?`

var (
	mainVerb = regexp.MustCompile(` (?:is|was|are|were) `)
	// bracketedAcronym matches an acronym that is alone in brackets, or is one item of a list in brackets.
	bracketedAcronym = regexp.MustCompile(`(?:\(|; |, | or )((?:\p{Lu}\.?){2,8})\b\.?(?:\)|;|,| or )`)
	alsoKnownAs      = regexp.MustCompile(`(?:known (?:\pL+ly )?as|known by [\p{L} ]*name(?: of)?|referred to(?: \pL+ly)? as|` +
		`called|officially|formerly|abbreviated(?: to)?|shortened to|` +
		`(?:trading|doing business|operating|branded|styli[sz]ed|styled) as|d/b/a|a\.?k\.?a\.?|\bor simply|\bor just)` +
		`(?: simply| just)?(?: as)?(?: the)? ` + properName + `(?: \([^()]*\))?(?:,? or(?: simply| just)?(?: the)? ` + properName + `)?`)
	nameEnd   = regexp.MustCompile(`^(?:[,;)]| \(| or | and (?:formerly|also|commonly|often|previously)|$)`)
	nicknamed = regexp.MustCompile(`[Nn]icknamed (?:the )?["“]?(?:[Tt]he )?` + properName)
	// definition matches the noun with which a first sentence defines its subject. Its three groups are for a club,
	// another organisation and a place.
	definition = regexp.MustCompile(`^(?:an?|the) (?:[\pL\d'’,–-]+ ){0,7}?(?:(club|team|franchise)|` +
		`(company|corporation|conglomerate|manufacturer|automaker|retailer|chain|firm|bank|airline|publisher|broadcaster|` +
		`organi[sz]ation|party|agency|charity|union|university|provider|operator)|` +
		`(country|state|republic|nation|city|town|village|capital|county|province|region|island|municipality))\b(?:[,.;]| [a-z]+\b)`)
	brackets  = regexp.MustCompile(`\([^()]*\)`)
	lifeDates = regexp.MustCompile(`\bborn\b|\d{4} ?[–-] ?[^()]*\d{4}\)`)
)

// subject returns the words of a profile before its first verb, where an
// encyclopedia lists the other names.
func subject(profile *words.Text) string {
	const searchedBytes = 600
	opening := profile.Body[:min(len(profile.Body), searchedBytes)]
	verb := mainVerb.FindStringIndex(opening)
	if verb == nil {
		return ""
	}
	for _, word := range profile.Words {
		if int(word.Start) < verb[0] && word.Sentence > 2 {
			return ""
		}
	}
	return opening[:verb[0]]
}

func profileAliases(profile *words.Text) []string {
	var aliases []string
	text := subject(profile)
	for _, inside := range brackets.FindAllString(text, -1) {
		// Neighbouring acronyms share a separator, so each search starts at the separator that
		// ended the previous match.
		for {
			match := bracketedAcronym.FindStringSubmatchIndex(inside)
			if match == nil {
				break
			}
			if acronym := inside[match[2]:match[3]]; couldAbbreviate(acronym, text) {
				aliases = append(aliases, acronym)
			}
			inside = inside[match[3]:]
		}
	}
	for _, match := range alsoKnownAs.FindAllStringSubmatchIndex(text, -1) {
		endsWell := nameEnd.MatchString(text[match[1]:])
		if endsWell || match[4] >= 0 {
			aliases = append(aliases, text[match[2]:match[3]])
		}
		if endsWell && match[4] >= 0 {
			aliases = append(aliases, text[match[4]:match[5]])
		}
	}
	return aliases
}

// couldAbbreviate reports whether an acronym may stand for the subject. One of two letters must take them from the
// subject's name, which rules out the "US" before a pronunciation.
func couldAbbreviate(acronym, subject string) bool {
	letters := []rune(strings.ReplaceAll(acronym, ".", ""))
	if len(letters) > 2 {
		return true
	}
	name, _, _ := strings.Cut(strings.TrimPrefix(subject, "The "), "(")
	rest, startsAlike := strings.CutPrefix(name, string(letters[0]))
	return startsAlike && strings.ContainsRune(strings.ToUpper(rest), letters[1])
}

// addLeadNames adds the names that the profile's first sentence gives.
func (n *entityNames) addLeadNames(name, profile *words.Text) {
	own := words.Hashes(name.Body)
	// If the text does not open with the entity's name, any aliases in its first sentence belong to something else.
	isOwnWord := func(hash uint64) bool { return slices.Contains(own, hash) && hash != wordThe && hash != wordOf }
	if !slices.ContainsFunc(words.Hashes(subject(profile)), isOwnWord) {
		return
	}
	for _, alias := range profileAliases(profile) {
		// A part of the name, such as "Ford" or "Florida", stays ambiguous even if the first
		// sentence gives it as an alias.
		switch hashes := words.Hashes(alias); {
		case n.person || len(hashes) >= len(own) || words.IndexOfRun(own, hashes) < 0:
			n.add(alias, Alias)
		case len(hashes) == 1:
			n.add(alias, Nickname)
		default:
			n.add(alias, Alias)
		}
	}
	// The lead of Arsenal F.C. starts with "Arsenal Football Club".
	formal := leadSubject(profile)
	switch hashes := words.Hashes(formal); {
	case n.person || len(hashes) < 2 || slices.Equal(hashes, own):
	case n.organisation && hashes[0] == own[0], words.IndexOfRun(hashes, own) > 0: // "Mozilla Firefox"
		n.add(formal, Alias)
	}
}

var openingName = regexp.MustCompile(`^(?:The )?` + properName + `(?:,| \(|$)`)

// leadSubject returns the name with which a profile starts, or "".
func leadSubject(profile *words.Text) string {
	if match := openingName.FindStringSubmatch(subject(profile)); match != nil {
		return match[1]
	}
	return ""
}

func leadNicknames(profile *words.Text) []string {
	const leadBytes = 1500
	lead := profile.Body[:min(len(profile.Body), leadBytes)]
	if !strings.Contains(lead, "icknamed ") {
		return nil
	}
	var nicknames []string
	for _, match := range nicknamed.FindAllStringSubmatchIndex(lead, -1) {
		// Further into a sentence, the nickname is that of something else, such as a stadium.
		if match[0] < len(subject(profile)) || lead[match[0]] == 'N' {
			nicknames = append(nicknames, strings.TrimRight(lead[match[2]:match[3]], "."))
		}
	}
	return nicknames
}

// decideKind decides whether the entity is a person, an organisation or a place:
// by its type, or else by its profile and qualifier.
func (n *entityNames) decideKind(entity entities.Entity, name, profile *words.Text, qualifier string) {
	n.person, n.organisation, n.place = entity.Type == entities.Person, entity.Type == entities.Organisation, entity.Type == entities.Location
	if entity.Type == "" {
		n.person = looksPersonal(name) && describesPerson(profile, qualifier)
	}
	if n.person || n.commonNoun || entity.Type != "" && !n.organisation {
		return
	}
	defined := "a " + qualifier + "."
	if opening := subject(profile); opening != "" {
		const reach = 200
		_, rest, _ := strings.Cut(profile.Body[len(opening)+1:], " ")
		defined = rest[:min(len(rest), reach)]
	}
	if match := definition.FindStringSubmatch(defined); match != nil {
		n.club = match[1] != ""
		n.organisation = n.organisation || match[3] == ""
		n.place = !n.organisation
	}
}

var (
	malePronouns, femalePronouns = hashSet("he him his"), hashSet("she her")
	maleTitles, femaleTitles     = hashSet(language.En.MaleTitles), hashSet(language.En.FemaleTitles)
)

// titlesOfOtherSex returns the titles that the profile's pronouns rule out, if they clearly do.
func titlesOfOtherSex(profile *words.Text) map[uint64]bool {
	male, female := 0, 0
	for _, word := range profile.Words {
		switch {
		case word.Class&words.Pronoun == 0:
		case malePronouns[word.Hash]:
			male++
		case femalePronouns[word.Hash]:
			female++
		}
	}
	const dominance = 4
	switch {
	case male > dominance*female+1:
		return femaleTitles
	case female > dominance*male+1:
		return maleTitles
	}
	return nil
}

// describesPerson reports whether a profile or qualifier is about a person.
func describesPerson(profile *words.Text, qualifier string) bool {
	if lifeDates.MatchString(subject(profile)) || strings.HasPrefix(qualifier, "born ") {
		return true
	}
	pronouns := 0
	for _, word := range profile.Words {
		if word.Class&words.Pronoun != 0 {
			pronouns++
		}
	}
	const wordsPerPronoun = 80 // a biography has "he" or "she" at least this often
	return pronouns > 0 && pronouns*wordsPerPronoun >= len(profile.Words)
}

// nounKind tells from the profile whether a name is an ordinary noun, like
// "Racism", or a proper one, like "Turkey".
func nounKind(entity entities.Entity, name, profile *words.Text) (common, proper bool) {
	if entity.Type != "" || name.Words[0].Case == words.Upper {
		return false, true
	}
	for _, word := range name.Words[1:] {
		if word.Capitalised() {
			return false, true
		}
	}
	lower := 0
	for _, word := range profile.Words {
		if word.Hash == name.Words[0].Hash && word.Case == words.Lower {
			lower++
		}
	}
	capital := countCapitalised(profile, name.Words[0].Hash)
	last := len(name.Words) - 1
	phrase := last > 0 && name.Words[last].Case == words.Lower && !orgname.IsLegalForm(name.Span(last, last)) // "Money laundering"
	common = lower > capital || name.Words[0].Case == words.Lower || phrase && capital == 0
	proper = capital > lower || lower == 0 && len(profile.Words) > 0
	return common, proper
}

// countCapitalised counts the capitalised uses of a word, apart from those in headlines or at the start of a sentence.
func countCapitalised(text *words.Text, hash uint64) int {
	count := 0
	for _, word := range text.Words {
		if word.Hash == hash && word.Capitalised() && !word.Unsure {
			count++
		}
	}
	return count
}
