package spill

import (
	"math/rand/v2"
	"os"
	"slices"
	"testing"
)

type item struct{ Key, Arrival int }

func TestAnyBudgetGivesAStableSort(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	random := rand.New(rand.NewPCG(1, 2))
	for _, budget := range []int{0, 1, 7, 100, 1 << 20} {
		sorter := NewSorter(func(a, b *item) int { return a.Key - b.Key }, func(*item) int { return 1 }, budget)
		var want []item
		for i := range 1100 { // at a budget of 0, enough for two levels of merging
			want = append(want, item{random.IntN(50), i})
			if err := sorter.Add(new(want[i])); err != nil {
				t.Fatal(err)
			}
			if len(sorter.held) > budget || len(sorter.runs) > 2*maxRuns {
				t.Fatalf("budget %d: %d values and %d files are held", budget, len(sorter.held), len(sorter.runs))
			}
		}
		slices.SortStableFunc(want, func(a, b item) int { return a.Key - b.Key })
		for range 2 {
			var got []item
			for value, err := range sorter.All() {
				if err != nil {
					t.Fatal(err)
				}
				got = append(got, *value)
			}
			if !slices.Equal(got, want) {
				t.Fatalf("budget %d: wrong order", budget)
			}
		}
		sorter.Reset()
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("%d files were left", len(left))
	}
}
