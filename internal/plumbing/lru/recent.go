package lru

import (
	"hash/maphash"

	"github.com/citestream/citestream/internal/plumbing/hashtable"
)

// Recent remembers the latest keys, as hashes, in about 50 bytes each. It is not safe for concurrent use.
type Recent[K comparable] struct {
	least        int
	seed         maphash.Seed
	newer, older hashtable.Table[uint64, struct{}]
}

// NewRecent returns a set that remembers at least that many keys, and at most twice as many.
func NewRecent[K comparable](least int) *Recent[K] {
	return &Recent[K]{least: least, seed: maphash.MakeSeed()}
}

// Add adds a key, and reports whether it is new.
func (r *Recent[K]) Add(key K) bool {
	hash := maphash.Comparable(r.seed, key)
	_, isNewer := r.newer.Get(hash)
	_, isOlder := r.older.Get(hash)
	if isNewer || isOlder {
		return false
	}
	if r.newer.Len() == r.least {
		r.older, r.newer = r.newer, r.older
		r.newer.Clear()
		r.newer.Grow(r.least)
	}
	r.newer.At(hash)
	return true
}
