// Package entities holds the profiles of the watched entities, and loads them from files and wikis.
package entities

import "time"

// Type is the kind of thing that an entity is. It is often unknown, "".
type Type string

// The types of TREC KBA, and places.
const (
	Person       Type = "PER"
	Organisation Type = "ORG"
	Facility     Type = "FAC"
	Location     Type = "LOC"
)

// Entity is a knowledge-base entry. Its JSON form is the JSON Lines format.
type Entity struct {
	// ID identifies the entity. Output files repeat it exactly as it was given.
	ID string `json:"id"`
	// Name may end in a qualifier, as in "Boris Berezovsky (pianist)".
	Name    string   `json:"name"`
	Type    Type     `json:"type,omitempty"`
	Aliases []string `json:"aliases,omitempty"`
	// Language is the ISO 639-1 code of the language of its wiki. A document that
	// does not say which language it is in is read in this one.
	Language string `json:"language,omitempty"`
	// Names maps a language code to the entity's name in that language. Each is matched only in
	// documents in its language.
	Names map[string]string `json:"names_by_language,omitempty"`
	// Nicknames are names that other entities have too, such as "the Reds", so they are weaker evidence than aliases.
	Nicknames []string `json:"nicknames,omitempty"`
	// People are those who represent an organisation in the news: its manager, chief executive or leader.
	People []string `json:"key_people,omitempty"`
	// Namesakes describe the other people or things that have the entity's name.
	Namesakes []Homonym `json:"namesakes,omitempty"`
	// Exclude holds words and phrases that veto a document: one that has any of them is not about this entity.
	Exclude []string `json:"exclude,omitempty"`
	// Text is the article's prose.
	Text string `json:"text,omitempty"`
	// Sections are the same prose under its headings; see Outline.
	Sections []Section `json:"sections,omitempty"`
	// CitationNeeded are the article's sentences that are flagged as lacking a source.
	CitationNeeded []string `json:"citation_needed,omitempty"`
	// Links are the titles that the article links to.
	Links []string `json:"links,omitempty"`
	// Citations are the URLs that the article already cites.
	Citations []string `json:"citations,omitempty"`
	// Article is the URL or title of the entity's wiki page, where neither the id
	// nor the name gives it.
	Article string `json:"article,omitempty"`
	// TrainUntil, if set, is the exclusive end of this entity's own training period.
	TrainUntil time.Time `json:"train_until,omitzero"`
	// TopicSet is the topic_set_id of the TREC topics file that lists it, for the header of a run.
	TopicSet string `json:"topic_set_id,omitempty"`
}
