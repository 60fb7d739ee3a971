// Command builtin trains the identity model and the two built-in models, and
// writes them into the source tree.
//
//	go run ./bench/builtin
package main

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/citestream/citestream/bench/internal/recipe"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/cli"
)

type command struct {
	Data string `default:"../shared/data" help:"The folder that holds wikinews/, wikipedia/ and namesakes/."`
	Root string `default:"." help:"The top of the source tree."`
}

func main() {
	cli.Main("builtin", "Train the built-in models.\n\nExample:\n\n\tbuiltin --data ../shared/data", &command{})
}

func (c *command) Run(ctx context.Context) error {
	data, err := recipe.LoadData(ctx, c.Data)
	if err != nil {
		return err
	}
	rows, err := data.IdentityRows()
	if err != nil {
		return err
	}
	known, err := rows.Learn()
	if err != nil {
		return err
	}
	weights, err := json.MarshalIndent(known, "", "  ")
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(c.Root, "internal", "identity", "identity.json"), append(weights, '\n'), 0o644); err != nil {
		return err
	}
	for _, scenario := range filter.Scenarios() {
		model, err := data.Train(ctx, scenario, known, recipe.Options{})
		if err != nil {
			return err
		}
		if err := model.Save(filepath.Join(c.Root, "filter", "builtin", string(scenario)+".model.gz")); err != nil {
			return err
		}
	}
	return nil
}
