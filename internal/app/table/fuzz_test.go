package table_test

import (
	"math"
	"regexp"
	"testing"

	"github.com/citestream/citestream/internal/app/table"
	"github.com/citestream/citestream/internal/testing/testbed"
)

// wideRow matches an index that is allowed, but whose zeros take too long to fuzz.
var wideRow = regexp.MustCompile(`(^|\D)\d{6,9}:`)

func FuzzRead(f *testing.F) {
	f.Add("+1 1:0.5 3:-2e3\r\n-1 qid:4 2:1 # note\n0\n")
	f.Add("Title\n\na;b;y\n1;True;p\n2;false;?\n")
	f.Add("1 99999999999:1\n")
	f.Fuzz(func(t *testing.T, content string) {
		if wideRow.MatchString(content) {
			t.Skip()
		}
		skip := func(*table.Problem) error { return nil }
		got, err := table.Read(t.Context(), testbed.WriteFile(t, "rows", content), table.ReadOptions{OnProblem: skip})
		if err != nil {
			return
		}
		if len(got.X) == 0 || len(got.X) != len(got.Labels) {
			t.Fatalf("%d rows with %d labels", len(got.X), len(got.Labels))
		}
		for _, row := range got.X {
			if len(row) != len(got.X[0]) {
				t.Fatalf("rows of %d and %d values", len(got.X[0]), len(row))
			}
			for _, value := range row {
				if math.IsNaN(value) || math.IsInf(value, 0) {
					t.Fatalf("a value of %v", value)
				}
			}
		}
	})
}
