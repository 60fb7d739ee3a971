package extract

import (
	"slices"

	"github.com/citestream/citestream/internal/names"
	"github.com/citestream/citestream/internal/text/words"
	"github.com/citestream/citestream/internal/vital"
)

// excerpt returns the headline and the opening, with the entity's names marked. Spans and mentions describe the same
// mentions, in the same order. The name of someone who stands for the entity is marked only if it has none of its own.
// The models that read excerpts know only English, so a text in another language has none.
func (a *analysis) excerpt(spans []names.Mention, mentions []Mention) vital.Excerpt {
	if a.Language() != "" {
		return ""
	}
	const mostNames = 8
	marked := func(m Mention) bool { return m.IsOwn() && m.IsName() }
	if !slices.ContainsFunc(mentions, marked) {
		marked = Mention.IsOwn
	}
	var inTitle, inBody [mostNames]vital.Span
	headline, body := vital.Text{Text: a.Title, Names: inTitle[:0]}, vital.Text{Text: a.Body, Names: inBody[:0]}
	sentenceStart := 0
	for i, span := range spans {
		name := vital.Span{Start: int(a.Words[span.First].Start), End: int(a.Words[span.Last].End)}
		switch {
		case !marked(mentions[i]):
		case span.First < a.TitleWords:
			headline.Names = append(headline.Names, name)
		case len(body.Names) < mostNames:
			if len(body.Names) == 0 {
				first := span.First
				for a.Words[first].Gap != words.Stop && span.First-first < evidenceReach {
					first--
				}
				sentenceStart = int(a.Words[first].Start)
			}
			body.Names = append(body.Names, name)
		}
	}
	return vital.NewExcerpt(headline, body, sentenceStart)
}
