package claims

import "slices"

// A conflict says how surely two sentences with many words in common report different facts.
type conflict uint8

const (
	noConflict conflict = iota
	// possibleConflict is a difference that may be one of wording: "A lost to B" and "B beat A".
	possibleConflict
	// sureConflict is the opposite fact: the parties change places, a change goes the other way, or one denies the other.
	sureConflict
)

// conflict compares the parties, the directions and the negations of two sentences.
func (a *Article) conflict(o overlap) conflict {
	// The entity's own name weighs little, so a short claim may have the same parties and yet a low recall.
	const leastRecall = 0.25
	if o.recall() <= leastRecall || o.claim.text == o.other.text {
		return noConflict
	}
	x, y := a.read(o.claim.text), a.read(o.other.text)
	worst := a.language.directionConflict(x, y, o)
	if crossed(x.ends("from"), x.ends("to"), y.ends("from"), y.ends("to")) {
		return sureConflict
	}
	for _, c := range x.clauses {
		worst = max(worst, a.language.clauseConflict(c, y, o))
	}
	return worst
}

// clauseConflict compares a clause of the claim with the other sentence. It is enough that one clause with the same verb agrees.
func (l *language) clauseConflict(c clause, other reading, o overlap) conflict {
	worst := noConflict
	for _, d := range other.clauses {
		comparable := c.reversible && d.reversible && c.via == d.via
		swapped := comparable && crossed(c.agents, c.patients, d.agents, d.patients)
		if d.verb != c.verb {
			// Other words may tell of the same act, so only names that change places count.
			isRewording := !o.other.has(c.verb) && !o.claim.has(d.verb)
			if swapped && isRewording && crossed(parties(c.agents), parties(c.patients), d.agents, d.patients) {
				worst = max(worst, possibleConflict)
			}
			continue
		}
		sameParties := shares(c.agents, d.agents, nil) || shares(c.patients, d.patients, nil)
		sameAct := shares(c.patients, d.patients, nil) || sameParties && len(c.patients)+len(d.patients) == 0
		switch {
		case swapped, c.negated != d.negated && sameAct:
			worst = sureConflict
		case comparable && !sameParties && !l.isNaming[c.verb] && (changesSide(c, d) || changesSide(d, c)):
			worst = max(worst, possibleConflict)
		case sameParties:
			return noConflict
		}
	}
	return worst
}

// changesSide reports whether a name acts on something in one clause, and is the subject of a passive in the other.
func changesSide(c, d clause) bool {
	if c.passive || !d.passive || c.via != "" || len(c.patients) == 0 {
		return false
	}
	subject := d.patients[:min(1, len(d.patients))]
	return shares(parties(subject), c.agents, slices.Concat(c.patients, d.agents))
}

func parties(tokens []token) []token {
	return slices.DeleteFunc(slices.Clone(tokens), func(t token) bool { return !t.isParty() })
}

// shares reports whether two lists have a term in common that is not among the exceptions.
func shares(a, b, except []token) bool {
	return slices.ContainsFunc(a, func(t token) bool {
		same := func(other token) bool { return other.id == t.id }
		return slices.ContainsFunc(b, same) && !slices.ContainsFunc(except, same)
	})
}

// crossed reports whether the first side of one sentence is the second of the other, and the reverse. A term that is on
// both sides, like "Manchester" when United play City, does not count.
func crossed(firstA, secondA, firstB, secondB []token) bool {
	return shares(firstA, secondB, slices.Concat(secondA, firstB)) && shares(secondA, firstB, slices.Concat(firstA, secondB))
}

// A direction is one side of a group of Language.Opposites. Its opposite differs in the last bit.
type direction uint8

// A change is a word with a direction, and the nearest term that both sentences have, which is usually what changes.
type change struct {
	direction
	of termID
}

func (l *language) changes(r reading, other *statement) (found []change) {
	for i, t := range r.tokens {
		sides := l.directions[t.id]
		if len(sides) == 0 || t.Capitalised() && !t.Unsure {
			continue
		}
		var c change
		for _, k := range []int{i - 1, i - 2, i - 3, i + 1, i + 2, i + 3, i + 4, i - 4} {
			if k >= 0 && k < len(r.tokens) && c.of == 0 && other.has(r.tokens[k].id) {
				c.of = r.tokens[k].id
			}
		}
		for _, c.direction = range sides {
			found = append(found, c)
		}
	}
	return found
}

// directionConflict finds a change or an outcome in the claim that the other sentence gives the other way.
func (l *language) directionConflict(x, y reading, o overlap) conflict {
	worst, ours, theirs := noConflict, l.changes(x, o.other), l.changes(y, o.claim)
	has := func(changes []change, side direction) bool {
		return slices.ContainsFunc(changes, func(c change) bool { return c.direction == side })
	}
	for _, c := range ours {
		switch opposite := c.direction ^ 1; {
		case slices.Contains(theirs, c) || c.of == 0:
		case slices.Contains(theirs, change{opposite, c.of}) && !slices.Contains(ours, change{opposite, c.of}):
			return sureConflict
		case has(theirs, opposite) && !has(theirs, c.direction) && !has(ours, opposite) && o.recall() > contradictingRecall:
			worst = possibleConflict
		}
	}
	if l.rules == nil && (negatedByPrefix(x, o.claim, y) || negatedByPrefix(y, o.other, x)) {
		return sureConflict
	}
	return worst
}

// negatedByPrefix reports whether one sentence has a word such as "illegal", and not the "legal" of the other.
func negatedByPrefix(r reading, own *statement, other reading) bool {
	const shortestWord = 4
	if own.negative {
		return false
	}
	return slices.ContainsFunc(other.tokens, func(plain token) bool {
		return len(plain.lower) >= shortestWord && plain.kind == plainWord && plain.weight > 0 && !own.has(plain.id) &&
			slices.ContainsFunc(r.tokens, func(t token) bool {
				cut := len(t.lower) - len(plain.lower)
				return cut > 0 && t.lower[cut:] == plain.lower && negativePrefixes[t.lower[:cut]]
			})
	})
}
