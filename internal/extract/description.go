package extract

import (
	"math"
	"slices"

	"github.com/citestream/citestream/internal/plumbing/arith"
	"github.com/citestream/citestream/internal/plumbing/hashtable"
	"github.com/citestream/citestream/internal/text/lexicon"
	"github.com/citestream/citestream/internal/text/words"
)

// Description is a weighted bag of the words around an entity's name, in a document or a profile. Its weights come
// from the built-in lexicon rather than from training, so they are the same for every model.
type Description struct {
	Terms []DescribedTerm
	// known are the terms that also occur in the entity's profile or in the description of one of its namesakes.
	known []DescribedTerm
	// uses lists the terms for which the lexicon has a topic vector (a small word embedding), with their weights.
	uses []lexicon.Use
	// foreign is set if the text is not English. The lexicon has no topic vectors for such a text.
	foreign bool
	// length is the Euclidean norm of all the terms' weights, and properLength that of the proper nouns' weights.
	length, properLength float32
	// Topics is the weighted sum of the terms' topic vectors, scaled to unit length. It is zero if no term has one.
	topics [lexicon.Topics]float32
}

type DescribedTerm struct {
	Hash   uint32
	Weight float32
	Proper bool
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

var NumberTerm = words.Parsed("1").Term(0)

// LexiconEntries appends the lexicon's entry for each term of a text. Terms that are not English get a default entry.
func LexiconEntries(entries []lexicon.Word, language string, terms []Term) []lexicon.Word {
	background := lexicon.Builtin()
	background.Prefetch(len(terms), func(i int) uint32 { return terms[i].Hash() })
	entries = slices.Grow(entries, len(terms))
	for _, term := range terms {
		if language == "" {
			entries = append(entries, background.Word(term.Hash()))
		} else {
			entries = append(entries, ForeignWord(term))
		}
	}
	return entries
}

// Describe fills the description from a text's terms, reusing its memory and leaving out numbers and the entity's
// own names. For each term, entries has its lexicon entry, known its entry in the profile, and near its closeness
// to a mention. If near is empty, all terms count as close.
func (d *Description) Describe(language string, terms []Term, entries []lexicon.Word, known []Term, near []byte) {
	*d = Description{
		foreign: language != "", Terms: slices.Grow(d.Terms[:0], len(terms)), known: d.known[:0], uses: slices.Grow(d.uses[:0], len(terms)),
	}
	for i, term := range terms {
		if term.Hash() == NumberTerm || known[i] == OwnName {
			continue
		}
		uses := float32(Dampen(term.Count()))
		if len(near) > 0 {
			uses *= farUse
		}
		if i < len(near) {
			// Positive floats are in the order of their bits. The max of floats is slow, because of NaN.
			uses = math.Float32frombits(max(math.Float32bits(uses), math.Float32bits(nearWeights[near[i]])))
		}
		const topicPrecision = 16
		described := DescribedTerm{term.Hash(), uses * entries[i].Rarity(), term.Is(Proper)}
		d.Add(described, entries[i], int32(described.Weight*topicPrecision))
		if known[i] != 0 {
			d.known = append(d.known, described)
		}
	}
	d.Finish()
}

// Add adds a term to the description. The two norms hold sums of squares until finish takes their roots.
func (d *Description) Add(term DescribedTerm, entry lexicon.Word, topicWeight int32) {
	d.Terms = append(d.Terms, term)
	if entry.Topic != 0 {
		d.uses = append(d.uses, lexicon.Use{Topic: int32(entry.Topic), Weight: topicWeight})
	}
	d.length += term.Weight * term.Weight
	if term.Proper {
		d.properLength += term.Weight * term.Weight
	}
}

// Finish computes the norms and the topic vector, once all terms have been added.
func (d *Description) Finish() {
	topicSums := lexicon.Builtin().SumTopics(d.uses)
	d.length, d.properLength = float32(math.Sqrt(float64(d.length))), float32(math.Sqrt(float64(d.properLength)))
	var squares float64
	for _, sum := range topicSums {
		squares += float64(sum) * float64(sum)
	}
	scale := float32(arith.Ratio(1, math.Sqrt(squares)))
	for i, sum := range topicSums {
		d.topics[i] = float32(sum) * scale
	}
}

// Similarity holds three measures of how alike two descriptions are. Each is from 0 to 1, but topics may be negative.
type Similarity struct {
	// Words is the square root of the cosine over all terms, and names the same over proper nouns only.
	Words, Names float64
	Topics       float64
}

// Descriptions is a small inverted index, which compares a document with
// several descriptions in one pass over its terms.
type Descriptions struct {
	// first maps a term to the head of its linked list in postings. Positions count from 1, so that 0 can end a list.
	first    hashtable.Table[uint32, int32]
	postings []posting
	// Topics holds the topic vector of each description.
	topics [][lexicon.Topics]float32
}

type posting struct {
	// next is the position of the term's next posting, or 0 at the end. entry is the number of the description.
	next, entry  int32
	weight, name float32
}

func (x *Descriptions) Add(d *Description) {
	x.first.Grow(x.first.Len() + len(d.Terms))
	for _, term := range d.Terms {
		first := x.first.At(term.Hash)
		added := posting{next: *first, entry: int32(len(x.topics)), weight: term.Weight / d.length}
		if term.Proper {
			added.name = term.Weight / d.properLength
		}
		x.postings = append(x.postings, added)
		*first = int32(len(x.postings))
	}
	x.topics = append(x.topics, d.topics)
}

// Compare returns a document's similarity to each description, in the order in which they were added. It looks
// only at the terms that the document shares with one profile, so the index must be that profile's.
func (x *Descriptions) Compare(doc *Description) []Similarity { return x.CompareBy(doc, doc.known) }

// CompareBy returns a document's similarity to each description in the index. Terms must include every term of the
// document that occurs in any of them.
func (x *Descriptions) CompareBy(doc *Description, terms []DescribedTerm) []Similarity {
	all := make([]Similarity, len(x.topics))
	for _, term := range terms {
		for at, _ := x.first.Get(term.Hash); at != 0; at = x.postings[at-1].next {
			shared := &x.postings[at-1]
			all[shared.entry].Words += float64(term.Weight * shared.weight)
			if term.Proper {
				all[shared.entry].Names += float64(term.Weight * shared.name)
			}
		}
	}
	for i := range all {
		var topics float32
		for k, value := range &doc.topics {
			topics += value * x.topics[i][k]
		}
		s := &all[i]
		s.Words, s.Names = math.Sqrt(arith.Ratio(s.Words, float64(doc.length))), math.Sqrt(arith.Ratio(s.Names, float64(doc.properLength)))
		s.Topics = float64(topics)
		if doc.foreign {
			s.Words, s.Names = s.Words*foreignCosine, s.Names*foreignCosine
			s.Topics = usualTopics(s.Words)
		}
	}
	return all
}

// Overall combines the three similarities into one, for choosing the nearest of several descriptions. The cosine
// of topic vectors varies about three times as much as the others, so it is scaled down.
func (s Similarity) Overall() float64 { return s.Words + s.Names/2 + s.Topics/3 }
