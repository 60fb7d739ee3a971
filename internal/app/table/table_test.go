package table_test

import (
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/app/table"
	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/psvm"
)

func read(t *testing.T, content string, extra ...string) (*table.Table, error) {
	t.Helper()
	return table.Read(t.Context(), testbed.WriteFile(t, "rows", content), table.ReadOptions{Extra: extra})
}

func TestCSVAsProgramsWriteIt(t *testing.T) {
	for name, content := range map[string]string{
		"a time in the title":  "Exported 10:30\nnote,a,y\n,1,p\n,0,n\n",
		"a time in a cell":     "note,a,y\n\"x\nsee 10:30\nthen\",1,p\n,0,n\n",
		"times between tabs":   "note\ta\ty\n2020-01-01 10:30 AM\t1\tp\n2020-01-02 10:30 AM\t0\tn\n",
		"pandas's row numbers": "Unnamed: 0,note,a,y\n0,,1,p\n1,,0,n\n",
		"a number sign":        "#,note,a,y\n1,,1,p\n2,,0,n\n",
		"a comma in the title": "Prices, in euros\nnote;a;y\n;1;p\n;0;n\n",
		"a named separator":    "sep=;\nnote;a;y\n;1;p\n;0;n\n",
		"commas in a name":     "note;size (w, h, d, x);y\n;1;p\n;0;n\n",
		"a year as a name":     "note,2019,y\n,1,p\n,0,n\n",
		"truth values":         "note,a,y\n,True,p\n,FALSE,n\n",
	} {
		got, err := read(t, content, "note")
		if err != nil || !reflect.DeepEqual(got.X, [][]float64{{1}, {0}}) || !slices.Equal(got.Labels, []string{"p", "n"}) {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

func TestLIBSVMIsToldFromFewOrLongRows(t *testing.T) {
	var long strings.Builder
	for index := range 20000 {
		fmt.Fprintf(&long, " %d:1", index+1)
	}
	for name, content := range map[string]string{
		"mostly empty rows": "1\n1\n0 2:1\n",
		"comments":          "# made by, and for, a tool\n# on a day\n1 qid:1 1:1 # a, b\n",
		"tabs":              "1\t1:1\t2:1\n",
		"a long row":        "1" + long.String() + "\n",
	} {
		if got, err := read(t, content); err != nil || got.Columns != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestUnreadableTablesAreExplained(t *testing.T) {
	for message, content := range map[string]string{
		`"+/-" needs a letter`:    "a,b,+/-\n1,0,1\n2,1,0\n",
		`"%" needs a letter`:      "a,%,y\n1,0,1\n",
		"do not tell names apart": "x1.1,x11,y\n1,0,1\n",
		"header is longer":        strings.Repeat("gene_number,", 7000) + "y\n",
		"ARFF":                    "% Iris\n\n@RELATION x\n@attribute a numeric\n@attribute c {p,n}\n@data\n1,p\n",
		"without a label":         "1:1\n1:2\n",
	} {
		if _, err := read(t, content); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("got %v, want %q", err, message)
		}
	}
}

func TestMissingTargetsAndPreferences(t *testing.T) {
	rows, err := read(t, "a,m,y\n1,1,1\n2,2,NA\n3,?,5\n4,nan,6\n5,3,2\n", "m")
	if err != nil {
		t.Fatal(err)
	}
	training, err := table.Task{Threshold: "median", Higher: "m"}.Prepare(rows)
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(training.Data.Rows(psvm.Unlabelled), training.Data.Merit, *training.Classes.Threshold)
	if got != "[1] [1 2 NaN NaN 3] 3.5" {
		t.Errorf("got the unlabelled rows, merits and threshold %s", got)
	}
	model, _, err := training.Fit(t.Context(), nil, psvm.Params{}, psvm.Unscaled)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := model.Predict(rows); err != nil || got.Labelled != 4 || got.Foreign != 0 {
		t.Errorf("%+v, %v", got, err)
	}
	if got, err := model.Predict(&table.Table{X: rows.X, Columns: rows.Columns}); err != nil || len(got.Decisions) != 5 {
		t.Errorf("without labels: %+v, %v", got, err)
	}
}

func TestIncompleteValuesAreRefused(t *testing.T) {
	rows := &table.Table{X: [][]float64{{1}, {2}, {3}}, Labels: []string{"a", "b"}}
	if _, err := (table.Task{}).Prepare(rows); err == nil {
		t.Error("prepared three rows with two labels")
	}
	if _, err := new(table.Model).Predict(rows); err == nil || new(table.Model).Write(io.Discard) == nil {
		t.Error("used a model that was never fitted")
	}
}
