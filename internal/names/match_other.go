package names

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/text/language"
	"github.com/citestream/citestream/internal/text/lexicon"
	"github.com/citestream/citestream/internal/text/words"
)

// longerName is the name of something else that contains one of the entity's names, as
// "Equatorial Guinea" does "Guinea".
type longerName struct {
	hashes []uint64
	// offset is the index of the word at which the entity's name starts, and length is that name's number of words.
	offset, length int
	// isNamesake is set if the longer name comes from the entity's namesakes, rather than from its article's links.
	isNamesake bool
}

// addLongerNames records the namesakes and linked titles that contain one of the
// entity's names: Equatorial Guinea for Guinea, and Henry Ford for Ford.
func (n *entityNames) addLongerNames(entity entities.Entity) {
	for _, namesake := range entity.Namesakes {
		n.addLongerName(namesake.Name, true)
	}
	for i := range n.longer {
		n.longer[i].isNamesake = true
	}
	for _, link := range entity.Links {
		// A firm's name starts those of its own products, such as Apple Watch.
		n.addLongerName(link, !n.organisation)
	}
}

// addLongerName records a title if it is one of the entity's names plus a word or two. Unless mayStartIt is set, a
// title that starts with the entity's name is ignored.
func (n *entityNames) addLongerName(title string, mayStartIt bool) {
	const mostAddedWords = 2
	var text words.Text
	text.Split("", title)
	holdsOne := slices.ContainsFunc(text.Words, func(word words.Word) bool {
		return slices.ContainsFunc(n.spellings, func(s spelling) bool { return s.words[0].Hash == word.Hash })
	})
	if !holdsOne {
		return
	}
	title, _ = entities.SplitName(title)
	// "Bank of England" is about England too.
	if slices.ContainsFunc(words.Parsed(title).Words, func(word words.Word) bool { return word.Class&(words.Function|words.Role) != 0 }) {
		return
	}
	hashes := words.Hashes(title)
	for _, spelt := range n.spellings {
		isAdjective := spelt.form == Derived && !spelt.short
		offset, added := words.IndexOfRun(hashes, spelt.hashes()), len(hashes)-len(spelt.words)
		if added > 0 && added <= mostAddedWords && (offset > 0 || offset == 0 && mayStartIt && !isAdjective) {
			n.longer = append(n.longer, longerName{hashes: hashes, offset: offset, length: len(spelt.words)})
		}
	}
}

// insideOtherName reports whether a mention is part of a name that the entity's
// record or the lexicon knows as that of something else.
func (f *mentionFinder) insideOtherName(n *entityNames, mention Mention) bool {
	for _, longer := range n.longer {
		first := mention.First - longer.offset
		if longer.length == mention.Last-mention.First+1 && spellsAt(f.Text, first, longer.hashes) &&
			f.isOneName(first, first+len(longer.hashes)-1) {
			return true
		}
	}
	if mention.First != mention.Last {
		return false
	}
	i := mention.First
	isTitle := func(first int) bool {
		return f.isOneName(first, first+1) && lexicon.Builtin().IsTitle(words.Extend(words.Extend(0, f.Words[first].Hash), f.Words[first+1].Hash))
	}
	if i > 0 && f.Words[i-1].Class&words.Role == 0 && isTitle(i-1) {
		return true
	}
	if i+1 == len(f.Words) {
		return false
	}
	// "Manchester City" is not the "Manchester" of Manchester United.
	isOtherClub := mention.Short && n.club && clubWords[strings.ToLower(f.Span(i+1, i+1))] && f.isOneName(i, i+1)
	return isOtherClub || f.Words[i+1].Gap == words.Joined && isTitle(i)
}

// isOneName reports whether words first to last start and end with a capital, and no punctuation parts them.
func (f *mentionFinder) isOneName(first, last int) bool {
	parted := slices.ContainsFunc(f.Words[first+1:last+1], func(word words.Word) bool { return word.Gap > words.Ampersand })
	return !parted && f.Words[first].Capitalised() && f.Words[last].Capitalised()
}

var personalTitles = hashSet(language.En.Honorifics)

func hashSet(list string) map[uint64]bool {
	set := map[uint64]bool{}
	for word := range words.Set(list) {
		set[words.Hash(word)] = true
	}
	return set
}

// isSomeonesSurname reports whether the one-word name of a firm or place
// follows a given name or a title, as in "Gerald Ford" and "Mr Jordan".
func (f *mentionFinder) isSomeonesSurname(mention Mention) bool {
	i := mention.First
	if i != mention.Last || f.Words[i].Gap != words.Space || f.Words[i].Case != words.Capital || f.Words[i-1].Case != words.Capital {
		return false
	}
	before := f.lookUp(i - 1)
	return personalTitles[f.Words[i-1].Hash] || before.IsGivenName() && !before.IsOrdinary() && !f.inHeadline(i)
}

func (f *mentionFinder) lookUp(i int) lexicon.Word {
	if isForeign(f.Text) {
		return f.lookUpName(i)
	}
	return lexicon.Builtin().Word(f.Term(i))
}

// resolveOneWordNames marks a firm's or place's one-word name as a Namesake throughout, if the body first uses it as a
// person's surname, as in "Gerald Ford".
func (f *mentionFinder) resolveOneWordNames(mentions []Mention) {
	first := slices.IndexFunc(mentions, func(m Mention) bool { return m.First >= f.TitleWords })
	if first < 0 || mentions[first].Doubt&Namesake == 0 || slices.ContainsFunc(mentions, func(m Mention) bool { return m.Last > m.First }) {
		return
	}
	for i, mention := range mentions {
		if f.Words[mention.First].Hash == f.Words[mentions[first].First].Hash {
			mentions[i].Doubt |= Namesake
		}
	}
}

// exclusion is an entry of Entity.Exclude: a word or phrase that vetoes a document.
type exclusion struct {
	phrase string
	// terms are the hashes of the phrase's words, by the rules of one language.
	terms []uint32
}

func newExclusion(code, phrase string) exclusion {
	text := words.ParsedIn(code, phrase)
	excluded := exclusion{phrase: phrase}
	for i := range text.Words {
		excluded.terms = append(excluded.terms, exclusionTerm(text, i))
	}
	return excluded
}

// exclusionTerm returns the hash by which word i is compared with exclusions. A word and its plural share one, but
// different numbers do not.
func exclusionTerm(text *words.Text, i int) uint32 {
	if text.Words[i].Case == words.Number || text.Script(i) != words.Spaced {
		return uint32(text.Words[i].Hash)
	}
	return text.Term(i)
}

// excluded returns the first of the entity's exclusions that the text has, or "".
func (f *mentionFinder) excluded(n *entityNames) string {
	if len(n.exclusions) > 0 && f.terms == nil {
		for i := range f.Words {
			f.terms = append(f.terms, exclusionTerm(f.Text, i))
		}
	}
	for _, excluded := range n.exclusions {
		if isForeign(f.Text) {
			excluded = newExclusion(f.Language(), excluded.phrase)
		}
		length := len(excluded.terms)
		for i := 0; length > 0 && i+length <= len(f.terms); i++ {
			if slices.Equal(f.terms[i:i+length], excluded.terms) && f.Words[i].Sentence == f.Words[i+length-1].Sentence {
				return excluded.phrase
			}
		}
	}
	return ""
}

// hasOtherNumber reports whether a ruler's name is followed by another ruler's number.
func (f *mentionFinder) hasOtherNumber(n *entityNames, mention Mention) bool {
	next := mention.Last + 1
	return next < len(f.Words) && f.Words[next].Gap == words.Space && f.Words[next].Hash != n.number &&
		regnalNumber.MatchString(f.Span(next, next))
}

var approximations, units = hashSet(language.En.Approximations), hashSet(language.En.Units)

// isAmount reports whether a name that starts with a digit is a sum or a measure here: "$3M", "1.3M" or "3M users".
func (f *mentionFinder) isAmount(mention Mention) bool {
	first := f.Words[mention.First]
	source := f.Source(mention.First)
	if !unicode.IsDigit(rune(source[first.Start])) {
		return false
	}
	before := strings.TrimSuffix(source[:first.Start], " ")
	sign, _ := utf8.DecodeLastRuneInString(before)
	if unicode.Is(unicode.Sc, sign) && (len(before) == int(first.Start) || !endsInDigit(strings.TrimRight(before, string(sign)+" "))) {
		return true
	}
	if mark := int(first.Start) - 1; mark > 0 && strings.ContainsRune(".,-–", rune(source[mark])) && endsInDigit(source[:mark]) {
		return true
	}
	next := mention.Last + 1
	after, _ := utf8.DecodeRuneInString(strings.TrimPrefix(source[f.Words[mention.Last].End:], " "))
	endsSum := unicode.Is(unicode.Sc, after) && (next == len(f.Words) || !unicode.IsDigit(rune(f.Span(next, next)[0])))
	return endsSum || first.Gap == words.Space && approximations[f.Words[mention.First-1].Hash] ||
		next < len(f.Words) && f.Words[next].Gap == words.Space && units[f.Words[next].Hash]
}

func endsInDigit(text string) bool { return text != "" && unicode.IsDigit(rune(text[len(text)-1])) }
