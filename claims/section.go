package claims

import (
	"context"
	"math"
	"regexp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/logistic"
)

// Section returns the section that a sentence would go in, or is in. That is the
// lead only if the article has nothing else, since a lead sums up the rest.
func (a *Article) Section(ctx context.Context, sentence string) (entities.Section, error) {
	q, err := a.query(ctx, sentence)
	if err != nil {
		return entities.Section{}, err
	}
	section, _ := a.place(q, yearsOf(q.statement), nil)
	return section, nil
}

// sureSection is the least chance of a top heading at which it is suggested. It was chosen on other sentences of the
// benchmark's articles, and on the headlines of the articles that the benchmark leaves out.
const sureSection = 0.8

// place picks the likeliest top heading, and then the likeliest section under it. It also returns the top heading's chance.
// The prior, if not nil, is added to the sections' scores.
func (a *Article) place(q query, years, prior []float64) (entities.Section, float64) {
	if i, found := a.verbatim[q.text]; found {
		return a.sectionAt(a.sectionOf[i]), 1
	}
	choices, rows := a.sectionFeatures(q, years)
	if len(choices) == 0 {
		return a.sectionAt(0), 1
	}
	scores := a.checker.weights().Section.scores(rows)
	if prior != nil {
		floats.Add(scores, prior)
	}
	shares := logistic.Softmax(slices.Clone(scores))
	families := a.familyShares(choices, shares)
	family := slices.Index(families, slices.Max(families))
	best := top(1, len(choices), func(k int) float64 {
		s := &a.sections[choices[k]]
		return indicator(s.family == family) * (1 + shares[k]*s.periodOdds(years))
	})
	if prior != nil {
		// The prior mostly repeats the sentence's own evidence, so their sum would overstate the chance.
		floats.Scale(1/(1+contextWeight), scores)
		families = a.familyShares(choices, logistic.Softmax(scores))
	}
	return a.sectionAt(choices[best[0]]), families[family]
}

func (a *Article) familyShares(choices []int, shares []float64) []float64 {
	families := make([]float64, len(a.sections))
	for k, i := range choices {
		families[a.sections[i].family] += shares[k]
	}
	return families
}

// periodOdds returns a factor for a section whose heading gives a period, such as "2004–10" or "2011–present". It is
// large if the sentence's last year is in that period, and small if not.
func (s *section) periodOdds(years []float64) float64 {
	const odds = 1000.0
	period := yearsOf(s.heading)
	if len(years) == 0 || len(period) == 0 {
		return 1
	}
	from, until := period[0], period[len(period)-1]
	if openPeriod.MatchString(s.heading.text) {
		until = lastYear
	}
	if last := years[len(years)-1]; last >= from && last <= until {
		return odds
	}
	return 1 / odds
}

var openPeriod = regexp.MustCompile(`(?i)\b(?:present|since|onwards?|after|today)\b|\d[–-]\s*(?:\)|$)`)

// sectionAt returns section i, or an empty section if there is none. Its heading is never nil, which
// JSON would write as null.
func (a *Article) sectionAt(i int) entities.Section {
	var s entities.Section
	if i < len(a.sections) {
		s = a.sections[i].Section
	}
	s.Heading = append([]string{}, s.Heading...)
	return s
}

// sectionFeatures returns the sections that have a heading, with the features of each.
func (a *Article) sectionFeatures(q query, years []float64) (choices []int, rows [][]float64) {
	if a.outline.tfidfIndex == nil {
		return nil, nil
	}
	cosines, traits := a.outline.cosines(q.statement), styleOf(q.statement)
	inSection, inFamily := a.likelihoods(q.statement)
	// These two are summed over each family of sections.
	sums, classified := make([]float64, len(a.sections)), make([]float64, len(a.sections))
	for _, s := range a.sections {
		sums[s.family] += floats.Sum(cosines[s.first:s.end])
		classified[s.family] += dot(s.classifier, q.vector)
	}
	for i, s := range a.sections {
		if len(s.Heading) == 0 {
			continue
		}
		family, sum := &a.sections[s.family], floats.Sum(cosines[s.first:s.end])
		inHeading := 0.0
		for _, t := range s.heading.terms {
			if q.has(t.id) {
				inHeading += a.specificity(t.id) * float64(t.weight)
			}
		}
		cued := 0.0
		if len(s.cues) > 0 {
			cued = q.coverage(func(id termID) bool { return s.cues[id] })
		}
		choices = append(choices, i)
		rows = append(rows, []float64{
			math.Log1p(float64(s.end - s.first)),
			math.Log1p(float64(family.familySize)),
			math.Log(float64(family.members)),
			ratio(sum, a.outline.sectionLengths[i]),
			ratio(sums[s.family], a.outline.familyLengths[s.family]),
			inSection[i],
			inFamily[s.family],
			meanOfTopThree(q.lexical[s.first:s.end]),
			inHeading,
			s.heading.coverage(q.has),
			math.Sqrt(cued),
			yearDistance(years, s.years),
			indicator(len(years) > 0) * ratio(float64(len(s.years)), float64(s.end-s.first+len(s.years))),
			s.style.logLikelihood(traits),
			meanOfTopThree(q.semantic[s.first:s.end]),
			a.checker.similarity(q.vector, s.centroid),
			a.checker.similarity(q.vector, s.heading.vector),
			dot(s.classifier, q.vector),
			classified[s.family],
		})
	}
	return choices, rows
}

// likelihoods returns, for each section and each family, how much likelier a sentence's
// words are there than in the whole article: a query likelihood with Dirichlet smoothing.
func (a *Article) likelihoods(q *statement) (inSection, inFamily []float64) {
	const prior = 30 // sentences
	n := len(a.sections)
	inSection, inFamily = make([]float64, n), make([]float64, n)
	sectionCounts, familyCounts := make([]float64, n), make([]float64, n)
	weight, known := ratio(1, math.Sqrt(float64(len(q.allTerms)))), 0.0
	for _, id := range q.allTerms {
		postings := a.outline.sentencesWith(id)
		known += indicator(len(postings) > 0)
		clear(sectionCounts)
		clear(familyCounts)
		for _, i := range postings {
			sectionCounts[a.sectionOf[i]]++
			familyCounts[a.familyOf(int(i))]++
		}
		expected := prior * ratio(float64(len(postings)), float64(len(a.sentences)))
		for i := range n {
			if sectionCounts[i]+familyCounts[i] > 0 {
				inSection[i] += weight * math.Log1p(sectionCounts[i]/expected)
				inFamily[i] += weight * math.Log1p(familyCounts[i]/expected)
			}
		}
	}
	for i, s := range a.sections {
		inSection[i] -= known * weight * math.Log1p(float64(s.end-s.first)/prior)
		inFamily[i] -= known * weight * math.Log1p(float64(s.familySize)/prior)
	}
	return inSection, inFamily
}

// meanOfTopThree returns the mean of the three highest values. Negative and missing ones count as 0.
func meanOfTopThree(values []float64) float64 {
	var first, second, third float64
	for _, value := range values {
		if value > third {
			first, second, third = max(first, value), min(first, max(second, value)), min(second, value)
		}
	}
	return (first + second + third) / 3
}

// yearDistance is the mean log distance from each year in a sentence to the nearest year in a section.
func yearDistance(years, section []float64) float64 {
	const undated, farthest = 4.0, 50.0
	if len(years) == 0 {
		return 0
	} else if len(section) == 0 {
		return math.Log1p(undated)
	}
	sum := 0.0
	for _, y := range years {
		at, _ := slices.BinarySearch(section, y)
		sum += math.Log1p(min(farthest, math.Abs(y-section[max(0, at-1)]), math.Abs(y-section[min(at, len(section)-1)])))
	}
	return sum / float64(len(years))
}
