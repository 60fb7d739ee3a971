// Package language describes how each language writes words, names and wiki
// articles. To add a language, write one file that calls register.
package language

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/blevesearch/bleve/v2/analysis"
	bcp47 "golang.org/x/text/language"
)

// English is the code of the language for which no Language is needed.
const English = "en"

// Language holds the rules for one language. Only Code is required. Most strings are lists with spaces between their
// items, in which case and accents do not matter.
type Language struct {
	// Code is the ISO 639-1 code. Names lists other words for the language that an input file may use,
	// such as "german deutsch".
	Code, Names string

	// StopWords is a list in the format of bleve's language packages. Stem returns the stem of a lower-case word.
	StopWords []byte
	Stem      func(word string) string
	// Length is the mean number of words for one word of an English translation. In a script without spaces it
	// counts characters. 0 means 1.
	Length float64
	// NamesUnmarked means that capitals do not mark names, because every noun has one, as in
	// German, or the script has none.
	NamesUnmarked bool

	// These list function words. Pronouns are only those for a person, like "he" and "her".
	Prepositions, Conjunctions, Pronouns, Negations string
	// Opposites has groups of words with ";" between them. In each, a "/" parts the words for a change or an outcome from
	// those for its opposite. Words with the same stem count too.
	Opposites string
	// Roles are titles that go with a surname, like "president". Compass words turn one place's name into another's,
	// like "new" and "north". Inflected forms of both are found through Endings.
	Roles, Compass string
	// A dot after one of the Abbreviations does not end a sentence. Nor does one after a number, as in "3.
	// Oktober", if DottedOrdinals is set.
	Abbreviations  string
	DottedOrdinals bool
	// DecimalComma means that two and a half is "2,5".
	DecimalComma bool
	// Months lists the twelve months in order, in the form that they have in a date.
	Months string

	// Endings maps the end of a name's base form to the endings that replace it when the name is inflected.
	// {"a": "y ie"} finds "Warszawy" and "Warszawie" for Warszawa. The key "" appends an ending, and the
	// ending "-" is the empty one.
	Endings map[string]string
	// Adjectives maps the end of a place's name to the suffixes that replace it in the place's adjective. One of
	// AdjectiveEndings may follow.
	Adjectives       map[string]string
	AdjectiveEndings string
	// Prefixes are words that are joined to the front of another, as in Arabic. An item "x>y" means that a leading x
	// replaces the word's leading y.
	Prefixes string
	// Respell returns other spellings of a word. Its argument and results are in lower case and without accents.
	Respell func(word string) []string
	// NameVariants returns other spellings of a whole name, for a script in which a word is a single character.
	NameVariants func(name string) []string
	// Designators are words at the start or end of an article's title that the news leaves out, like "Inc." in English.
	// They apply only to names that are not plain ASCII.
	Designators string
	// SuffixMarks are the signs that join an ending to a name, as in "Ankara'da".
	SuffixMarks string
	// Settings are the case endings, or the words after a name, that mean "in", "to" or "from".
	Settings string
	// Genitives are genitive endings that few given names have. They show that "Hiszpanii" in "premier Hiszpanii
	// Sánchez" is not a given name.
	Genitives string
	// Compounds are words that are often joined to the end of a name, as in "Russlandpolitik". If any are listed, other
	// words that start with the name match too, but only in a text that also has the name by itself.
	Compounds string
	// TwoSurnames means that a person may go by two surnames, or by the first of them.
	TwoSurnames bool
	// LongerNames lists well-known names inside which a shorter name must not match, for a script without spaces.
	LongerNames func() []string
	// Transliterations holds the characters that are mostly used to spell foreign names.
	Transliterations string
	// OtherPlaces holds the characters that turn a place's name into another place's, as 洋 makes the Indian Ocean of
	// India. Attributes holds those that turn it into an adjective.
	OtherPlaces, Attributes string

	Wiki     Wiki
	Citation Citation
}

// Citation names the template with which a language's Wikipedia cites online news, and its parameters.
// Without a Template, English Wikipedia's {{cite news}} is used.
type Citation struct {
	Template, Author, Title, Work, Agency, Date, Language, Accessed string
	// NumberedAuthors means that each author has a numbered parameter. Otherwise they all share one.
	NumberedAuthors bool
	// DateFormat is a fmt format for a day, the name of a month and a year. If it is empty, dates
	// are written as 2024-12-31.
	DateFormat string
	// End follows the template inside the footnote.
	End string
}

// Wiki holds the conventions of a language's Wikipedia that its site information does not give.
// Each is a list in lower case with "|" between its items.
type Wiki struct {
	// Category is the name of the namespace of categories. It is used if a dump or the API does not give it.
	Category string
	// Sources are the headings of sections that list references. Appendices are those of other sections
	// without prose, like "See also".
	Sources, Appendices string
	// Disambiguation and CitationNeeded are names of templates. CitationNeededSpans are those that enclose the
	// words that lack a source.
	Disambiguation, CitationNeeded, CitationNeededSpans string
	// DisambiguationQualifier is the word in brackets that ends the title of a disambiguation page. It is not a list.
	DisambiguationQualifier string
	// People, Organisations and Places are substrings of the names of infoboxes or categories that show an article's
	// type. "^" and "$" match a name's start and end.
	People, Organisations, Places string
}

var registered = map[string]*Language{}

func register(l Language) bool {
	registered[l.Code] = &l
	return true
}

// Codes lists the languages that have a file.
func Codes() []string { return slices.Sorted(maps.Keys(registered)) }

// Of returns the rules for a code that Code returned, or Fallback if the language has no file. For
// English and "" it returns nil.
func Of(code string) *Language {
	if code == "" || code == English {
		return nil
	}
	if l := registered[code]; l != nil {
		return l
	}
	return &Fallback
}

// Code returns "de" for "de-AT", "de_DE", "deu" or "German", and "" for a tag that names no language.
func Code(tag string) string {
	if tag == "" || tag == English || registered[tag] != nil {
		return tag
	}
	tag = strings.ToLower(strings.TrimSpace(tag))
	if end := strings.IndexAny(tag, "-_,; "); end >= 0 {
		tag = tag[:end]
	}
	if tag == English || tag == "english" || tag == "simple" {
		return English
	}
	for code, l := range registered {
		if tag != "" && strings.Contains(" "+l.Names+" ", " "+tag+" ") {
			return code
		}
	}
	base, err := bcp47.ParseBase(tag)
	if err != nil || slices.Contains([]string{"und", "mul", "zxx", "mis"}, base.String()) {
		return ""
	}
	return base.String()
}

// stemmer applies bleve's filters to one word.
func stemmer(filters ...analysis.TokenFilter) func(string) string {
	return func(word string) string {
		tokens := analysis.TokenStream{{Term: []byte(word)}}
		for _, filter := range filters {
			tokens = filter.Filter(tokens)
		}
		return string(tokens[0].Term)
	}
}

// truncating returns a crude stemmer. It drops the first of the listed endings that a word has, and then
// keeps at most six letters.
func truncating(endings string) func(string) string {
	const shortest, longest = 3, 6
	list := strings.Fields(endings)
	return func(word string) string {
		for _, ending := range list {
			if stem, found := strings.CutSuffix(word, ending); found && utf8.RuneCountInString(stem) >= shortest {
				word = stem
				break
			}
		}
		letters := []rune(word)
		return string(letters[:min(len(letters), longest)])
	}
}

// UnlessEnglish returns a language code, or "" for English, as words.Text does.
func UnlessEnglish(code string) string {
	if code == English {
		return ""
	}
	return code
}
