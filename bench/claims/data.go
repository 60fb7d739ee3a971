package main

import (
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/citestream/citestream/claims"
	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/stream"
)

const folds = 5

// A citedClaim is a line of citations/claims.jsonl.gz.
type citedClaim struct {
	Entity, Before, Claim, Label string
	StreamID                     string `json:"stream_id"`
	Support                      []string

	entity entities.Entity
	fold   int
	// candidate is what the filter extracts from the cited page for the entity, if the page names
	// it.
	candidate *filter.Candidate
}

func (c citedClaim) citation() claims.Citation {
	supported := len(c.Support) > 0 && c.Label != "not_supported"
	return claims.Citation{Claim: c.Claim, StreamID: c.StreamID, Supported: supported, Marked: c.Support}
}

// with returns a copy of the claim's entity whose article is the given text.
func (c citedClaim) with(text string) entities.Entity {
	entity := c.entity
	entity.Text = text
	return entity
}

func wordSet(text string) []string {
	list := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	slices.Sort(list)
	return slices.Compact(list)
}

// closestMarked returns the marked sentence with the greatest share of words in common with the claim (Jaccard's index).
func (c citedClaim) closestMarked() (closest string) {
	best, claim := -1.0, len(wordSet(c.Claim))
	for _, marked := range c.Support {
		union := len(wordSet(c.Claim + " " + marked))
		if share := float64(claim+len(wordSet(marked))-union) / float64(union); share > best {
			best, closest = share, marked
		}
	}
	return closest
}

// A removal is a sentence taken out of an article, with its two neighbours.
type removal struct {
	sentence string
	heading  []string
	rest     entities.Entity
	fold     int
}

// remains reports whether the article has the sentence a second time, as some of this data set's do.
func (r removal) remains() bool {
	return slices.ContainsFunc(r.rest.Sections, func(s entities.Section) bool { return strings.Contains(s.Text, r.sentence) })
}

type sectionedArticle struct {
	Name, Lead string
	Sections   []struct {
		Heading   []string
		Sentences []struct {
			Text  string
			Cited bool
		}
	}
}

func (a sectionedArticle) removals(fold int) []removal {
	const leastTops, leastWords, most = 3, 8, 20
	var places [][2]int
	tops := map[string]bool{}
	for i, section := range a.Sections {
		tops[section.Heading[0]] = true
		for k, sentence := range section.Sentences {
			if sentence.Cited && len(strings.Fields(sentence.Text)) >= leastWords {
				places = append(places, [2]int{i, k})
			}
		}
	}
	var list []removal
	for n := 0; n < min(most, len(places)) && len(tops) >= leastTops; n++ {
		place := places[n*max(1, len(places)/most)]
		from := a.Sections[place[0]]
		list = append(list, removal{from.Sentences[place[1]].Text, from.Heading, a.without(place[0], place[1]), fold})
	}
	return list
}

func (a sectionedArticle) without(section, sentence int) entities.Entity {
	entity := entities.Entity{Name: a.Name, Sections: []entities.Section{{Text: a.Lead}}}
	for i, s := range a.Sections {
		var text strings.Builder
		for k, kept := range s.Sentences {
			if i != section || k < sentence-1 || k > sentence+1 {
				text.WriteString(strings.TrimSuffix(kept.Text, ".") + ".\n\n")
			}
		}
		entity.Sections = append(entity.Sections, entities.Section{Heading: s.Heading, Text: text.String()})
	}
	return entity
}

type dataset struct {
	claims    []citedClaim
	removals  []removal
	headlines []headlineCase
	corpus    *claims.Corpus
}

func readLines[T any](path string) ([]T, error) {
	file, err := input.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var list []T
	for decoder := json.NewDecoder(file); decoder.More(); {
		var item T
		if err := decoder.Decode(&item); err != nil {
			return nil, err
		}
		list = append(list, item)
	}
	return list, nil
}

func load(ctx context.Context, dir string) (*dataset, error) {
	d := &dataset{}
	articles, err := readLines[sectionedArticle](filepath.Join(dir, "articles/articles.jsonl.gz"))
	if err != nil {
		return nil, err
	}
	for i, article := range articles {
		d.removals = append(d.removals, article.removals(i%folds)...)
	}
	if d.headlines, err = loadHeadlines(filepath.Join(dir, "cited/headlines.jsonl.gz")); err != nil {
		return nil, err
	}
	list, err := entities.Load(ctx, []string{filepath.Join(dir, "citations/entities.jsonl.gz")}, entities.Options{})
	if err != nil {
		return nil, err
	}
	d.claims, err = readLines[citedClaim](filepath.Join(dir, "citations/claims.jsonl.gz"))
	if err != nil {
		return nil, err
	}
	for i, c := range d.claims {
		at := slices.IndexFunc(list, func(e entities.Entity) bool { return e.ID == c.Entity })
		d.claims[i].entity, d.claims[i].fold = list[at], at%folds
	}
	d.corpus, err = claims.NewCorpus("")
	if err != nil {
		return nil, err
	}
	pages := filepath.Join(dir, "citations/documents.jsonl.gz")
	_, err = stream.Read(ctx, []string{pages}, stream.Options{}, func(doc *stream.Document) error {
		for i, c := range d.claims {
			if c.StreamID == doc.StreamID {
				for _, candidate := range filter.NewWatchlist([]entities.Entity{c.entity}).Extract(doc) {
					d.claims[i].candidate = &candidate
				}
			}
		}
		return d.corpus.Add(doc)
	})
	return d, err
}
