package words

import (
	"slices"
	"strings"
	"sync/atomic"
)

// wordAnalysis holds the base forms, the class and the stem of a word that is not English.
type wordAnalysis struct {
	analyser *analyser
	word     string
	bases    []Base
	class    Class
	// stem is 0 until it is first needed, which is only in a document that names an entity.
	stem atomic.Uint64
}

// analyses caches about 10 MB of the words that were analysed last, for all texts. A word's hash chooses a pair of slots,
// of which the first has the newer word.
var analyses [1 << 15][2]atomic.Pointer[wordAnalysis]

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
	a, word, hash := t.analyser, t.withoutSuffix(i), t.Words[i].Hash
	slots := &analyses[Extend(a.salt+uint64(t.Words[i].Case), hash)%uint64(len(analyses))]
	for k := range slots {
		if known := slots[k].Load(); known != nil && known.analyser == a && known.word == word {
			return known
		}
	}
	e := &wordAnalysis{analyser: a, word: word, bases: a.bases(word), class: a.classes[hash]}
	for _, base := range e.bases {
		if base.Change == Inflected {
			e.class |= a.classes[base.Hash] & (Role | Compass)
		}
	}
	if len(word) <= longestWord {
		e.word = strings.Clone(word)
		slots[1].Store(slots[0].Swap(e))
	}
	return e
}

// stem returns the hash of the stem of word i.
func (t *Text) stem(i int) uint64 {
	e := t.analyseWord(i)
	if t.analyser.Stem == nil || len(e.word) > longestWord {
		return t.Words[i].Hash
	}
	if e.stem.Load() == 0 {
		e.stem.Store(Hash(t.analyser.Stem(strings.ToLower(e.word))))
	}
	return e.stem.Load()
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
