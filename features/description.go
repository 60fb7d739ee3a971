package features

import (
	"math"
	"slices"

	"github.com/citestream/citestream/internal/plumbing/hashtable"
	"github.com/citestream/citestream/internal/text/lexicon"
	"github.com/citestream/citestream/internal/text/words"
)

// description is a weighted bag of the words around an entity's name, in a document or a profile. Its weights come
// from the built-in lexicon rather than from training, so they are the same for every model.
type description struct {
	terms []describedTerm
	// known are the terms that also occur in the entity's profile or in the description of one of its namesakes.
	known []describedTerm
	// uses lists the terms for which the lexicon has a topic vector (a small word embedding), with their weights.
	uses []lexicon.Use
	// foreign is set if the text is not English. The lexicon has no topic vectors for such a text.
	foreign bool
	// length is the Euclidean norm of all the terms' weights, and properLength that of the proper nouns' weights.
	length, properLength float32
	// topics is the weighted sum of the terms' topic vectors, scaled to unit length. It is zero if no term has one.
	topics [lexicon.Topics]float32
}

type describedTerm struct {
	hash   uint32
	weight float32
	proper bool
}

// farUse is the weight of a word that is far from every mention of the entity. A word beside a mention weighs 1.
const farUse = 0.05

// nearWeights maps a byte of Surroundings.Near to a term frequency weight, which is linear up to 1 and logarithmic above.
var nearWeights = func() (table [math.MaxUint8 + 1]float32) {
	for near := range table {
		uses := float64(near) / nearUnit
		table[near] = float32(min(uses, 1) + math.Log(max(uses, 1)))
	}
	return table
}()

var numberTerm = words.Parsed("1").Term(0)

// lexiconEntries appends the lexicon's entry for each term of a text. Terms that are not English get a default entry.
func lexiconEntries(entries []lexicon.Word, language string, terms []Term) []lexicon.Word {
	background := lexicon.Builtin()
	background.Prefetch(len(terms), func(i int) uint32 { return terms[i].hash() })
	entries = slices.Grow(entries, len(terms))
	for _, term := range terms {
		if language == "" {
			entries = append(entries, background.Word(term.hash()))
		} else {
			entries = append(entries, foreignWord(term))
		}
	}
	return entries
}

// describe fills the description from a text's terms, reusing its memory and leaving out numbers and the entity's
// own names. For each term, entries has its lexicon entry, known its entry in the profile, and near its closeness
// to a mention. If near is empty, all terms count as close.
func (d *description) describe(language string, terms []Term, entries []lexicon.Word, known []Term, near []byte) {
	*d = description{
		foreign: language != "", terms: slices.Grow(d.terms[:0], len(terms)), known: d.known[:0], uses: slices.Grow(d.uses[:0], len(terms)),
	}
	for i, term := range terms {
		if term.hash() == numberTerm || known[i] == ownName {
			continue
		}
		uses := float32(dampen(term.count()))
		if len(near) > 0 {
			uses *= farUse
		}
		if i < len(near) {
			uses = max(uses, nearWeights[near[i]])
		}
		const topicPrecision = 16
		described := describedTerm{term.hash(), uses * entries[i].Rarity(), term.is(proper)}
		d.add(described, entries[i], int32(described.weight*topicPrecision))
		if known[i] != 0 {
			d.known = append(d.known, described)
		}
	}
	d.finish()
}

// add adds a term to the description. The two norms hold sums of squares until finish takes their roots.
func (d *description) add(term describedTerm, entry lexicon.Word, topicWeight int32) {
	d.terms = append(d.terms, term)
	if entry.Topic != 0 {
		d.uses = append(d.uses, lexicon.Use{Topic: int32(entry.Topic), Weight: topicWeight})
	}
	d.length += term.weight * term.weight
	if term.proper {
		d.properLength += term.weight * term.weight
	}
}

// finish computes the norms and the topic vector, once all terms have been added.
func (d *description) finish() {
	topicSums := lexicon.Builtin().SumTopics(d.uses)
	d.length, d.properLength = float32(math.Sqrt(float64(d.length))), float32(math.Sqrt(float64(d.properLength)))
	var squares float64
	for _, sum := range topicSums {
		squares += float64(sum) * float64(sum)
	}
	scale := float32(ratio(1, math.Sqrt(squares)))
	for i, sum := range topicSums {
		d.topics[i] = float32(sum) * scale
	}
}

// similarity holds three measures of how alike two descriptions are. Each is from 0 to 1, but topics may be negative.
type similarity struct {
	// words is the square root of the cosine over all terms, and names the same over proper nouns only.
	words, names float64
	topics       float64
}

// descriptions is a small inverted index, which compares a document with
// several descriptions in one pass over its terms.
type descriptions struct {
	// first maps a term to the head of its linked list in postings. Positions count from 1, so that 0 can end a list.
	first    hashtable.Table[uint32, int32]
	postings []posting
	// topics holds the topic vector of each description.
	topics [][lexicon.Topics]float32
}

type posting struct {
	// next is the position of the term's next posting, or 0 at the end. entry is the number of the description.
	next, entry  int32
	weight, name float32
}

func (x *descriptions) add(d *description) {
	x.first.Grow(x.first.Len() + len(d.terms))
	for _, term := range d.terms {
		first := x.first.At(term.hash)
		added := posting{next: *first, entry: int32(len(x.topics)), weight: term.weight / d.length}
		if term.proper {
			added.name = term.weight / d.properLength
		}
		x.postings = append(x.postings, added)
		*first = int32(len(x.postings))
	}
	x.topics = append(x.topics, d.topics)
}

// compare returns a document's similarity to each description, in the order in which they were added. It looks
// only at the terms that the document shares with one profile, so the index must be that profile's.
func (x *descriptions) compare(doc *description) []similarity { return x.compareBy(doc, doc.known) }

// compareBy returns a document's similarity to each description in the index. Terms must include every term of the
// document that occurs in any of them.
func (x *descriptions) compareBy(doc *description, terms []describedTerm) []similarity {
	all := make([]similarity, len(x.topics))
	for _, term := range terms {
		for at, _ := x.first.Get(term.hash); at != 0; at = x.postings[at-1].next {
			shared := &x.postings[at-1]
			all[shared.entry].words += float64(term.weight * shared.weight)
			if term.proper {
				all[shared.entry].names += float64(term.weight * shared.name)
			}
		}
	}
	for i := range all {
		var topics float32
		for k, value := range &doc.topics {
			topics += value * x.topics[i][k]
		}
		s := &all[i]
		s.words, s.names = math.Sqrt(ratio(s.words, float64(doc.length))), math.Sqrt(ratio(s.names, float64(doc.properLength)))
		s.topics = float64(topics)
		if doc.foreign {
			s.words, s.names = s.words*foreignCosine, s.names*foreignCosine
			s.topics = usualTopics(s.words)
		}
	}
	return all
}
