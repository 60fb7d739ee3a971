// Package article finds the story on a web page, and what the page says of its publication.
package article

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"

	readability "codeberg.org/readeck/go-readability"
	"codeberg.org/readeck/go-readability/render"
	"golang.org/x/net/html"
)

// Article is the story on a page. Any field may be empty.
type Article struct {
	Title, Text, Byline, Publisher, Language string
	// Publication is the name that the page gives its site.
	Publication string
	// Canonical is the address by which the story wants to be known. It may be relative.
	Canonical string
	// Published is in the publisher's time zone.
	Published time.Time
}

// Read returns the story on a page, which is HTML in UTF-8.
func Read(page []byte) (Article, error) {
	root, err := parseHTML(page)
	if err != nil {
		return Article{}, err
	}
	head := readHead(root)
	story := prepareArticle(root, head.titles)
	parser := readability.NewParser()
	found, err := parser.ParseAndMutate(root, nil)
	if err != nil {
		return Article{}, fmt.Errorf("bad HTML: %w", err)
	}
	a := Article{Title: found.Title, Byline: found.Byline, Publisher: found.SiteName, Language: found.Language, Canonical: head.canonical}
	if found.Node != nil {
		a.Text = render.InnerText(found.Node)
	}
	a.Text = story.complete(a.Text)
	if len(head.authors) > 1 {
		a.Byline = JoinAuthors(head.authors)
	}
	// Structured data often names the company, and og:site_name the newspaper.
	a.Publication = cmp.Or(head.siteName, strings.TrimSpace(found.SiteName))
	if found.PublishedTime != nil {
		a.Published = *found.PublishedTime
	}
	return a, nil
}

var markup = regexp.MustCompile(`(?i)</[a-z][a-z0-9]*>|<(p|br|hr|img|li|div)[ />]`)

// FragmentText returns the text of a feed's title or summary. Those may or may
// not be HTML, and "Standard Oil <SRD>" is not.
func FragmentText(fragment string) string {
	if strings.Contains(fragment, "<") && markup.MatchString(fragment) {
		if root, err := parseHTML([]byte(fragment)); err == nil {
			removeAll(root, isLabelledPromo)
			return render.InnerText(root)
		}
	}
	return html.UnescapeString(fragment)
}
