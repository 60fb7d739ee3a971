// Command builtin trains the identity model, the event model and the two built-in models, and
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
	Data string `default:"../shared/data" help:"The folder that holds wikinews/, wikipedia/, namesakes/ and vital/."`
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
	if err := c.writeJSON(known, "internal/identity/identity.json"); err != nil {
		return err
	}
	links, err := recipe.FitLinks(data.Pool)
	if err != nil {
		return err
	}
	if err := c.writeJSON(links, "internal/observe/event.json"); err != nil {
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

func (c *command) writeJSON(model any, path string) error {
	weights, err := json.MarshalIndent(model, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(c.Root, filepath.FromSlash(path)), append(weights, '\n'), 0o644)
}
