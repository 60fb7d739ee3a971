package main

import (
	"context"
	"errors"
	"slices"
	"strings"

	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"

	"github.com/citestream/citestream/claims"
)

// examples returns the training cases of each fold.
func (d *dataset) examples(ctx context.Context, encoder claims.Encoder) (*[folds]claims.Examples, error) {
	checker, examples := &claims.Checker{Encoder: encoder}, new([folds]claims.Examples)
	for _, c := range d.claims {
		if err := d.addClaim(ctx, checker, c, &examples[c.fold]); err != nil {
			return nil, err
		}
	}
	for _, r := range d.removals {
		article, err := checker.Article(ctx, r.rest)
		if err != nil {
			return nil, err
		}
		if r.remains() {
			continue
		}
		e := &examples[r.fold]
		// These cases also teach how similar a whole article can be to a sentence that it does not
		// have.
		if err := errors.Join(e.AddSection(ctx, article, r.sentence, r.heading), e.AddTold(ctx, article, r.sentence, false)); err != nil {
			return nil, err
		}
	}
	return examples, nil
}

// articles returns three versions of the claim's entity: as the data set has it, with the passage
// that precedes the claim, and with that passage and the claim.
func (c citedClaim) articles(ctx context.Context, checker *claims.Checker) (given, before, after *claims.Article, err error) {
	given, givenErr := checker.Article(ctx, c.entity)
	before, beforeErr := checker.Article(ctx, c.with(c.Before))
	after, afterErr := checker.Article(ctx, c.with(c.Before+" "+c.Claim))
	return given, before, after, errors.Join(givenErr, beforeErr, afterErr)
}

func (d *dataset) addClaim(ctx context.Context, checker *claims.Checker, c citedClaim, e *claims.Examples) error {
	given, before, after, err := c.articles(ctx, checker)
	if err != nil {
		return err
	}
	if c.citation().Supported {
		if c.candidate != nil {
			e.AddStory(given, c.candidate.Story(), c.citation())
		}
		err = errors.Join(e.AddTold(ctx, before, c.closestMarked(), false), e.AddTold(ctx, after, c.closestMarked(), true))
	}
	return errors.Join(err, e.AddCitation(ctx, given, d.corpus, c.citation()))
}

// fitWithout fits the cases of all folds but one.
func fitWithout(examples *[folds]claims.Examples, heldOut int) (*claims.Weights, error) {
	var training claims.Examples
	for fold := range examples {
		if fold != heldOut {
			training.Join(&examples[fold])
		}
	}
	return training.Fit()
}

// A share counts successes.
type share struct{ right, of int }

func (s *share) add(right bool) {
	s.of++
	if right {
		s.right++
	}
}

func (s share) value() float64 { return float64(s.right) / float64(s.of) }

// A ranking holds scores of positives and negatives.
type ranking struct {
	scores   []float64
	positive []bool
}

func (r *ranking) add(score int, positive bool) {
	r.scores, r.positive = append(r.scores, float64(score)), append(r.positive, positive)
}

// value is the area under the ROC curve. A tie counts half.
func (r ranking) value() float64 {
	scores, positive := slices.Clone(r.scores), slices.Clone(r.positive)
	stat.SortWeightedLabeled(scores, positive, nil)
	hits, falseAlarms, _ := stat.ROC(nil, scores, positive, nil)
	return integrate.Trapezoidal(falseAlarms, hits)
}

type results struct {
	source, page, section, largest, shown, evidence, toldTruly, toldFalsely share
	sectionOnce                                                             share
	sentences, headlines                                                    suggestions
	told, confidence, partConfidence                                        ranking
}

// crossValidate answers each article's cases with weights that were fitted on the other folds' articles.
func (d *dataset) crossValidate(ctx context.Context, encoder claims.Encoder, examples *[folds]claims.Examples) (*results, error) {
	r := &results{}
	var checkers [folds]claims.Checker
	for fold := range checkers {
		weights, err := fitWithout(examples, fold)
		if err != nil {
			return nil, err
		}
		checkers[fold].Encoder, checkers[fold].Weights = encoder, weights
	}
	for _, c := range d.claims {
		given, before, after, err := c.articles(ctx, &checkers[c.fold])
		if err != nil {
			return nil, err
		}
		if err := errors.Join(r.trySources(ctx, given, d.corpus, c), r.tryTold(ctx, before, after, c), r.tryStory(ctx, given, c)); err != nil {
			return nil, err
		}
	}
	for _, removed := range d.removals {
		if err := r.trySection(ctx, &checkers[removed.fold], removed); err != nil {
			return nil, err
		}
	}
	for _, h := range d.headlines {
		// No weight is fitted on these, so any fold's will do.
		article, err := checkers[0].Article(ctx, h.rest)
		if err == nil {
			err = r.headlines.try(ctx, article, h.story, h.heading)
		}
		if err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (r *results) trySources(ctx context.Context, article *claims.Article, corpus *claims.Corpus, c citedClaim) error {
	sources, err := article.Sources(ctx, corpus, c.Claim, claims.UsualSources)
	at := slices.IndexFunc(sources, func(s claims.Source) bool { return s.StreamID == c.StreamID })
	if c.citation().Supported {
		r.page.add(at == 0)
		r.source.add(at == 0 && c.citation().Marks(sources[0].Sentence))
	}
	confidence := 0
	if at >= 0 {
		confidence = sources[at].Confidence
	}
	r.partConfidence.add(confidence, c.Label != "not_supported")
	if c.Label != "partially_supported" {
		r.confidence.add(confidence, c.Label == "supported")
	}
	return err
}

func (r *results) tryTold(ctx context.Context, before, after *claims.Article, c citedClaim) error {
	if !c.citation().Supported {
		return nil
	}
	without, errWithout := before.Told(ctx, c.closestMarked())
	with, errWith := after.Told(ctx, c.closestMarked())
	r.told.add(without.Told, false)
	r.told.add(with.Told, true)
	r.toldTruly.add(with.Told > claims.ToldCutoff)
	return errors.Join(errWithout, errWith)
}

// tryStory checks whether the sentence shown for a cited page is one that crowd workers marked. A
// story that adds nothing is a miss.
func (r *results) tryStory(ctx context.Context, article *claims.Article, c citedClaim) error {
	if !c.citation().Supported || c.candidate == nil {
		return nil
	}
	comparison, err := article.Compare(ctx, c.candidate.Story())
	r.shown.add(len(comparison.Adds) > 0 && c.citation().Marks(comparison.Adds[0].Sentence))
	r.evidence.add(c.citation().Marks(strings.Trim(c.candidate.Facts.Evidence.Sentence, "… ")))
	return err
}

func (r *results) trySection(ctx context.Context, checker *claims.Checker, removed removal) error {
	article, err := checker.Article(ctx, removed.rest)
	if err != nil {
		return err
	}
	section, sectionErr := article.Section(ctx, removed.sentence)
	match, toldErr := article.Told(ctx, removed.sentence)
	r.section.add(len(section.Heading) > 0 && section.Heading[0] == removed.heading[0])
	if !removed.remains() {
		r.toldFalsely.add(match.Told > claims.ToldCutoff)
		r.sectionOnce.add(len(section.Heading) > 0 && section.Heading[0] == removed.heading[0])
	}
	if err := r.sentences.try(ctx, article, claims.Story{Sentences: []string{removed.sentence}}, removed.heading[0]); err != nil {
		return err
	}
	sizes, largest := map[string]int{}, ""
	for _, s := range removed.rest.Sections[1:] {
		sizes[s.Heading[0]] += strings.Count(s.Text, "\n\n")
		if sizes[s.Heading[0]] > sizes[largest] {
			largest = s.Heading[0]
		}
	}
	r.largest.add(largest == removed.heading[0])
	return errors.Join(sectionErr, toldErr)
}
