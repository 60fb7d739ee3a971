package input

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// headerLines is how many lines may stand above the header.
const headerLines = 30

// usualSeparators are tried unless the file names its own in a line "sep=X", as Excel allows.
const usualSeparators = ",;\t|"

// FoldName normalises a column name for comparison: it lowers the case, and drops
// spaces and punctuation.
func FoldName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// A header is one line interpreted, with one separator, as the names of the columns.
type header struct {
	dialect
	names []string
	// positions has the index in names of each wanted column, or -1 if the line lacks it.
	positions []int
	// alternatives has the indexes of each wanted column's further synonyms in the line, best first.
	alternatives [][]int
	// matches ranks the possible headers. If columns are wanted, it counts those that were found.
	matches int
	// complete means that the line can serve as the header: it has every required column.
	complete bool
	// twice is the name of a wanted column that occurs more than once, if there is one.
	twice string
	// end is the offset in the text at which the rows begin.
	end int
}

// findHeader returns the line and separator that give the most wanted columns. If no column is
// wanted, it returns the widest line of words above the first line of numbers.
func findHeader(head []byte, columns []Column) header {
	separators := []byte(usualSeparators)
	if rest, ok := bytes.CutPrefix(bytes.TrimPrefix(head, []byte(`"`)), []byte("sep=")); ok && len(rest) > 0 && rest[0] != '"' {
		separators = rest[:1]
	}
	var best header
	for at, lines := 0, 0; at < len(head) && lines <= headerLines; lines++ {
		candidates := splitLine(head, at, separators)
		if len(columns) == 0 && slices.ContainsFunc(candidates, func(h header) bool { return h.isData(best.complete) }) {
			break
		}
		for _, h := range candidates {
			if len(columns) == 0 {
				h.matchAnyNames()
			} else {
				h.match(columns)
			}
			if h.beats(best) {
				best = h
			}
		}
		at += lineLength(head[at:])
	}
	if best.width == 1 {
		best.separator = '\n'
	}
	return best
}

// splitLine returns the line that starts at an offset, as each of the separators splits it.
func splitLine(head []byte, at int, separators []byte) (candidates []header) {
	for _, separator := range separators {
		h := header{dialect: dialect{separator: separator, width: maxColumns}}
		names, length, err := h.split(head[at:], true, nil)
		if err == nil {
			h.names, h.width, h.end = names, len(names), at+length
			candidates = append(candidates, h)
		}
	}
	return candidates
}

// wordsAndNumbers returns the cells that could be names, and counts those that are numbers.
func (h *header) wordsAndNumbers() (words []string, numbers int) {
	for _, cell := range h.names {
		if _, err := strconv.ParseFloat(strings.ReplaceAll(cell, ",", "."), 64); err == nil {
			numbers++
		} else if FoldName(cell) != "" {
			words = append(words, cell)
		}
	}
	return words, numbers
}

// isData reports whether a line is a row of numbers. Below a possible header one number is enough.
// Otherwise half of the cells must be numbers, since a column's name can be a year.
func (h *header) isData(belowHeader bool) bool {
	words, numbers := h.wordsAndNumbers()
	return numbers > 0 && (belowHeader || numbers >= len(words))
}

// matchAnyNames rates a line as the header of a table whose columns are not known.
func (h *header) matchAnyNames() {
	words, numbers := h.wordsAndNumbers()
	h.complete = len(words) > 0 && len(words)+numbers >= 2
	// Prefer the separator that comes first in the line. Another may occur more often, as in "a;size (w, h, d)".
	others := strings.ReplaceAll(usualSeparators, string(h.separator), "")
	if h.complete && !strings.ContainsAny(words[0], others) {
		h.matches = 1
	}
}

func (h *header) beats(other header) bool {
	if h.complete != other.complete {
		return h.complete
	}
	return cmp.Or(h.matches-other.matches, h.named()-other.named()) > 0
}

// named counts the cells that are not empty. A real header has more of them than a title
// above it that happens to be a column's name.
func (h *header) named() (count int) {
	for _, name := range h.names {
		if name != "" {
			count++
		}
	}
	return count
}

func (h *header) match(columns []Column) {
	folded := make([]string, len(h.names))
	for i, name := range h.names {
		folded[i] = FoldName(name)
	}
	h.complete = true
	for _, column := range columns {
		position := -1
		for _, name := range column.Names {
			name = FoldName(name)
			if i := slices.Index(folded, name); i >= 0 && !slices.Contains(h.positions, i) {
				if slices.Contains(folded[i+1:], name) {
					h.twice = h.names[i]
				}
				position = i
				h.matches++
				break
			}
		}
		h.positions = append(h.positions, position)
		h.complete = h.complete && (position >= 0 || !column.Required)
	}
	h.complete = h.complete && h.matches > 0
	h.alternatives = make([][]int, len(columns))
	for c, column := range columns {
		for _, name := range column.Names {
			if i := slices.Index(folded, FoldName(name)); i >= 0 && !slices.Contains(h.positions, i) {
				h.alternatives[c] = append(h.alternatives[c], i)
			}
		}
	}
}
