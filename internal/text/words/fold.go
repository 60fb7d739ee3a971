package words

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	softHyphen     = '\u00ad'
	zeroWidthSpace = "\u200b"
)

// plainSpelling gives plain replacements for the letters that Unicode normalisation does not decompose.
var plainSpelling = map[rune]string{
	'ß': "ss", 'æ': "ae", 'œ': "oe", 'ø': "o", 'ł': "l", 'đ': "d", 'ð': "d", 'þ': "th", 'ı': "i", 'ς': "σ",
	'ʻ': "", 'ʿ': "",
	// Arabic writers exchange these letters freely, and stretch words with the last.
	'ى': "ي", 'ة': "ه", 'ـ': "",
}

// appendFolded appends a word in lower case, without its accents, dots and spaces.
func appendFolded(folded []byte, word string) []byte {
	for _, r := range word {
		folded = append(folded, characterOf(r).folded...)
	}
	return folded
}

func appendRune(folded []byte, r rune) []byte {
	r = unicode.ToLower(r)
	// Only accents and the optional marks of Arabic are dropped; other scripts' marks are vowels.
	if r == '.' || r == ' ' || r >= 0x300 && r <= 0x36f || r >= 0x64b && r <= 0x655 || isInvisible(r) {
		return folded
	}
	if r >= utf8.RuneSelf {
		if plain, ok := plainSpelling[r]; ok {
			return append(folded, plain...)
		}
	}
	return utf8.AppendRune(folded, r)
}

// Term returns the hash of word i as an index term. An English word shares it with its plural, and all numbers share
// one. In another language, the words with one stem share it.
func (t *Text) Term(i int) uint32 {
	if t.analyser != nil {
		return t.foreignTerm(i)
	}
	word := &t.Words[i]
	hash := word.Hash
	s := t.Source(i)[word.Start:word.End]
	switch n := len(s); {
	case word.Case == Number:
		hash = 1
	case n < 4 || s[n-1]|0x20 != 's' || s[n-2]|0x20 == 's' || s[n-2]|0x20 == 'u':
	case n > 4 && s[n-2]|0x20 == 'e' && s[n-3]|0x20 == 'i':
		hash = Hash(s[:n-3] + "y")
	default:
		hash = Hash(s[:n-1])
	}
	return uint32(Extend(0, hash))
}

// Contracts reports whether short is the start of full, or its first and last
// letters with some of those between, as "utd" is of "united".
func Contracts(short, full string) bool {
	if strings.HasPrefix(full, short) {
		return true
	}
	rest := full
	for _, letter := range short {
		_, after, found := strings.Cut(rest, string(letter))
		if !found {
			return false
		}
		rest = after
	}
	return short[0] == full[0] && short[len(short)-1] == full[len(full)-1]
}
