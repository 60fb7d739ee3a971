package filter

import (
	"embed"
	"fmt"

	"github.com/citestream/citestream/internal/plumbing/input"
)

//go:generate go run ../bench/builtin --data ../../shared/data --root ..

// builtin/README.md says what these were trained on, and how to rebuild them.
//
//go:embed builtin/*.model.gz
var builtinFiles embed.FS

// Builtin returns the model for a scenario that comes with citestream. It is
// trained on English news, serves other languages too, and needs no judgments.
func Builtin(scenario Scenario) (*Model, error) {
	file, err := builtinFiles.Open("builtin/" + string(scenario) + ".model.gz")
	if err != nil {
		return nil, fmt.Errorf("%q is not a scenario", scenario)
	}
	defer file.Close()
	content, err := input.Decompress(file)
	if err != nil {
		return nil, err
	}
	model, err := DecodeModel(content)
	if err != nil {
		return nil, err
	}
	model.info.English = true
	return model, nil
}
