// Package vital reads what a story reports of an entity: what happened, to whom, and whether it has happened yet.
// "Vital" is TREC KBA's word for a story that should change the entity's article.
//
// Two models read an Excerpt, and both give a probability for each Kind. The word model is a linear one over words and
// pairs of words, and takes microseconds. The transformer is more often right and takes milliseconds, so it reads only
// the excerpts that the word model does not dismiss. README.md says how both were trained.
package vital

import "slices"

// Kind says what a story reports of an entity.
type Kind string

// The kinds. The first seven are lasting developments, which an article should record.
const (
	Death   Kind = "death"
	Role    Kind = "role"
	Deal    Kind = "deal"
	Legal   Kind = "legal"
	Honour  Kind = "honour"
	Work    Kind = "work"
	Life    Kind = "life"
	Routine Kind = "routine"
	Rumour  Kind = "rumour"
	Opinion Kind = "opinion"
	Passing Kind = "passing"
	// Other means that the name is someone else's. No model here gives it, since identity decides that.
	Other Kind = "other"
)

// Kinds are the kinds that the models tell apart, in the order of their outputs.
var Kinds = [...]Kind{Death, Role, Deal, Legal, Honour, Work, Life, Routine, Rumour, Opinion, Passing}

// LastingKinds is how many of Kinds are lasting developments.
const LastingKinds = 7

// Lasting reports whether the kind is a confirmed, lasting development.
func (k Kind) Lasting() bool { return slices.Contains(Kinds[:LastingKinds], k) }
