package spill

import (
	"math/rand/v2"
	"os"
	"slices"
	"testing"
)

type item struct{ Key, Arrival int }

func TestInputThatIsNearlyInOrderMakesOneRun(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	const budget = 50
	random := rand.New(rand.NewPCG(3, 4))
	sorter := NewSorter(func(a, b *item) int { return a.Key - b.Key }, func(*item) int { return 1 }, budget)
	defer sorter.Reset()
	var want []item
	for i := range 20_000 {
		value := item{i / 3, i}
		if i%500 == 499 {
			value.Key = random.IntN(value.Key)
		}
		want = append(want, value)
		if err := sorter.Add(&value); err != nil {
			t.Fatal(err)
		}
		if i%5000 != 4999 {
			continue
		}
		var got []item
		for value, err := range sorter.All() {
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, *value)
		}
		slices.SortStableFunc(want, func(a, b item) int { return a.Key - b.Key })
		if !slices.Equal(got, want) {
			t.Fatalf("wrong order after %d values", i+1)
		}
	}
	if len(sorter.runs) != 1 || len(sorter.held) != 40 {
		t.Errorf("got %d runs and %d values in memory, want one run and the 40 late values", len(sorter.runs), len(sorter.held))
	}
}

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
