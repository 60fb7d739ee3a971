package words

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// IsApostrophe reports whether r is an apostrophe, or a mark that people type for one.
func IsApostrophe(r rune) bool {
	switch r {
	case '\'', '’', '‘', '‛', '´', '`', 'ʼ', 'ʹ', '′', '＇':
		return true
	}
	return false
}

// isLetterOrDigit leaves out the apostrophes that Unicode counts as letters.
func isLetterOrDigit(r rune) bool {
	return unicode.IsLetter(r) && !IsApostrophe(r) || unicode.IsDigit(r)
}

// isInvisible reports whether r only guides the layout, like a soft hyphen, a
// zero-width space or a mark of the writing direction.
func isInvisible(r rune) bool {
	return (r == softHyphen || r >= 0x61c) && (unicode.Is(unicode.Cf, r) || unicode.Is(unicode.Variation_Selector, r))
}

// isFootnoteSign reports whether r is a raised sign that may follow any word.
func isFootnoteSign(r rune) bool {
	return strings.ContainsRune("¹²³⁰⁴⁵⁶⁷⁸⁹†‡®™℠", r)
}

// footnoteLength returns the length of the reference, such as "[12]", "[a]" or
// "[citation needed]", with which s starts, or 0 if it starts with none.
func footnoteLength(s string) int {
	const longest = len("[citation needed]")
	end := strings.IndexByte(s[:min(len(s), longest)], ']')
	if end < 2 || s[0] != '[' {
		return 0
	}
	label := strings.TrimPrefix(s[1:end], "note ")
	isNumber := len(label) <= 3 && strings.Trim(label, "0123456789") == ""
	// In "[t]he", the brackets mark a change to a quotation.
	isLetter := len(label) == 1 && isLower(label[0]) && (end+1 == len(s) || !isASCIIWord(s[end+1]))
	if isNumber || isLetter || label == "citation needed" {
		return end + 1
	}
	return 0
}

// plainGap returns the text between two words without footnote marks and
// invisible characters, and with one kind of apostrophe.
func plainGap(gap string) string {
	unusual := func(r rune) bool {
		return r == '[' || r == '`' || r >= utf8.RuneSelf && (r != '’' && IsApostrophe(r) || isInvisible(r) || isFootnoteSign(r))
	}
	if !strings.ContainsFunc(gap, unusual) {
		return gap
	}
	var plain strings.Builder
	for gap != "" {
		r, size := utf8.DecodeRuneInString(gap)
		switch footnote := footnoteLength(gap); {
		case footnote > 0:
			size = footnote
		case IsApostrophe(r):
			plain.WriteByte('\'')
		case !isInvisible(r) && !isFootnoteSign(r):
			plain.WriteRune(r)
		}
		gap = gap[size:]
	}
	if plain.Len() == 0 {
		return " "
	}
	return plain.String()
}

// HasPossessive reports whether "'s" follows word i.
func (t *Text) HasPossessive(i int) bool {
	rest := t.Source(i)[t.Words[i].End:]
	r, size := utf8.DecodeRuneInString(rest)
	return IsApostrophe(r) && len(rest) > size && rest[size]|0x20 == 's' && (len(rest) == size+1 || !isASCIIWord(rest[size+1]))
}
