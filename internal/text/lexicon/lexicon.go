// Package lexicon holds statistics of English words from a background corpus: how rare each is, whether it is a name,
// and its topic vector, which is a small word embedding.
//
// The file lexicon.bin holds little-endian values: two uint32 counts, then that
// many Entry records, then that many uint64 phrase hashes of titles, and last the
// topic vectors, of one signed byte for each dimension. Models
// that use it record its ID, so a released lexicon never changes.
package lexicon

import (
	_ "embed"
	"encoding/binary"
	"hash/crc32"
	"strconv"
	"sync"

	"github.com/citestream/citestream/internal/plumbing/hashtable"
)

// README.md says what the file was made from, and how to make it again.
//
//go:embed lexicon.bin
var file []byte

// Topics is the number of dimensions of a word's topic vector.
const Topics = 48

// Word holds the corpus's statistics for one term. The zero value stands for a term that the corpus lacks.
type Word struct {
	// Commonness is UnknownRarity minus the word's rarity, in steps of RarityStep.
	Commonness uint8
	// Lowercase is the share, out of 255, of the word's uses inside a sentence that have no capital.
	Lowercase uint8
	// Followers counts the surnames that follow the word, if it is mostly used as a given name.
	Followers uint8
	// Bearers counts the given names that precede the word, which shows how common it is as a surname.
	Bearers uint8
	// Place is the share, out of 255, of the word's capitalised uses that follow "in".
	Place uint8
	// Topic is the number of the word's topic vector, counted from 1, or 0 if the word is too rare to have one.
	Topic uint16
}

const (
	// UnknownRarity is the inverse document frequency of a word that the corpus lacks.
	UnknownRarity = 9.0
	// RarityStep is the unit of Word.Commonness.
	RarityStep = UnknownRarity / 255
)

// Rarity is the word's inverse document frequency.
func (w Word) Rarity() float32 { return UnknownRarity - float32(w.Commonness)*RarityStep }

// IsOrdinary reports whether the word is mostly written without a capital.
func (w Word) IsOrdinary() bool { return w.Lowercase > 127 }

// IsGivenName reports whether the word mostly stands before one of several surnames.
func (w Word) IsGivenName() bool { return w.Followers > 1 }

// Ambiguity is 0 for a name that the corpus shows in no other sense, and 1 for
// one that is often an ordinary word, a surname or a place.
func (w Word) Ambiguity() float64 {
	const oftenLowercase, oftenPlace, manyBearers = 40, 30, 5
	return min(float64(w.Lowercase)/oftenLowercase+float64(w.Place)/oftenPlace+float64(w.Bearers)/manyBearers, 1)
}

// Entry is one record of lexicon.bin. Term is the word's hash, as words.Text.Term gives it.
type Entry struct {
	Term uint32
	Word
}

// Lexicon is safe for concurrent use.
type Lexicon struct {
	// ID is a checksum of the content.
	ID      string
	words   hashtable.Table[uint32, Word]
	titles  hashtable.Table[uint64, struct{}]
	vectors []byte
}

// Builtin returns the lexicon that comes with citestream.
var Builtin = sync.OnceValue(func() *Lexicon { return decode(file) })

// Word looks up a term.
func (l *Lexicon) Word(term uint32) Word {
	word, _ := l.words.Get(term)
	return word
}

// Prefetch loads the entries of n terms into the CPU cache, to speed up the calls of Word that follow.
func (l *Lexicon) Prefetch(n int, term func(int) uint32) { l.words.Fetch(n, term) }

// IsTitle reports whether a phrase of two words is a name with an article of its own.
func (l *Lexicon) IsTitle(phrase uint64) bool {
	_, found := l.titles.Get(phrase)
	return found
}

// Encode returns the content of lexicon.bin.
func Encode(entries []Entry, titles []uint64, vectors [][Topics]int8) (content []byte, err error) {
	for _, part := range []any{[]uint32{uint32(len(entries)), uint32(len(titles))}, entries, titles, vectors} {
		content, err = binary.Append(content, binary.LittleEndian, part)
		if err != nil {
			return nil, err
		}
	}
	return content, nil
}

// decode reads lexicon.bin by hand, because the reflection in binary.Decode would slow every command's start.
func decode(content []byte) *Lexicon {
	const headerSize, entrySize, titleSize = 8, 11, 8
	l := &Lexicon{ID: strconv.FormatUint(uint64(crc32.ChecksumIEEE(content)), 16)}
	order := binary.LittleEndian
	entries, titles, rest := int(order.Uint32(content)), int(order.Uint32(content[4:])), content[headerSize:]
	l.words.Grow(entries)
	for range entries {
		*l.words.At(order.Uint32(rest)) = Word{rest[4], rest[5], rest[6], rest[7], rest[8], order.Uint16(rest[9:])}
		rest = rest[entrySize:]
	}
	l.titles.Grow(titles)
	for range titles {
		l.titles.At(order.Uint64(rest))
		rest = rest[titleSize:]
	}
	l.vectors = rest
	return l
}
