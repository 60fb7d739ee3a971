// Package hashtable is an open-addressing hash table for keys that are already hashes. A key is stored beside its
// value, so a look-up costs one cache miss. With Go's map, look-ups took half the time of scoring.
package hashtable

import (
	"iter"
	"runtime"
)

// Table maps hashes to values. The zero value is empty. It can be read
// concurrently while nothing is written.
type Table[K uint32 | uint64, V any] struct {
	slots []slot[K, V] // a power of two of them, at most half in use
	count int
}

// A key of 0 marks an empty slot, so the hashes 0 and 1 are taken as one.
type slot[K uint32 | uint64, V any] struct {
	value V // first, since an empty struct at the end would be padded
	key   K
}

// Len is the number of keys.
func (t *Table[K, V]) Len() int { return t.count }

// Get returns a key's value, or the zero value and false.
func (t *Table[K, V]) Get(key K) (value V, found bool) {
	if len(t.slots) == 0 {
		return value, false
	}
	s := t.find(max(key, 1))
	return s.value, s.key != 0
}

// Peek is Get without the copy, for a value that is an array. It points to a zero value if the key is missing. The caller
// must not write through the pointer.
func (t *Table[K, V]) Peek(key K) *V {
	if len(t.slots) == 0 {
		return new(V)
	}
	return &t.find(max(key, 1)).value
}

// Fetch prefetches the slots of n keys into the CPU cache, to speed up the calls of Get that follow. Its loop has no
// branch on the loaded data, so its cache misses overlap.
func (t *Table[K, V]) Fetch(n int, key func(int) K) {
	var sum K
	for i := 0; i < n && len(t.slots) > 0; i++ {
		sum += t.slots[key(i)&K(len(t.slots)-1)].key
	}
	runtime.KeepAlive(sum)
}

// At returns a pointer to a key's value, and adds the key if it is missing. The pointer is valid until
// the next call of At or Grow.
func (t *Table[K, V]) At(key K) *V {
	if 2*(t.count+1) > len(t.slots) {
		t.Grow(t.count + 1)
	}
	s := t.find(max(key, 1))
	if s.key == 0 {
		s.key = max(key, 1)
		t.count++
	}
	return &s.value
}

// Clear empties the table, and keeps its memory for the next call of Grow.
func (t *Table[K, V]) Clear() {
	clear(t.slots)
	t.slots, t.count = t.slots[:0], 0
}

// Grow makes room for that many keys in all.
func (t *Table[K, V]) Grow(keys int) {
	const leastSlots = 8
	old, size := t.slots, max(len(t.slots), leastSlots)
	for size < 2*keys {
		size *= 2
	}
	if len(old) == 0 && size <= cap(old) {
		t.slots = old[:size]
		return
	}
	t.slots = make([]slot[K, V], size)
	for _, s := range old {
		if s.key != 0 {
			*t.find(s.key) = s
		}
	}
}

func (t *Table[K, V]) find(key K) *slot[K, V] {
	mask := K(len(t.slots) - 1)
	for i := key & mask; ; i = (i + 1) & mask {
		// This is one branch for the key and for an empty slot, since the processor cannot predict which it will be.
		if s := &t.slots[i]; min(s.key^key, s.key) == 0 {
			return s
		}
	}
}

// Keys yields the keys in no fixed order.
func (t *Table[K, V]) Keys() iter.Seq[K] {
	return func(yield func(K) bool) {
		for _, s := range t.slots {
			if s.key != 0 && !yield(s.key) {
				return
			}
		}
	}
}
