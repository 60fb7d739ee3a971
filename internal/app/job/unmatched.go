package job

import (
	"context"
	"slices"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/filter"
)

// namedEntities is the set of ids of the entities that some document has named.
type namedEntities map[string]bool

func (m namedEntities) add(observations []filter.Observation) {
	for i := range observations {
		m[observations[i].Entity] = true
	}
}

// warn names the watched entities that no document has named.
func (m namedEntities) warn(ctx context.Context, watch *filter.Watchlist) {
	const maxListed = 100
	missed := slices.DeleteFunc(watch.IDs(), func(id string) bool { return m[id] })
	if len(missed) == 0 {
		return
	}
	var names []string
	for _, id := range missed[:min(len(missed), maxListed)] {
		entity, _ := watch.Entity(id)
		names = append(names, entity.Name)
	}
	event := zerolog.Ctx(ctx).Warn().Int("count", len(missed)).Strs("entities", names)
	if len(missed) > maxListed {
		event.Int("not_listed", len(missed)-maxListed)
	}
	event.Msg("some entities matched nothing; if the documents call them something else, add that as an alias")
}
