package claims

import (
	"context"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/citestream/citestream/internal/logistic"
)

// Examples collects labelled cases, from which Fit makes Weights. The zero value is empty. Either all the cases'
// articles must have an encoder, or none.
type Examples struct {
	told, section, sentence, news []logistic.Choice
	// cited holds the cases for the Subject and Support models. Their features are computed in Fit, because they depend
	// on which sentence the Sentence model picks.
	cited []citedDocument
}

// yesOrNo expresses a case of logistic regression as a choice between its features and a row of zeros.
func yesOrNo(features []float64, yes bool) logistic.Choice {
	return logistic.Choice{Rows: [][]float64{features, make([]float64, len(features))}, Right: []bool{yes, !yes}}
}

// Join adds another set's cases.
func (e *Examples) Join(other *Examples) {
	e.told, e.section = append(e.told, other.told...), append(e.section, other.section...)
	e.sentence, e.news = append(e.sentence, other.sentence...), append(e.news, other.news...)
	e.cited = append(e.cited, other.cited...)
}

// AddTold adds a sentence, labelled with whether the article already says it.
func (e *Examples) AddTold(ctx context.Context, a *Article, sentence string, told bool) error {
	q, err := a.query(ctx, sentence)
	if err != nil {
		return err
	}
	for _, i := range a.closest(q, 1) {
		e.told = append(e.told, yesOrNo(a.toldFeatures(q, i, compare(q.statement, a.sentences[i])), told))
	}
	return nil
}

// AddSection adds a sentence that belongs under a heading of an article that lacks it.
func (e *Examples) AddSection(ctx context.Context, a *Article, sentence string, heading []string) error {
	q, err := a.query(ctx, sentence)
	if err != nil || len(heading) == 0 {
		return err
	}
	choices, rows := a.sectionFeatures(q, yearsOf(q.statement))
	exact, family := logistic.Choice{Rows: rows}, logistic.Choice{Rows: rows}
	for _, i := range choices {
		exact.Right = append(exact.Right, slices.Equal(a.sections[i].Heading, heading))
		family.Right = append(family.Right, a.sections[i].Heading[0] == heading[0])
	}
	e.section = append(e.section, exact, family)
	return nil
}

// Citation is a claim with the document that is cited for it.
type Citation struct {
	Claim, StreamID string
	// Supported says whether the document supports at least a part of the claim. Marked are the sentences that do so.
	Supported bool
	Marked    []string
}

// Marks reports whether a sentence contains a marked one, or is a part of one.
func (c Citation) Marks(sentence string) bool {
	return sentence != "" && slices.ContainsFunc(c.Marked, func(marked string) bool {
		marked = strings.Join(strings.Fields(marked), " ")
		return marked != "" && (strings.Contains(marked, sentence) || strings.Contains(sentence, marked))
	})
}

type citedDocument struct {
	claim               claim
	document            *document
	compared            []comparedSentence
	onSubject, supports bool
	// altered marks a negative case that was made by removing the supporting sentences from a cited document.
	altered bool
}

// AddCitation adds a claim whose cited document is in the corpus. Other documents that the search
// finds become negative cases.
func (e *Examples) AddCitation(ctx context.Context, a *Article, corpus *Corpus, citation Citation) error {
	c, err := a.newClaim(ctx, citation.Claim)
	if err != nil {
		return err
	}
	documents, err := a.search(ctx, corpus, c, 1)
	if err != nil {
		return err
	}
	var cases []citedDocument
	for _, d := range documents {
		isCited := d.StreamID == citation.StreamID
		cases = append(cases, citedDocument{document: d, onSubject: isCited, supports: isCited && citation.Supported})
		if isCited && citation.Supported {
			// Most stories about an entity do not support a given claim, but few cited documents are like that.
			// Removing the supporting sentences makes such a case.
			rest := slices.DeleteFunc(slices.Clone(d.sentences[1:]), func(s *statement) bool { return citation.Marks(s.text) })
			untitled := newDocument(d.storedDocument, append([]*statement{a.title}, rest...))
			cases = append(cases, citedDocument{document: untitled, onSubject: true, altered: true})
		}
	}
	for _, one := range cases {
		one.claim = c
		one.compared, err = a.compareSentences(ctx, c, one.document)
		if err != nil {
			return err
		}
		if len(one.compared) > 0 {
			e.cited = append(e.cited, one)
		}
		if one.supports {
			var sentences logistic.Choice
			for _, compared := range one.compared {
				sentences.Rows = append(sentences.Rows, compared.features)
				sentences.Right = append(sentences.Right, citation.Marks(compared.other.text))
			}
			e.sentence = append(e.sentence, sentences)
		}
	}
	return nil
}

// AddStory adds a story that was cited for what its marked sentences say.
func (e *Examples) AddStory(a *Article, story Story, citation Citation) {
	sentences := logistic.Choice{Rows: a.newsFeatures(story.Title, a.analyseAll(story.Sentences))}
	for _, text := range story.Sentences {
		sentences.Right = append(sentences.Right, citation.Marks(text))
	}
	e.news = append(e.news, sentences)
}

// Fit returns the weights that make the cases likeliest, under a Gaussian prior.
func (e *Examples) Fit() (*Weights, error) {
	w := &Weights{}
	var err error
	fit := func(choices []logistic.Choice) (weights linear) {
		if err == nil {
			weights, err = fitChoices(choices)
		}
		return weights
	}
	w.Told, w.Section, w.Sentence, w.News = fit(e.told), fit(e.section), fit(e.sentence), fit(e.news)
	var subject, support []logistic.Choice
	for _, c := range e.cited {
		best := bestSentence(w, c.compared)
		if !c.altered {
			subject = append(subject, yesOrNo(c.claim.subjectFeatures(c.document, best), c.onSubject))
		}
		if c.onSubject {
			support = append(support, yesOrNo(c.claim.supportFeatures(c.document, best), c.supports))
		}
	}
	w.Subject, w.Support = fit(subject), fit(support)
	return w, err
}

// penalty is the strength of the L2 regularisation, for the weight of a feature with unit variance.
const penalty = 5

// fitChoices minimises Σ −log(softmax share of the right rows) + penalty/2 · Σ (weight · deviation)².
func fitChoices(choices []logistic.Choice) (linear, error) {
	choices = slices.DeleteFunc(slices.Clone(choices), func(c logistic.Choice) bool { return !slices.Contains(c.Right, true) })
	if len(choices) == 0 {
		return nil, nil
	}
	ridges := featureVariances(choices)
	floats.Scale(penalty, ridges)
	return logistic.Choose(choices, ridges)
}

// featureVariances estimates each feature's variance from the first row of each choice. Later rows may be
// the zeros that yesOrNo adds.
func featureVariances(choices []logistic.Choice) []float64 {
	variances, column := make([]float64, len(choices[0].Rows[0])), make([]float64, len(choices))
	for k := range variances {
		for i, c := range choices {
			column[i] = c.Rows[0][k]
		}
		const least = 1e-3 // so that a constant feature has a finite weight
		variances[k] = max(least, stat.PopVariance(column, nil))
	}
	return variances
}
