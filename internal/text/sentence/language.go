package sentence

import (
	"slices"
	"strings"

	"github.com/citestream/citestream/internal/text/language"
)

// SplitIn is Split for a text in the language with that code, whose abbreviations and ordinals end no sentence.
func SplitIn(code, text string) []string {
	l := language.Of(code)
	if l == nil {
		return Split(text)
	}
	var sentences []string
	abbreviations, spans := strings.Fields(l.Abbreviations), Spans(text)
	for i, start := 0, 0; i < len(spans); i++ {
		rest, dotted := strings.CutSuffix(text[spans[i].Start:spans[i].End], ".")
		last := strings.ToLower(rest[len(strings.TrimRightFunc(rest, isWordRune)):])
		isOrdinal := l.DottedOrdinals && last != "" && len(last) <= 2 && strings.Trim(last, "0123456789") == ""
		goesOn := dotted && (isOrdinal || slices.Contains(abbreviations, last))
		if goesOn && i+1 < len(spans) && text[spans[i].End:spans[i+1].Start] == " " {
			continue
		}
		sentences = append(sentences, Squeeze(text[spans[start].Start:spans[i].End]))
		start = i + 1
	}
	return sentences
}
