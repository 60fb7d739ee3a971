package report

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/extract"
)

// Passage is text in which some spans are marked.
type Passage []Span

// Span is a stretch of a passage.
type Span struct {
	Text   string
	Marked bool
}

// Sentence returns the evidence sentence with the entity's name marked.
func Sentence(e extract.Evidence) Passage {
	if e.Start < 0 || e.Start > e.End || e.End > len(e.Sentence) {
		return Passage{{Text: printable(e.Sentence)}}
	}
	before, name, after := e.Sentence[:e.Start], e.Sentence[e.Start:e.End], e.Sentence[e.End:]
	return Passage{{Text: printable(before)}, {printable(name), true}, {Text: printable(after)}}
}

// paragraphBreak is an empty line, or a line break before an indented line, as newswires have it.
var paragraphBreak = regexp.MustCompile(`\n\s*\n\s*|\n[ \t]+`)

// Paragraphs splits a text, and marks the spellings that the matcher found in it.
func Paragraphs(text string, names []string) []Passage {
	names = slices.Clone(names)
	slices.SortFunc(names, func(a, b string) int { return len(b) - len(a) })
	parts := paragraphBreak.Split(text, -1)
	if len(parts) == 1 {
		parts = strings.Split(text, "\n")
	}
	var paragraphs []Passage
	for _, part := range parts {
		part = printable(strings.Join(strings.Fields(part), " "))
		if part != "" {
			paragraphs = append(paragraphs, mark(part, names))
		}
	}
	return paragraphs
}

// mark splits text into spans, and marks those that are one of the names. The names must be sorted longest first.
func mark(text string, names []string) (passage Passage) {
	done := 0
	for at := 0; at < len(text); at++ {
		for _, name := range names {
			if end := at + len(name); name != "" && strings.HasPrefix(text[at:], name) && isBoundary(text, at) && isBoundary(text, end) {
				passage = append(passage, Span{Text: text[done:at]}, Span{name, true})
				done, at = end, end-1
				break
			}
		}
	}
	return append(passage, Span{Text: text[done:]})
}

// isBoundary is false inside a word. Scripts that have no letter case may have no spaces either, and break anywhere.
func isBoundary(text string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at:])
	hasCase := func(r rune) bool { return unicode.IsLower(r) || unicode.IsUpper(r) }
	return !hasCase(before) || !hasCase(after)
}

func printable(text string) string { return cli.Printable(strings.ToValidUTF8(text, "")) }

// clip returns the start of a text, of at most size bytes, and ends it at a space if one is near.
func clip(text string, size int) string {
	const longestWord = 30
	if len(text) <= size {
		return text
	}
	if space := strings.LastIndexAny(text[:size], " \n"); space > size-longestWord {
		size = space
	}
	return strings.ToValidUTF8(text[:size], "") + " …"
}
