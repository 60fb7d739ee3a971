// Package orgname knows the parts of a firm's or a club's formal name that the news leaves out, such as "Inc." and "F.C.".
package orgname

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/citestream/citestream/internal/text/language"
	"github.com/citestream/citestream/internal/text/words"
)

// The words that formal names have and the news leaves out, in lower case and without dots or slashes.
var (
	legalWords = words.Set(language.En.UsualLegalForms + " " + language.En.OtherLegalForms)
	// legalLetters could be ordinary words too, as in "Bath Spa", so they count only with a dot, a
	// slash or a second capital.
	legalLetters = words.Set(language.En.LegalLetters)
	clubLetters  = words.Set(language.En.ClubLetters)
	clubPhrase   = regexp.MustCompile(`(?i)^(?:club (?:atlético|deportivo)|futbol club|fußball-club|sport club|` +
		`clube de regatas(?: do)?|1\.) |` +
		` (?:(?:association |rugby |women's )?football club|rugby (?:union |league )?club|(?:county )?cricket club|hockey club|soccer club|` +
		`club de f[úu]tbol|(?:futebol|esporte) clube|calcio|fotball|fotboll)$`)
	// joiningWords stand between two legal forms, as in "GmbH & Co. KG", "S.A. de C.V." and "Sp. z o.o.".
	joiningWords = words.Set(`& and de z public private`)
	// dottedLetters matches letters with dots or a slash, which are taken for a legal form even if no list has them.
	dottedLetters = regexp.MustCompile(`^(?:(?:\pL{1,2}\.){2,}\pL?|\pL\.\pL|\pL/\pL)$`)
)

var withoutPunctuation = strings.NewReplacer(".", "", "/", "", ",", "", "(", "", ")", "")

func foldToken(token string) string { return strings.ToLower(withoutPunctuation.Replace(token)) }

// isLetters reports whether a token is one of the known abbreviations, and is written as one: with a dot, a slash
// or a capital after its first letter.
func isLetters(token string, known map[string]bool) bool {
	return known[foldToken(token)] &&
		(strings.ContainsAny(token, "./") || len(token) > 1 && strings.ContainsFunc(string([]rune(token)[1:]), unicode.IsUpper))
}

// IsLegalForm reports whether a token is a legal form, such as "Inc.", "GmbH" or any letters with dots.
func IsLegalForm(token string) bool {
	return legalWords[foldToken(token)] || isLetters(token, legalLetters) || dottedLetters.MatchString(strings.TrimSuffix(token, ","))
}

// Shorten returns a name without its legal form or club suffix, one step at a
// time: "Acme Holdings" and "Acme" for Acme Holdings plc.
func Shorten(name string) (forms []string, club bool) {
	short := clubPhrase.ReplaceAllString(name, "")
	if short != name {
		forms, club = append(forms, short), true
	}
	for tokens := strings.Fields(short); len(tokens) > 1; {
		first, last := tokens[0], tokens[len(tokens)-1]
		switch {
		case IsLegalForm(last) || isLetters(last, clubLetters):
			club = club || isLetters(last, clubLetters) && !isLetters(last, legalLetters)
			tokens = tokens[:len(tokens)-1]
			for len(tokens) > 1 && joiningWords[strings.ToLower(tokens[len(tokens)-1])] {
				tokens = tokens[:len(tokens)-1]
			}
		// "AC Power" keeps its letters, since the rest is no name.
		case (IsKnownLegalForm(first) || isLetters(first, clubLetters)) && !words.LookUp(tokens[1]).IsOrdinary():
			club = club || isLetters(first, clubLetters)
			tokens = tokens[1:]
		default:
			return forms, club
		}
		forms = append(forms, strings.TrimRight(strings.Join(tokens, " "), ","))
	}
	return forms, club
}

// IsKnownLegalForm is IsLegalForm without the dotted letters that no list has, which may be a place, as in "Washington, D.C.".
func IsKnownLegalForm(token string) bool {
	return legalWords[foldToken(token)] && !dottedLetters.MatchString(token) || isLetters(token, legalLetters)
}

// IsClubLetters reports whether a token is an abbreviation in a club's name, such as "F.C.".
func IsClubLetters(token string) bool { return isLetters(token, clubLetters) }

// OtherSpelling returns "Corp" for "Corporation" and the reverse, and "" for a word that is no such legal form.
func OtherSpelling(token string) string {
	for _, pair := range [][2]string{{"Corp", "Corporation"}, {"Co", "Company"}, {"Ltd", "Limited"}, {"Inc", "Incorporated"}} {
		if at := slices.Index(pair[:], strings.TrimSuffix(token, ".")); at >= 0 {
			return pair[1-at]
		}
	}
	return ""
}
