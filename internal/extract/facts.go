package extract

import (
	"slices"
	"strings"
	"sync"

	"github.com/citestream/citestream/internal/names"
	"github.com/citestream/citestream/internal/plumbing/arith"
	"github.com/citestream/citestream/internal/text/words"
	"github.com/citestream/citestream/internal/vital"
	"github.com/citestream/citestream/stream"
)

// Facts are the raw measurements of one entity in one document, from which features are computed. They depend on
// no model, so a new model can score stored Facts without the documents.
type Facts struct {
	// Version is the version of the facts' format. Version 1 had no such field, so it reads as 0.
	Version int `json:"version,omitempty"`
	// Document is shared by the entities of one document.
	Document *Document `json:"document"`
	// Mentions are the places where the document names the entity. Beyond
	// maxMentions, the first ones and the very last are kept.
	Mentions []Mention `json:"mentions"`
	// Context holds a hash for each word near the first few mentions, combined with its position relative to the mention.
	Context []uint32 `json:"context"`
	Rivals  Rivals   `json:"rivals"`
	// Linked counts how many of the pages that the entity's article links to are named in the document.
	Linked int `json:"linked"`
	// AsWord counts the uses of the name as an ordinary word, such as "turkey" for Turkey.
	AsWord   int      `json:"as_word,omitempty"`
	Person   bool     `json:"person,omitempty"`
	Evidence Evidence `json:"evidence"`
	// Own holds values of the user's own features, by name. An Extractor leaves it nil.
	Own map[string]float64 `json:"own,omitempty"`
	// Surroundings holds what the identity model needs. It is nil in facts of version 1.
	Surroundings *Surroundings `json:"surroundings,omitempty"`
	// Passage has the first sentences about the entity, one a line, up to MaxPassageBytes.
	Passage string `json:"passage,omitempty"`
	// Excerpt has the headline and the opening, which say what happened. It is empty if the document is not in English, and
	// in facts before version 3.
	Excerpt vital.Excerpt `json:"excerpt,omitempty"`
}

// FactsVersion is the version of the Facts that an Extractor records. It is independent of the versions of the
// files and Kafka topics that carry them.
const FactsVersion = 3

// Outdated reports whether an earlier release recorded the facts. They still score, but give no kind.
func (f *Facts) Outdated() bool { return f.Version < FactsVersion }

const (
	maxMentions     = 256
	contextMentions = 12 // how many mentions give context words
	contextWindow   = 5  // words on each side of a mention
	// leadReach limits the search back from a mention to the start of its sentence. A longer run of names and titles
	// is a list, which may fill the whole document.
	leadReach = 100
)

// Mention is a place where the document names the entity.
type Mention struct {
	// Word is the mention's position in words from the start of the body. It is negative in the title.
	Word     int32       `json:"word"`
	Sentence int32       `json:"sentence"`
	Form     names.Form  `json:"form"`
	Doubt    names.Doubt `json:"doubt,omitempty"`
	Grammar  Grammar     `json:"grammar,omitempty"`
	// Short marks the entity's everyday short name, such as "Arsenal" for Arsenal F.C.
	Short bool `json:"short,omitempty"`
}

// Grammar is a set of flags for the role of a mention in its sentence.
type Grammar uint8

const (
	AsSubject        Grammar = 1 << iota // probably the subject: little but names and titles comes before it
	AfterPreposition                     // "in Peru"
	Listed                               // "Peru, Chile and Bolivia"
	InByline                             // in a byline or dateline before the first sentence
	Titled                               // "President Garcia"
)

var analyses = sync.Pool{New: func() any { return new(analysis) }}

// Extract calls found for each entity that doc names. A document may be matched in several languages (see
// [names.Matcher.Read]); within each, entities come in the order of the watchlist. The Facts share no memory
// with the document, so keeping them does not keep its text alive.
func (x *Extractor) Extract(doc *stream.Document, found func(entity int, facts Facts)) {
	a := analyses.Get().(*analysis)
	defer analyses.Put(a)
	x.matcher.Read(&a.Text, doc.Language, doc.Title, doc.Text, func(matches []names.Match) {
		a.analyse(strings.ToLower(strings.Clone(doc.Source)))
		x.record(a, matches, found)
	})
}

// record builds the Facts of each match, and passes them to found.
func (x *Extractor) record(a *analysis, matches []names.Match, found func(entity int, facts Facts)) {
	for _, match := range matches {
		mentions := match.Mentions
		if len(mentions) > maxMentions {
			mentions = slices.Concat(mentions[:maxMentions-1], mentions[len(mentions)-1:])
		}
		facts := Facts{
			Version:  FactsVersion,
			Document: a.doc,
			Mentions: make([]Mention, len(mentions)),
			Context:  a.context(mentions[:min(len(mentions), contextMentions)]),
			Rivals:   a.rivals(match.Mentions),
			Linked:   x.profile(match.Entity).Ready().linked(a),
			AsWord:   match.AsWord,
			Person:   x.matcher.IsPerson(match.Entity),
		}
		for i, mention := range mentions {
			facts.Mentions[i] = Mention{
				Word: int32(a.englishWords(mention.First - a.TitleWords)), Sentence: a.Words[mention.First].Sentence,
				Form: mention.Form, Doubt: mention.Doubt, Grammar: a.grammar(mention), Short: mention.Short,
			}
		}
		facts.Surroundings = a.surroundings(match, mentions, facts.Mentions)
		facts.Surroundings.Name = a.wholeNames(facts.Surroundings.Name, mentions, &facts)
		facts.Excerpt = a.excerpt(mentions, facts.Mentions)
		if !x.noQuotes {
			facts.Evidence, facts.Passage = a.evidence(mentions, facts.Mentions), a.passage(mentions, facts.Person)
		}
		found(match.Entity, facts)
	}
}

// grammar guesses a mention's role in its sentence from the neighbouring words, without parsing.
func (a *analysis) grammar(mention names.Mention) Grammar {
	var grammar Grammar
	list, first, next := a.Words, mention.First, mention.Last+1
	isName := func(i int) bool {
		return i >= 0 && i < len(list) && (list[i].Capitalised() && a.term(i).Is(Proper) || a.Language() != "" && a.Script(i) == words.Katakana)
	}
	set := func(role Grammar, condition bool) {
		if condition {
			grammar |= role
		}
	}
	// A subject may have one ordinary word before it, but no preposition.
	const tooMany = 3
	plainWords, start := 0, first
	for ; list[start].Gap < words.Dash && plainWords < tooMany && first-start < leadReach; start-- {
		if before := list[start-1]; before.Class&words.Preposition != 0 {
			plainWords += tooMany
		} else if !isName(start-1) && before.Class&(words.Role|words.Function) == 0 {
			plainWords++
		}
	}
	set(AsSubject, plainWords < 2 && first-start < leadReach && !a.IsSetting(mention.Last))
	set(AfterPreposition, a.IsSetting(mention.Last))
	set(Titled, a.TouchesRole(first, mention.Last))
	if list[first].Gap < words.Dash {
		before := first - 1
		set(Titled, list[before].Class&words.Role != 0)
		set(Listed, list[first].Gap == words.Comma && isName(before) || list[before].Class&words.Conjunction != 0 && isName(before-1))
		if list[before].Hash == wordThe && list[before].Gap < words.Dash {
			before--
		}
		set(AfterPreposition, list[before].Class&words.Preposition != 0)
	}
	if next < len(list) && list[next].Gap < words.Dash {
		set(Listed, (list[next].Gap == words.Comma || list[next].Gap == words.Joined) && isName(next) ||
			list[next].Class&words.Conjunction != 0 && (isName(next+1) || isName(next+2) && list[next+1].Hash == wordThe))
	}
	if first >= a.TitleWords && mention.Last < a.openingEnd() && list[first].Case == words.Upper {
		return InByline
	}
	return grammar
}

var wordThe = words.Hash("the")

// These are the positions that a context word, or a punctuation mark, can have relative to a mention.
const (
	PlaceBefore uint32 = iota + 1
	placeAfter
	placeSecondBefore
	placeSecondAfter
	PlaceNear
	placeGapBefore
	placeGapAfter
	// titleRegion is added to a position in the title.
	titleRegion = 1 << 8
)

// Cross combines two hashed features into the hash of their conjunction, which is known as a feature cross.
func Cross(a, b uint32) uint32 { return uint32(words.Extend(uint64(a)+1, uint64(b)<<20)) }

// context returns the sorted hashes of the words and punctuation around the mentions, for Facts.Context.
func (a *analysis) context(mentions []names.Mention) []uint32 {
	context := make([]uint32, 0, 16*len(mentions))
	for _, mention := range mentions {
		// Headlines have their own grammar, so a word beside a mention in the title gets a different hash from one in the body.
		region := uint32(arith.Count(mention.First < a.TitleWords)) * titleRegion
		add := func(place, feature uint32) { context = append(context, Cross(place|region, feature)) }
		side := func(from, step int, adjacent, second, gapPlace uint32) {
			for distance, i := 1, from+step; distance <= contextWindow; distance, i = distance+1, i+step {
				gap := words.Stop
				if between := max(i, i-step); between < len(a.Words) {
					gap = a.Words[between].Gap
				}
				if distance == 1 && gap != words.Space {
					add(gapPlace, uint32(gap))
				}
				if gap == words.Stop {
					return
				}
				switch distance {
				case 1:
					add(adjacent, a.terms[i])
				case 2:
					add(second, a.terms[i])
				}
				if a.Words[i].Class&words.Function == 0 {
					context = append(context, Cross(PlaceNear, a.terms[i]))
				}
			}
		}
		side(mention.First, -1, PlaceBefore, placeSecondBefore, placeGapBefore)
		side(mention.Last, +1, placeAfter, placeSecondAfter, placeGapAfter)
	}
	slices.Sort(context)
	return slices.Compact(context)
}

// Vetoed reports whether the document has a word or phrase of the entity's Exclude.
func (f *Facts) Vetoed() bool { return f.Surroundings != nil && f.Surroundings.Excluded != "" }

// UsedAsWord reports whether the text has the name in lower case too.
func (f *Facts) UsedAsWord() bool {
	for _, mention := range f.Mentions {
		if mention.Doubt&names.Lowercase != 0 && mention.IsOwn() {
			return true
		}
	}
	return f.AsWord > 0
}

// Touches reports whether a term of the document stands right before or after one of the first mentions.
func (f *Facts) Touches(term Term) bool {
	for _, place := range [...]uint32{PlaceBefore, placeAfter, PlaceBefore | titleRegion, placeAfter | titleRegion} {
		if _, found := slices.BinarySearch(f.Context, Cross(place, term.Hash())); found {
			return true
		}
	}
	return false
}
