package lru

import "hash/maphash"

// Recent remembers the latest keys, as hashes, in about 50 bytes each. It is not safe for concurrent use.
type Recent[K comparable] struct {
	least        int
	seed         maphash.Seed
	newer, older map[uint64]struct{}
}

// NewRecent returns a set that remembers at least that many keys, and at most twice as many.
func NewRecent[K comparable](least int) *Recent[K] {
	return &Recent[K]{least: least, seed: maphash.MakeSeed(), newer: map[uint64]struct{}{}}
}

// Add adds a key, and reports whether it is new.
func (r *Recent[K]) Add(key K) bool {
	hash := maphash.Comparable(r.seed, key)
	_, isNewer := r.newer[hash]
	_, isOlder := r.older[hash]
	if isNewer || isOlder {
		return false
	}
	if len(r.newer) == r.least {
		r.older, r.newer = r.newer, make(map[uint64]struct{}, r.least)
	}
	r.newer[hash] = struct{}{}
	return true
}
