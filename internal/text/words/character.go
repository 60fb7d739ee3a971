package words

import (
	"sync/atomic"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// character is what splitting needs to know of a rune. Searching Unicode's tables for each one would be half the work on a text
// in another script, so they are searched once for each page of runes that occurs.
type character struct {
	// folded is the rune in lower case, without its accents. It is empty for a dot and a space.
	folded string
	script Script

	isLetterOrDigit, isUpper, isLower, isMark, isInvisible bool
}

const pageLength = 256

var pages [(unicode.MaxRune + 1) / pageLength]atomic.Pointer[[pageLength]character]

func characterOf(r rune) *character {
	page := pages[uint32(r)/pageLength].Load()
	if page == nil {
		page = loadPage(r)
	}
	return &page[uint32(r)%pageLength]
}

func loadPage(member rune) *[pageLength]character {
	page := new([pageLength]character)
	for i := range page {
		r := member - member%pageLength + rune(i)
		page[i] = character{
			folded: fold(r), script: scriptOf(r), isLetterOrDigit: isLetterOrDigit(r),
			isUpper: unicode.IsUpper(r), isLower: unicode.IsLower(r), isMark: unicode.IsMark(r), isInvisible: isInvisible(r),
		}
	}
	pages[member/pageLength].Store(page)
	return page
}

func fold(r rune) string {
	parts := string(r)
	if decomposed := norm.NFKD.PropertiesString(parts).Decomposition(); decomposed != nil {
		parts = string(decomposed)
	}
	var folded []byte
	for _, part := range parts {
		folded = appendRune(folded, part)
	}
	return string(folded)
}

// scriptOf returns Spaced unless r is a letter of a script in which a name can touch the next word. Korean has spaces,
// but joins particles to names.
func scriptOf(r rune) Script {
	switch {
	case r < 0xe00 || !unicode.IsLetter(r):
		return Spaced
	case unicode.Is(unicode.Han, r):
		return Han
	case unicode.Is(unicode.Hiragana, r):
		return Hiragana
	case r == 'ー' || unicode.Is(unicode.Katakana, r):
		return Katakana
	case unicode.In(r, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar):
		return OtherUnspaced
	}
	return Spaced
}

// ShortRune returns the rune of two bytes that starts a text, or 0 if there is none. Cyrillic and Arabic letters are such
// runes. Unlike utf8.DecodeRune, this is inlined.
func ShortRune[T string | []byte](text T) rune {
	if len(text) < 2 || text[0]-0xc2 > 0xdf-0xc2 || text[1]&0xc0 != 0x80 {
		return 0
	}
	return rune(text[0]&0x1f)<<6 | rune(text[1]&0x3f)
}
