// Package suggest finds, among the names that documents use, those that may be other names of an entity.
package suggest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/names"
	"github.com/citestream/citestream/internal/text/lexicon"
	"github.com/citestream/citestream/internal/text/words"
)

// Alias is a suggestion.
type Alias struct {
	Name      string `json:"name"`
	Documents int    `json:"documents"`
	// Why says how the suggestion relates to the entity's name.
	Why string `json:"why"`
}

// Names gathers the proper names of documents. The zero value has none.
type Names struct {
	seen map[string]*seenName
	text words.Text
}

type seenName struct {
	written string
	// words are in lower case.
	words     []string
	documents int
	// standsFor lists the names that this one has followed in brackets, as "UN" does in "United Nations (UN)".
	standsFor []string
}

const (
	// longestName is in words, and shortestAbbreviation in bytes.
	longestName          = 5
	shortestAbbreviation = 3
	// documentBytes is how much of each text is read. A story usually introduces its names near the start.
	documentBytes  = 4000
	maxSuggestions = 8
)

// Add counts each run of capitalised words in a document as a name.
func (n *Names) Add(title, body string) {
	if n.seen == nil {
		n.seen = map[string]*seenName{}
	}
	text := &n.text
	text.Split(title, strings.ToValidUTF8(body[:min(len(body), documentBytes)], ""))
	text.Parse()
	counted, previous, previousEnd := map[*seenName]bool{}, "", -1
	for first := 0; first < len(text.Words); first++ {
		last := runEnd(text, first)
		if last < first {
			continue
		}
		if last-first < longestName {
			name := n.entry(text.Span(first, last))
			if !counted[name] {
				counted[name] = true
				name.documents++
			}
			source, key := text.Source(first), strings.Join(name.words, " ")
			inBrackets := strings.HasSuffix(source[:text.Words[first].Start], "(") && strings.HasPrefix(source[text.Words[last].End:], ")")
			if inBrackets && previousEnd == first-1 && !slices.Contains(name.standsFor, previous) {
				name.standsFor = append(name.standsFor, previous)
			}
			previous, previousEnd = key, last
		}
		first = last
	}
}

// runEnd returns the last word of the name that starts at a word, or less than first if none does.
func runEnd(text *words.Text, first int) int {
	isName := func(i int) bool {
		word := text.Words[i]
		ordinary := word.Class&(words.Function|words.Opener|words.Role) != 0 && word.Case != words.Upper
		// An ordinary word that may be capitalised only by its position is no name, or a headline in title case would be
		// one long name. It does count before a word that is surely a name, as in "Man Utd".
		byPosition := word.Unsure && lexicon.Builtin().Word(text.Term(i)).IsOrdinary() &&
			(i+1 == len(text.Words) || text.Words[i+1].Unsure || !text.Words[i+1].Capitalised())
		return word.Capitalised() && !ordinary && !byPosition
	}
	last := first - 1
	for last+1 < len(text.Words) && (last < first || text.Words[last+1].Gap <= words.Ampersand) && isName(last+1) {
		last++
	}
	return last
}

func (n *Names) entry(written string) *seenName {
	folded := lowerWords(written)
	key := strings.Join(folded, " ")
	if n.seen[key] == nil {
		n.seen[key] = &seenName{written: strings.Clone(strings.Join(strings.Fields(written), " ")), words: folded}
	}
	return n.seen[key]
}

func lowerWords(name string) []string {
	var text words.Text
	text.Split("", strings.Clone(name))
	list := make([]string, len(text.Words))
	for i := range list {
		list[i] = strings.ToLower(strings.ReplaceAll(text.Span(i, i), ".", ""))
	}
	return list
}

// For returns the suggestions for an entity, those in the most documents first.
func (n *Names) For(entity entities.Entity) []Alias {
	var known [][]string
	for _, spelling := range names.Spellings(entity) {
		if spelling.Form != names.Surname && spelling.Form != names.Part && spelling.Form != names.Nickname {
			known = append(known, lowerWords(spelling.Text))
		}
	}
	matcher := names.NewMatcher([]entities.Entity{entity})
	var aliases []Alias
	for _, seen := range n.seen {
		why := ""
		for _, name := range known {
			why = cmp.Or(why, seen.relationTo(name, matcher.IsPerson(0)))
		}
		if why != "" && !isFound(matcher, seen.written) {
			aliases = append(aliases, Alias{seen.written, seen.documents, why})
		}
	}
	slices.SortFunc(aliases, func(a, b Alias) int { return cmp.Or(b.Documents-a.Documents, strings.Compare(a.Name, b.Name)) })
	return aliases[:min(len(aliases), maxSuggestions)]
}

// isFound reports whether the matcher already recognises the whole of a name as the entity.
func isFound(matcher *names.Matcher, name string) bool {
	text := words.Parsed("by " + name)
	for _, match := range matcher.Find(text) {
		if m := match.Mentions[0]; m.First == 1 && m.Last == len(text.Words)-1 {
			return true
		}
	}
	return false
}

// relationTo says why the seen name may be another form of a name, or returns "".
func (s *seenName) relationTo(name []string, person bool) string {
	switch {
	case slices.ContainsFunc(s.standsFor, func(before string) bool { return before == strings.Join(name, " ") }):
		return "follows the name in brackets"
	case len(s.words) == 0 || len(name) == 0:
	case len(s.words) == len(name) && slices.EqualFunc(s.words, name, alike), len(s.words) != len(name) && joined(s.words) == joined(name):
		return "another spelling"
	case person || len(name) == 1:
	case len(s.words) == 1 && s.written == strings.ToUpper(s.written) && s.words[0] == initials(name):
		return "its initials"
	case len(s.words) == 1 && s.words[0] == name[0] && canStandAlone(name[0]),
		len(s.words) > 1 && len(s.words) <= len(name) && len(s.words[0]) >= shortestAbbreviation &&
			slices.EqualFunc(s.words, name[:len(s.words)], words.Contracts):
		return "a short form"
	}
	return ""
}

// canStandAlone reports whether the first word of a name could serve as an alias. An ordinary word
// cannot, nor can a place: "Manchester" would match all of that city's news.
func canStandAlone(word string) bool {
	const placeFrom = 25 // from this value on, at least a tenth of the word's uses follow "in"
	known := lexicon.Builtin().Word(words.Parsed(word).Term(0))
	return !known.IsOrdinary() && known.Place < placeFrom
}

func joined(list []string) string { return strings.Join(list, "") }

func initials(name []string) string {
	var letters []rune
	for _, word := range name {
		if words.Parsed(word).Words[0].Class&words.Function == 0 {
			letters = append(letters, []rune(word)[0])
		}
	}
	return string(letters)
}

// alike allows two words of four letters or more to differ by one letter, and those of seven or more by two.
func alike(a, b string) bool {
	const oneFrom, twoFrom = 4, 7
	shorter, allowed := min(len(a), len(b)), 0
	switch {
	case shorter >= twoFrom:
		allowed = 2
	case shorter >= oneFrom:
		allowed = 1
	}
	return a == b || withinEdits([]rune(a), []rune(b), allowed)
}

func withinEdits(a, b []rune, edits int) bool {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if len(a) == 0 || len(b) == 0 || edits == 0 {
		return len(a)+len(b) <= edits
	}
	return withinEdits(a[1:], b[1:], edits-1) || withinEdits(a[1:], b, edits-1) || withinEdits(a, b[1:], edits-1)
}
