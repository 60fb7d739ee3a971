// Package words splits text into words and sentences, without copying it.
//
// Words compare by a hash that ignores letter case, accents and the dots of an
// abbreviation. Models and candidates store those hashes, so the way they are
// computed is part of both formats.
package words

import (
	"unicode"
	"unicode/utf8"
)

// Case is how a word is capitalised.
type Case uint8

// The cases of "bank", "Bank" (also "iPod" and "A"), "BANK", "1987" and "銀".
const (
	Lower Case = iota
	Capital
	Upper
	Number
	Uncased
)

// Word is a run of letters and digits, a dotted abbreviation, or one character
// of a script without spaces. The "s" of a possessive is not a word.
type Word struct {
	Hash uint64
	// Start and End are byte offsets into the title or the body.
	Start, End int32
	Case       Case

	// The rest is set by Text.Parse.

	Gap Gap
	// Unsure means that the word's place would give it a capital anyway: it
	// opens a sentence, or stands in a headline or in text that is all capitals.
	Unsure bool
	Class  Class
	// Sentence is 0 in the title, and counts from 1 in the body.
	Sentence int32
}

// Capitalised reports whether the word has a capital letter.
func (w Word) Capitalised() bool { return w.Case == Capital || w.Case == Upper }

// Text is the words of a title followed by those of a body. The zero value is
// empty, and a Text that is reused soon stops allocating.
type Text struct {
	Title, Body string
	Words       []Word
	// TitleWords is how many of the words are the title's.
	TitleWords int
	parsed     bool
}

// Split replaces the text. Each part must be under 2 GB.
func (t *Text) Split(title, body string) {
	t.Title, t.Body, t.parsed = title, body, false
	t.Words = appendWords(t.Words[:0], title)
	t.TitleWords = len(t.Words)
	t.Words = appendWords(t.Words, body)
}

// Parsed returns the split and parsed words of one piece of text.
func Parsed(body string) *Text {
	t := &Text{}
	t.Split("", body)
	t.Parse()
	return t
}

// Source returns the title or the body, whichever holds word i.
func (t *Text) Source(i int) string {
	if i < t.TitleWords {
		return t.Title
	}
	return t.Body
}

// Span returns the text from word first through word last.
func (t *Text) Span(first, last int) string {
	return t.Source(first)[t.Words[first].Start:t.Words[last].End]
}

// The 64-bit FNV-1a hash, over runes.
const (
	hashSeed  = 14695981039346656037
	hashPrime = 1099511628211
)

// Hash returns the hash that word has in a text.
func Hash(word string) uint64 {
	hash := uint64(hashSeed)
	for _, r := range word {
		if r != '.' {
			hash = hashRune(hash, r)
		}
	}
	return hash
}

// Extend returns the hash of a phrase with one more word. The empty phrase is 0.
func Extend(phrase, word uint64) uint64 {
	mixed := (phrase*31 ^ word) * 0x9e3779b97f4a7c15
	return mixed ^ mixed>>32
}

func isLower(c byte) bool { return c-'a' < 26 }
func isUpper(c byte) bool { return c-'A' < 26 }
func isDigit(c byte) bool { return c-'0' < 10 }

func isASCIIWord(c byte) bool { return isLower(c|0x20) || isDigit(c) }

func appendWords(list []Word, s string) []Word {
	for i := 0; i < len(s); {
		if c := s[i]; c < utf8.RuneSelf {
			if !isASCIIWord(c) {
				i++
				continue
			}
		} else if r, size := utf8.DecodeRuneInString(s[i:]); !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			i += size
			continue
		}
		word := readWord(s, i)
		if int(word.End) == i+1 {
			if s[i]|0x20 == 's' && len(list) > 0 && followsApostrophe(s, i, int(list[len(list)-1].End)) {
				i++
				continue
			}
			if isUpper(s[i]) {
				joinInitials(s, &word)
			}
		}
		list = append(list, word)
		i = int(word.End)
	}
	return list
}

func readWord(s string, start int) Word {
	hash, upper, lower, i := uint64(hashSeed), 0, 0, start
	for i < len(s) {
		c := s[i]
		switch {
		case isLower(c):
			lower++
		case isUpper(c):
			upper++
			c |= 0x20
		case isDigit(c):
		case c < utf8.RuneSelf:
			return newWord(s, start, i, hash, upper, lower)
		default:
			r, size := utf8.DecodeRuneInString(s[i:])
			if isUnspaced(r) && i == start {
				return readCharacter(s, start)
			}
			if isUnspaced(r) || !unicode.In(r, unicode.L, unicode.Nd, unicode.M) && r != softHyphen {
				return newWord(s, start, i, hash, upper, lower)
			}
			if unicode.IsUpper(r) {
				upper++
			} else if unicode.IsLower(r) {
				lower++
			}
			hash = hashRune(hash, r)
			i += size
			continue
		}
		hash = (hash ^ uint64(c)) * hashPrime
		i++
	}
	return newWord(s, start, i, hash, upper, lower)
}

func newWord(s string, start, end int, hash uint64, upper, lower int) Word {
	word := Word{Hash: hash, Start: int32(start), End: int32(end)}
	switch {
	case upper > 1 && lower == 0:
		word.Case = Upper
	case upper > 0:
		word.Case = Capital
	case isDigit(s[start]):
		word.Case = Number
	case lower == 0:
		word.Case = Uncased
	}
	return word
}

// readCharacter reads one character of an unspaced script, with its marks.
func readCharacter(s string, start int) Word {
	word := Word{Hash: hashSeed, Start: int32(start), End: int32(start), Case: Uncased}
	for i, r := range s[start:] {
		if i > 0 && !unicode.IsMark(r) {
			break
		}
		word.Hash = hashRune(word.Hash, r)
		word.End += int32(utf8.RuneLen(r))
	}
	return word
}

func followsApostrophe(s string, i, previousEnd int) bool {
	if previousEnd >= i {
		return false
	}
	switch s[previousEnd:i] {
	case "'", "’", ".'", ".’":
		return true
	}
	return false
}

// joinInitials extends a single capital over the rest of "U.S." or "J. K.".
func joinInitials(s string, word *Word) {
	at := func(i int) byte {
		if i < len(s) {
			return s[i]
		}
		return ' '
	}
	for end := int(word.End); at(end) == '.'; end = int(word.End) {
		next := end + 1
		if at(next) == ' ' && at(next+2) == '.' {
			next++
		}
		if !isUpper(at(next)) || int(readWord(s, next).End) != next+1 {
			return
		}
		word.Hash = (word.Hash ^ uint64(s[next]|0x20)) * hashPrime
		word.End, word.Case = int32(next+1), Upper
	}
}
