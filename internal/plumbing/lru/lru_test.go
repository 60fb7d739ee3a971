package lru

import "testing"

func TestTheLeastRecentlyUsedGoesFirst(t *testing.T) {
	c := New[string, int](10)
	c.Put("a", 1, 4)
	c.Put("b", 2, 4)
	c.Put("b", 3, 4)
	c.Get("a")
	c.Put("c", 4, 4)
	for key, want := range map[string]int{"a": 1, "b": 0, "c": 4} {
		if got, _ := c.Get(key); got != want {
			t.Errorf("%s is %d, want %d", key, got, want)
		}
	}
	c.Put("large", 5, 100)
	if got, _ := c.Get("large"); got != 5 || len(c.entries) != 1 {
		t.Errorf("a value over the capacity is %d, among %d", got, len(c.entries))
	}
}
