package words

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const softHyphen = '\u00ad'

// plainSpelling covers the letters that Unicode does not decompose.
var plainSpelling = map[rune]string{
	'ß': "ss", 'æ': "ae", 'œ': "oe", 'ø': "o", 'ł': "l", 'đ': "d", 'ð': "d", 'þ': "th", 'ı': "i", 'ς': "σ",
	softHyphen: "", 'ʻ': "", 'ʿ': "",
}

// hashRune adds r to a hash in lower case and without its accents.
func hashRune(hash uint64, r rune) uint64 {
	if r >= utf8.RuneSelf {
		var encoded [utf8.UTFMax]byte
		if parts := norm.NFKD.Properties(utf8.AppendRune(encoded[:0], r)).Decomposition(); parts != nil {
			for _, part := range string(parts) {
				hash = hashRune(hash, part)
			}
			return hash
		}
		if r >= 0x300 && r <= 0x36f { // accents; other scripts' marks are vowels
			return hash
		}
		if plain, ok := plainSpelling[unicode.ToLower(r)]; ok {
			for _, part := range plain {
				hash = (hash ^ uint64(part)) * hashPrime
			}
			return hash
		}
	}
	return (hash ^ uint64(unicode.ToLower(r))) * hashPrime
}

// isUnspaced reports whether r is a letter of a script in which a name can
// touch the next word. Korean has spaces, but joins particles to names.
func isUnspaced(r rune) bool {
	return r >= 0xe00 && unicode.IsLetter(r) && (r == 'ー' ||
		unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

// Term returns a hash that word i shares with its English plural, and that all
// numbers share.
func (t *Text) Term(i int) uint32 {
	word := t.Words[i]
	hash := word.Hash
	s := t.Source(i)[word.Start:word.End]
	switch n := len(s); {
	case word.Case == Number:
		hash = hashSeed
	case n < 4 || s[n-1]|0x20 != 's' || s[n-2]|0x20 == 's' || s[n-2]|0x20 == 'u':
	case n > 4 && s[n-2]|0x20 == 'e' && s[n-3]|0x20 == 'i':
		hash = hashRune(Hash(s[:n-3]), 'y')
	default:
		hash = Hash(s[:n-1])
	}
	return uint32(Extend(0, hash))
}
