package stream

import (
	"maps"
	"slices"

	"github.com/citestream/citestream/internal/plumbing/input"
)

// A field is a part of a document that a column or a JSON key can give.
type field int

const (
	fieldStreamID field = iota
	fieldID
	fieldTime
	fieldDate
	fieldSource
	fieldURL
	fieldAuthor
	fieldPublisher
	fieldLanguage
	fieldTitle
	fieldText
	fieldHTML
	fieldCount
)

// fieldNames has each field's own name and then its synonyms, best first.
var fieldNames = [fieldCount][]string{
	fieldStreamID: {"stream_id"},
	fieldID:       {"id", "doc_id", "document_id", "article_id", "docno", "guid", "uuid"},
	fieldTime:     {"time", "timestamp", "datetime"},
	fieldDate: {"date", "published", "published_at", "published_date", "date_published",
		"publication_date", "publish_date", "date_publish", "pub_date", "created_at", "created"},
	fieldSource:    {"source"},
	fieldURL:       {"url", "link", "permalink", "uri"},
	fieldAuthor:    {"author", "authors", "byline"},
	fieldPublisher: {"publisher", "publication"},
	fieldLanguage:  {"language", "lang"},
	fieldTitle:     {"title", "headline", "subject"},
	fieldText:      {"text", "body", "content", "full_text", "maintext", "article", "description", "summary"},
	fieldHTML:      {"html"},
}

// A key is what a JSON key stands for. Of two keys for one field, the one of
// lower rank wins.
type key struct {
	field field
	rank  int
}

var usualKeys = keysOf(columnsOf(nil))

func ownNames() (names []string) {
	for _, synonyms := range fieldNames {
		names = append(names, synonyms[0])
	}
	return names
}

// columnsOf returns each field's names. A column that the user has mapped is
// required, and stands for that field alone.
func columnsOf(mapping map[string]string) []input.Column {
	mapped := map[string]bool{}
	for _, name := range mapping {
		mapped[input.FoldName(name)] = true
	}
	columns := make([]input.Column, fieldCount)
	for f, synonyms := range fieldNames {
		for _, name := range slices.Sorted(maps.Keys(mapping)) {
			if slices.ContainsFunc(synonyms, func(synonym string) bool { return input.FoldName(synonym) == input.FoldName(name) }) {
				columns[f] = input.Column{Names: []string{mapping[name]}, Required: true}
			}
		}
		if !columns[f].Required {
			columns[f].Names = slices.DeleteFunc(slices.Clone(synonyms), func(name string) bool { return mapped[input.FoldName(name)] })
		}
	}
	// A date or html column that the user has mapped must win over a time or text column with a default name.
	for _, pair := range [][2]field{{fieldDate, fieldTime}, {fieldHTML, fieldText}} {
		if columns[pair[0]].Required && !columns[pair[1]].Required {
			columns[pair[1]].Names = nil
		}
	}
	return columns
}

func keysOf(columns []input.Column) map[string]key {
	keys := map[string]key{}
	for f, column := range columns {
		for rank, name := range column.Names {
			keys[name] = key{field(f), rank}
			keys[input.FoldName(name)] = keys[name]
		}
	}
	return keys
}
