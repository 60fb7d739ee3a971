package extract

import (
	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/names"
	"github.com/citestream/citestream/internal/plumbing/lru"
)

// Prepared is one version of an entity, with its names. It lets the extractors of a changing list share their work.
type Prepared struct {
	names names.Prepared
}

// Prepare derives an entity's names.
func Prepare(entity entities.Entity) *Prepared { return &Prepared{names.Prepare(entity)} }

// ProfileCache keeps the analysed profiles that were used last. It is safe for concurrent use.
type ProfileCache struct {
	profiles *lru.Cache[*Prepared, *Profile]
}

// NewProfileCache returns an empty cache.
func NewProfileCache() ProfileCache {
	return ProfileCache{lru.New[*Prepared, *Profile](profileCacheBytes)}
}

// Extractor is NewExtractor for a list whose entities are prepared, in the same order. Their profiles are kept in the cache.
func (c ProfileCache) Extractor(list []entities.Entity, prepared []*Prepared) *Extractor {
	spellings := make([]names.Prepared, len(prepared))
	for i, p := range prepared {
		spellings[i] = p.names
	}
	return &Extractor{matcher: names.NewPreparedMatcher(list, spellings), profile: func(i int) *Profile {
		profile, cached := c.profiles.Get(prepared[i])
		if !cached {
			profile = NewProfile(list[i]).Ready()
			c.profiles.Put(prepared[i], profile, profile.size())
		}
		return profile
	}}
}
