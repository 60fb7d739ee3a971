package names

import (
	"strings"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/text/language"
	"github.com/citestream/citestream/internal/text/lexicon"
	"github.com/citestream/citestream/internal/text/orgname"
	"github.com/citestream/citestream/internal/text/words"
)

var tradeWords, clubWords = words.Set(language.En.Trades), words.Set(language.En.ClubWords)

// ImpliedText returns a few words that a name's suffix implies, to stand in for
// a missing profile: those of sport for "Arsenal F.C.", and of business for
// "Orange S.A.". For other names it returns "".
func ImpliedText(name string) string {
	name, _ = entities.SplitName(name)
	switch forms, club := orgname.Shorten(name); {
	case club:
		return "football club team match league win"
	case len(forms) > 0:
		return "company firm business customer market"
	}
	return ""
}

// addShortNames adds the everyday forms of a firm's or a club's name, and reports whether it has any.
func (n *entityNames) addShortNames(name string, profile *words.Text) bool {
	forms, club := orgname.Shorten(name)
	if cut := strings.LastIndexByte(name, ' '); cut > 0 {
		if other := orgname.OtherSpelling(name[cut+1:]); other != "" {
			n.add(name[:cut+1]+other, Alias)
		}
	}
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
	if n.addTeamName(shortest, profile) {
		return true
	}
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
	guess = guess || isDistinctive(start) && describes(profile, last)
	if uses > 1 && !words.LookUp(start).IsOrdinary() || guess && (uses > 0 || len(profile.Words) < leastProfileWords) {
		n.addShort(start)
		return true
	}
	return shortest != name
}

// leastProfileWords is the length of a profile that can be expected to use its subject's
// everyday name, if there is one.
const leastProfileWords = 100

// isFamiliar reports whether a name is too well known in another sense to stand
// for a firm, like the "General" of General Motors or the "China" of China Communications.
func isFamiliar(name string) bool {
	const familiarRarity = 4.2
	word := words.LookUp(name)
	return !strings.Contains(name, " ") && (word.IsOrdinary() || word.Rarity() < familiarRarity)
}

// countAsSubject counts the clauses of a text whose subject is the name alone, as in "Tottenham have won".
func countAsSubject(text *words.Text, name string) int {
	hashes, count := words.Hashes(name), 0
	for i, word := range text.Words {
		next := i + len(hashes)
		if word.Gap >= words.Comma && word.Capitalised() && next < len(text.Words) && spellsAt(text, i, hashes) &&
			text.Words[next].Case == words.Lower && text.Words[next].Gap == words.Space && auxiliaries[text.Span(next, next)] {
			count++
		}
	}
	return count
}

var auxiliaries = words.Set("is are was were has have had also won")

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
	if rest, found := strings.CutPrefix(name, "The "); found && !strings.Contains(rest, " ") && !words.LookUp(rest).IsOrdinary() {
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

// isDistinctive reports whether the start of a name is one word, such as "P&O" or "Tata", that is known in no other sense.
func isDistinctive(start string) bool {
	const mostAmbiguity = 0.5
	if strings.Contains(start, " ") {
		return false
	}
	return strings.Contains(start, "&") || !isFamiliar(start) && words.LookUp(start).Ambiguity() < mostAmbiguity
}

// describes reports whether a profile has a word as an ordinary one, as that of Tata Steel has "steel".
func describes(profile *words.Text, word string) bool {
	term := words.Parsed(word)
	for i := 0; i < len(profile.Words) && len(term.Words) == 1; i++ {
		if profile.Words[i].Case == words.Lower && profile.Term(i) == term.Term(0) {
			return true
		}
	}
	return false
}

// addTeamName adds a team's name without its town, such as "Knicks" for the New York Knicks, and reports whether there
// is one. The name must end in a plural, or else the profile must call the team by the rest, as in "the Heat".
func (n *entityNames) addTeamName(full string, profile *words.Text) bool {
	name := words.Parsed(full)
	last := len(name.Words) - 1
	if last < 1 || clubWords[strings.ToLower(name.Span(last, last))] || name.Words[last].Class != 0 {
		return false
	}
	town := townLength(name, profile)
	isKnownTeam := n.club || len(profile.Words) == 0 && town > 0 && !words.LookUp(name.Span(last, last)).IsOrdinary()
	if town == 0 || town > last {
		town = last
	}
	rest := name.Span(town, last)
	isPlural := isTeamName(name) || strings.HasSuffix(rest, "x") // "Sox"
	if !isKnownTeam || name.Words[town].Gap != words.Space || !isPlural && countAfterThe(profile, rest) == 0 {
		return false
	}
	n.organisation, n.club = true, true
	n.addShort(rest)
	return true
}

// townLength returns how many words at the start of a name are a place, by the lexicon or because the profile has them
// after "in". It leaves at least one word.
func townLength(name, profile *words.Text) int {
	const longest, oftenPlace = 3, 30
	hashes := words.Hashes(name.Body)
	for length := min(longest, len(hashes)-1); length > 0; length-- {
		for i, word := range profile.Words {
			if word.Hash == wordIn && spellsAt(profile, i+1, hashes[:length]) {
				return length
			}
		}
		startsPlace := words.LookUp(name.Body).Place >= oftenPlace
		if startsPlace && (length == 1 || length == 2 && lexicon.Builtin().IsTitle(words.Extend(words.Extend(0, hashes[0]), hashes[1]))) {
			return length
		}
	}
	return 0
}

var wordIn = words.Hash("in")

// countAfterThe counts the uses of a name after "the".
func countAfterThe(text *words.Text, name string) int {
	hashes, count := words.Hashes(name), 0
	for i, word := range text.Words {
		if word.Hash == wordThe && spellsAt(text, i+1, hashes) && text.Words[i+1].Capitalised() {
			count++
		}
	}
	return count
}
