// Package words splits text into words and sentences, without copying it.
//
// Words compare by a hash that ignores letter case, accents and the dots of an
// abbreviation. Models and candidates store those hashes, so the way they are
// computed is part of both formats.
//
// The tokeniser is written by hand for speed: with it, matching 55 entities takes 0.17 of Lucene's time (docs/speed.md).
package words

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"unicode/utf8"

	"github.com/citestream/citestream/internal/plumbing/arith"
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
	// suffixed means that an ending has been joined to the word by a mark, as in "Ankara'da".
	suffixed bool
	script   Script

	// The remaining fields are set by Text.Parse.

	Gap Gap
	// Unsure means that a capital would not show the word to be a name, because it starts a sentence, or is in a
	// headline or in text that is all capitals.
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
	// wrapped caches the result of isWrapped, once wrapKnown is set.
	wrapped, wrapKnown bool
	// code and analyser give the text's language. They are "" and nil for English.
	code     string
	analyser *analyser
	// analysed has the analyses of the first words, as far as they have been needed.
	analysed []*wordAnalysis
}

// Split replaces the text by a title and a body, and splits them into words by the rules of
// English. Each must be under 2 GB.
func (t *Text) Split(title, body string) {
	t.Title, t.Body, t.parsed, t.wrapKnown = title, body, false, false
	t.code, t.analyser, t.analysed = "", nil, t.analysed[:0]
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

// Hash returns the hash that word has in a text.
func Hash(word string) uint64 {
	var chunk uint64
	for i := 0; i < len(word) && len(word) < 8 && isASCIIWord(word[i]); i++ {
		chunk |= uint64(word[i]|0x20) << (8 * i)
		if i == len(word)-1 {
			return mix(0, chunk) // a short plain word needs no folding
		}
	}
	var buffer [32]byte
	return hashFolded(appendFolded(buffer[:0], word))
}

// hashFolded hashes eight bytes at a time. Most words take one step.
func hashFolded(folded []byte) (hash uint64) {
	for ; len(folded) >= 8; folded = folded[8:] {
		hash = mix(hash, binary.LittleEndian.Uint64(folded))
	}
	var last uint64
	for i, c := range folded {
		last |= uint64(c) << (8 * i)
	}
	return mix(hash, last)
}

func mix(hash, chunk uint64) uint64 {
	hash = (hash ^ chunk) * 0xd6e8feb86659fd93
	return hash ^ hash>>32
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
		// Two bytes are tested, so that text in another script does not try in vain after each space.
		if i+1 < len(s) && s[i]|s[i+1] < utf8.RuneSelf {
			list, i = appendPlain(list, s, i)
		}
		list, i = appendWord(list, s, i)
	}
	return list
}

// appendWord appends the first word from a byte offset on, and returns where it ends. It appends nothing for a footnote or the
// "s" of a possessive.
func appendWord(list []Word, s string, i int) ([]Word, int) {
	for i < len(s) && !isASCIIWord(s[i]) {
		r, size := utf8.DecodeRuneInString(s[i:])
		if r >= utf8.RuneSelf && characterOf(r).isLetterOrDigit {
			break
		}
		i += size
	}
	if i == len(s) {
		return list, i
	}
	if i > 0 && s[i-1] == '[' {
		if length := footnoteLength(s[i-1:]); length > 0 {
			return list, i + length - 1
		}
	}
	// The word is filled in place. Copying it afterwards would stall the CPU until the writes of its
	// small fields had finished.
	list = append(list, Word{})
	last := len(list) - 1
	word := &list[last]
	word.read(s, i)
	if int(word.End) == i+1 {
		if s[i]|0x20 == 's' && last > 0 && followsApostrophe(s, i, int(list[last-1].End)) {
			return list[:last], i + 1
		}
		if isUpper(s[i]) {
			joinInitials(s, word)
		}
	}
	return list, int(word.End)
}

const (
	eachByte = 0x0101010101010101
	topBits  = 0x80 * eachByte
)

// between tests eight bytes at once. It sets the top bit of each byte whose value is from low to high.
// The bytes must be below 128.
func between(chunk uint64, low, high uint64) uint64 {
	return (chunk + (0x80-low)*eachByte) &^ (chunk + (0x7f-high)*eachByte) & topBits
}

func readWord(s string, start int) (word Word) {
	word.read(s, start)
	return word
}

// read fills in the word that starts at a byte offset. It reads ASCII eight bytes at a time, which saves a branch for
// each letter, and leaves other words to readAny.
func (w *Word) read(s string, start int) {
	var hash, anyLower uint64
	upper := 0
	for i := start; i+8 <= len(s) && s[i] < utf8.RuneSelf; i += 8 {
		chunk := binary.LittleEndian.Uint64([]byte(s[i : i+8]))
		ascii := chunk &^ topBits
		letters := between(ascii|0x20*eachByte, 'a', 'z')
		length := bits.TrailingZeros64(((letters|between(ascii, '0', '9'))&^chunk)^topBits) / 8
		if length < 8 && s[i+length] >= utf8.RuneSelf {
			break
		}
		inWord := uint64(1)<<(8*length) - 1
		lower := letters & (chunk << 2) & inWord // a small letter has the bit 0x20
		anyLower |= lower
		upper += bits.OnesCount64(letters&inWord ^ lower)
		hash = mix(hash, (chunk|0x20*eachByte)&inWord)
		if length < 8 {
			w.Hash, w.Start, w.End, w.Case = hash, int32(start), int32(i+length), caseOf(s[start], upper, anyLower != 0)
			return
		}
	}
	w.readAny(s, start)
}

func (w *Word) readAny(s string, start int) {
	var buffer [64]byte
	folded, end, upper, anyLower, script := buffer[:0], start, 0, false, Spaced
	for next := start; next < len(s); {
		at, r, size := next, ShortRune(s[next:]), 2
		if r == 0 {
			r, size = utf8.DecodeRuneInString(s[at:])
		}
		next += size
		c := characterOf(r)
		if c.isInvisible { // part of the word only if the word goes on after it
			continue
		}
		if at == start {
			script = c.script
		} else if !c.isMark {
			// A zero-width space may be all that parts "Tony" from "Blair".
			startsAnother := at > end && anyLower && c.isUpper && strings.Contains(s[end:at], zeroWidthSpace)
			if script != Spaced || c.script != Spaced || !c.isLetterOrDigit || startsAnother {
				break
			}
		}
		if len(c.folded) == 2 { // the usual length, for which a loop or a copy costs more
			folded = append(folded, c.folded[0], c.folded[1])
		} else {
			folded = append(folded, c.folded...)
		}
		end, anyLower = next, anyLower || c.isLower
		if c.isUpper {
			upper++
		}
	}
	w.Hash, w.Start, w.End, w.Case, w.script = hashFolded(folded), int32(start), int32(end), caseOf(s[start], upper, anyLower), script
}

// cases is indexed by a word's capitals, up to two, whether it has a small letter, and whether it starts with a digit. A
// table saves branches that the processor cannot predict.
var cases = [3][2][2]Case{
	{{Uncased, Number}, {Lower, Number}},
	{{Capital, Capital}, {Capital, Capital}},
	{{Upper, Upper}, {Capital, Capital}},
}

func caseOf(first byte, upper int, anyLower bool) Case {
	return cases[min(upper, 2)][arith.Count(anyLower)][arith.Count(isDigit(first))]
}

func followsApostrophe(s string, i, previousEnd int) bool {
	if previousEnd >= i {
		return false
	}
	gap := strings.TrimPrefix(s[previousEnd:i], ".")
	r, size := utf8.DecodeRuneInString(gap)
	return size == len(gap) && IsApostrophe(r)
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
			break
		}
		word.End, word.Case = int32(next+1), Upper
	}
	word.Hash = Hash(s[word.Start:word.End])
}
