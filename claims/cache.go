package claims

import (
	"context"

	"golang.org/x/sync/singleflight"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/plumbing/lru"
)

// Cache keeps the articles that were used last, in about 64 MB. It is safe for concurrent use.
type Cache struct {
	checker  *Checker
	lookUp   func(id string) (entities.Entity, bool)
	articles *lru.Cache[string, *Article]
	loading  singleflight.Group
}

const cacheBytes = 64 << 20

// NewCache returns an empty cache for the entities that lookUp finds. They must not change while it is in use.
func NewCache(checker *Checker, lookUp func(id string) (entities.Entity, bool)) *Cache {
	return &Cache{checker: checker, lookUp: lookUp, articles: lru.New[string, *Article](cacheBytes)}
}

// Ready returns an entity's article if it is in the cache, and otherwise nil.
func (c *Cache) Ready(id string) *Article {
	article, _ := c.articles.Get(id)
	return article
}

// Article returns an entity's article, and analyses it first if it is not in the cache. An unknown
// entity has an empty article.
func (c *Cache) Article(ctx context.Context, id string) (*Article, error) {
	if article, found := c.articles.Get(id); found {
		return article, nil
	}
	loaded, err, _ := c.loading.Do(id, func() (any, error) {
		entity, _ := c.lookUp(id)
		// Other callers may be waiting for the result, so this one cannot cancel it.
		article, err := c.checker.Article(context.WithoutCancel(ctx), entity)
		if err == nil {
			c.articles.Put(id, article, article.size())
		}
		return article, err
	})
	return loaded.(*Article), err
}
