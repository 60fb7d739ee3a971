// Command tables repeats the experiments of the PSVM and Universum papers on
// tables of numbers, and prints the results as Markdown. Equal flags give equal
// figures, times apart.
//
//	go run ./bench/tables regression
//	go run ./bench/tables -rows 0 -methods SVM,PSVM-L,PSVM-R regression
//	go run ./bench/tables semi
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/citestream/citestream/internal/app/table"
	"github.com/citestream/citestream/psvm"
)

type experiment struct {
	data, methods      string
	seed               uint64
	rows, splits       int
	labels, labelDraws int
}

func main() {
	var e experiment
	flag.StringVar(&e.data, "data", "../shared/data/svm", "the folder of the data sets")
	flag.StringVar(&e.methods, "methods", "", "the methods to run beside SVM, with commas between (default all)")
	flag.Uint64Var(&e.seed, "seed", 1, "the seed of all splits and samples")
	flag.IntVar(&e.rows, "rows", 1030, "regression: cut larger sets to this many rows for each split; 0 keeps all")
	flag.IntVar(&e.splits, "splits", 10, "regression: the number of splits, tripled for sets under 300 rows")
	flag.IntVar(&e.labels, "labels", 10, "semi: the number of labelled rows, half of each class")
	flag.IntVar(&e.labelDraws, "draws", 20, "semi: how often they are drawn")
	flag.Parse()
	run := map[string]func(context.Context) error{"regression": e.regression, "semi": e.semi}[flag.Arg(0)]
	if run == nil || flag.NArg() != 1 || min(e.splits, e.labelDraws, e.labels) < 2 {
		log.Fatal("usage: tables [flags] regression|semi, with at least 2 splits, draws and labels")
	}
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func (e *experiment) load(ctx context.Context, name string, task table.Task) (psvm.Data, error) {
	rows, err := table.Read(ctx, filepath.Join(e.data, name+".csv"), table.ReadOptions{})
	if err != nil {
		return psvm.Data{}, err
	}
	training, err := task.Prepare(rows)
	if err != nil {
		return psvm.Data{}, err
	}
	return training.Data, nil
}

func (e *experiment) skips(method string) bool {
	return e.methods != "" && method != "SVM" && !slices.Contains(strings.Split(e.methods, ","), method)
}

// spread formats shares as a mean and a standard deviation, in percent.
func spread(shares []float64) string {
	mean, deviation := stat.MeanStdDev(shares, nil)
	return fmt.Sprintf("%.1f ± %.1f", 100*mean, 100*deviation)
}

func printHeader(title string, cells ...string) {
	fmt.Printf("\n%s\n\n", title)
	printRow(cells...)
	fmt.Println(strings.Repeat("|---", len(cells)) + "|")
}

func printRow(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }
