package main

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/citestream/citestream/claims"
	"github.com/citestream/citestream/entities"
)

// suggestions counts how often the desk would suggest a section for something new, and how often its top heading is right.
type suggestions struct{ made, right share }

func (s *suggestions) try(ctx context.Context, article *claims.Article, story claims.Story, heading string) error {
	findings, err := article.Findings(ctx, story)
	if err != nil || findings[0].Told > claims.ToldCutoff {
		return err
	}
	found := findings[0]
	if s.made.add(!found.SectionUnsure); !found.SectionUnsure {
		s.right.add(len(found.Section) > 0 && found.Section[0] == heading)
	}
	return nil
}

// A citedHeadline is a line of cited/headlines.jsonl.gz.
type citedHeadline struct{ Article, Title, Date, Section, Sentence string }

func (h citedHeadline) heading() []string {
	if h.Section == "(lead)" {
		return nil
	}
	return strings.Split(h.Section, " > ")
}

// A headlineCase is a headline, the top heading under which it is cited, and an article of the other sentences that cite news.
type headlineCase struct {
	story   claims.Story
	heading string
	rest    entities.Entity
}

// loadHeadlines takes a few headlines of every second article that cites many. The other articles served to choose settings.
func loadHeadlines(path string) (cases []headlineCase, err error) {
	const least, each = 30, 4
	lines, err := readLines[citedHeadline](path)
	byArticle := map[string][]citedHeadline{}
	for _, line := range lines {
		byArticle[line.Article] = append(byArticle[line.Article], line)
	}
	for i, name := range slices.Sorted(maps.Keys(byArticle)) {
		all := byArticle[name]
		for k := 0; k < each && i%2 == 1 && len(all) >= least; k++ {
			if h := all[(2*k+1)*len(all)/(2*each)]; h.heading() != nil {
				day, _ := time.Parse(time.DateOnly, h.Date) // a story may have no time
				story := claims.Story{Title: h.Title, Time: day, Sentences: []string{h.Title}}
				cases = append(cases, headlineCase{story, h.heading()[0], articleWithout(all, h.Sentence)})
			}
		}
	}
	return cases, err
}

func articleWithout(all []citedHeadline, sentence string) entities.Entity {
	article, used := entities.Entity{Name: all[0].Article}, map[string]bool{sentence: true}
	for _, h := range all {
		at := slices.IndexFunc(article.Sections, func(s entities.Section) bool { return slices.Equal(s.Heading, h.heading()) })
		if at < 0 {
			at, article.Sections = len(article.Sections), append(article.Sections, entities.Section{Heading: h.heading()})
		}
		if !used[h.Sentence] {
			used[h.Sentence] = true
			article.Sections[at].Text += h.Sentence + "\n\n"
		}
	}
	return article
}
