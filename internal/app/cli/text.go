package cli

import (
	"strings"
	"unicode/utf8"
)

// columns is the width that printed prose keeps to.
const columns = 100

// Wrap makes text printable, and breaks it between words so that it fits a terminal.
func Wrap(text string) string {
	var wrapped strings.Builder
	used := 0
	for word := range strings.FieldsSeq(Printable(text)) {
		width := utf8.RuneCountInString(word)
		switch {
		case used == 0:
		case used+1+width > columns:
			wrapped.WriteByte('\n')
			used = 0
		default:
			wrapped.WriteByte(' ')
			used++
		}
		wrapped.WriteString(word)
		used += width
	}
	return wrapped.String()
}

// TextCell escapes text for a CSV cell, so that a spreadsheet does not run it as a formula.
func TextCell(text string) string {
	text = Printable(text)
	if strings.IndexAny(strings.TrimSpace(text), "=+-@") == 0 {
		return "'" + text
	}
	return text
}
