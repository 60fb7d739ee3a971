package identity

import (
	"hash/crc32"
	"slices"

	"github.com/citestream/citestream/internal/extract"
	"github.com/citestream/citestream/internal/names"
	"github.com/citestream/citestream/internal/plumbing/arith"
)

// These index the inputs by which a user's judgments shift the log odds that a name means the entity.
//
// TREC's garbage includes spam and lists of links, and people give it to passing mentions too. Those resemble the
// entity's true stories. So mere likeness to one rejected document lowers nothing: each input that does needs a sign that
// both are about one namesake.
const (
	// missedStory grows when the document resembles an accepted one that the model had wrongly doubted. missedBareStory
	// is the same for an entity without a profile.
	missedStory = iota
	missedBareStory
	// acceptedMargin is how much more the document resembles an accepted one than it does the profile or any rejected one.
	acceptedMargin
	// nearer is the document's similarity to the nearest accepted one minus that to the nearest rejected one. It is 0 unless
	// the entity has both, and a profile.
	nearer
	// otherSubject grows when a rejected document is unlike the profile, and this one shares more with it, in words that
	// the profile lacks, than it shares with the profile or any accepted document.
	otherSubject
	// twoRejected is how much more the document resembles each of two rejected ones than it does the profile or any
	// accepted one. It is 0 until there are leastAccepted of those.
	twoRejected
	// sameLongerName is 1 if the document has the name only inside the same longer name as a rejected one, such as
	// "Celtic League", and no accepted one has.
	sameLongerName
	evidenceInputs
)

// evidence holds those inputs, or their weights.
type evidence [evidenceInputs]float64

const (
	// chanceSimilarity is the similarity that two pages reach by chance. Most pages about different people of one name
	// stay below it.
	chanceSimilarity = 0.3
	// A rejected document starts to count as unlike the profile at a similarity of likeProfile, and does so fully at
	// unlikeProfileAt.
	likeProfile, unlikeProfileAt = 0.6, 0.4
	// Likeness of words is weak evidence, so it cannot overrule a model that is sure: this is the most by which each rejected
	// document lowers the log odds through otherSubject and through twoRejected, and all together through nearer.
	mostPerRejected = 0.6
	// leastAccepted is how many accepted documents show well enough what the entity's own stories are like.
	leastAccepted = 2
	// A document whose similarity in words to a rejected one is above copyFrom is a copy of it. Its log odds fall, by
	// as much as copyShift at copyAt.
	copyFrom, copyAt, copyShift = 0.87, 0.93, -14
)

// ramp rises from 0 at from to 1 at to.
func ramp(x, from, to float64) float64 { return min(max((x-from)/(to-from), 0), 1) }

// unlikeness says how far a document is from a profile that is long enough to tell, from 0 to 1. It is 0 for a passing
// mention, whose words describe the story's subject rather than the bearer of the name.
func (p *Stats) unlikeness() float64 {
	const passingMentions = 2
	inPassing := p.own <= passingMentions && p.Facts.Mentions[0].Sentence > 0
	if inPassing || p.Profile.Total < extract.DescribedWords {
		return 0
	}
	return ramp(p.whole.Overall(), likeProfile, unlikeProfileAt)
}

// neighbours returns the proper nouns that touch the name and are not in the profile, if the name stands only inside a
// longer one.
func (p *Stats) neighbours() (hashes []uint32) {
	if p.best.Doubt&names.Inside == 0 {
		return nil
	}
	for i, term := range p.Facts.Document.Terms {
		if term.Is(extract.Proper) && p.Known[i] == 0 && p.Facts.Touches(term) {
			hashes = append(hashes, term.Hash())
		}
	}
	return hashes
}

// digest is the same for documents that have the same words. It finds the copies of a document that is too long for its
// kept terms to do so.
func (p *Stats) digest() uint32 { return crc32.ChecksumIEEE(p.Facts.Document.Fingerprint) }

// nearest is the accepted, or the rejected, document that is most similar to the one being scored.
type nearest struct {
	*judgedDocument
	similarity float64
}

// nearestOf returns the most similar accepted and rejected documents, and the similarity of the second rejected one.
func (d *judgedDocuments) nearestOf(similarities []extract.Similarity) (accepted, rejected nearest, second float64) {
	for i, s := range similarities {
		best := &accepted
		if !d.list[i].Right {
			best, second = &rejected, max(second, min(s.Overall(), rejected.similarity))
		}
		if best.judgedDocument == nil || s.Overall() > best.similarity {
			*best = nearest{&d.list[i], s.Overall()}
		}
	}
	return accepted, rejected, second
}

// findings are what a comparison with the judged documents shows.
type findings struct {
	inputs evidence
	// others and alike count the rejected documents that support otherSubject and twoRejected.
	others, alike float64
	// title is that of the most similar rejected document.
	title string
	// copied says how surely the document is a copy of a rejected one.
	copied float64
}

// shift returns the change of the document's log odds.
func (f *findings) shift(weights *evidence) (shift float64) {
	for i, input := range f.inputs {
		switch i {
		case otherSubject:
			shift += max(weights[i]*input, -mostPerRejected*f.others)
		case nearer:
			shift += max(weights[i]*input, -mostPerRejected)
		case twoRejected:
			shift += max(weights[i]*input, -mostPerRejected*f.alike)
		default:
			shift += weights[i] * input
		}
	}
	return shift + f.copied*copyShift
}

// weigh compares a document with its entity's judged ones.
func (d *judgedDocuments) weigh(p *Stats) (found findings) {
	inputs := &found.inputs
	similarities := d.index.CompareBy(p.doc, p.doc.Terms)
	accepted, rejected, second := d.nearestOf(similarities)
	known := max(p.whole.Overall(), chanceSimilarity)
	if accepted.judgedDocument != nil {
		missed := max(accepted.similarity-max(rejected.similarity, chanceSimilarity), 0) * max(1-accepted.Odds, 0)
		inputs[missedStory], inputs[missedBareStory] = missed*p.Profile.Evidence, missed*(1-p.Profile.Evidence)
		inputs[acceptedMargin] = max(accepted.similarity-max(known, rejected.similarity), 0) * p.Profile.Evidence
	}
	if rejected.judgedDocument == nil {
		return found
	}
	if accepted.judgedDocument != nil {
		inputs[nearer] = (accepted.similarity - rejected.similarity) * p.Profile.Evidence
	}
	known = max(known, accepted.similarity)
	unknown := slices.DeleteFunc(slices.Clone(p.doc.Terms), func(term extract.DescribedTerm) bool {
		_, inProfile := p.Profile.Known.Get(term.Hash)
		return inProfile
	})
	neighbours, digest, vouched, acceptedCount := p.neighbours(), p.digest(), false, 0
	for i, s := range d.index.CompareBy(p.doc, unknown) {
		judged := &d.list[i]
		sameName := slices.ContainsFunc(neighbours, func(hash uint32) bool { return slices.Contains(judged.Neighbours, hash) })
		if judged.Right {
			vouched = vouched || sameName
			acceptedCount++
			continue
		}
		s.Topics = 0
		if margin := s.Overall() - known; margin > 0 {
			inputs[otherSubject] = max(inputs[otherSubject], judged.Unlikeness*margin)
			found.others += judged.Unlikeness
		}
		if similarities[i].Overall() >= accepted.similarity {
			found.copied = max(found.copied, ramp(similarities[i].Words, copyFrom, copyAt), arith.Flag(judged.Digest == digest))
		}
		if sameName {
			inputs[sameLongerName] = 1
		}
		if similarities[i].Overall() > known {
			found.alike++
		}
	}
	if acceptedCount >= leastAccepted {
		inputs[twoRejected] = max(second-known, 0)
	}
	if vouched {
		inputs[sameLongerName] = 0
	}
	found.title = rejected.Title
	return found
}
