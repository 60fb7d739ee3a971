// Command quality measures filtering quality on public sets, and prints the
// tables of docs/quality.md.
//
//	go run ./bench/quality results
package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/cli"
)

// scenarios are in the order of the tables' columns.
var scenarios = []filter.Scenario{filter.CentralRelevant, filter.Central}

// dataFlag is the --data flag, which all commands share.
type dataFlag struct {
	Data string `default:"../shared/data" help:"The folder that holds the data sets."`
}

func main() {
	var commands struct {
		All         allCommand         `cmd:"" default:"withargs" help:"The default: vital, cited, preferences, mistakes, identity and results."`
		Identity    identityCommand    `cmd:"" help:"The built-in models on namesakes, everyday names and cited pages, as PSVM and as SVM."`
		Vital       vitalCommand       `cmd:"" help:"The built-in Central model on four streams of labelled news."`
		Preferences preferencesCommand `cmd:"" help:"Which preferences help the built-in Central model."`
		Cited       citedCommand       `cmd:"" help:"The built-in Central model on the headlines that Wikipedia's editors cited."`
		Mistakes    mistakesCommand    `cmd:"" help:"What refining a model on its worst mistakes does to it."`
		Results     resultsCommand     `cmd:"" help:"The test periods' figures, by entity type, and PSVM against SVM."`
		Languages   languagesCommand   `cmd:"" help:"The built-in model on the same news in eleven languages."`
		Ablation    ablationCommand    `cmd:"" help:"What each feature family adds, on forward folds of the training periods."`
		Curator     curatorCommand     `cmd:"" help:"What a simulated curator's judgments add to the built-in models."`
		Curve       curveCommand       `cmd:"" help:"F against the number of judgments, for SVM, PSVM and Us-SVM."`
	}
	cli.Main("quality", "Measure filtering quality.\n\nExample:\n\n\tquality results", &commands)
}

func (d dataFlag) loadBoth(ctx context.Context) ([]*benchmark, error) {
	var both []*benchmark
	for _, p := range []protocol{reuters, wikinews} {
		b, err := p.load(ctx, d.Data)
		if err != nil {
			return nil, err
		}
		both = append(both, b)
	}
	return both, nil
}

// heading starts a Markdown table.
func heading(cells ...string) {
	fmt.Println()
	row(cells...)
	fmt.Println(strings.Repeat("|---", len(cells)) + "|")
}

func row(cells ...string) { fmt.Fprintf(os.Stdout, "| %s |\n", strings.Join(cells, " | ")) }
