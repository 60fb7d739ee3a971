package extract

import (
	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/index"
	"github.com/citestream/citestream/internal/names"
	"github.com/citestream/citestream/internal/plumbing/lru"
)

// Extractor finds the entities that documents name, and records their Facts.
// It is safe for concurrent use.
type Extractor struct {
	matcher  *names.Matcher
	profile  func(entity int) *Profile
	noQuotes bool
}

// NewExtractor watches the entities of a list.
func NewExtractor(list []entities.Entity) *Extractor {
	profiles := make([]*Profile, len(list))
	for i, entity := range list {
		profiles[i] = NewProfile(entity)
	}
	return &Extractor{matcher: names.NewMatcher(list), profile: func(i int) *Profile { return profiles[i] }}
}

// profileCacheBytes limits the memory of the cache of recently used profiles.
const profileCacheBytes = 192 << 20

// NewCatalogExtractor watches the entities of an index on disk. It reads an entity's profile only when a document
// names the entity, and caches the recently used ones.
func NewCatalogExtractor(catalog *index.Catalog) *Extractor {
	cache := lru.New[int, *Profile](profileCacheBytes)
	return &Extractor{matcher: catalog.Matcher(), profile: func(i int) *Profile {
		profile, cached := cache.Get(i)
		if !cached {
			profile = NewStoredProfile(catalog.Entity(i)).Ready()
			cache.Put(i, profile, profile.size())
		}
		return profile
	}}
}

// WithoutQuotes returns an extractor that leaves Facts.Evidence and Facts.Passage empty. No score depends on them.
func (x *Extractor) WithoutQuotes() *Extractor {
	return &Extractor{matcher: x.matcher, profile: x.profile, noQuotes: true}
}

// Profile returns the profile of entity i of the list or the catalog.
func (x *Extractor) Profile(i int) *Profile { return x.profile(i) }

// size estimates the bytes of memory that an analysed profile takes, for the cache's limit.
func (p *Profile) size() int {
	const fixed, perTerm, perLink = 1000, 120, 150
	return fixed + 2*len(p.Entity.Text) + perTerm*len(p.Descriptions.postings) + perLink*(len(p.Entity.Links)+len(p.Entity.Citations))
}
