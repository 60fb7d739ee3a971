package claims

import (
	"context"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/citestream/citestream/internal/logistic"
)

// Story is what a document says about an entity.
type Story struct {
	Title string
	// Time, if set, supplies the year for sentences that mention none.
	Time time.Time
	// Sentences are those about the entity, in the document's order.
	Sentences []string
}

// Finding is the result of comparing one of a story's sentences with the article.
type Finding struct {
	Sentence string `json:"sentence"`
	// Section is the path of headings under which the sentence would go. If the article already says it, it
	// is the section of Nearest.
	Section []string `json:"section"`
	// SectionUnsure means that Section is only the likeliest of several, and is too often wrong to be suggested.
	SectionUnsure bool `json:"section_unsure,omitempty"`
	Match
}

// Comparison is what a story adds to an article.
type Comparison struct {
	// Adds are up to MaxAdds sentences that say something that the article does not, the most newsworthy first. It is
	// nil only if no comparison was made.
	Adds []Finding `json:"adds,omitzero"`
	// Known is the story's most newsworthy sentence among those that the article already says, if there is one.
	Known *Finding `json:"already_told,omitempty"`
	// MainPointTold means that Known is more newsworthy than any sentence in Adds.
	MainPointTold bool `json:"main_point_told,omitempty"`
}

// MaxAdds is the most sentences that a story is said to add.
const MaxAdds = 3

// Compare finds what a story adds to the article.
func (a *Article) Compare(ctx context.Context, story Story) (Comparison, error) {
	// A sentence is left out as a repeat if better ones cover more than repeatedShare of its terms' weight.
	const repeatedShare = 0.7
	// leadBonus is added to the first sentence's score, in proportion to how much of the headline it contains.
	const leadBonus = 2.5
	comparison := Comparison{Adds: []Finding{}}
	statements := a.analyseAll(story.Sentences)
	scores := a.checker.weights().News.scores(a.newsFeatures(story.Title, statements))
	// News stories put the main point first. The weights underrate that, as they were fitted on web pages of all kinds.
	if len(statements) > 0 && endsLikeProse(statements[0].text) {
		scores[0] += leadBonus * a.analyse(story.Title).coverage(statements[0].has)
	}
	background, err := a.contextOf(ctx, story, statements)
	if err != nil {
		return comparison, err
	}
	var shown []*statement
	for _, i := range top(len(scores), len(scores), func(i int) float64 { return scores[i] }) {
		s := statements[i]
		if len(comparison.Adds) == MaxAdds {
			break
		} else if s.mass == 0 || s.coverage(inAny(shown...)) > repeatedShare {
			continue
		}
		if err := a.checker.encode(ctx, s); err != nil {
			return comparison, err
		}
		finding := a.find(s, background)
		if finding.Told <= ToldCutoff {
			comparison.Adds, shown = append(comparison.Adds, finding), append(shown, s)
		} else if comparison.Known == nil {
			comparison.Known, comparison.MainPointTold = &finding, len(comparison.Adds) == 0
		}
	}
	return comparison, nil
}

// Findings compares every sentence of a story with the article, in the story's order.
func (a *Article) Findings(ctx context.Context, story Story) ([]Finding, error) {
	statements := a.analyseAll(story.Sentences)
	if err := a.checker.encode(ctx, statements...); err != nil {
		return nil, err
	}
	background, err := a.contextOf(ctx, story, statements)
	if err != nil {
		return nil, err
	}
	findings := make([]Finding, len(statements))
	for i, s := range statements {
		findings[i] = a.find(s, background)
	}
	return findings, nil
}

func (a *Article) analyseAll(sentences []string) []*statement {
	statements := make([]*statement, len(sentences))
	for i, text := range sentences {
		statements[i] = a.analyse(text)
	}
	return statements
}

// A storyContext helps to choose a section for sentences that say little by themselves. It holds the story's year, and
// a log prior for each section that comes from the story's title and opening.
type storyContext struct {
	years []float64
	prior []float64
}

// contextWeight is how much the story counts beside the sentence itself.
const contextWeight = 0.7

func (a *Article) contextOf(ctx context.Context, story Story, statements []*statement) (storyContext, error) {
	const openingSentences = 3
	var s storyContext
	if !story.Time.IsZero() {
		s.years = []float64{float64(story.Time.Year())}
	}
	if a.outline.tfidfIndex == nil {
		return s, nil
	}
	opening, news := statements[:min(openingSentences, len(statements))], story.Title+"."
	if err := a.checker.encode(ctx, opening...); err != nil {
		return s, err
	}
	for _, sentence := range opening {
		// Sentences that the article already has are left out, or they would draw the whole story to their section.
		if match, _ := a.told(a.newQuery(sentence)); match.Told <= ToldCutoff {
			news += " " + sentence.text
		}
	}
	q, err := a.query(ctx, news)
	if err != nil {
		return s, err
	}
	_, rows := a.sectionFeatures(q, s.years)
	s.prior = logistic.Softmax(a.checker.weights().Section.scores(rows))
	// The prior is smoothed, so that a sentence on another subject can still go to another section.
	floor := 1 / float64(len(rows))
	for k, share := range s.prior {
		s.prior[k] = contextWeight * math.Log(share+floor)
	}
	return s, nil
}

func (a *Article) find(s *statement, story storyContext) Finding {
	q := a.newQuery(s)
	match, nearest := a.told(q)
	if match.Told > ToldCutoff {
		return Finding{Sentence: s.text, Section: a.sectionAt(a.sectionOf[nearest]).Heading, Match: match}
	}
	years := yearsOf(s)
	if len(years) == 0 {
		years = story.years
	}
	section, chance := a.place(q, years, story.prior)
	return Finding{Sentence: s.text, Section: section.Heading, SectionUnsure: chance < sureSection, Match: match}
}

var firstPerson = regexp.MustCompile(`\b(?:I|[Ww]e|[Yy]ou|[Mm]y|[Oo]ur)\b`)

// newsFeatures returns a row of features for each of a story's sentences. The News model ranks them by how likely an
// editor is to cite the story for that sentence.
func (a *Article) newsFeatures(title string, statements []*statement) [][]float64 {
	const usualWords, subjectTerms = 28, 3
	headline := a.analyse(title)
	rows := make([][]float64, len(statements))
	for i, s := range statements {
		nameAt := slices.IndexFunc(s.sequence, func(id termID) bool { return a.own[id] })
		rows[i] = []float64{
			math.Log1p(float64(i)),
			a.title.coverage(s.has),
			indicator(nameAt >= 0 && nameAt < subjectTerms),
			headline.coverage(s.has),
			s.coverage(func(id termID) bool { return len(a.postings[id]) > 0 }),
			indicator(s.hasKind(year) || s.hasKind(month)),
			indicator(s.hasKind(number)),
			indicator(s.hasKind(name)),
			indicator(endsLikeProse(s.text)),
			indicator(strings.HasPrefix(s.text, `"`) || strings.HasPrefix(s.text, "“") || firstPerson.MatchString(s.text)),
			math.Abs(math.Log(float64(s.words+1) / usualWords)),
		}
	}
	return rows
}
