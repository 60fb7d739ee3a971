package cli

import (
	"context"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/input"
)

// EntityFlags are --entities and the flags that say how to read them.
type EntityFlags struct {
	Entities []string `sep:"none" placeholder:"PATH" group:"Entities" help:"The entities to watch: a file, a folder, an index folder, or - for standard input. Repeat it to merge several."`
	EntityReadFlags
}

// Index reads the entities. The caller closes the result.
func (f *EntityFlags) Index(ctx context.Context, onProblem input.Handler) (*entities.Index, error) {
	if len(f.Entities) == 0 {
		return nil, Usagef("missing flags: --entities=PATH")
	}
	list, err := f.Load(ctx, f.Entities, onProblem)
	if err != nil {
		return nil, err
	}
	return entities.NewIndex(list)
}

// EntityReadFlags say how entities are read.
type EntityReadFlags struct{}

// Load reads the entities in paths.
func (f *EntityReadFlags) Load(ctx context.Context, paths []string, onProblem input.Handler) ([]entities.Entity, error) {
	list, err := entities.Load(ctx, paths, entities.Options{OnProblem: onProblem})
	if err != nil {
		return nil, err
	}
	zerolog.Ctx(ctx).Info().Int("entities", len(list)).Msg("read the entities")
	return list, nil
}
