// Command lexicon makes internal/text/lexicon/lexicon.bin from Wikipedia leads and Wikinews articles.
//
//	go run ./bench/lexicon
package main

import (
	"context"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/text/lexicon"
	"github.com/citestream/citestream/stream"
)

type command struct {
	Data string `default:"../shared/data" help:"The folder that holds wikipedia/ and wikinews/."`
	Out  string `default:"internal/text/lexicon/lexicon.bin" help:"The file to write."`
}

func main() {
	cli.Main("lexicon", "Make the background lexicon.\n\nExample:\n\n\tlexicon --out lexicon.bin", &command{})
}

// A word needs this many documents to be listed, and to have a topic vector.
const leastDocuments, leastTopicDocuments = 2, 5

func (c *command) Run(ctx context.Context) error {
	corpus, err := c.read(ctx)
	if err != nil {
		return err
	}
	var entries []lexicon.Entry
	var topical []uint32
	for _, term := range slices.Sorted(maps.Keys(corpus.uses)) {
		uses := corpus.uses[term]
		documents := uses.documents[encyclopedia] + uses.documents[news]
		entry := lexicon.Entry{Term: term, Word: corpus.word(uses)}
		if documents >= leastTopicDocuments && !uses.withoutTopic {
			topical = append(topical, term)
			entry.Topic = uint16(len(topical))
		}
		if documents >= leastDocuments {
			entries = append(entries, entry)
		}
	}
	content, err := lexicon.Encode(entries, slices.Sorted(maps.Keys(corpus.titles)), corpus.topicVectors(topical))
	if err != nil {
		return err
	}
	return os.WriteFile(c.Out, content, 0o644)
}

func (c *command) read(ctx context.Context) (*corpus, error) {
	paths := []string{filepath.Join(c.Data, "wikinews/entities.jsonl.gz"), filepath.Join(c.Data, "wikipedia/profiles.jsonl.gz")}
	articles, err := entities.Load(ctx, paths, entities.Options{})
	if err != nil {
		return nil, err
	}
	corpus := newCorpus()
	for _, article := range articles {
		for _, title := range append(article.Links, article.Name) {
			corpus.addTitle(title)
		}
		if article.Text != "" {
			corpus.add(encyclopedia, "", article.Text)
		}
	}
	_, err = stream.Map(ctx, []string{filepath.Join(c.Data, "wikinews/documents.jsonl")}, stream.Options{},
		func(doc *stream.Document) *stream.Document { return doc },
		func(doc *stream.Document) error {
			corpus.add(news, doc.Title, doc.Text)
			return nil
		})
	return corpus, err
}

// rarity gives both genres the same weight, so that "said" is not rare.
func (c *corpus) rarity(uses *termUses) float64 {
	frequency := math.Exp(-lexicon.UnknownRarity)
	for genre, documents := range uses.documents {
		frequency += float64(documents) / float64(c.documents[genre]) / genres
	}
	return max(-math.Log(frequency), 0)
}

func (c *corpus) word(uses *termUses) lexicon.Word {
	word := lexicon.Word{
		Commonness: uint8(math.Round((lexicon.UnknownRarity - c.rarity(uses)) / lexicon.RarityStep)),
		Lowercase:  uint8(math.MaxUint8 * uses.lowercase / (uses.lowercase + uses.capitalised + 1)),
		Place:      uint8(math.MaxUint8 * uses.located / (uses.capitalised + 1)),
	}
	if uses.isGivenName() {
		word.Followers = uint8(min(len(uses.followers), math.MaxUint8))
	}
	for before := range uses.precursors {
		if c.uses[before].isGivenName() && word.Bearers < math.MaxUint8 {
			word.Bearers++
		}
	}
	return word
}
