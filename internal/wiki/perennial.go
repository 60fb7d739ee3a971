package wiki

// This file reads the table of Wikipedia's list of perennial sources. A row looks like this:
//
//	|- class="s-gu" id="Example Post"
//	| [[Example Post]] <small>(EP)</small> (politics) {{WP:RSPSHORTCUT|WP:EP}}
//	| {{WP:RSPSTATUS|gu|b=y}}
//	| ...
//	| {{WP:RSPUSES|example.com|example.org/post}}

import (
	"context"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// PerennialSources is the page on which the English Wikipedia lists the sources that its editors have rated.
var PerennialSources = Ref{Site: "en.wikipedia.org", Title: "Wikipedia:Reliable sources/Perennial sources"}

// SourceRow is a row of that list, without its prose.
type SourceRow struct {
	// Anchor leads to the row. Name is the source's, and Scope the words after it, such as "(politics)".
	Anchor, Name, Scope string
	// Status is the list's code for the rating, such as "gr".
	Status      string
	Blacklisted bool
	// Uses are the source's domains, some with a path.
	Uses []string
}

var (
	rowStart    = regexp.MustCompile(`(?m)^\|-`)
	rowAnchor   = regexp.MustCompile(`\bid\s*=\s*"([^"]+)"`)
	smallPrint  = regexp.MustCompile(`(?s)<small>.*?</small>`)
	cellOptions = regexp.MustCompile(`^[|\s]*(?:[\w-]+\s*=\s*"[^"]*"\s*\|)?`)
)

// SourceRows returns the rows that have a rating and a domain.
func SourceRows(wikitext string) (rows []SourceRow) {
	for _, text := range rowStart.Split(withoutControls(wikitext), -1)[1:] {
		options, cells, _ := strings.Cut(text, "\n")
		var row SourceRow
		for _, n := range parse(cells) {
			if n.kind != templateNode {
				continue
			}
			switch t := newTemplate(n); {
			case strings.HasSuffix(t.name, "rspstatus"):
				row.Status, row.Blacklisted = t.arg("1"), t.arg("b") != ""
			case strings.HasSuffix(t.name, "rspuses"):
				row.Uses = append(row.Uses, t.all()...)
			}
		}
		first, _, _ := strings.Cut(cells, "\n")
		row.Name, row.Scope = sourceLabel(first)
		row.Anchor = row.Name
		if match := rowAnchor.FindStringSubmatch(options); match != nil {
			row.Anchor = match[1]
		}
		if row.Status != "" && row.Name != "" && len(row.Uses) > 0 {
			rows = append(rows, row)
		}
	}
	return rows
}

// sourceLabel splits a row's first cell after the link with which it starts, or else before a bracket.
func sourceLabel(cell string) (name, scope string) {
	nodes := slices.DeleteFunc(parse(smallPrint.ReplaceAllString(cellOptions.ReplaceAllString(cell, ""), "")), func(n node) bool {
		return n.kind == templateNode && symbols[templateName(n)] == ""
	})
	whole := plain(render(nodes))
	name, _, _ = strings.Cut(whole, " (")
	if at := slices.IndexFunc(nodes, func(n node) bool { return n.kind == linkNode }); at >= 0 {
		if linked := plain(render(nodes[:at+1])); strings.HasPrefix(whole+" ", linked+" ") {
			name = linked
		}
	}
	return name, strings.TrimSpace(whole[len(name):])
}

// SourceRows fetches the list of perennial sources, with the subpages that it includes. A client of any Wikipedia asks the
// English one, and any other client asks its own wiki. If that has no such page, the error is ErrNoArticle.
func (c *Client) SourceRows(ctx context.Context) ([]SourceRow, error) {
	s, err := c.site(PerennialSources)
	if err != nil {
		return nil, err
	}
	const projectNamespace = "4"
	var reply struct {
		Query struct {
			Pages []struct {
				Title     string
				Missing   bool
				Templates []struct{ Title string }
			}
		}
	}
	err = s.get(ctx, url.Values{
		"action": {"query"}, "titles": {PerennialSources.Title}, "redirects": {"1"},
		"prop": {"templates"}, "tlnamespace": {projectNamespace}, "tllimit": {"max"},
	}, &reply)
	if err != nil {
		return nil, err
	}
	if len(reply.Query.Pages) == 0 || reply.Query.Pages[0].Missing {
		return nil, fmt.Errorf("%w: %s has no page %q", ErrNoArticle, s.host, PerennialSources.Title)
	}
	list := reply.Query.Pages[0]
	titles := []string{list.Title}
	for _, included := range list.Templates {
		if strings.HasPrefix(included.Title, list.Title+"/") {
			titles = append(titles, included.Title)
		}
	}
	pages, err := s.wikitexts(ctx, titles)
	var rows []SourceRow
	for _, title := range titles {
		rows = append(rows, SourceRows(pages[title].Wikitext)...)
	}
	return rows, err
}
