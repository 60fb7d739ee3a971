// Package lru is a cache that evicts the least recently used values. It limits their total cost, such as bytes, rather
// than their number, because profiles and articles differ widely in size.
package lru

import (
	"container/list"
	"sync"
)

// Cache holds values up to a total cost. It is safe for concurrent use.
type Cache[K comparable, V any] struct {
	mu      sync.Mutex
	spare   int // the capacity minus the cost of the entries
	entries map[K]*list.Element
	order   list.List // the most recent first
}

type entry[K comparable, V any] struct {
	key   K
	value V
	cost  int
}

// New returns an empty cache.
func New[K comparable, V any](capacity int) *Cache[K, V] {
	return &Cache[K, V]{spare: capacity, entries: map[K]*list.Element{}}
}

// Get returns the value of a key.
func (c *Cache[K, V]) Get(key K) (value V, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	element, found := c.entries[key]
	if !found {
		return value, false
	}
	c.order.MoveToFront(element)
	return element.Value.(entry[K, V]).value, true
}

// Put sets the value of a key. The newest value stays even if it alone exceeds the capacity.
func (c *Cache[K, V]) Put(key K, value V, cost int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if old, found := c.entries[key]; found {
		c.remove(old)
	}
	c.entries[key] = c.order.PushFront(entry[K, V]{key, value, cost})
	c.spare -= cost
	for c.spare < 0 && c.order.Len() > 1 {
		c.remove(c.order.Back())
	}
}

func (c *Cache[K, V]) remove(element *list.Element) {
	e := c.order.Remove(element).(entry[K, V])
	delete(c.entries, e.key)
	c.spare += e.cost
}
