package stream

import (
	"strings"
	"unicode"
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
	fieldStreamID:  {"stream_id"},
	fieldID:        {"id", "doc_id", "document_id", "article_id", "docno", "guid", "uuid"},
	fieldTime:      {"time", "timestamp", "datetime"},
	fieldDate:      {"date", "published", "published_at", "published_date", "date_published", "publication_date", "publish_date", "date_publish", "pub_date", "created_at", "created"},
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

var usualKeys = keysOf(fieldNames)

func keysOf(names [fieldCount][]string) map[string]key {
	keys := map[string]key{}
	for f, synonyms := range names {
		for rank, name := range synonyms {
			keys[name] = key{field(f), rank}
			keys[foldName(name)] = keys[name]
		}
	}
	return keys
}

func foldName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '_' || r == '-' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}
