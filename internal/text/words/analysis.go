package words

import (
	"slices"
	"strings"
	"sync/atomic"
)

// wordAnalysis holds the base forms, the class and the stem of a word that is not English.
type wordAnalysis struct {
	key   analysisKey
	bases []Base
	class Class
	// few holds the bases of most words, which saves fetching them from elsewhere in memory.
	few [3]Base
	// stem is that of word, which is the first spelling that had the key. It is 0 until it is first needed, which is only in a
	// document that names an entity.
	word string
	stem atomic.Uint64
}

// analysisKey is all that a word's bases and class depend on. Its case is there so that the words of one key seldom differ
// in their spelling, and thus in their stem.
type analysisKey struct {
	analyser *analyser
	hash     uint64
	written  Case
}

// analyses caches about 15 MB of the words that were analysed last, for all texts. A word's hash chooses four slots,
// of which the first has the newest word.
var analyses [1 << 14][4]atomic.Pointer[wordAnalysis]

// mostAnalysed limits the analyses that one text keeps alive.
const mostAnalysed = 1 << 14

// analyseWord returns the analysis of word i.
func (t *Text) analyseWord(i int) *wordAnalysis {
	if len(t.analysed) == 0 {
		t.analysed = append(t.analysed, make([]*wordAnalysis, min(len(t.Words), mostAnalysed))...)
	}
	if i >= len(t.analysed) {
		return t.lookUpWord(i)
	}
	if t.analysed[i] == nil {
		t.analysed[i] = t.lookUpWord(i)
	}
	return t.analysed[i]
}

func (t *Text) lookUpWord(i int) *wordAnalysis {
	a := t.analyser
	key := analysisKey{a, t.Words[i].Hash, t.Words[i].Case}
	slots := &analyses[Extend(a.salt+uint64(key.written), key.hash)%uint64(len(analyses))]
	for k := range slots {
		if known := slots[k].Load(); known != nil && known.key.hash == key.hash && known.key == key {
			return known
		}
	}
	word := t.withoutSuffix(i)
	e := &wordAnalysis{key: key, class: a.classes[key.hash]}
	e.bases = a.appendBases(e.few[:0], word)
	for _, base := range e.bases {
		if base.Change == Inflected {
			e.class |= a.classes[base.Hash] & (Role | Compass)
		}
	}
	if len(word) <= longestWord {
		e.word = strings.Clone(word)
		for k, moved := 0, e; k < len(slots); k++ {
			moved = slots[k].Swap(moved)
		}
	}
	return e
}

// stem returns the hash of the stem of word i.
func (t *Text) stem(i int) uint64 {
	word := t.withoutSuffix(i)
	if t.analyser.Stem == nil || len(word) > longestWord {
		return t.Words[i].Hash
	}
	e := t.analyseWord(i)
	if known := e.stem.Load(); known != 0 && e.word == word {
		return known
	}
	stem := Hash(t.analyser.Stem(strings.ToLower(word)))
	if e.word == word {
		e.stem.Store(stem)
	}
	return stem
}

// Bases returns the words of which word i may be a form, starting with itself.
// For English it returns nil. The caller must not change the result.
func (t *Text) Bases(i int) []Base {
	if t.analyser == nil {
		return nil
	}
	return t.analyseWord(i).bases
}

// IsFormOf reports whether word i is the word with that hash, or an inflected form of it.
func (t *Text) IsFormOf(i int, hash uint64) bool {
	return t.Words[i].Hash == hash || slices.Contains(t.Bases(i), Base{hash, Inflected})
}
