package identity

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/citestream/citestream/internal/extract"
	"github.com/citestream/citestream/internal/logistic"
	"github.com/citestream/citestream/internal/plumbing/arith"
	"github.com/citestream/citestream/internal/plumbing/strictjson"
	"github.com/citestream/citestream/internal/text/lexicon"
)

// Corrections hold the documents that a user judged to be, or not to be, about their entities. They adjust the
// identity estimate without retraining: a document that is like a rejected one is probably about the same
// namesake. Corrections are immutable, safe for concurrent use, and stored as JSON.
type Corrections struct {
	weights  judgedWeights
	entities map[uint32]*judgedDocuments // by Profile.key
}

// Verdict is a user's judgment of whether the name in a document means the entity (Right) or a namesake.
type Verdict struct {
	Pair
	Right bool
	// Title is what explanations call the document.
	Title string
}

const (
	// maxJudged is how many of an entity's latest accepted documents are kept, and how many rejected ones.
	maxJudged = 100
	// judgedTerms is how many terms of a judged document are kept. Those of the highest weight are chosen.
	judgedTerms = 120
)

type judgedDocument struct {
	Right bool   `json:"right"`
	Title string `json:"title,omitempty"`
	// Odds is the log odds that the identity model gave the document before any correction.
	Odds float64 `json:"odds"`
	// Terms are the document's most important terms. The count bits of each hold its weight times weightUnit.
	Terms []extract.Term `json:"terms"`
}

// weightUnit scales a term's weight to an integer, which keeps two decimal places.
const weightUnit = 100

type judgedDocuments struct {
	list  []judgedDocument
	index extract.Descriptions
}

// Correct returns new Corrections that hold the earlier ones, which may be nil, followed by the verdicts. The
// verdicts must be in time order, because only each entity's latest are kept.
func (m *Model) Correct(earlier *Corrections, verdicts []Verdict) *Corrections {
	lists := map[uint32][]judgedDocument{}
	if earlier != nil {
		for key, documents := range earlier.entities {
			lists[key] = slices.Clone(documents.list)
		}
	}
	for _, verdict := range verdicts {
		p := newStats(verdict.Pair)
		doc, odds := p.doc, clampOdds(m.logOdds(p.values(m.features)))
		slices.SortStableFunc(doc.Terms, func(a, b extract.DescribedTerm) int { return cmp.Compare(b.Weight, a.Weight) })
		judged := judgedDocument{Right: verdict.Right, Odds: math.Round(odds*100) / 100, Terms: []extract.Term{}}
		if !verdict.Right {
			judged.Title = verdict.Title
		}
		for _, term := range doc.Terms[:min(len(doc.Terms), judgedTerms)] {
			weight := min(max(extract.Term(term.Weight*weightUnit), 1), extract.MaxTermCount)
			proper := extract.Proper * extract.Term(arith.Count(term.Proper))
			judged.Terms = append(judged.Terms, extract.Term(term.Hash)<<extract.TermHashBit|proper|weight)
		}
		lists[verdict.Profile.Key] = append(lists[verdict.Profile.Key], judged)
	}
	return newCorrections(m.judged, lists)
}

func newCorrections(weights judgedWeights, lists map[uint32][]judgedDocument) *Corrections {
	c := &Corrections{weights: weights, entities: map[uint32]*judgedDocuments{}}
	for key, list := range lists {
		documents, later := &judgedDocuments{}, map[bool]int{}
		for _, judged := range list {
			later[judged.Right]++
		}
		for _, judged := range list {
			later[judged.Right]--
			if later[judged.Right] < maxJudged {
				documents.list = append(documents.list, judged)
				documents.index.Add(judged.description())
			}
		}
		c.entities[key] = documents
	}
	return c
}

func (j judgedDocument) description() *extract.Description {
	d := &extract.Description{}
	for _, term := range j.Terms {
		described := extract.DescribedTerm{Hash: term.Hash(), Weight: float32(term.Count()) / weightUnit, Proper: term.Is(extract.Proper)}
		d.Add(described, lexicon.Builtin().Word(term.Hash()), int32(term.Count()))
	}
	d.Finish()
	return d
}

// These index the inputs by which a user's judgments shift the log odds that a name means the entity.
const (
	// nearer is the document's similarity to the nearest accepted document minus its similarity to the nearest
	// rejected one. It is 0 unless the entity has both kinds.
	nearer = iota
	// missedNamesake grows when the document resembles a rejected one that the model had wrongly been sure of.
	// missedStory grows when it resembles an accepted one that the model had wrongly doubted.
	missedNamesake
	missedStory
	// acceptedMargin is how much more the document resembles an accepted document than it does the profile or any
	// rejected one. rejectedMargin is the same with accepted and rejected exchanged.
	acceptedMargin
	rejectedMargin
	judgedInputs
)

// judgedWeights has two weights for each correction input. The first half of the array applies to an entity with a
// full profile and the second to one with none; a short profile uses a mix.
type judgedWeights [2 * judgedInputs]float64

const (
	// chanceSimilarity is the similarity that two pages reach by chance. Most pages
	// about different people of one name stay below it.
	chanceSimilarity = 0.3
	// surestOdds bounds the log odds, so that no profile is too sure for a judgment to overrule it.
	surestOdds = 7
)

func clampOdds(odds float64) float64 { return min(max(odds, -surestOdds), surestOdds) }

// nearest is the accepted, or the rejected, document that is most similar to the one being scored.
type nearest struct {
	*judgedDocument
	similarity float64
}

// compare compares a document with its entity's judged ones. It returns the correction inputs, laid out like their
// weights, and the title of the most similar rejected document.
func (c *Corrections) compare(doc *Stats) (weighed judgedWeights, title string) {
	documents := c.entities[doc.Profile.Key]
	if documents == nil {
		return weighed, ""
	}
	var accepted, rejected nearest
	for i, s := range documents.index.CompareBy(doc.doc, doc.doc.Terms) {
		best := &rejected
		if documents.list[i].Right {
			best = &accepted
		}
		if best.judgedDocument == nil || s.Overall() > best.similarity {
			*best = nearest{&documents.list[i], s.Overall()}
		}
	}
	var inputs [judgedInputs]float64
	if accepted.judgedDocument != nil {
		inputs[missedStory] = max(accepted.similarity-max(rejected.similarity, chanceSimilarity), 0) * max(1-accepted.Odds, 0)
	}
	if rejected.judgedDocument != nil {
		title = rejected.Title
		inputs[missedNamesake] = max(rejected.similarity-max(accepted.similarity, chanceSimilarity), 0) * max(1+rejected.Odds, 0)
		inputs[nearer] = (accepted.similarity - rejected.similarity) * arith.Flag(accepted.judgedDocument != nil)
	}
	known := max(doc.whole.Overall(), chanceSimilarity)
	inputs[acceptedMargin] = max(accepted.similarity-max(known, rejected.similarity), 0)
	inputs[rejectedMargin] = max(rejected.similarity-max(known, accepted.similarity), 0)
	for i, input := range inputs {
		weighed[i], weighed[judgedInputs+i] = input*doc.Profile.Evidence, input*(1-doc.Profile.Evidence)
	}
	clear(weighed[judgedInputs+acceptedMargin:]) // without a profile, the two margins repeat the other inputs
	return weighed, title
}

// Apply adjusts the estimate that a name means the entity, by the document's similarity to those that a user has
// judged for that entity. A nil receiver changes nothing.
func (c *Corrections) Apply(pair Pair, identity Estimate) Estimate {
	if c == nil || c.entities[pair.Profile.Ready().Key] == nil || pair.Facts.Vetoed() {
		return identity
	}
	inputs, title := c.compare(newStats(pair))
	var shift float64
	for i, input := range inputs {
		shift += c.weights[i] * input
	}
	if shift == 0 {
		return identity
	}
	corrected := Estimate{logistic.Sigmoid(clampOdds(math.Log(identity.Chance/(1-identity.Chance))) + shift), identity.Doubt}
	const leastShift = -0.5
	switch {
	case corrected.Chance > Doubtful:
		corrected.Doubt = ""
	case (shift < leastShift || corrected.Doubt == "") && title != "":
		corrected.Doubt = fmt.Sprintf("it resembles %q, which was judged garbage", title)
	case shift < leastShift || corrected.Doubt == "":
		corrected.Doubt = "it resembles a story that was judged garbage"
	}
	return corrected
}

type storedCorrections struct {
	Lexicon  string                      `json:"lexicon"`
	Weights  judgedWeights               `json:"weights"`
	Entities map[uint32][]judgedDocument `json:"entities"`
}

// MarshalJSON gives equal bytes for equal corrections.
func (c *Corrections) MarshalJSON() ([]byte, error) {
	stored := storedCorrections{lexicon.Builtin().ID, c.weights, map[uint32][]judgedDocument{}}
	for key, documents := range c.entities {
		stored.Entities[key] = documents.list
	}
	return json.Marshal(stored)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (c *Corrections) UnmarshalJSON(data []byte) error {
	var stored storedCorrections
	if err := strictjson.Unmarshal(data, &stored); err != nil {
		return err
	}
	if stored.Lexicon != lexicon.Builtin().ID {
		return errNewer
	}
	*c = *newCorrections(stored.Weights, stored.Entities)
	return nil
}
