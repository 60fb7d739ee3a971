package claims

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/citestream/citestream/internal/logistic"
	"github.com/citestream/citestream/internal/text/words"
)

// Source is a document that may support a claim. It is a lead to be read, not a proof.
type Source struct {
	StreamID string `json:"stream_id"`
	URL      string `json:"url"`
	// Sentence is the document's sentence that comes nearest to supporting the claim.
	Sentence string `json:"sentence"`
	// Confidence is from 1 to 1000.
	Confidence int `json:"confidence"`
}

// UsualSources is a good limit for Sources.
const UsualSources = 3

const (
	// For each claim, searchedDocuments are retrieved, and comparedSentences of each are compared with the claim.
	searchedDocuments = 8
	comparedSentences = 8
	// encodedDocuments is how many of the retrieved documents are kept if there is an encoder, which is slow.
	encodedDocuments = 3
)

// Sources returns up to limit documents that may support a claim about the entity, the likeliest first.
func (a *Article) Sources(ctx context.Context, corpus *Corpus, claim string, limit int) ([]Source, error) {
	c, err := a.newClaim(ctx, claim)
	if err != nil {
		return nil, err
	}
	documents, err := a.search(ctx, corpus, c, limit)
	if err != nil {
		return nil, err
	}
	type found struct {
		Source
		probability float64
	}
	var all []found
	weights := a.checker.weights()
	for _, d := range documents {
		compared, err := a.compareSentences(ctx, c, d)
		if err != nil {
			return nil, err
		}
		if len(compared) == 0 {
			continue
		}
		best := bestSentence(weights, compared)
		probability := logistic.Sigmoid(weights.Subject.score(c.subjectFeatures(d, best))) *
			logistic.Sigmoid(weights.Support.score(c.supportFeatures(d, best)))
		conflict := a.conflict(best.overlap)
		if conflict == sureConflict && best.recall() > contradictingRecall {
			continue
		}
		if conflict != noConflict || best.contradicts() && best.recall() > contradictingRecall {
			probability = softCap(contradictedLimit, probability)
		}
		if !a.namesSubject(c, d) {
			probability = softCap(unnamedLimit, probability)
		}
		if toScore(probability) > 1 {
			all = append(all, found{Source{d.StreamID, d.URL, best.other.text, toScore(probability)}, probability})
		}
	}
	slices.SortStableFunc(all, func(x, y found) int { return cmp.Compare(y.probability, x.probability) })
	sources := []Source{}
	for _, f := range all[:max(0, min(limit, len(all)))] {
		sources = append(sources, f.Source)
	}
	return sources, nil
}

// unnamedLimit is the highest probability for a document that has none of the claim's names. "Unemployment is
// low" is said of many places.
const unnamedLimit = 0.09

// namesSubject reports whether a document has a word of the entity's names, or another name of the claim.
func (a *Article) namesSubject(c claim, d *document) bool {
	for id, isName := range a.own {
		if isName && d.has(id) {
			return true
		}
	}
	return slices.ContainsFunc(c.terms, func(t term) bool { return t.kind == name && d.has(t.id) })
}

// A claim is a sentence for which sources are wanted.
type claim struct {
	*statement
	// title is the entity's name, and context the article's sentences that are closest to the claim, without the claim.
	title   *statement
	context []*statement
}

func (a *Article) newClaim(ctx context.Context, text string) (claim, error) {
	const contextSentences = 5
	q, err := a.query(ctx, text)
	if err != nil {
		return claim{}, err
	}
	// The entity's name keeps half of its weight here, more than inside its article, since a
	// document may be about anything.
	c := claim{statement: a.language.analyse(words.Squeeze(text)), title: a.title}
	c.vector = q.vector
	for i, t := range c.terms {
		if a.own[t.id] {
			c.terms[i].weight /= 2
			c.terms[i].kind = plainWord
		}
	}
	c.measure()
	for _, i := range a.closest(q, contextSentences) {
		if a.sentences[i].text != c.text {
			c.context = append(c.context, a.sentences[i])
		}
	}
	return c, nil
}

// search retrieves the documents to compare with a claim. With an encoder, which is slow, it
// keeps only the most promising.
func (a *Article) search(ctx context.Context, corpus *Corpus, c claim, limit int) ([]*document, error) {
	terms := slices.Clone(c.terms)
	for _, t := range c.title.terms {
		if !c.has(t.id) {
			terms = append(terms, t)
		}
	}
	documents, err := corpus.search(ctx, terms, max(limit, searchedDocuments))
	if err != nil || a.checker.Encoder == nil {
		return documents, err
	}
	var kept []*document
	priority := func(i int) float64 {
		return c.coverage(documents[i].has) + c.title.coverage(documents[i].has)/2 + 1/float64(i+2)
	}
	for _, i := range top(max(limit, encodedDocuments), len(documents), priority) {
		kept = append(kept, documents[i])
	}
	return kept, nil
}

// A comparedSentence is a sentence of a document, with the features that say how well it supports a claim.
type comparedSentence struct {
	overlap
	// nearby is the share of the claim that the sentence, its neighbours and the title have.
	nearby, similarity float64
	features           []float64
}

func (a *Article) compareSentences(ctx context.Context, c claim, d *document) ([]comparedSentence, error) {
	// A term that occurs all through the document does not point to one sentence, so its weight is divided
	// by the root of its count.
	counts := make([]float64, len(c.terms))
	for k, t := range c.terms {
		for i := 0; d.has(t.id) && i < len(d.sentences); i++ {
			counts[k] += indicator(d.sentences[i].has(t.id))
		}
	}
	specific := make([]float64, len(d.sentences))
	for k, t := range c.terms {
		for i := 0; counts[k] > 0 && i < len(d.sentences); i++ {
			specific[i] += indicator(d.sentences[i].has(t.id)) * float64(t.weight) / math.Sqrt(counts[k]) / c.mass
		}
	}
	chosen := top(comparedSentences, len(d.sentences), func(i int) float64 { return specific[i] + c.coverage(d.sentences[i].has) })
	chosen = slices.DeleteFunc(chosen, func(i int) bool { return specific[i] == 0 })
	// Cached documents are shared between goroutines, so the embeddings are stored in copies of their sentences.
	copies := make([]*statement, len(chosen))
	for k, i := range chosen {
		copies[k] = new(*d.sentences[i])
	}
	if err := a.checker.encode(ctx, copies...); err != nil {
		return nil, err
	}
	compared := make([]comparedSentence, len(chosen))
	for k, i := range chosen {
		s, o := copies[k], compare(c.statement, copies[k])
		window := d.sentences[max(0, i-2):min(len(d.sentences), i+3)]
		nearby := c.coverage(func(id termID) bool { return d.sentences[0].has(id) || inAny(window...)(id) })
		similarity := a.checker.similarity(c.vector, s.vector)
		compared[k] = comparedSentence{o, nearby, similarity, []float64{
			o.recall(),
			o.cosine,
			specific[i],
			c.coverage(inAny(window...)),
			math.Log1p(float64(o.pairs)),
			math.Log1p(o.figures()),
			math.Log1p(o.byKind[name]),
			c.title.coverage(s.has),
			math.Log1p(float64(s.words)),
			indicator(endsLikeProse(s.text)),
			indicator(i == 0),
			math.Log1p(float64(i)),
			similarity,
		}}
	}
	return compared, nil
}

func endsLikeProse(text string) bool {
	text = strings.TrimRight(text, `"'”’)]`+digits+"[")
	return text != "" && strings.ContainsAny(text[max(0, len(text)-len("。")):], ".!?。")
}

func bestSentence(weights *Weights, compared []comparedSentence) comparedSentence {
	return compared[top(1, len(compared), func(k int) float64 { return weights.Sentence.score(compared[k].features) })[0]]
}

// subjectFeatures are the inputs of the model that decides whether a document is about the claim's subject at all.
func (c claim) subjectFeatures(d *document, best comparedSentence) []float64 {
	context := 0.0
	for _, s := range c.context {
		context = max(context, s.coverage(d.has))
	}
	return []float64{
		1,
		c.title.coverage(d.has),
		c.title.coverage(d.sentences[0].has),
		c.coverage(d.sentences[0].has),
		c.coverage(d.has),
		context,
		math.Log1p(float64(len(d.terms))),
		best.nearby,
		best.cosine,
		math.Log1p(float64(best.pairs)),
		best.similarity,
	}
}

// supportFeatures are the inputs of the model that decides whether a document on the claim's
// subject supports the claim.
func (c claim) supportFeatures(d *document, best comparedSentence) []float64 {
	var absent [kinds]float64
	for _, t := range c.terms {
		absent[t.kind] += indicator(!d.has(t.id))
	}
	return []float64{
		1,
		best.recall(),
		best.cosine,
		best.nearby,
		c.coverage(d.has),
		math.Log1p(best.shared),
		math.Log1p(float64(best.pairs)),
		math.Log1p(absent[name]),
		math.Log1p(absent[number] + absent[year] + absent[month]),
		math.Log1p(float64(len(d.terms))),
		best.similarity,
	}
}
