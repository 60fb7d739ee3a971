package claims

import (
	"context"
	"math"
	"slices"

	"github.com/citestream/citestream/internal/logistic"
)

// Match says how far an article already says what a sentence does.
type Match struct {
	// Told is from 1 to 1000. Above ToldCutoff the article says much the same.
	Told int `json:"told"`
	// Nearest is the article's most similar sentence, or "" if the article is empty.
	Nearest string `json:"nearest"`
}

// ToldCutoff is the highest Told of a sentence that counts as new.
const ToldCutoff = 500

// toldSentences is how many of the article's most similar sentences are compared with a query in detail.
const toldSentences = 4

// Told compares a sentence with the article.
func (a *Article) Told(ctx context.Context, sentence string) (Match, error) {
	q, err := a.query(ctx, sentence)
	if err != nil {
		return Match{}, err
	}
	match, _ := a.told(q)
	return match, nil
}

// told compares a sentence with the article. It also returns the index of the article's nearest sentence, or -1.
func (a *Article) told(q query) (Match, int) {
	if i, found := a.verbatim[q.text]; found {
		return Match{Told: MaxScore, Nearest: q.text}, i
	}
	best, nearest, closest := 0.0, -1, 0.0
	for _, i := range a.closest(q, toldSentences) {
		o := compare(q.statement, a.sentences[i])
		similar := logistic.Sigmoid(a.checker.weights().Told.score(a.toldFeatures(q, i, o)))
		// The model underrates a short sentence, which has few terms to share. So the score is also high if nearly
		// all its terms are matched.
		const recallPower, weightRate = 6, 5
		similar = max(similar, math.Pow(o.recall(), recallPower)*(1-math.Exp(-weightRate*o.shared)))
		probability := (similar + a.completeness(q, i, o)) / 2
		if o.contradicts() && o.recall() > contradictingRecall || probability > contradictedLimit && a.conflict(o) != noConflict {
			probability = softCap(contradictedLimit, probability)
		}
		// The most similar sentence is shown even if it contradicts the query, unless another one
		// says the same as the query.
		if closeness := similar + indicator(toScore(probability) > ToldCutoff); closeness > closest {
			nearest, closest = i, closeness
		}
		best = max(best, probability)
	}
	if nearest < 0 {
		return Match{Told: 1}, nearest
	}
	return Match{Told: toScore(best), Nearest: a.sentences[nearest].text}, nearest
}

func (a *Article) closest(q query, n int) []int {
	return top(n, len(a.sentences), func(i int) float64 { return q.lexical[i] + q.semantic[i]/2 })
}

// around returns sentence i with its neighbours in the same section.
func (a *Article) around(i int) []*statement {
	s := &a.sections[a.sectionOf[i]]
	return a.sentences[max(s.first, i-1):min(s.end, i+2)]
}

// completeness is 1 if sentence i and its neighbours say all that the query does. It is 0 if they have under half of
// it, lack one of its figures or dates, or contradict it. It makes up half of the Told score, because the model only
// finds that two sentences are about one fact, to which a story may still add.
func (a *Article) completeness(q query, i int, o overlap) float64 {
	const (
		leastWords, allWords     = 0.45, 0.9
		leastMeaning, allMeaning = 0.7, 0.95
	)
	nearby := inAny(a.around(i)...)
	if o.contradicts() || slices.ContainsFunc(q.terms, func(t term) bool { return t.kind >= number && t.value != 1 && !nearby(t.id) }) {
		return 0
	}
	byWords := ((2*o.recall()+q.coverage(nearby))/3 - leastWords) / (allWords - leastWords)
	byMeaning := (q.semantic[i] - leastMeaning) / (allMeaning - leastMeaning)
	return min(1, max(0, byWords, byMeaning*indicator(o.missing[name] == 0)))
}

func (a *Article) toldFeatures(q query, i int, o overlap) []float64 {
	other := a.sentences[i]
	// unique sums the weights of the query's terms that occur in sentence i and in no other sentence of the article. Such
	// terms are strong evidence of a paraphrase, so they get a feature of their own.
	unique := 0.0
	for _, t := range q.terms {
		if len(a.postings[t.id]) == 1 && other.has(t.id) {
			unique += float64(t.weight)
		}
	}
	return []float64{
		1,
		o.recall(),
		o.precision(),
		math.Sqrt(q.lexical[i]),
		math.Log1p(o.shared),
		math.Log1p(unique),
		math.Log1p(float64(o.pairs)),
		math.Log1p(o.byKind[name]),
		math.Log1p(o.figures()),
		indicator(o.differs(year)),
		math.Log1p(q.mass),
		q.semantic[i],
	}
}
