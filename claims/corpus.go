package claims

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/blevesearch/bleve/v2"
	"github.com/blevesearch/bleve/v2/analysis/analyzer/custom"
	"github.com/blevesearch/bleve/v2/analysis/tokenizer/whitespace"
	"github.com/blevesearch/bleve/v2/index/scorch"
	"github.com/blevesearch/bleve/v2/mapping"

	"github.com/citestream/citestream/internal/plumbing/lru"
	languages "github.com/citestream/citestream/internal/text/language"
	"github.com/citestream/citestream/internal/text/words"
	"github.com/citestream/citestream/stream"
)

// Corpus is a bleve index of the passages of documents, in which to look for
// sources. It is safe for concurrent use.
type Corpus struct {
	index     bleve.Index
	documents *lru.Cache[string, *document]

	mu      sync.Mutex
	pending *bleve.Batch
	// waiting holds the stream ids of the documents in the pending batch, which the index cannot find yet.
	waiting map[string]bool
}

// Each passage is one bleve document, whose id is the stream id, a space and the passage's number. Its searchable field
// holds its terms and those of the title. The first passage also stores the whole document.
const (
	termsField    = "terms"
	documentField = "document"
	analyzerName  = "terms"
)

const (
	passageSentences = 4
	// MaxDocumentBytes is how much of a document's text is searched.
	MaxDocumentBytes = 1 << 20
	batchPassages    = 5000
	// cachedDocumentBytes bounds the text of the documents that are kept analysed.
	cachedDocumentBytes = 4 << 20
	maxQueryTerms       = 40
)

// NewCorpus starts an empty corpus in a folder that it creates, or in memory if
// dir is "". The folder is scratch space: remove it after Close.
func NewCorpus(dir string) (*Corpus, error) {
	fields := bleve.NewIndexMapping()
	fields.DefaultAnalyzer, fields.DefaultMapping = analyzerName, bleve.NewDocumentStaticMapping()
	fields.DefaultMapping.AddFieldMappingsAt(termsField, &mapping.FieldMapping{Type: "text", Index: true})
	fields.DefaultMapping.AddFieldMappingsAt(documentField, &mapping.FieldMapping{Type: "text", Store: true})
	if err := fields.AddCustomAnalyzer(analyzerName, map[string]any{"type": custom.Name, "tokenizer": whitespace.Name}); err != nil {
		return nil, err
	}
	index, err := bleve.NewUsing(dir, fields, scorch.Name, scorch.Name, map[string]any{"unsafe_batch": true})
	if err != nil {
		return nil, fmt.Errorf("cannot make the index of passages: %w", err)
	}
	documents := lru.New[string, *document](cachedDocumentBytes)
	return &Corpus{index: index, documents: documents, pending: index.NewBatch(), waiting: map[string]bool{}}, nil
}

// Close releases the index.
func (c *Corpus) Close() error { return c.index.Close() }

// A storedDocument is what the index keeps of a document.
type storedDocument struct{ StreamID, URL, Language, Title, Text string }

// A document is an analysed document. Its first sentence is its title, which may be empty.
type document struct {
	storedDocument
	sentences []*statement
	terms     map[termID]bool
}

func (d storedDocument) analyse() []*statement {
	l := languageOf(d.Language)
	sentences := []*statement{l.analyse(words.Squeeze(d.Title))}
	for _, text := range l.split(d.Text) {
		sentences = append(sentences, l.analyse(strings.TrimLeft(text, "#*• ")))
	}
	return sentences
}

func (id termID) String() string { return strconv.FormatUint(uint64(id), 36) }

func passageID(streamID string, number int) string { return streamID + " " + strconv.Itoa(number) }

// Add indexes a document, unless the corpus already has its stream id.
func (c *Corpus) Add(doc *stream.Document) error {
	text := strings.ToValidUTF8(doc.Text[:min(len(doc.Text), MaxDocumentBytes)], "")
	stored := storedDocument{StreamID: doc.StreamID, URL: doc.URL, Language: languages.Code(doc.Language), Title: doc.Title, Text: text}
	if stored.Language == "" {
		stored.Language = languages.Detect(cmp.Or(text, doc.Title))
	}
	encoded, err := json.Marshal(stored)
	if err != nil {
		return err
	}
	sentences := stored.analyse()
	c.mu.Lock()
	defer c.mu.Unlock()
	if known, err := c.index.Document(passageID(doc.StreamID, 0)); err != nil || known != nil || c.waiting[doc.StreamID] {
		return err
	}
	c.waiting[strings.Clone(doc.StreamID)] = true
	for number := 0; number*passageSentences < len(sentences); number++ {
		var terms strings.Builder
		body := sentences[1+number*passageSentences : min(len(sentences), 1+(number+1)*passageSentences)]
		for _, s := range slices.Concat(sentences[:1], body) {
			for _, t := range s.terms {
				terms.WriteString(t.id.String() + " ")
			}
		}
		fields := map[string]any{termsField: terms.String()}
		if number == 0 {
			fields[documentField] = string(encoded)
		}
		if err := c.pending.Index(passageID(doc.StreamID, number), fields); err != nil {
			return err
		}
	}
	if c.pending.Size() < batchPassages {
		return nil
	}
	return c.flushLocked()
}

func (c *Corpus) flushLocked() error {
	if c.pending.Size() == 0 {
		return nil
	}
	batch := c.pending
	c.pending, c.waiting = c.index.NewBatch(), map[string]bool{}
	return c.index.Batch(batch)
}

// search returns up to limit documents, ranked by how well their best passage matches the terms.
func (c *Corpus) search(ctx context.Context, terms []term, limit int) ([]*document, error) {
	const passagesPerDocument = 20
	c.mu.Lock()
	err := c.flushLocked()
	c.mu.Unlock()
	if err != nil || len(terms) == 0 {
		return nil, err
	}
	either := bleve.NewDisjunctionQuery()
	for _, i := range top(maxQueryTerms, len(terms), func(i int) float64 { return float64(terms[i].weight) }) {
		one := bleve.NewTermQuery(terms[i].id.String())
		one.SetField(termsField)
		either.AddQuery(one)
	}
	request := bleve.NewSearchRequestOptions(either, limit*passagesPerDocument, 0, false)
	request.SortBy([]string{"-_score", "_id"})
	result, err := c.index.SearchInContext(ctx, request)
	if err != nil {
		return nil, fmt.Errorf("passage search: %w", err)
	}
	var documents []*document
	for _, hit := range result.Hits {
		id := hit.ID[:strings.LastIndexByte(hit.ID, ' ')]
		if len(documents) == limit || slices.ContainsFunc(documents, func(d *document) bool { return d.StreamID == id }) {
			continue
		}
		d, err := c.document(ctx, id)
		if err != nil {
			return nil, err
		}
		documents = append(documents, d)
	}
	return documents, nil
}

func (c *Corpus) document(ctx context.Context, streamID string) (*document, error) {
	if d, found := c.documents.Get(streamID); found {
		return d, nil
	}
	request := bleve.NewSearchRequest(bleve.NewDocIDQuery([]string{passageID(streamID, 0)}))
	request.Fields = []string{documentField}
	result, err := c.index.SearchInContext(ctx, request)
	if err != nil {
		return nil, err
	}
	var encoded string
	for _, hit := range result.Hits {
		encoded, _ = hit.Fields[documentField].(string)
	}
	var stored storedDocument
	if err := json.Unmarshal([]byte(encoded), &stored); err != nil {
		return nil, fmt.Errorf("the index of passages has lost the document %s: %w", streamID, err)
	}
	d := newDocument(stored, stored.analyse())
	c.documents.Put(streamID, d, len(encoded))
	return d, nil
}

func newDocument(stored storedDocument, sentences []*statement) *document {
	d := &document{storedDocument: stored, sentences: sentences, terms: map[termID]bool{}}
	for _, s := range sentences {
		for _, t := range s.terms {
			d.terms[t.id] = true
		}
	}
	return d
}

func (d *document) has(id termID) bool { return d.terms[id] }
