// Package orgname knows the parts of a firm's or a club's formal name that the news leaves out, such as "Inc." and "F.C.".
package orgname

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/citestream/citestream/internal/text/words"
)

// The words that formal names have and the news leaves out, in lower case and without dots or slashes.
var (
	legalWords = words.Set(`inc incorporated corp corporation co company ltd limited plc llc llp gmbh mbh kgaa ohg aktiengesellschaft
		group holding holdings groupe gruppe gruppo grupo pty pte pvt bhd berhad sdn tbk persero oy oyj abp aps aktiebolag ltda
		sarl srl sprl bvba nyrt zrt kft kabushiki kaisha cie teoranta ehf hf`)
	// legalLetters could be ordinary words too, as in "Bath Spa", so they count only with a dot, a
	// slash or a second capital.
	legalLetters = words.Set(`ab ad ag as asa bv cv dac dd doo ev jsc kg kk lp na nl nv oao ojsc ooo pao pcl pjsc pt qsc sa saa sab
		sae sas sau sca se sgps sl sp spa sro zao oo ао пао оао ооо зао`)
	clubLetters = words.Set(`fc afc wfc lfc rfc rufc rlfc ccc cf sc ac as ss ssc us uc cd ud sd rcd rc ca cr ec se sv tsv tsg fsv vfb vfl
		bsc fk sk nk hnk gnk bk ik if ifk aik ff hc bc ks mks kv krc rsc sl ogc aj pfc фк`)
	clubPhrase = regexp.MustCompile(`(?i)^(?:club (?:atlético|deportivo)|futbol club|fußball-club|sport club|` +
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
		// "US Airways" and "AC Power" keep their letters, since the rest is no name.
		case (isLetters(first, legalLetters) || isLetters(first, clubLetters) ||
			strings.HasPrefix(foldToken(first), "gru") && legalWords[foldToken(first)]) &&
			foldToken(first) != "us" && !words.LookUp(tokens[1]).IsOrdinary():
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
