package claims

// This file reads who did what to whom. There is no parser: a clause is a likely verb with the terms on its two sides.

import (
	"slices"
	"strings"

	"github.com/citestream/citestream/internal/text/words"
)

// A token is a word of a sentence with its term.
type token struct {
	term
	words.Word
	lower string
}

// isParty reports whether the token may be the name of one who acts or is acted on.
func (t token) isParty() bool {
	return t.weight > 0 && t.kind <= name && t.Capitalised() && t.Class&words.Opener == 0
}

// A clause is a verb with the terms for who acts, and for who or what is acted on.
type clause struct {
	verb             termID
	agents, patients []token
	// via is the preposition before the patients, as in "lost to", or "".
	via string
	// passive and negated describe the verb. reversible is false if the order of its parties says nothing.
	passive, negated, reversible bool
}

// A reading is a sentence as tokens, and the clauses among them.
type reading struct {
	tokens  []token
	clauses []clause
}

var (
	formsOfBe     = words.Set("is are was were be been being get gets got")
	ownPronouns   = words.Set("he him she her it they them")
	leadsToAnAct  = words.Set("to has have had will would not")
	subordinators = words.Set("that which who whom while after before because although but when")
)

// read finds a sentence's clauses. A pronoun is taken to mean the entity.
func (a *Article) read(text string) reading {
	l := a.language
	t := words.ParsedIn(l.code, text[:min(len(text), MaxSentenceBytes)])
	var r reading
	for i := 0; i < len(t.Words); i++ {
		word, lower := t.Words[i], lowerWord(t, i)
		found, last := l.readTerm(t, i)
		if l.negates(t, i) {
			found = term{negated: true}
		}
		if l.rules == nil && ownPronouns[lower] && word.Case != words.Upper {
			for _, own := range a.title.terms {
				r.tokens = append(r.tokens, token{own, words.Word{Case: words.Capital, Gap: word.Gap}, lower})
				word.Gap = words.Space
			}
			continue
		}
		r.tokens, i = append(r.tokens, token{found, word, lower}), last
	}
	for i := range r.tokens {
		if r.mayBeVerb(l, i) {
			r.clauses = append(r.clauses, r.clauseAt(l, i))
		}
	}
	return r
}

// mayBeVerb reports whether token i is a verb by its ending, by the word before it, or because it stands between two names.
func (r reading) mayBeVerb(l *language, i int) bool {
	t := r.tokens[i]
	if t.weight == 0 || t.kind != plainWord || i == 0 || t.Capitalised() && !t.Unsure || t.Gap == words.Joined ||
		t.Class&words.Particle != 0 {
		return false
	}
	before := r.tokens[i-1]
	if t.Case == words.Lower && l.rules == nil && (strings.HasSuffix(t.lower, "ed") || l.lexicon[t.lower].base != "" ||
		l.isEvent[t.id] && !strings.HasSuffix(t.lower, "ing") || leadsToAnAct[before.lower] || before.negated) {
		return true
	}
	// In a headline every word has a capital, so only a known verb counts there.
	next := slices.IndexFunc(r.tokens[i+1:], func(t token) bool { return t.weight > 0 || t.Class&words.Preposition != 0 })
	return (before.weight > 0 || l.rules != nil) && (t.Case == words.Lower || l.isEvent[t.id]) &&
		(next >= 0 && before.isParty() && r.tokens[i+1+next].isParty() || l.rules != nil && next >= 0 && r.tokens[i+1+next].isParty() ||
			l.rules == nil && strings.HasSuffix(t.lower, "s") && before.isParty())
}

func (r reading) clauseAt(l *language, i int) clause {
	const auxiliaryReach, negationReach = 2, 4
	c := clause{verb: r.tokens[i].id, agents: r.subject(i), reversible: !l.isMutual[r.tokens[i].id]}
	followsBe := false
	for k := max(0, i-negationReach); k < i; k++ {
		c.negated = c.negated || r.tokens[k].negated
		followsBe = followsBe || k >= i-auxiliaryReach && formsOfBe[r.tokens[k].lower] && r.tokens[i-1].lower != "to"
	}
	c.patients, c.via = r.object(i + 1)
	c.passive = followsBe && !strings.HasSuffix(r.tokens[i].lower, "ing") || c.via == "by" && len(c.patients) > 0
	switch agents := r.after("by", i); {
	case c.via == "of" && len(agents) > 0: // "the purchase of A by B"
		c.agents, c.via = agents, ""
	case c.passive:
		c.agents, c.patients, c.via = agents, c.agents, ""
	case c.via == "of": // "B's purchase of A"
		c.via = ""
	case c.via == "with":
		c.reversible = false
	}
	return c
}

// subject returns the terms before the verb at i, back to the start of its clause. It passes over an aside between commas.
func (r reading) subject(i int) (terms []token) {
	const most = 6
	asides := 0
	for k := i - 1; k >= 0 && len(terms) < most; k-- {
		t, parted := r.tokens[k], r.tokens[k+1].Gap >= words.Comma
		if parted && len(terms) == 0 && asides == 0 {
			asides++
			for start := k; start > 0; start-- {
				if r.tokens[start].Gap >= words.Comma {
					k = start - 1
					break
				}
			}
			t = r.tokens[k]
		} else if len(terms) > 0 && (parted || r.endsPhrase(k)) {
			break
		}
		if t.weight > 0 && t.kind <= name {
			terms = append(terms, t)
		}
	}
	return terms
}

// endsPhrase reports whether token i starts another clause. An "and" between two names does not.
func (r reading) endsPhrase(i int) bool {
	joinsNames := i > 0 && i+1 < len(r.tokens) && r.tokens[i-1].isParty() && r.tokens[i+1].isParty()
	return subordinators[r.tokens[i].lower] || r.tokens[i].Class&words.Conjunction != 0 && !joinsNames
}

// object returns the terms of the phrase that starts at token i, and the preposition that opens it, if one does.
func (r reading) object(i int) (terms []token, via string) {
	const most = 5
	for k := i; k < len(r.tokens) && len(terms) < most; k++ {
		switch t := r.tokens[k]; {
		case t.Gap >= words.Dash, t.Gap == words.Comma && (k == i || !t.isParty()), r.endsPhrase(k):
			return terms, via
		case t.Class&words.Preposition != 0 && k == i:
			via = t.lower
		case t.Class&words.Preposition != 0 && (t.lower != "of" || via == "of"), t.kind > name && via == "by":
			return terms, via
		case t.weight > 0 && t.kind <= name:
			terms = append(terms, t)
		}
	}
	return terms, via
}

// after returns the terms that follow the first use of a preposition soon after token i.
func (r reading) after(preposition string, i int) []token {
	const reach = 9
	for k := i + 1; k < min(i+reach, len(r.tokens)); k++ {
		if r.tokens[k].lower == preposition {
			terms, _ := r.object(k)
			return terms
		}
	}
	return nil
}

// ends returns the terms that directly follow each use of a preposition: the two ends of "from 5 to 10".
func (r reading) ends(preposition string) (terms []token) {
	for i, t := range r.tokens {
		for k := i + 1; t.lower == preposition && k < len(r.tokens) && r.tokens[k].Class&words.Preposition == 0; k++ {
			if r.tokens[k].weight > 0 {
				terms = append(terms, r.tokens[k])
				if !r.tokens[k].isParty() {
					break
				}
			}
		}
	}
	return terms
}
