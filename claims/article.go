package claims

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/text/words"
)

// Article is an entity's article, analysed so that sentences can be compared with it. It is safe for concurrent use.
type Article struct {
	checker  *Checker
	language *language
	// title is the entity's analysed name. own marks the terms of all its names and aliases.
	title *statement
	own   map[termID]bool

	sentences []*statement
	sectionOf []int // for each sentence
	sections  []section
	outline   outline
	// postings lists the sentences that have each term.
	postings map[termID][]int32
	// verbatim maps the exact text of a sentence to its index.
	verbatim map[string]int
}

// ownNameWeight scales down the weight of the entity's own names. They say little, since any sentence
// may use a pronoun instead.
const ownNameWeight = 0.15

// Article analyses an entity's article. If the Checker has an encoder, it also encodes every sentence, which is slow.
func (c *Checker) Article(ctx context.Context, entity entities.Entity) (*Article, error) {
	a := &Article{
		checker: c, language: languageOf(entity.TextLanguage()),
		own: map[termID]bool{}, postings: map[termID][]int32{}, verbatim: map[string]int{},
	}
	title, _ := entities.SplitName(entity.Name)
	a.title = a.language.analyse(title)
	for _, alias := range append([]string{title}, entity.Aliases...) {
		for _, t := range a.language.analyse(alias).terms {
			a.own[t.id] = a.own[t.id] || t.kind <= name
		}
	}
	for i, given := range entity.Outline() {
		first := len(a.sentences)
		for _, text := range a.language.split(given.Text, title) {
			s := a.analyse(text)
			for _, t := range s.terms {
				a.postings[t.id] = append(a.postings[t.id], int32(len(a.sentences)))
			}
			a.verbatim[text] = len(a.sentences)
			a.sentences, a.sectionOf = append(a.sentences, s), append(a.sectionOf, i)
		}
		a.sections = append(a.sections, section{Section: given, first: first, end: len(a.sentences)})
	}
	if err := c.encode(ctx, a.sentences...); err != nil {
		return nil, err
	}
	return a, a.describeSections(ctx)
}

// analyse analyses a sentence about the entity, and gives the entity's own names a low weight.
func (a *Article) analyse(text string) *statement {
	s := a.language.analyse(text)
	for i, t := range s.terms {
		if a.own[t.id] {
			s.terms[i].weight *= ownNameWeight
			s.terms[i].kind = plainWord
		}
	}
	s.measure()
	return s
}

// A query is a sentence with its similarity to each of the article's.
type query struct {
	*statement
	// lexical holds tf-idf cosines, in which terms are also weighted by their rarity in the article. semantic holds the
	// encoder's similarities, or zeros without an encoder.
	lexical, semantic []float64
}

func (a *Article) query(ctx context.Context, text string) (query, error) {
	s := a.analyse(words.Squeeze(text))
	if err := a.checker.encode(ctx, s); err != nil {
		return query{}, err
	}
	return a.newQuery(s), nil
}

// specificity is a term's inverse frequency among the article's sentences, scaled to be 1 for the rarest and
// near 0 for the commonest.
func (a *Article) specificity(id termID) float64 {
	const smoothing = 20
	total := float64(len(a.sentences) + smoothing)
	return math.Log(total/float64(max(1, len(a.postings[id])))) / math.Log(total)
}

// newQuery computes a sentence's similarity to each sentence of the article.
func (a *Article) newQuery(s *statement) query {
	q := query{s, make([]float64, len(a.sentences)), make([]float64, len(a.sentences))}
	for _, t := range s.terms {
		weight := float64(t.weight*t.weight) * a.specificity(t.id) / s.length
		for _, i := range a.postings[t.id] {
			q.lexical[i] += weight / a.sentences[i].length
		}
	}
	for i := 0; s.vector != nil && i < len(a.sentences); i++ {
		q.semantic[i] = a.checker.similarity(s.vector, a.sentences[i].vector)
	}
	return q
}

// top returns the indexes of the n highest of count scores, the highest first. Of equal ones the earlier wins.
func top(n, count int, score func(int) float64) []int {
	indexes, scores := make([]int, 0, min(n, count)+1), make([]float64, 0, min(n, count)+1)
	for i := range count {
		value := score(i)
		if len(scores) == n && value <= scores[n-1] {
			continue
		}
		at, _ := slices.BinarySearchFunc(scores, value, func(kept, value float64) int { return cmp.Or(cmp.Compare(value, kept), -1) })
		indexes, scores = slices.Insert(indexes, at, i), slices.Insert(scores, at, value)
		indexes, scores = indexes[:min(n, len(indexes))], scores[:min(n, len(scores))]
	}
	return indexes
}
