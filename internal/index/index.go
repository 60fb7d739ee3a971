// Package index stores entities in a bleve index, searches them, and lets a run start without reading them all.
package index

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/blevesearch/bleve/v2"
	"github.com/blevesearch/bleve/v2/analysis/analyzer/custom"
	"github.com/blevesearch/bleve/v2/analysis/char/asciifolding"
	"github.com/blevesearch/bleve/v2/analysis/token/lowercase"
	"github.com/blevesearch/bleve/v2/analysis/tokenizer/unicode"
	"github.com/blevesearch/bleve/v2/index/scorch"
	"github.com/blevesearch/bleve/v2/mapping"
	"github.com/blevesearch/bleve/v2/search/query"
	"golang.org/x/text/unicode/norm"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/entityid"
	"github.com/citestream/citestream/internal/index/folder"
)

// These are the fields of an entity's bleve document. The name, the aliases and the opening of the text are searchable.
// The profile terms are only stored, as is folder.ProfileField.
const (
	nameField    = "name"
	aliasField   = "aliases"
	openingField = "opening"
	termsField   = "terms"
)

const (
	analyzerName = "words"
	openingBytes = 300
	batchSize    = 1000
	maxQueryLen  = 16 // words
)

// Index is a fixed set of entities in a bleve index in memory. It is safe for concurrent use.
type Index struct {
	// bleve returns the search index, which is built at the first search.
	bleve func() (bleve.Index, error)
	close func() error
	list  []entities.Entity
	ids   *entityid.Index
}

// New merges the entities that share an id, and indexes them in memory.
func New(list []entities.Entity) *Index {
	x := &Index{list: entities.Merge(list)}
	ids := make([]string, len(x.list))
	for i, entity := range x.list {
		ids[i] = entity.ID
	}
	x.ids = entityid.NewIndex(ids)
	var built atomic.Bool
	x.bleve = sync.OnceValues(func() (bleve.Index, error) {
		index, err := build(context.Background(), "", x.list, nil)
		built.Store(err == nil)
		return index, err
	})
	x.close = func() error {
		if !built.Load() {
			return nil
		}
		index, _ := x.bleve()
		return index.Close()
	}
	return x
}

// All returns the entities, sorted by id. The caller must not change them.
func (x *Index) All() []entities.Entity { return x.list }

// Get returns the entity with that id, however the id is spelled.
func (x *Index) Get(id string) (entities.Entity, bool) {
	i, found := x.ids.Find(id)
	if !found {
		return entities.Entity{}, false
	}
	return x.list[i], true
}

// Close releases the index. All and Get still work afterwards.
func (x *Index) Close() error { return x.close() }

// Search returns up to limit entities, best first, that have every word of text
// in their name, their aliases or the opening of their profile. A word may be
// unfinished; case and accents do not matter, and nothing in text is an operator.
func (x *Index) Search(ctx context.Context, text string, limit int) ([]entities.Entity, error) {
	index, err := x.bleve()
	if err != nil {
		return nil, fmt.Errorf("entity search: %w", err)
	}
	words := index.Mapping().AnalyzerNamed(analyzerName).Analyze([]byte(norm.NFC.String(text)))
	if len(words) == 0 || limit <= 0 {
		return nil, nil
	}
	all := bleve.NewConjunctionQuery()
	for _, word := range words[:min(len(words), maxQueryLen)] {
		all.AddQuery(wordQuery(string(word.Term)))
	}
	request := bleve.NewSearchRequestOptions(all, min(limit, len(x.list)), 0, false)
	request.SortBy([]string{"-_score", "_id"})
	result, err := index.SearchInContext(ctx, request)
	if err != nil {
		return nil, fmt.Errorf("entity search: %w", err)
	}
	found := make([]entities.Entity, len(result.Hits))
	for i, hit := range result.Hits {
		found[i], _ = x.Get(hit.ID)
	}
	return found, nil
}

// wordQuery matches a word or its completions. It ranks a whole word above a prefix, and the
// name above the other fields.
func wordQuery(word string) query.Query {
	const nameBoost, aliasBoost = 16, 4
	either := bleve.NewDisjunctionQuery()
	for _, field := range []struct {
		name  string
		boost float64
	}{{nameField, nameBoost}, {aliasField, aliasBoost}, {openingField, 1}} {
		whole, prefix := bleve.NewTermQuery(word), bleve.NewPrefixQuery(word)
		whole.SetField(field.name)
		whole.SetBoost(field.boost)
		prefix.SetField(field.name)
		prefix.SetBoost(field.boost)
		either.AddQuery(whole, prefix)
	}
	return either
}

// build makes an index in a new folder, or in memory if dir is "".
func build(ctx context.Context, dir string, list []entities.Entity, terms Terms) (bleve.Index, error) {
	fields, err := newMapping()
	if err != nil {
		return nil, err
	}
	index, err := bleve.NewUsing(dir, fields, scorch.Name, scorch.Name, nil)
	if err != nil {
		return nil, err
	}
	for part := range slices.Chunk(list, batchSize) {
		err = ctx.Err()
		if err == nil {
			err = addBatch(index, part, terms)
		}
		if err != nil {
			index.Close()
			return nil, err
		}
	}
	return index, nil
}

func addBatch(index bleve.Index, list []entities.Entity, terms Terms) error {
	batch := index.NewBatch()
	for _, entity := range list {
		profile, err := json.Marshal(entity)
		if err != nil {
			return err
		}
		fields := map[string]any{
			nameField:           entity.Name,
			aliasField:          entity.Aliases,
			openingField:        strings.ToValidUTF8(entity.Text[:min(len(entity.Text), openingBytes)], ""),
			folder.ProfileField: string(profile),
		}
		if terms != nil && entity.Text != "" {
			fields[termsField] = string(terms(entity))
		}
		if err := batch.Index(entity.ID, fields); err != nil {
			return fmt.Errorf("entity %q: %w", entity.ID, err)
		}
	}
	return index.Batch(batch)
}

func newMapping() (mapping.IndexMapping, error) {
	fields := bleve.NewIndexMapping()
	fields.DefaultAnalyzer = analyzerName
	fields.DefaultMapping = bleve.NewDocumentStaticMapping()
	for _, name := range []string{nameField, aliasField, openingField} {
		fields.DefaultMapping.AddFieldMappingsAt(name, &mapping.FieldMapping{Type: "text", Index: true})
	}
	for _, name := range []string{folder.ProfileField, termsField} {
		fields.DefaultMapping.AddFieldMappingsAt(name, &mapping.FieldMapping{Type: "text", Store: true})
	}
	return fields, fields.AddCustomAnalyzer(analyzerName, map[string]any{
		"type":          custom.Name,
		"char_filters":  []string{asciifolding.Name},
		"tokenizer":     unicode.Name,
		"token_filters": []string{lowercase.Name},
	})
}
