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
// identity estimate without retraining, by the inputs in evidence.go. Corrections are immutable, safe for concurrent use, and stored as JSON.
type Corrections struct {
	weights  judgedWeights
	entities map[uint32]*judgedDocuments // by Profile.key
}

// judgedWeights say how far judgments count. A model of format version 2 has only Likeness, and a later one only Evidence.
type judgedWeights struct {
	Likeness likenessWeights
	Evidence evidence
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
	// Unlikeness, Neighbours and Digest are what the methods of those names give.
	Unlikeness float64  `json:"unlikeness,omitempty"`
	Neighbours []uint32 `json:"neighbours,omitempty"`
	Digest     uint32   `json:"digest,omitempty"`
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
		judged.Neighbours, judged.Digest = p.neighbours(), p.digest()
		if !verdict.Right {
			judged.Title, judged.Unlikeness = verdict.Title, math.Round(p.unlikeness()*100)/100
		}
		for _, term := range doc.Terms[:min(len(doc.Terms), judgedTerms)] {
			weight := min(max(extract.Term(term.Weight*weightUnit), 1), extract.MaxTermCount)
			proper := extract.Proper * extract.Term(arith.Count(term.Proper))
			judged.Terms = append(judged.Terms, extract.Term(term.Hash)<<extract.TermHashBit|proper|weight)
		}
		lists[verdict.Profile.Key] = append(lists[verdict.Profile.Key], judged)
	}
	// The weights of an earlier release let one judgment do wide harm, so new judgments never get them.
	weights := judgedWeights{Evidence: m.judged.Evidence}
	if m.judged.Likeness != (likenessWeights{}) {
		weights.Evidence = Builtin().judged.Evidence
	}
	return newCorrections(weights, lists)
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

// surestOdds bounds the log odds, so that no profile is too sure for a judgment to overrule it.
const surestOdds = 7

func clampOdds(odds float64) float64 { return min(max(odds, -surestOdds), surestOdds) }

// shift returns the change that the judged documents make to a document's log odds, and the title of the most similar
// rejected one.
func (c *Corrections) shift(p *Stats) (shift float64, title string) {
	documents := c.entities[p.Profile.Key]
	if c.weights.Evidence == (evidence{}) {
		return c.weights.Likeness.shift(documents, p)
	}
	found := documents.weigh(p)
	return found.shift(&c.weights.Evidence), found.title
}

// Apply adjusts the estimate that a name means the entity, by the document's similarity to those that a user has
// judged for that entity. A nil receiver changes nothing.
func (c *Corrections) Apply(pair Pair, identity Estimate) Estimate {
	if c == nil || c.entities[pair.Profile.Ready().Key] == nil || pair.Facts.Vetoed() {
		return identity
	}
	shift, title := c.shift(newStats(pair))
	if shift == 0 {
		return identity
	}
	corrected := Estimate{logistic.Sigmoid(clampOdds(math.Log(identity.Chance/(1-identity.Chance))) + shift), identity.Doubt}
	const leastShift = -0.5
	switch {
	case corrected.Chance > Doubtful:
		corrected.Doubt = ""
	case (shift < leastShift || corrected.Doubt == "") && title != "":
		corrected.Doubt = fmt.Sprintf("it resembles %q, which was judged to be about something else", title)
	case shift < leastShift || corrected.Doubt == "":
		corrected.Doubt = "it resembles a story that was judged to be about something else"
	}
	return corrected
}

type storedCorrections struct {
	Lexicon  string                      `json:"lexicon"`
	Likeness likenessWeights             `json:"weights,omitzero"`
	Evidence evidence                    `json:"evidence,omitzero"`
	Entities map[uint32][]judgedDocument `json:"entities"`
}

// MarshalJSON gives equal bytes for equal corrections.
func (c *Corrections) MarshalJSON() ([]byte, error) {
	stored := storedCorrections{lexicon.Builtin().ID, c.weights.Likeness, c.weights.Evidence, map[uint32][]judgedDocument{}}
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
	*c = *newCorrections(judgedWeights{stored.Likeness, stored.Evidence}, stored.Entities)
	return nil
}
