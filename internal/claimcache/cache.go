// Package claimcache keeps the analysed articles with which stories are compared.
package claimcache

import (
	"context"

	"golang.org/x/sync/singleflight"

	"github.com/citestream/citestream/claims"
	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/plumbing/lru"
)

// Cache keeps the articles that were used last, in about 64 MB. It is safe for concurrent use.
type Cache struct {
	checker  *claims.Checker
	lookUp   func(id string) (entities.Entity, bool)
	articles *lru.Cache[string, *claims.Article]
	loading  singleflight.Group
}

const cacheBytes = 64 << 20

// New returns an empty cache for the entities that lookUp finds. They must not change while it is in use.
func New(checker *claims.Checker, lookUp func(id string) (entities.Entity, bool)) *Cache {
	return &Cache{checker: checker, lookUp: lookUp, articles: lru.New[string, *claims.Article](cacheBytes)}
}

// Ready returns an entity's article if it is in the cache, and otherwise nil.
func (c *Cache) Ready(id string) *claims.Article {
	article, _ := c.articles.Get(id)
	return article
}

// Article returns an entity's article, and analyses it first if it is not in the cache. An unknown
// entity has an empty article.
func (c *Cache) Article(ctx context.Context, id string) (*claims.Article, error) {
	if article, found := c.articles.Get(id); found {
		return article, nil
	}
	loaded, err, _ := c.loading.Do(id, func() (any, error) {
		entity, _ := c.lookUp(id)
		// Other callers may be waiting for the result, so this one cannot cancel it.
		article, err := c.checker.Article(context.WithoutCancel(ctx), entity)
		if err == nil {
			c.articles.Put(id, article, c.size(entity))
		}
		return article, err
	})
	return loaded.(*claims.Article), err
}

// size estimates the memory of an entity's analysed article in bytes. An encoder adds a vector to each sentence.
func (c *Cache) size(entity entities.Entity) int {
	const fixed, perByte, perByteOfVectors = 2000, 18, 12
	size := fixed
	for _, section := range entity.Outline() {
		size += perByte * len(section.Text)
		if c.checker.Encoder != nil {
			size += perByteOfVectors * len(section.Text)
		}
	}
	return size
}
