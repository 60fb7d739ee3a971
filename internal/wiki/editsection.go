package wiki

import (
	"context"
	"html"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// headingMarkup matches the footnote marks and the tags in a rendered heading.
var headingMarkup = regexp.MustCompile(`<sup[^>]*>.*?</sup>|<[^>]*>`)

// SectionNumber asks the wiki which number edits a section of an article now. The section may be from an earlier
// revision. It reports false if the article has no such heading any more, or a template makes it.
func (c *Client) SectionNumber(ctx context.Context, article *Article, section Section) (number int, found bool, err error) {
	s, err := c.site(article.Ref)
	if err != nil {
		return 0, false, err
	}
	request := url.Values{"action": {"parse"}, "prop": {"sections"}, "page": {article.Title}, "redirects": {"1"}}
	var reply struct {
		Parse struct {
			Sections []struct{ Level, Line, Index string }
		}
	}
	if err := s.get(ctx, request, &reply); err != nil {
		return 0, false, err
	}
	letters := func(text string) string {
		return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N) }), "")
	}
	same := func(a, b string) bool { return letters(a) == letters(b) }
	var now outline
	var exact, lastOnly []int
	for _, heading := range reply.Parse.Sections {
		level, _ := strconv.Atoi(heading.Level)
		index, _ := strconv.Atoi(heading.Index) // a heading without an edit link is part of the section before it
		now.enter(level, html.UnescapeString(headingMarkup.ReplaceAllString(heading.Line, "")), index)
		switch {
		case strings.HasPrefix(heading.Index, "T-") || len(section.Heading) == 0:
		case slices.EqualFunc(now.path, section.Heading, same):
			exact = append(exact, now.number)
		case same(now.path[len(now.path)-1], section.Heading[len(section.Heading)-1]):
			lastOnly = append(lastOnly, now.number)
		}
	}
	// Sections with the same headings are told apart by their order, if they are still as many.
	twins := slices.DeleteFunc(slices.Clone(article.Sections), func(s Section) bool { return !slices.Equal(s.Heading, section.Heading) })
	at := slices.IndexFunc(twins, func(s Section) bool { return s.Number == section.Number })
	switch {
	case len(exact) == len(twins) && at >= 0:
		return exact[at], true, nil
	case len(exact) == 0 && len(lastOnly) == 1 && len(twins) == 1: // a heading above it has changed
		return lastOnly[0], true, nil
	}
	return 0, false, nil
}
