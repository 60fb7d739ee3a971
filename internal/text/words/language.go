package words

import (
	"strings"
	"sync"

	"github.com/blevesearch/bleve/v2/analysis"

	"github.com/citestream/citestream/internal/text/language"
)

// analyser holds a language's rules in a form that is quick to look up.
type analyser struct {
	*language.Language
	classes map[uint64]Class
	// salt keeps the languages' words apart in the cache of analyses.
	salt uint64
	// endings maps an ending, in lower case and without accents, to the rules that undo it. Each of its own endings is a
	// key too, so that a search from a word's end knows when to stop.
	endings   map[string][]rule
	prefixes  []prefix
	respells  []func(string) []string
	settings  []string
	genitives []string
	compounds []string
	// anySuffixMarks is set only for anyLanguage, which joins no suffixes itself.
	anySuffixMarks string
}

// analysers caches an *analyser for each *language.Language that has been used.
var analysers sync.Map

func analyserOf(l *language.Language) *analyser {
	if ready, found := analysers.Load(l); found {
		return ready.(*analyser)
	}
	a := &analyser{Language: l, classes: map[uint64]Class{}, settings: foldedFields(l.Settings), genitives: foldedFields(l.Genitives)}
	stopWords := analysis.NewTokenMap()
	_ = stopWords.LoadBytes(l.StopWords) // reading from memory cannot fail
	for word := range stopWords {
		a.classes[Hash(word)] |= Function
	}
	for class, list := range map[Class]string{
		Function | Preposition: l.Prepositions, Function | Conjunction: l.Conjunctions, Function | Pronoun: l.Pronouns,
		Role: l.Roles, Compass: l.Compass, abbreviation | smallAbbreviation: l.Abbreviations, Opener: l.Months,
		Particle: language.Particles,
	} {
		for word := range strings.FieldsSeq(list) {
			a.classes[Hash(word)] |= class
		}
	}
	a.salt = Hash(l.Code)
	a.addRules(l)
	analysers.Store(l, a)
	return a
}

func foldedFields(list string) []string {
	fields := strings.Fields(list)
	for i, field := range fields {
		fields[i] = string(appendFolded(nil, field))
	}
	return fields
}

// SplitIn is Split for a text in the language with that ISO 639-1 code, which
// then decides the words' classes, terms and bases. An empty code means English.
func (t *Text) SplitIn(code, title, body string) {
	t.Split(title, body)
	l := language.Of(code)
	if l == nil {
		return
	}
	t.code, t.analyser = code, analyserOf(l)
	if l.SuffixMarks != "" {
		t.joinSuffixes()
	}
}

// ParsedIn is Parsed for a text in the language with that ISO 639-1 code.
func ParsedIn(code, body string) *Text {
	t := &Text{}
	t.SplitIn(code, "", body)
	t.Parse()
	return t
}

// Language returns the code of the text's language, or "" for English.
func (t *Text) Language() string { return t.code }

// joinSuffixes makes one word of "Ankara'da", with the hash of "Ankara".
func (t *Text) joinSuffixes() {
	kept, titleWords := 0, t.TitleWords
	for i, word := range t.Words {
		if t.isSuffix(i, t.analyser.SuffixMarks) {
			t.Words[kept-1].End, t.Words[kept-1].suffixed = word.End, true
			if i < t.TitleWords {
				titleWords--
			}
			continue
		}
		t.Words[kept] = word
		kept++
	}
	t.Words, t.TitleWords = t.Words[:kept], titleWords
}

// withoutSuffix returns word i without the ending that joinSuffixes gave it.
func (t *Text) withoutSuffix(i int) string {
	word := t.Span(i, i)
	if !t.Words[i].suffixed {
		return word
	}
	return word[:strings.IndexAny(word, t.analyser.SuffixMarks)]
}

// foreignClass returns the class of word i. A title or a compass word may be inflected.
func (t *Text) foreignClass(i int) Class {
	if t.Script(i) == Hiragana || t.continuesKatakana(i) {
		return t.analyser.classes[t.Words[i].Hash] | Function
	}
	return t.analyseWord(i).class
}

// continuesKatakana reports whether character i continues a word in katakana. Only the first character
// of such a word is a term.
func (t *Text) continuesKatakana(i int) bool {
	return i > 0 && i < len(t.Words) && i != t.TitleWords && t.Words[i-1].End == t.Words[i].Start &&
		t.Script(i) == Katakana && t.Script(i-1) == Katakana
}

// foreignGap adjusts the gap before word i, which was classified by English rules, for the language's own
// punctuation.
func (t *Text) foreignGap(i int, gap Gap) Gap {
	if i == 0 || i == t.TitleWords || gap <= Space {
		return gap
	}
	marks := strings.TrimSpace(t.writtenGap(i))
	switch {
	case marks == "・" || marks == "·" || marks == "•" || marks == "‧" || marks == "＝": // these part a foreign name's words
		return Space
	case marks == "、" || marks == "，" || marks == "،":
		return Comma
	case gap != Stop && strings.Contains(marks, "："):
		return Dash
	}
	return gap
}

// Script is a kind of writing without spaces between its words.
type Script uint8

// The scripts that Text.Script tells apart.
const (
	// Spaced is any script whose words stand between spaces.
	Spaced Script = iota
	Han
	Hiragana
	Katakana
	// OtherUnspaced is Hangul, Thai, Lao, Khmer or Myanmar.
	OtherUnspaced
)

// Script returns the script of word i.
func (t *Text) Script(i int) Script { return t.Words[i].script }

// foreignTerm is Term for a text that is not English. It hashes a word's stem, a whole word in katakana, or
// otherwise a bigram of characters. Except for numbers it differs from every English term, so weights learned on
// English do not apply to it.
func (t *Text) foreignTerm(i int) uint32 {
	const notEnglish = 1
	if t.Words[i].Case == Number {
		return uint32(Extend(0, 1))
	}
	script := t.Script(i)
	if script == Spaced {
		return uint32(Extend(notEnglish, t.stem(i)))
	}
	if script == Katakana && !t.continuesKatakana(i) {
		hash := Extend(notEnglish, t.Words[i].Hash)
		for i++; t.continuesKatakana(i); i++ {
			hash = Extend(hash, t.Words[i].Hash)
		}
		return uint32(hash)
	}
	// The last character of a run has the term of the one before it.
	for _, second := range [...]int{i + 1, i} {
		if second > 0 && second < len(t.Words) && t.Words[second-1].End == t.Words[second].Start && t.Script(second-1) == t.Script(second) {
			return uint32(Extend(t.Words[second-1].Hash, t.Words[second].Hash))
		}
	}
	return uint32(Extend(notEnglish, t.Words[i].Hash))
}

// IsSetting reports whether word i has a case ending, or a word after it, that means "in", "to" or
// "from". It is false in English.
func (t *Text) IsSetting(i int) bool {
	if t.analyser == nil {
		return false
	}
	if t.Script(i) != Spaced && i+1 < len(t.Words) {
		i++
	}
	return t.endsIn(i, t.analyser.settings)
}

// TouchesRole reports whether a word such as "President" touches words first to last, in a script without spaces.
func (t *Text) TouchesRole(first, last int) bool {
	if t.analyser == nil || t.Script(first) == Spaced {
		return false
	}
	source := t.Source(first)
	before, after := source[:t.Words[first].Start], source[t.Words[last].End:]
	for role := range strings.FieldsSeq(t.analyser.Roles) {
		if strings.HasPrefix(after, role) || strings.HasSuffix(before, role) {
			return true
		}
	}
	return false
}

// IsGenitive reports whether word i has a genitive ending that few given names have. It is false in English.
func (t *Text) IsGenitive(i int) bool { return t.analyser != nil && t.endsIn(i, t.analyser.genitives) }

func (t *Text) endsIn(i int, endings []string) bool {
	word := string(appendFolded(nil, t.Span(i, i)))
	for _, ending := range endings {
		if strings.HasSuffix(word, ending) {
			return true
		}
	}
	return false
}
