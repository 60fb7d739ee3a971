// Package features describes an entity-document pair as numbers.
//
// A [Set], which was learned from training judgments, turns a [Pair] into a vector. The pair has what the earlier steps
// recorded: the facts of the document, the entity's profile, and statistics from the entity's earlier documents. The
// features are listed in table.go.
package features

import (
	"math"

	"github.com/citestream/citestream/internal/extract"
	"github.com/citestream/citestream/internal/names"
	"github.com/citestream/citestream/internal/plumbing/arith"
	"github.com/citestream/citestream/internal/vital"
)

// Family is a group of features that draw on the same evidence.
type Family string

// The families.
const (
	DocumentFamily Family = "document"
	Mentions       Family = "mentions"
	Position       Family = "position"
	Related        Family = "related"
	Similarity     Family = "profile"
	RivalNames     Family = "rivals"
	Burst          Family = "burst"
	Novelty        Family = "novelty"
	Citations      Family = "citations"
	// Event is what the document reports of the entity, by the word model of internal/vital.
	Event Family = "event"
	// Transformer is the same by its transformer. That is slow, so it is not among Families, and is used on request.
	Transformer Family = "transformer"
	// Words and Adaptation have no features of their own. They switch on groups of the word model's inputs: words
	// shared by all entities of a type, and words learned for each entity.
	Words      Family = "words"
	Adaptation Family = "adaptation"
)

// Families lists the families but for Transformer and Own. A model has those that are not Optional by default.
func Families() []Family {
	return []Family{DocumentFamily, Mentions, Position, Related, Similarity, RivalNames, Burst, Novelty, Citations, Event, Words, Adaptation}
}

// Optional lists the families that a model has only on request, or if it refines another. They are slow, and gain nothing
// on the benchmarks in docs/quality.md.
func Optional() []Family { return []Family{Novelty} }

// definition describes one number that is computed for a pair. Stored models refer to it by name, so its definition
// must never change once released.
type definition struct {
	Name    string
	Family  Family
	Meaning string
	explanation
	value func(*pairStats) float64
}

const identityName = "identity"

// table defines the built-in features. Each entry has a name, a family, a definition for the manual, the phrases
// that explain a high and a low value, and the function that computes it.
var table = []definition{
	{"length", DocumentFamily, "log of the body's words",
		explanation{},
		func(p *pairStats) float64 { return arith.LogCount(p.Words) }},
	{"has_title", DocumentFamily, "1 if there is a title",
		either("", "the story has no headline"),
		func(p *pairStats) float64 { return arith.Flag(p.TitleWords > 0) }},

	{"mentions", Mentions, "log of the mentions that are not a namesake's",
		helps("the name comes up often", "the name seldom comes up"),
		func(p *pairStats) float64 { return arith.LogCount(len(p.own)) }},
	{"full_names", Mentions, "log of those by the full name",
		helps("the full name is repeated", "the full name is rare or absent"),
		func(p *pairStats) float64 { return arith.LogCount(p.withForm(names.FullName)) }},
	{"aliases", Mentions, "log of those by an alias or a derived form",
		helps("it uses another of the names", ""),
		func(p *pairStats) float64 { return arith.LogCount(p.withForm(names.Alias) + p.withForm(names.Derived)) }},
	{"partial_names", Mentions, "log of those by a surname or another part of the name",
		helps("it uses a short form of the name", ""),
		func(p *pairStats) float64 {
			return arith.LogCount(p.withForm(names.Surname) + p.withForm(names.Part) +
				p.withForm(names.Echo) + p.withForm(names.Nickname))
		}},
	{"in_title", Mentions, "1 if the title names it",
		helps("the name is in the headline", "the name is not in the headline").given(aTitle),
		func(p *pairStats) float64 { return arith.Flag(p.inSentence(0) > 0) }},
	{"in_lead", Mentions, "1 if the first sentence names it",
		helps("the name is in the first sentence", "the name is not in the first sentence").given(aBody),
		func(p *pairStats) float64 { return arith.Flag(p.inSentence(1) > 0) }},
	{"sentences", Mentions, "share of the sentences that name it",
		helps("many sentences have the name", "few sentences have the name").given(aBody),
		func(p *pairStats) float64 { return arith.Share(p.sentencesNaming(), p.Sentences) }},
	{"inside_names", Mentions, "share of the mentions that are inside a longer name",
		hurts("the name is part of a longer one", ""),
		func(p *pairStats) float64 {
			return arith.Share(p.mentions(func(m extract.Mention) bool { return m.Doubt&names.Inside != 0 }), len(p.own))
		}},
	{identityName, Mentions, "how sure it is that the name means this entity",
		helps("", "the name may mean someone or something else"),
		func(p *pairStats) float64 { return p.identity.Chance }},
	{"agreement", Mentions, "for a rare name, how well the words around it agree with a full profile",
		helps("what it says fits the article", "").given(aProfile),
		func(p *pairStats) float64 { return p.identityStats.Agreement() }},
	{"stand_ins", Mentions, "log of the mentions of people who stand for it",
		helps("it names the organisation's people", ""),
		func(p *pairStats) float64 { return arith.LogCount(p.withForm(names.StandIn)) }},
	{"title_weight", Mentions, "the greatest rarity of a word of its names in the title",
		helps("the headline has the name or a part of it", "").given(aTitle),
		func(p *pairStats) float64 { return p.titleWeight }},
	{"person", Mentions, "1 for a person",
		explanation{},
		func(p *pairStats) float64 { return arith.Flag(p.Facts.Person) }},

	{"first", Position, "log of the words before the body's first mention",
		hurts("the name first comes late", "the name comes early").given(aBodyMention),
		func(p *pairStats) float64 { return arith.LogCount(p.first().Word) }},
	{"first_share", Position, "those words as a share of the body",
		hurts("the name comes only towards the end", "the name is near the start").given(aBodyMention),
		func(p *pairStats) float64 { return arith.Share(p.first().Word, p.Words) }},
	{"last_share", Position, "share of the body before the last mention",
		helps("the name still comes up near the end", "the name is dropped after the opening").given(aBodyMention),
		func(p *pairStats) float64 { return arith.Share(p.last().Word, p.Words) }},
	{"spread", Position, "share of the body between the first and the last mention",
		helps("the name runs through the story", "the name is in one place only").given(aBodyMention),
		func(p *pairStats) float64 { return arith.Share(p.last().Word-p.first().Word, p.Words) }},
	{"opens_title", Position, "1 if the title starts with it",
		helps("the headline starts with the name", ""),
		func(p *pairStats) float64 {
			return arith.Flag(len(p.own) > 0 && p.own[0].Sentence == 0 && int(p.own[0].Word) == -p.TitleWords)
		}},
	{"subject", Position, "log of the mentions that open a sentence, but for names and titles",
		helps("the name is the subject of sentences", "the name is not the subject of a sentence").given(aBodyMention),
		func(p *pairStats) float64 { return arith.LogCount(p.withGrammar(extract.AsSubject)) }},
	{"setting", Position, "share of the mentions that follow a preposition",
		hurts(`the name follows words like "in" and "to"`, ""),
		func(p *pairStats) float64 { return arith.Share(p.withGrammar(extract.AfterPreposition), len(p.own)) }},
	{"byline", Position, "1 if it stands in capitals before the first sentence",
		either("the name is in the byline", ""),
		func(p *pairStats) float64 { return arith.Flag(p.withGrammar(extract.InByline) > 0) }},

	{"linked", Related, "log of the profile's linked titles that occur",
		helps("it has names that the article links to", "it has few names that the article links to").given(aProfile),
		func(p *pairStats) float64 { return arith.LogCount(p.Facts.Linked) }},
	{"known_names", Related, "share of the document's proper nouns that the profile has",
		helps("it shares names with the article", "its other names are not in the article").given(aProfile),
		func(p *pairStats) float64 { return p.names }},
	{"known_opening", Related, "how much the profile uses the words before the first sentence",
		helps("the byline has a name from the article", "").given(aProfile),
		func(p *pairStats) float64 { return p.opening }},

	{"cosine", Similarity, "root of the tf-idf cosine to the profile",
		helps("it is on the article's subject", "it is far from the article's subject").given(aProfile),
		func(p *pairStats) float64 { return math.Sqrt(p.cosine) }},
	{"jaccard", Similarity, "root of the Jaccard similarity of the two vocabularies",
		helps("it shares many words with the article", "it shares few words with the article").given(aProfile),
		func(p *pairStats) float64 { return math.Sqrt(p.jaccard) }},
	{"divergence", Similarity, "KL divergence from the background, less that from the smoothed profile",
		helps("it is worded like the article", "it is worded unlike the article").given(aProfile),
		(*pairStats).divergence},
	{"profile_length", Similarity, "log of the profile's words, which puts the similarities in scale",
		explanation{},
		func(p *pairStats) float64 { return arith.LogCount(p.Profile.Total) }},

	{"name_share", RivalNames, "its share of all mentions of names",
		helps("the name dominates the story", "other names dominate the story"),
		func(p *pairStats) float64 { return arith.Share(len(p.own), len(p.own)+p.Facts.Rivals.Mentions) }},
	{"rivals", RivalNames, "log of the other names",
		hurts("many others are named", "few others are named"),
		func(p *pairStats) float64 { return arith.LogCount(p.Facts.Rivals.Distinct) }},
	{"title_rivals", RivalNames, "log of the other names in the title",
		hurts("the headline names others", "the headline names nobody else").given(aTitle),
		func(p *pairStats) float64 { return arith.LogCount(p.Facts.Rivals.InTitle) }},
	{"rivals_before", RivalNames, "log of the names before its first mention",
		hurts("others are named first", "the name is among the first").given(aBodyMention),
		func(p *pairStats) float64 { return arith.LogCount(p.Facts.Rivals.Before) }},
	{"rivals_beside", RivalNames, "log of the other names in its first sentence",
		hurts("the name shares its sentence with others", "the name has its sentence to itself").given(aBodyMention),
		func(p *pairStats) float64 { return arith.LogCount(p.Facts.Rivals.Beside) }},
	{"listed", RivalNames, "share of the mentions that are in a list of names",
		hurts("the name is one of a list", ""),
		func(p *pairStats) float64 { return arith.Share(p.withGrammar(extract.Listed), len(p.own)) }},

	{"burst", Burst, "log of its documents in the last 24 hours over its usual day's",
		helps("the name is in the news more than usual", "the name is in the news less than usual"),
		func(p *pairStats) float64 { return arith.LogCount(p.Past.LastDay) - math.Log1p(p.Past.DailyRate()) }},
	{"rate", Burst, "log of its usual documents a day",
		either("the name is often in the news", "the name is seldom in the news"),
		func(p *pairStats) float64 { return math.Log1p(p.Past.DailyRate()) }},
	{"last_day", Burst, "log of its documents in the last 24 hours",
		helps("the name is much in the news today", ""),
		func(p *pairStats) float64 { return arith.LogCount(p.Past.LastDay) }},
	{"background", Burst, "log of its documents from 90 to 3 days ago",
		hurts("the name is often in the news, and its article records only the biggest events", ""),
		func(p *pairStats) float64 { return arith.LogCount(p.Past.Background) }},

	{"likeness", Novelty, "root of the greatest share of word pairs in common with one of its recent documents",
		either("it resembles a recent story", "it is unlike recent stories"),
		func(p *pairStats) float64 { return math.Sqrt(p.Past.Likeness) }},
	{"story_age", Novelty, "log of the hours since this story first appeared",
		either("the story has appeared before", ""),
		func(p *pairStats) float64 { return math.Log1p(p.Past.StoryHours) }},
	{"resemblance", Novelty, "the greatest cosine of its headline and opening to those of an earlier document",
		helps("other stories report the same", ""),
		func(p *pairStats) float64 { return p.Past.Resemblance }},

	{"like_cited", Citations, "root of the cosine to its earlier documents that were judged central",
		helps("it resembles stories judged Central", "it is unlike the stories judged Central").given(judgments),
		func(p *pairStats) float64 { return math.Sqrt(p.cited) }},
	{"like_rejected", Citations, "root of the cosine to those judged neutral or garbage",
		hurts("it resembles rejected stories", "it is unlike the rejected stories").given(judgments),
		func(p *pairStats) float64 { return math.Sqrt(p.rejected) }},

	{"event_odds", Event, "log odds of a lasting development, by the words of the headline and the opening",
		partOfReading,
		func(p *pairStats) float64 { return float64(p.skimmed().Odds) }},
	{"rumour", Event, "root of the chance, by those words, that it says only what may happen",
		partOfReading,
		func(p *pairStats) float64 { return math.Sqrt(p.skimmed().Chance(vital.Rumour)) }},
	{"opinion", Event, "the same, that it is comment or a reaction",
		partOfReading,
		func(p *pairStats) float64 { return math.Sqrt(p.skimmed().Chance(vital.Opinion)) }},
	{"passing", Event, "the same, that it is about something else",
		partOfReading,
		func(p *pairStats) float64 { return math.Sqrt(p.skimmed().Chance(vital.Passing)) }},

	{"read_odds", Transformer, "`event_odds` by the transformer, unless the words have dismissed the document",
		partOfReading,
		func(p *pairStats) float64 { return float64(p.read().Odds) }},
	{"read_rumour", Transformer, "`rumour`, likewise",
		partOfReading,
		func(p *pairStats) float64 { return math.Sqrt(p.read().Chance(vital.Rumour)) }},
	{"read_opinion", Transformer, "`opinion`, likewise",
		partOfReading,
		func(p *pairStats) float64 { return math.Sqrt(p.read().Chance(vital.Opinion)) }},
	{"read_passing", Transformer, "`passing`, likewise",
		partOfReading,
		func(p *pairStats) float64 { return math.Sqrt(p.read().Chance(vital.Passing)) }},
}
