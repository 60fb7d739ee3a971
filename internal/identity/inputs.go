package identity

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/citestream/citestream/internal/extract"
	"github.com/citestream/citestream/internal/names"
	"github.com/citestream/citestream/internal/plumbing/arith"
	"github.com/citestream/citestream/internal/text/lexicon"
)

// Stats is a Pair with the intermediate values that several features of the identity model need.
type Stats struct {
	Pair
	doc *extract.Description
	// For each of the document's terms, entries has its entry in the lexicon, and known its entry in the profile.
	entries []lexicon.Word
	Known   []extract.Term
	// best is the mention that most reliably names the entity, and name holds the lexicon's entries for its words.
	best extract.Mention
	name []lexicon.Word
	// own counts the mentions that may mean the entity, and others those that the text shows to mean something else.
	own, others int
	// whole is the document's similarity to the whole profile. lines holds its similarity to the profile's first
	// sentence, and then to each namesake's one-line description.
	whole extract.Similarity
	lines []extract.Similarity
	// evidence, from 0 to 1, says whether there is enough text for a low similarity to mean anything. It grows with
	// the profile's length, and is a little lower for a very short document.
	evidence float64
}

func newStats(pair Pair) *Stats {
	p := &Stats{}
	p.Reset(pair)
	return p
}

// reset recomputes the values for another pair. It reuses the memory, and also
// the lexicon look-ups if the document is the same.
func (p *Stats) Reset(pair Pair) {
	pair.Profile = pair.Profile.In(pair.Facts.Document.Language)
	profile, facts := pair.Profile, pair.Facts
	language, terms := facts.Document.Language, facts.Document.Terms
	if p.Facts == nil || p.Facts.Document != facts.Document {
		p.entries = extract.LexiconEntries(p.entries[:0], language, terms)
	}
	if p.doc == nil {
		p.doc = &extract.Description{}
	}
	*p = Stats{Pair: pair, doc: p.doc, entries: p.entries, Known: profile.LookUp(p.Known, terms), name: p.name[:0]}
	if len(facts.Mentions) > 0 {
		p.best = facts.Mentions[extract.SurestMention(facts.Mentions)]
	}
	name, near := profile.NameTerms, []byte(nil)
	if around := facts.Surroundings; around != nil {
		name, near = around.Name, around.Near
	} else if p.best.Form > names.Alias && len(name) > 0 {
		name = name[len(name)-1:]
	}
	for _, term := range name {
		word := lexicon.Builtin().Word(term)
		if facts.Document.Language != "" {
			word = extract.ForeignWord(extract.Proper)
		}
		p.name = append(p.name, word)
	}
	for _, mention := range facts.Mentions {
		p.own += arith.Count(mention.IsName() && mention.IsOwn())
		p.others += arith.Count(!mention.IsOwn())
	}
	p.doc.Describe(language, terms, p.entries, p.Known, near)
	all := profile.Descriptions.Compare(p.doc)
	if p.own == 0 {
		// Every mention is part of another name. A profile often discusses that other entity, as Guinea's does
		// Guinea-Bissau, so similarity to the profile would mislead.
		clear(all)
	}
	p.whole, p.lines = all[0], all[1:]
	const shortDiscount = 0.25
	p.evidence = profile.Evidence * (1 - shortDiscount*math.Exp(-float64(len(p.doc.Terms))/extract.EvidenceWords))
}

// oneWord returns the lexicon's entry for a name of one word, and the zero value for a longer one.
func (p *Stats) oneWord() lexicon.Word {
	if len(p.name) != 1 {
		return lexicon.Word{}
	}
	return p.name[0]
}

// personal returns value if the entity is a person whom the document names in full, and otherwise 0.
func (p *Stats) personal(value float64) float64 { return value * arith.Flag(p.isFullPersonalName()) }

// isPrimary reports whether the profile is an encyclopedia's article whose title
// needs no qualifier, so that the name's other bearers are less known.
func (p *Stats) isPrimary() bool { return p.Profile.Defines && p.Profile.Qualifier == "" }

// links is the log of the number of links in the entity's article, a measure of how well known it is. It is 0 if
// every mention means something else, since fame is no help then.
func (p *Stats) links() float64 {
	return arith.LogCount(min(p.Profile.LinkCount, mostLinks)) * arith.Flag(p.own > 0)
}

// isConcept reports whether the entity is rightly written without a capital, as "Racism" is.
func (p *Stats) isConcept() bool {
	profile := p.Profile
	return profile.CommonNoun || profile.Entity.Type == "" && profile.Entity.Text == "" && !p.best.Short && p.oneWord().IsOrdinary()
}

// isCapitalByPlace reports whether the name looks like an ordinary word here: it is capitalised only where any
// word would be, such as at the start of a sentence, and is in lower case elsewhere.
func (p *Stats) isCapitalByPlace() bool {
	isSure := func(m extract.Mention) bool {
		return m.IsOwn() && m.IsName() && m.Doubt&(names.Unsure|names.Lowercase) == 0
	}
	return p.best.Doubt&names.Unsure != 0 && p.Facts.UsedAsWord() && p.oneWord().Lowercase > 0 &&
		!slices.ContainsFunc(p.Facts.Mentions, isSure)
}

func (p *Stats) isPart() bool {
	return p.best.Form == names.Part || p.best.Form == names.Nickname
}

func (p *Stats) isSurnameOnly() bool { return p.best.Form == names.Surname && p.own > 0 }

// isFullPersonalName reports whether a person is named by more than one word.
func (p *Stats) isFullPersonalName() bool { return p.Facts.Person && len(p.name) > 1 }

// bearers measures how common a surname is: it is the log of the number of people in the lexicon who have it.
func (p *Stats) bearers() float64 {
	if len(p.name) == 0 {
		return 0
	}
	return arith.LogCount(int(p.name[len(p.name)-1].Bearers))
}

// Agreement is the document's similarity to the profile, scaled down for a common name or a short profile. An
// entity with a rare name is seldom in the news, so any page that is really about it is of use to its article.
func (p *Stats) Agreement() float64 {
	// The rarities of the name's words are summed. The name starts to count as rare at rareFrom, and counts fully at rareAt.
	const rareFrom, rareAt, ceiling = 7, 11, 0.6
	var rarity float64
	for _, word := range p.name {
		rarity += float64(word.Rarity())
	}
	rare := min(max(rarity-rareFrom, 0)/(rareAt-rareFrom), 1)
	return rare * p.evidence * p.evidence * min(max(p.whole.Overall(), 0), ceiling)
}

// nearestNamesake returns the namesake whose description is most like the
// document, and by how much it beats the entity's own first sentence.
func (p *Stats) nearestNamesake() (index int, margin float64) {
	for i := 1; i < len(p.lines); i++ {
		if by := p.lines[i].Overall() - p.lines[0].Overall(); by > margin {
			index, margin = i-1, by
		}
	}
	return index, margin
}

// input is one input of the identity model. Stored models refer to it by name, so its definition must
// never change once released.
type input struct {
	name, meaning string
	// objection says in plain words why the feature counts against the entity. The
	// effects of features with the same text are summed.
	objection func(*Stats) string
	value     func(*Stats) float64
}

func says(text string) func(*Stats) string {
	return func(*Stats) string { return text }
}

func unlikeProfile(p *Stats) string {
	if p.Profile.Total < extract.DescribedWords && p.Profile.Qualifier != "" {
		return fmt.Sprintf("little in it suggests %q", p.Profile.Qualifier)
	}
	if p.Profile.Total == 0 {
		return "there is no profile to compare it with"
	}
	return "little around the name agrees with the profile"
}

func namesAnother(p *Stats) string {
	if around := p.Facts.Surroundings; around != nil && around.Other != "" {
		return fmt.Sprintf("the name is that of %q here", around.Other)
	}
	return "the text gives the name to someone or something else"
}

func likeNamesake(p *Stats) string {
	index, margin := p.nearestNamesake()
	if margin == 0 {
		return ""
	}
	return fmt.Sprintf("it is closer to the namesake %q", p.Profile.Namesakes[index])
}

var (
	ordinaryWord = says("the name is an ordinary word too")
	onlySurname  = says("only the surname appears")
	shortForm    = says("only a short form of the name appears")
	sharedName   = says("others have this name too")
)

var inputs = []input{
	{"constant", "1", nil,
		func(*Stats) float64 { return 1 }},

	{"words", "root of the cosine of the words near the name, in the document and in the profile", unlikeProfile,
		func(p *Stats) float64 { return p.whole.Words }},
	{"names", "`words`, over proper nouns only", unlikeProfile,
		func(p *Stats) float64 { return p.whole.Names }},
	{"topics", "cosine of the topic vectors of the document and the profile", unlikeProfile,
		func(p *Stats) float64 { return p.whole.Topics }},
	{"evidence", "0 without a profile, and near 1 if it is long enough for a low similarity to count", unlikeProfile,
		func(p *Stats) float64 { return p.evidence }},
	{"namesake", "how much closer the document is to a listed namesake than to the profile's first sentence", likeNamesake,
		func(p *Stats) float64 {
			_, margin := p.nearestNamesake()
			return margin
		}},
	{"namesake_overlap", "`namesake` times the similarity to the profile, which is high for a namesake in the same trade", likeNamesake,
		func(p *Stats) float64 {
			_, margin := p.nearestNamesake()
			return margin * max(p.whole.Overall(), 0)
		}},
	{"links", "log of the article's links, up to 300", nil,
		(*Stats).links},
	{"qualified", "1 if the title has a qualifier, and the mention is no short form, `part` or person's full name", unlikeProfile,
		func(p *Stats) float64 {
			return arith.Flag(p.Profile.Qualifier != "" && !p.isFullPersonalName() && !p.isPart() && !p.best.Short)
		}},
	{"only_qualifier", "1 if a qualifier in brackets is all that is known", unlikeProfile,
		func(p *Stats) float64 {
			return arith.Flag(p.Profile.Qualifier != "" && strings.HasSuffix(p.Profile.Entity.Name, ")")) * (1 - p.Profile.Evidence)
		}},

	{"person_words", "`words`, for a person who is named in full", unlikeProfile,
		func(p *Stats) float64 { return p.personal(p.whole.Words) }},
	{"person_topics", "`topics`, for a person who is named in full", unlikeProfile,
		func(p *Stats) float64 { return p.personal(p.whole.Topics) }},
	{"person_evidence", "`evidence`, for a person who is named in full", unlikeProfile,
		func(p *Stats) float64 { return p.personal(p.evidence) }},
	{"person_length", "`person_evidence` times the log of the document's length, as long texts are similar by chance", unlikeProfile,
		func(p *Stats) float64 {
			return p.personal(p.evidence * math.Log(max(float64(len(p.doc.Terms))/typicalTerms, 1)))
		}},
	{"person_primary", "`person_evidence`, for an encyclopedia's article whose title needs no qualifier", nil,
		func(p *Stats) float64 { return p.personal(p.evidence) * arith.Flag(p.isPrimary()) }},
	{"person_links", "`person_evidence` times `links`", nil,
		func(p *Stats) float64 { return p.personal(p.evidence) * p.links() }},
	{"common_name", "`person_evidence` times the log of the surname's bearers, unless `person_primary` applies", sharedName,
		func(p *Stats) float64 { return p.personal(p.evidence) * p.bearers() * arith.Flag(!p.isPrimary()) }},

	{"surname", "1 if the surest mention is a surname", onlySurname,
		func(p *Stats) float64 { return arith.Flag(p.isSurnameOnly()) }},
	{"common_surname", "`surname` times the log of its bearers", onlySurname,
		func(p *Stats) float64 { return arith.Flag(p.isSurnameOnly()) * p.bearers() }},
	{"titled_surname", "`surname`, after a title such as President or Mrs", onlySurname,
		func(p *Stats) float64 { return arith.Flag(p.isSurnameOnly() && p.best.Grammar&extract.Titled != 0) }},
	{"known_surname", "`surname` times `links`", nil,
		func(p *Stats) float64 { return arith.Flag(p.isSurnameOnly()) * p.links() }},
	{"only_surname", "`surname`, without a profile", onlySurname,
		func(p *Stats) float64 { return arith.Flag(p.isSurnameOnly()) * (1 - p.Profile.Evidence) }},
	{"short", "for a one-word everyday name, how much it is an ordinary word, a surname or a place too", shortForm,
		func(p *Stats) float64 { return arith.Flag(p.best.Short) * p.oneWord().Ambiguity() }},
	{"short_teaser", "`short`, in a headline or teaser, which has few words to share with the profile", nil,
		func(p *Stats) float64 {
			const usualTerms = 25
			return arith.Flag(p.best.Short && p.own > 0) * p.oneWord().Ambiguity() * p.evidence * math.Exp(-float64(len(p.doc.Terms))/usualTerms)
		}},
	{"derived", "1 for an adjective, a plural or initials", says("only an adjective or initials appear"),
		func(p *Stats) float64 { return arith.Flag(p.best.Form == names.Derived && !p.best.Short) }},
	{"part", "1 for a nickname or a part of the name", says("only a nickname or a part of the name appears"),
		func(p *Stats) float64 { return arith.Flag(p.isPart()) }},
	{"ordinary", "the share of a one-word name's uses in the lexicon that have no capital", ordinaryWord,
		func(p *Stats) float64 {
			return float64(p.oneWord().Lowercase) / math.MaxUint8 * arith.Flag(!p.isConcept())
		}},
	{"as_word", "1 if only its place gives it a capital, and the text has it in lower case too", ordinaryWord,
		func(p *Stats) float64 { return arith.Flag(p.isCapitalByPlace() && !p.isConcept()) }},
	{"lowercase", "1 if it is only written without its capitals", says("the name is written without its capitals"),
		func(p *Stats) float64 { return arith.Flag(p.best.Doubt&names.Lowercase != 0 && !p.isConcept()) }},
	{"inside", "1 if it only stands inside a longer name, and is not a person's full name", says("the name is part of a longer one"),
		func(p *Stats) float64 {
			return arith.Flag(p.best.Doubt&names.Inside != 0 && p.own > 0 && !p.isFullPersonalName())
		}},
	{"others", "the share of the mentions that the text gives to another, unless it has a person's full name", namesAnother,
		func(p *Stats) float64 {
			return arith.Share(p.others, p.others+p.own) * arith.Flag(!p.isFullPersonalName())
		}},
	{"only_others", "1 if every mention means something else", namesAnother,
		func(p *Stats) float64 { return arith.Flag(p.own == 0) }},
	{"only_others_bare", "`only_others`, without a profile", namesAnother,
		func(p *Stats) float64 { return arith.Flag(p.own == 0) * (1 - p.Profile.Evidence) }},
}

const (
	typicalTerms = 150 // distinct words in a news story of usual length
	mostLinks    = 300 // more links than this do not make an entity better known
)

func (p *Stats) values(inputs []input) []float64 {
	return p.appendValues(make([]float64, 0, len(inputs)), inputs)
}

func (p *Stats) appendValues(values []float64, inputs []input) []float64 {
	for i := range inputs {
		values = append(values, inputs[i].value(p))
	}
	return values
}
