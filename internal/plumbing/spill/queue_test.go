package spill

import (
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
)

func TestAnyBudgetKeepsAQueueInOrder(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	random := rand.New(rand.NewPCG(1, 2))
	for _, budget := range []int{0, 1, 7, 100, 1 << 20} {
		queue := NewQueue(func(*item) int { return 1 }, budget)
		pushed, popped := 0, 0
		for range 40 {
			for range random.IntN(200) {
				if err := queue.Push(item{Arrival: pushed}); err != nil {
					t.Fatal(err)
				}
				pushed++
				if held := len(queue.head) + len(queue.tail); held > budget+1 {
					t.Fatalf("budget %d: %d values are held", budget, held)
				}
			}
			for range random.IntN(300) {
				oldest, err := queue.Peek()
				if err != nil || (oldest == nil) != (popped == pushed) || oldest != nil && oldest.Arrival != popped {
					t.Fatalf("budget %d: value %d of %d is %v, %v", budget, popped, pushed, oldest, err)
				}
				if oldest != nil {
					queue.Pop()
					popped++
				}
			}
			if popped == pushed && queue.file.file != nil {
				t.Fatalf("budget %d: an empty queue keeps its file", budget)
			}
		}
		queue.Reset()
	}
}

func TestAMissingFolderIsExplained(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	err := NewQueue(func(*item) int { return 1 }, 0).Push(item{})
	if err == nil || !strings.Contains(err.Error(), "TMPDIR") {
		t.Errorf("got %v", err)
	}
}
