package report

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/citestream/citestream/stream"
	"github.com/citestream/citestream/trec"
)

// Document is what the page shows of a document beside one entity.
type Document struct {
	// ID is the user's own id, if any.
	ID, Title, Snippet, URL string
}

const (
	titleBytes   = 200
	snippetBytes = 360
	// leadBytes is how much of a snippet stands before the entity's name.
	leadBytes = 120
)

// Excerpt keeps the part of a document around the first mention of an entity,
// by the name in its id, or else the opening. It shares no memory with doc.
func Excerpt(doc *stream.Document, entity string) Document {
	start := 0
	if at := findName(doc.Text, entity); at != nil && at[1] > snippetBytes-leadBytes {
		start = max(at[0]-leadBytes, 0)
	}
	return Document{
		ID: strings.Clone(doc.ID), URL: strings.Clone(doc.URL),
		Title: clip(doc.Title, 0, titleBytes), Snippet: clip(doc.Text, start, snippetBytes),
	}
}

// clip returns the whole words in about size bytes from start, on one line.
func clip(text string, start, size int) string {
	var words []string
	if start > 0 {
		words = append(words, "…")
		if space := strings.IndexAny(text[start:min(start+30, len(text))], " \n"); space >= 0 {
			start += space
		}
	}
	for word := range strings.FieldsSeq(text[start:]) {
		if len(word) > size {
			if size > 30 { // a script without spaces
				words = append(words, word[:size])
			}
			words = append(words, "…")
			break
		}
		words, size = append(words, word), size-len(word)-1
	}
	return strings.Clone(strings.ToValidUTF8(strings.Join(words, " "), ""))
}

// displayName is the title in an entity's id, or the last part of its URL.
func displayName(id string) string {
	name := trec.Key(id)
	if !strings.HasPrefix(name, "//") && !strings.Contains(id, "/wiki/") {
		name = id
	} else if strings.HasPrefix(name, "//") {
		name = name[strings.LastIndexByte(name, '/')+1:]
	}
	if name = strings.TrimSpace(strings.ReplaceAll(name, "_", " ")); name == "" {
		return id
	}
	return name
}

var namePatterns sync.Map // entity id → []*regexp.Regexp

// findName locates the entity's name, or else the name's last word. It only
// points the reader's eye; what counts as a mention is the filter's matter.
func findName(text, entity string) []int {
	patterns, ok := namePatterns.Load(entity)
	if !ok {
		patterns, _ = namePatterns.LoadOrStore(entity, compileName(entity))
	}
	for _, pattern := range patterns.([]*regexp.Regexp) {
		if at := pattern.FindStringSubmatchIndex(text); at != nil {
			return at[2:]
		}
	}
	return nil
}

func compileName(entity string) (patterns []*regexp.Regexp) {
	name, _, _ := strings.Cut(displayName(entity), " (")
	name, _, _ = strings.Cut(name, ", ")
	words := strings.Fields(regexp.QuoteMeta(name))
	add := func(expression string) {
		if pattern, err := regexp.Compile(`(?:^|\PL)(` + expression + `)(?:\PL|$)`); err == nil {
			patterns = append(patterns, pattern)
		}
	}
	if n := len(words); n > 0 {
		add(`(?i:` + strings.Join(words, `\s+`) + `)`)
		if n > 1 && utf8.RuneCountInString(words[n-1]) > 2 {
			add(words[n-1])
		}
	}
	return patterns
}

// Excerpts holds excerpts by document and entity. Its Lookup suits a Page.
type Excerpts map[[2]string]Document

// Add keeps the excerpt of a pair, unless it has one.
func (e Excerpts) Add(streamID, entity string, excerpt Document) {
	key := [2]string{streamID, strings.ToLower(trec.Key(entity))}
	if _, ok := e[key]; !ok {
		e[key] = excerpt
	}
}

// Lookup finds the excerpt of a pair, however the entity's id is spelled.
func (e Excerpts) Lookup(streamID, entity string) (Document, bool) {
	excerpt, ok := e[[2]string{streamID, strings.ToLower(trec.Key(entity))}]
	return excerpt, ok
}

// ReadExcerpts shows every document to the resolver, and keeps an excerpt for
// each pair that is judged or is among the rows. It calls read after each document.
func ReadExcerpts(ctx context.Context, paths []string, options stream.Options, resolver *trec.Resolver, rows []trec.Row, read func()) (Excerpts, error) {
	inRows := map[string][]string{}
	for _, row := range rows {
		inRows[row.StreamID] = append(inRows[row.StreamID], row.Entity)
	}
	type found struct {
		streamID, entity string
		excerpt          Document
	}
	excerpts := Excerpts{}
	_, err := stream.Map(ctx, paths, options, func(doc *stream.Document) (pairs []found) {
		id := strings.Clone(doc.StreamID)
		entities := append(resolver.Observe(id, doc.ID, doc.URL), inRows[id]...)
		slices.Sort(entities)
		for _, entity := range slices.Compact(entities) {
			pairs = append(pairs, found{id, entity, Excerpt(doc, entity)})
		}
		return pairs
	}, func(pairs []found) error {
		for _, pair := range pairs {
			excerpts.Add(pair.streamID, pair.entity, pair.excerpt)
		}
		read()
		return nil
	})
	return excerpts, err
}
