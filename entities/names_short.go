package entities

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/citestream/citestream/internal/text/lexicon"
	"github.com/citestream/citestream/internal/text/words"
)

func wordSet(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

// The words that formal names have and the news leaves out, in lower case and without dots or slashes.
var (
	legalWords = wordSet(`inc incorporated corp corporation co company ltd limited plc llc llp gmbh mbh kgaa ohg aktiengesellschaft
		group holding holdings groupe gruppe gruppo grupo pty pte pvt bhd berhad sdn tbk persero oy oyj abp aps aktiebolag ltda
		sarl srl sprl bvba nyrt zrt kft kabushiki kaisha cie teoranta ehf hf`)
	// legalLetters could be ordinary words too, as in "Bath Spa", so they count only with a dot, a
	// slash or a second capital.
	legalLetters = wordSet(`ab ad ag as asa bv cv dac dd doo ev jsc kg kk lp na nl nv oao ojsc ooo pao pcl pjsc pt qsc sa saa sab
		sae sas sau sca se sgps sl sp spa sro zao oo ао пао оао ооо зао`)
	clubLetters = wordSet(`fc afc wfc lfc rfc rufc rlfc ccc cf sc ac as ss ssc us uc cd ud sd rcd rc ca cr ec se sv tsv tsg fsv vfb vfl
		bsc fk sk nk hnk gnk bk ik if ifk aik ff hc bc ks mks kv krc rsc sl ogc aj pfc фк`)
	clubPhrase = regexp.MustCompile(`(?i)^(?:club (?:atlético|deportivo)|futbol club|fußball-club|sport club|` +
		`clube de regatas(?: do)?|1\.) |` +
		` (?:(?:association |rugby |women's )?football club|rugby (?:union |league )?club|(?:county )?cricket club|hockey club|soccer club|` +
		`club de f[úu]tbol|(?:futebol|esporte) clube|calcio|fotball|fotboll)$`)
	// joiningWords stand between two legal forms, as in "GmbH & Co. KG", "S.A. de C.V." and "Sp. z o.o.".
	joiningWords = wordSet(`& and de z public private`)
	// dottedLetters matches letters with dots or a slash, which are taken for a legal form even if no list has them.
	dottedLetters = regexp.MustCompile(`^(?:(?:\pL{1,2}\.){2,}\pL?|\pL\.\pL|\pL/\pL)$`)

	// tradeWords say what a firm makes: Toyota Motor is Toyota.
	tradeWords = wordSet(`motor motors electronics systems technologies industries pharmaceuticals communications
		entertainment enterprises computer international platforms brands stores`)
	// clubWords follow a club's town: Bolton Wanderers is Bolton.
	clubWords = wordSet(`united city town rovers wanderers athletic albion hotspur county argyle alexandra orient thistle academical`)
)

var withoutPunctuation = strings.NewReplacer(".", "", "/", "", ",", "", "(", "", ")", "")

func foldToken(token string) string { return strings.ToLower(withoutPunctuation.Replace(token)) }

// isLetters reports whether a token is one of the known abbreviations, and is written as one: with a dot, a slash
// or a capital after its first letter.
func isLetters(token string, known map[string]bool) bool {
	return known[foldToken(token)] &&
		(strings.ContainsAny(token, "./") || len(token) > 1 && strings.ContainsFunc(string([]rune(token)[1:]), unicode.IsUpper))
}

func isLegalForm(token string) bool {
	return legalWords[foldToken(token)] || isLetters(token, legalLetters) || dottedLetters.MatchString(strings.TrimSuffix(token, ","))
}

// shorten returns a name without its legal form or club suffix, one step at a
// time: "Acme Holdings" and "Acme" for Acme Holdings plc.
func shorten(name string) (forms []string, club bool) {
	short := clubPhrase.ReplaceAllString(name, "")
	if short != name {
		forms, club = append(forms, short), true
	}
	for tokens := strings.Fields(short); len(tokens) > 1; {
		first, last := tokens[0], tokens[len(tokens)-1]
		switch {
		case isLegalForm(last) || isLetters(last, clubLetters):
			club = club || isLetters(last, clubLetters) && !isLetters(last, legalLetters)
			tokens = tokens[:len(tokens)-1]
			for len(tokens) > 1 && joiningWords[strings.ToLower(tokens[len(tokens)-1])] {
				tokens = tokens[:len(tokens)-1]
			}
		// "US Airways" and "AC Power" keep their letters, since the rest is no name.
		case (isLetters(first, legalLetters) || isLetters(first, clubLetters) ||
			strings.HasPrefix(foldToken(first), "gru") && legalWords[foldToken(first)]) &&
			foldToken(first) != "us" && !lookUp(tokens[1]).IsOrdinary():
			club = club || isLetters(first, clubLetters)
			tokens = tokens[1:]
		default:
			return forms, club
		}
		forms = append(forms, strings.TrimRight(strings.Join(tokens, " "), ","))
	}
	return forms, club
}

// ImpliedText returns a few words that a name's suffix implies, to stand in for
// a missing profile: those of sport for "Arsenal F.C.", and of business for
// "Orange S.A.". For other names it returns "".
func ImpliedText(name string) string {
	name, _ = SplitName(name)
	switch forms, club := shorten(name); {
	case club:
		return "football club team match league win"
	case len(forms) > 0:
		return "company firm business customer market"
	}
	return ""
}

// lookUp returns the lexicon's entry for the first word of a text.
func lookUp(text string) lexicon.Word {
	var split words.Text
	split.Split("", text)
	if len(split.Words) == 0 {
		return lexicon.Word{}
	}
	return lexicon.Builtin().Word(split.Term(0))
}

// addShortNames adds the everyday forms of a firm's or a club's name, and reports whether it has any.
func (n *entityNames) addShortNames(name string, profile *words.Text) bool {
	forms, club := shorten(name)
	shortest := name
	for _, form := range forms {
		list := words.Parsed(form).Words
		if len(list) == 0 || list[len(list)-1].Class&words.Function != 0 && len(list) > 1 {
			break // "Born in the U.S.A."
		}
		n.addShort(form)
		n.organisation, shortest = true, form
	}
	n.club = n.club || club && n.organisation
	cut := strings.LastIndexByte(shortest, ' ')
	if cut < 0 || !n.organisation {
		return shortest != name
	}
	start, last := shortest[:cut], strings.ToLower(shortest[cut+1:])
	if n.club && clubWords[last] {
		n.loneWord = words.Hash(last)
	}
	guess := n.club && clubWords[last] || tradeWords[last] && !isFamiliar(start)
	// A profile shows whether the short form is in use: "Tottenham have won", but never "Manchester have won".
	uses := countAsSubject(profile, start)
	if uses > 1 && !lookUp(start).IsOrdinary() || guess && (uses > 0 || len(profile.Words) < leastProfileWords) {
		n.addShort(start)
		return true
	}
	return shortest != name
}

// isWithoutSuffixes reports whether short is name without its legal form and the word for its trade or club.
func isWithoutSuffixes(short, name string) bool {
	forms, _ := shorten(name)
	shortest := append([]string{name}, forms...)[len(forms)]
	rest, isStart := strings.CutPrefix(shortest, short)
	rest = strings.ToLower(strings.TrimSpace(rest))
	return isStart && (rest == "" || tradeWords[rest] || clubWords[rest])
}

// leastProfileWords is the length of a profile that can be expected to use its subject's
// everyday name, if there is one.
const leastProfileWords = 100

// isFamiliar reports whether a name is too well known in another sense to stand
// for a firm, like the "General" of General Motors or the "China" of China Communications.
func isFamiliar(name string) bool {
	const familiarRarity = 4.2
	word := lookUp(name)
	return !strings.Contains(name, " ") && (word.IsOrdinary() || word.Rarity() < familiarRarity)
}

// countAsSubject counts the clauses of a text whose subject is the name alone, as in "Tottenham have won".
func countAsSubject(text *words.Text, name string) int {
	hashes, count := hashesOf(name), 0
	for i, word := range text.Words {
		next := i + len(hashes)
		if word.Gap >= words.Comma && word.Capitalised() && next < len(text.Words) && spellsAt(text, i, hashes) &&
			text.Words[next].Case == words.Lower && (text.Words[next].Gap == words.Space || text.Words[next].Gap == words.Possessive) &&
			(isVerb(text, next) || text.Words[next].Gap == words.Possessive) {
			count++
		}
	}
	return count
}

var auxiliaries = wordSet("is are was were has have had also won")

func isVerb(text *words.Text, i int) bool {
	word := text.Span(i, i)
	return auxiliaries[word] || strings.HasSuffix(word, "ed") && !strings.HasSuffix(word, "based")
}

// spellsAt reports whether the words from i on have those hashes.
func spellsAt(text *words.Text, i int, hashes []uint64) bool {
	if i < 0 || i+len(hashes) > len(text.Words) {
		return false
	}
	for k, hash := range hashes {
		if text.Words[i+k].Hash != hash {
			return false
		}
	}
	return true
}

// addShort adds an everyday name, such as "Arsenal" for Arsenal F.C.
func (n *entityNames) addShort(name string) {
	first := len(n.spellings)
	n.add(name, Derived)
	if rest, found := strings.CutPrefix(name, "The "); found && !strings.Contains(rest, " ") && !lookUp(rest).IsOrdinary() {
		n.add(rest, Derived) // "The Boeing Company"
	}
	for i := range n.spellings[first:] {
		n.spellings[first+i].short = true
	}
}

// addWithoutMark adds the weaker forms of a name that ends in "!" or "'s": "Yahoo" for Yahoo!, and "Sainsbury" and
// "Sainsburys" for Sainsbury's.
func (n *entityNames) addWithoutMark(name string, marked spelling) {
	stem := name[:marked.words[len(marked.words)-1].End]
	weaker := spelling{text: stem, words: marked.words, form: Derived, short: true}
	if marked.possessive {
		n.addSpelling(stem+"s", Derived)
		n.spellings[len(n.spellings)-1].short = true
		// The bare stem is most often a surname.
		weaker.needsSupport = len(marked.words) == 1
	}
	n.spellings = append(n.spellings, weaker)
}
