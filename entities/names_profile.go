package entities

import (
	"regexp"
	"strings"

	"github.com/citestream/citestream/words"
)

// profileOpening is as much of a profile as its names are read from.
func profileOpening(text string) string { return text[:min(len(text), 8000)] }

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

const properName = `"?(\p{Lu}[\p{L}\d.&'’-]*(?: (?:(?:of|the|for|and|de|&) )*[\p{Lu}\d][\p{L}\d.&'’-]*)*)"?`

var (
	mainVerb = regexp.MustCompile(` (?:is|was|are|were) `)
	// An acronym fills its brackets, or a place in a list inside them.
	bracketedAcronym = regexp.MustCompile(`(?:\(|; |, | or )((?:\p{Lu}\.?){2,8})\b\.?(?:\)|;|,| or )`)
	alsoKnownAs      = regexp.MustCompile(`(?:known as|known by [\p{L} ]*name|referred to as|called|officially|nicknamed|abbreviated(?: as| to)?|a\.?k\.?a\.?)` +
		`(?: simply| just)?(?: as)?(?: the)? ` + properName + `(?: \([^()]*\))?(?:,? or(?: simply)?(?: the)? ` + properName + `)?(?:[,;)]| \(| or |$)`)
	brackets  = regexp.MustCompile(`\([^()]*\)`)
	lifeDates = regexp.MustCompile(`\bborn\b|\d{4} ?[–-] ?[^()]*\d{4}\)`)
)

// subject returns the words of a profile before its first verb, where an
// encyclopedia lists the other names.
func subject(profile *words.Text) string {
	opening := profile.Body[:min(len(profile.Body), 600)]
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
		// Matches share their separators, so each search starts at the last one's.
		for match := bracketedAcronym.FindStringSubmatchIndex(inside); match != nil; match = bracketedAcronym.FindStringSubmatchIndex(inside) {
			aliases = append(aliases, inside[match[2]:match[3]])
			inside = inside[match[3]:]
		}
	}
	for _, match := range alsoKnownAs.FindAllStringSubmatch(text, -1) {
		aliases = append(aliases, match[1], match[2])
	}
	return aliases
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
	return pronouns > 0 && pronouns*80 >= len(profile.Words)
}

// nounKind tells from the profile whether a name is an ordinary noun, like
// "Racism", or a proper one, like "Turkey".
func nounKind(entity Entity, name, profile *words.Text) (common, proper bool) {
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
	phrase := len(name.Words) > 1 && name.Words[len(name.Words)-1].Case == words.Lower // "Money laundering"
	return lower > capital || name.Words[0].Case == words.Lower || phrase && capital == 0, capital > lower || lower == 0 && len(profile.Words) > 0
}

// countCapitalised counts a word's capitals that its place does not explain.
func countCapitalised(text *words.Text, hash uint64) int {
	count := 0
	for _, word := range text.Words {
		if word.Hash == hash && word.Capitalised() && !word.Unsure {
			count++
		}
	}
	return count
}
