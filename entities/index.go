package entities

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/blevesearch/bleve/v2"
	"github.com/blevesearch/bleve/v2/analysis/analyzer/custom"
	"github.com/blevesearch/bleve/v2/analysis/char/asciifolding"
	"github.com/blevesearch/bleve/v2/analysis/token/lowercase"
	"github.com/blevesearch/bleve/v2/analysis/tokenizer/unicode"
	"github.com/blevesearch/bleve/v2/index/scorch"
	"github.com/blevesearch/bleve/v2/mapping"
	"github.com/blevesearch/bleve/v2/search/query"

	"github.com/citestream/citestream/trec"
)

// The fields of an entity's bleve document. The profile is stored whole, as
// JSON; only the others are searched.
const (
	nameField    = "name"
	aliasField   = "aliases"
	openingField = "opening"
	profileField = "profile"
)

const (
	analyzerName = "words"
	openingBytes = 300
	batchSize    = 1000
	maxQueryLen  = 16 // words
)

// Index is a fixed set of entities in a bleve index. It is safe for concurrent use.
type Index struct {
	bleve bleve.Index
	list  []Entity
	ids   *trec.Index
}

// NewIndex indexes entities in memory, after a Merge.
func NewIndex(list []Entity) (*Index, error) {
	list = Merge(list)
	index, err := build(context.Background(), "", list)
	if err != nil {
		return nil, err
	}
	return wrap(index, list), nil
}

func wrap(index bleve.Index, list []Entity) *Index {
	ids := make([]string, len(list))
	for i, entity := range list {
		ids[i] = entity.ID
	}
	return &Index{bleve: index, list: list, ids: trec.NewIndex(ids)}
}

// All returns the entities, sorted by id. The caller must not change them.
func (x *Index) All() []Entity { return x.list }

// Get returns the entity with that id, however the id is spelled.
func (x *Index) Get(id string) (Entity, bool) {
	i, found := x.ids.Find(id)
	if !found {
		return Entity{}, false
	}
	return x.list[i], true
}

// Close releases the index. All and Get still work afterwards.
func (x *Index) Close() error { return x.bleve.Close() }

// Search returns up to limit entities, best first, that have every word of text
// in their name, their aliases or the opening of their profile. A word may be
// unfinished; case and accents do not matter, and nothing in text is an operator.
func (x *Index) Search(ctx context.Context, text string, limit int) ([]Entity, error) {
	words := x.bleve.Mapping().AnalyzerNamed(analyzerName).Analyze([]byte(tidy(text)))
	if len(words) == 0 || limit <= 0 {
		return nil, nil
	}
	all := bleve.NewConjunctionQuery()
	for _, word := range words[:min(len(words), maxQueryLen)] {
		all.AddQuery(wordQuery(string(word.Term)))
	}
	request := bleve.NewSearchRequestOptions(all, min(limit, len(x.list)), 0, false)
	request.SortBy([]string{"-_score", "_id"})
	result, err := x.bleve.SearchInContext(ctx, request)
	if err != nil {
		return nil, fmt.Errorf("entity search: %w", err)
	}
	found := make([]Entity, len(result.Hits))
	for i, hit := range result.Hits {
		found[i], _ = x.Get(hit.ID)
	}
	return found, nil
}

// wordQuery prefers a whole word to a prefix, and a name to the other fields.
func wordQuery(word string) query.Query {
	either := bleve.NewDisjunctionQuery()
	for _, field := range []struct {
		name  string
		boost float64
	}{{nameField, 16}, {aliasField, 4}, {openingField, 1}} {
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
func build(ctx context.Context, dir string, list []Entity) (bleve.Index, error) {
	fields, err := newMapping()
	if err != nil {
		return nil, err
	}
	index, err := bleve.NewUsing(dir, fields, scorch.Name, scorch.Name, nil)
	if err != nil {
		return nil, err
	}
	for part := range slices.Chunk(list, batchSize) {
		if err = ctx.Err(); err == nil {
			err = addBatch(index, part)
		}
		if err != nil {
			index.Close()
			return nil, err
		}
	}
	return index, nil
}

func addBatch(index bleve.Index, list []Entity) error {
	batch := index.NewBatch()
	for _, entity := range list {
		profile, err := json.Marshal(entity)
		if err != nil {
			return err
		}
		err = batch.Index(entity.ID, map[string]any{
			nameField:    entity.Name,
			aliasField:   entity.Aliases,
			openingField: strings.ToValidUTF8(entity.Text[:min(len(entity.Text), openingBytes)], ""),
			profileField: string(profile),
		})
		if err != nil {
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
	fields.DefaultMapping.AddFieldMappingsAt(profileField, &mapping.FieldMapping{Type: "text", Store: true})
	return fields, fields.AddCustomAnalyzer(analyzerName, map[string]any{
		"type":          custom.Name,
		"char_filters":  []string{asciifolding.Name},
		"tokenizer":     unicode.Name,
		"token_filters": []string{lowercase.Name},
	})
}
