package index

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/blevesearch/bleve/v2"
	api "github.com/blevesearch/bleve_index_api"
	"github.com/rs/zerolog"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/index/folder"
	"github.com/citestream/citestream/internal/names"
)

// Summary holds the facts about a whole set of entities, so that a run can start without reading each one.
type Summary struct {
	// Digest is a hash that identifies the set of entities, whatever their order.
	Digest string `json:"digest"`
	// TrainUntil maps an entity's id to the end of its training period, for the entities that have their own.
	TrainUntil map[string]time.Time `json:"train_until,omitempty"`
	// TopicSets are the ids of the topics files that the entities came from, sorted.
	TopicSets []string `json:"topic_sets,omitempty"`
	// Languages are the sorted codes of the entities' languages, with "" for English or none. It is
	// empty if "" is the only one.
	Languages []string `json:"languages,omitempty"`
}

// Summarise computes the Summary of a list of entities.
func Summarise(list []entities.Entity) (Summary, error) {
	summary := Summary{Languages: names.Languages(list)}
	hash, sets := sha256.New(), map[string]bool{}
	for _, entity := range slices.SortedFunc(slices.Values(list), func(a, b entities.Entity) int { return strings.Compare(a.ID, b.ID) }) {
		if !entity.TrainUntil.IsZero() {
			if summary.TrainUntil == nil {
				summary.TrainUntil = map[string]time.Time{}
			}
			summary.TrainUntil[entity.ID] = entity.TrainUntil
		}
		sets[entity.TopicSet] = true
		// The topic set affects no candidate, and digests that were stored in version 1 did not include it.
		entity.TopicSet = ""
		if err := entities.WriteJSONLines(hash, []entities.Entity{entity}); err != nil {
			return summary, err
		}
	}
	delete(sets, "")
	summary.Digest, summary.TopicSets = hex.EncodeToString(hash.Sum(nil)), slices.Sorted(maps.Keys(sets))
	return summary, nil
}

// Catalog is an index folder that is open for watching its entities. Unlike an
// Index it holds only their ids and the hashes of their names, and reads an
// entity when a document first names it. It is safe for concurrent use.
//
// Every file is verified when the catalog is opened. If one is changed in place after that, the methods that read an
// entity panic, so that no entity is silently lost.
type Catalog struct {
	dir      string
	bleve    bleve.Index
	ids      []string
	compiled *names.Compiled
	summary  Summary
	// staleTerms is set if the stored profile terms were made with other rules for words than this program has.
	staleTerms bool
}

// OpenCatalog opens a folder that Write wrote. If the index is from a version of citestream that derived
// different names, it reads every entity to derive them again, and warns of the delay. The files are closed when
// the catalog is garbage collected.
func OpenCatalog(ctx context.Context, dir string) (*Catalog, error) {
	m, stored, err := folder.Open(dir)
	if err != nil {
		return nil, err
	}
	c := &Catalog{dir: dir, bleve: stored}
	runtime.AddCleanup(c, func(stored bleve.Index) { stored.Close() }, stored)
	c.staleTerms = m.NamesVersion != names.Version || !slices.Equal(m.AddedLanguages, addedLanguages())
	if m.Summary != nil && !c.staleTerms {
		c.compiled, c.ids, err = names.ReadCompiled(filepath.Join(dir, folder.NamesName), m.Entities)
		err = errors.Join(err, json.Unmarshal(m.Summary, &c.summary))
	} else {
		zerolog.Ctx(ctx).Warn().Str("index", dir).
			Msg("the index is from another version of citestream, so it is read whole; build it again for a quicker start")
		c.compiled, err = c.compile(ctx, m.Entities)
	}
	if err != nil {
		return nil, folder.Damaged(dir, err)
	}
	return c, nil
}

func (c *Catalog) compile(ctx context.Context, count int) (*names.Compiled, error) {
	list, err := folder.Profiles[entities.Entity](c.bleve, count)
	if err != nil {
		return nil, err
	}
	for _, entity := range list {
		c.ids = append(c.ids, entity.ID)
	}
	c.summary, err = Summarise(list)
	if err != nil {
		return nil, err
	}
	return names.Compile(ctx, list)
}

// IDs returns the entities' ids, sorted. The caller must not change them.
func (c *Catalog) IDs() []string { return c.ids }

// Summary returns what Summarise gives for the entities.
func (c *Catalog) Summary() Summary { return c.summary }

// Entity reads the entity whose id is IDs()[i], and its stored profile terms. Those are nil if the index has none
// that this program can use.
func (c *Catalog) Entity(i int) (entity entities.Entity, terms []byte) {
	document, err := c.bleve.Document(c.ids[i])
	if err == nil && document != nil {
		document.VisitFields(func(field api.Field) {
			switch field.Name() {
			case folder.ProfileField:
				err = json.Unmarshal(field.Value(), &entity)
			case termsField:
				if !c.staleTerms {
					terms = field.Value()
				}
			}
		})
	}
	runtime.KeepAlive(c)
	if err != nil || entity.ID != c.ids[i] {
		panic(fmt.Sprintf("the index %s was changed while in use, and %q cannot be read from it: %v", c.dir, c.ids[i], err))
	}
	return entity, terms
}

// Matcher returns a matcher for the catalog's entities. Its Match.Entity is an index into IDs.
func (c *Catalog) Matcher() *names.Matcher {
	return c.compiled.Matcher(c.summary.Languages, func(i int) entities.Entity {
		entity, _ := c.Entity(i)
		return entity
	})
}
