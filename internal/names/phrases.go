package names

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/citestream/citestream/internal/text/words"
)

// Version must be raised whenever a change to the rules gives an entity different spellings, since an index
// stores their hashes. An index of another version still opens, but more slowly. Adding a language needs no new
// version; see package index.
const Version = 3

// Compiled maps the hash of a phrase to the entities that have it as a spelling. It also holds every prefix of a
// spelling, so that a scan knows when to stop. It is made of flat arrays, which an index stores as they are.
//
// With it, matching 8,048 entities takes 0.34 of Lucene's time (docs/speed.md).
type Compiled struct {
	// hashes are sorted. For each, owners has the number of its entity, or prefixOnly.
	hashes []uint64
	owners []uint32
	// firstWords is a Bloom filter of the spellings' first words. It fits in the CPU cache, and saves most
	// words of a text a look-up.
	firstWords [bloomWords]uint64

	// starts is a bucket index: the hashes for which hash>>shift is k begin at hashes[starts[k]].
	starts []uint32
	shift  int
}

// prefixOnly is the owner of a phrase that starts a spelling but is not a whole one.
const prefixOnly = math.MaxUint32

type phraseEntry struct {
	hash  uint64
	owner uint32
}

// phraseBuilder gathers the phrases of entities, in any order.
type phraseBuilder struct {
	entries    []phraseEntry
	firstWords [bloomWords]uint64
}

// The Bloom filter of first words has bloomWords words of 64 bits. An index stores it, so its size must not change.
const (
	bloomWordBits = 12
	bloomWords    = 1 << bloomWordBits
)

// firstWordBit returns the position of a word's hash in the Bloom filter of first words.
func firstWordBit(hash uint64) (word int, bit uint64) {
	hash = words.Extend(0, hash)
	return int(hash >> (64 - bloomWordBits)), 1 << (hash & 63)
}

func (b *phraseBuilder) add(entity int, n *entityNames) {
	for _, spelt := range n.spellings {
		word, bit := firstWordBit(spelt.words[0].Hash)
		b.firstWords[word] |= bit
		var phrase uint64
		for _, word := range spelt.words {
			phrase = words.Extend(phrase, word.Hash)
			b.entries = append(b.entries, phraseEntry{phrase, prefixOnly})
		}
		b.entries[len(b.entries)-1].owner = uint32(entity)
	}
}

func (b *phraseBuilder) table() *Compiled {
	slices.SortFunc(b.entries, func(x, y phraseEntry) int { return cmp.Or(cmp.Compare(x.hash, y.hash), cmp.Compare(x.owner, y.owner)) })
	// A phrase that is a whole spelling needs no separate entry as a prefix.
	entries := slices.CompactFunc(b.entries, func(x, y phraseEntry) bool {
		return x.hash == y.hash && (x.owner == y.owner || x.owner == prefixOnly || y.owner == prefixOnly)
	})
	t := &Compiled{hashes: make([]uint64, len(entries)), owners: make([]uint32, len(entries)), firstWords: b.firstWords}
	for i, entry := range entries {
		t.hashes[i], t.owners[i] = entry.hash, entry.owner
	}
	t.findStarts()
	return t
}

func (t *Compiled) findStarts() {
	topBits := max(bits.Len(uint(len(t.hashes)))-1, 1)
	t.shift, t.starts = 64-topBits, make([]uint32, 1<<topBits+1)
	for _, hash := range t.hashes {
		t.starts[hash>>t.shift+1]++
	}
	for i := range t.starts[1:] {
		t.starts[i+1] += t.starts[i]
	}
}

// lookUp returns the entities that have a phrase as a spelling, or prefixOnly if it only starts one.
// Otherwise the result is empty.
func (t *Compiled) lookUp(phrase uint64) []uint32 {
	first, end := t.starts[phrase>>t.shift], t.starts[phrase>>t.shift+1]
	for first < end && t.hashes[first] < phrase {
		first++
	}
	for end > first && t.hashes[end-1] > phrase {
		end--
	}
	return t.owners[first:end]
}

// occurrence is a position in a text at which the words of one of an entity's spellings start, whatever their
// capitals and punctuation.
type occurrence struct {
	entity, first int
	phrase        uint64
	// change is the greatest difference between a word of the text and the spelling's, such as an inflection.
	change words.Change
}

// scan appends every occurrence of the table's spellings in the words of an English text.
func (t *Compiled) scan(occurrences []occurrence, list []words.Word) []occurrence {
	for first := range list {
		if word, bit := firstWordBit(list[first].Hash); t.firstWords[word]&bit == 0 {
			continue
		}
		var phrase uint64
		for _, word := range list[first:] {
			phrase = words.Extend(phrase, word.Hash)
			owners := t.lookUp(phrase)
			if len(owners) == 0 {
				break
			}
			for _, owner := range owners {
				if owner != prefixOnly {
					occurrences = append(occurrences, occurrence{entity: int(owner), first: first, phrase: phrase})
				}
			}
		}
	}
	return occurrences
}
