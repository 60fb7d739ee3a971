// Package article finds the story on a web page, and what the page says of its publication.
//
// The page is cut into blocks of text. A story's paragraphs come from one template, so they share their place in the
// markup: the kind of paragraph that holds the most prose after the headline is the story's. What stands among those
// paragraphs is kept too, unless the markup calls it something else, such as a caption or an advertisement.
//
// go-trafilatura 1.12 with go-htmldate takes about five times as long, and finds less of the text. No rule here knows a site.
package article

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"golang.org/x/net/html"
)

// Article is the story on a page. Any field may be empty.
type Article struct {
	Title, Text, Byline, Language string
	// Publication is the name that the page gives its site.
	Publication string
	// Canonical is the address by which the story wants to be known, and Copies are those of its versions for AMP, phones
	// and print. They may be relative.
	Canonical string
	Copies    []string
	// Published is in the publisher's time zone, if the page gives that.
	Published time.Time
}

// Read returns the story on a page, which is HTML in UTF-8.
func Read(source []byte) (Article, error) {
	root, err := parseHTML(source)
	if err != nil {
		return Article{}, err
	}
	head := readHead(root)
	p := newPage(root, head.titles())
	story := p.story(head.first("og:description", "description"))
	a := Article{
		Text: joinBlocks(story), Language: head.language, Copies: head.copies,
		Canonical: cmp.Or(head.canonical, head.first("og:url")),
		// Structured data often names the company, and og:site_name the newspaper.
		Publication: cmp.Or(head.first("og:site_name"), head.data.publisher()),
	}
	a.Title = p.title(head)
	a.Byline = JoinAuthors(p.authors(head, a.Publication))
	a.Published = p.published(head, a.Canonical)
	// A page that a script builds may have its text only in the structured data.
	if body := head.data.text("articleBody"); len(a.Text) < minStoryLength && len(body) > len(a.Text) {
		a.Text = body
	}
	return a, nil
}

var markup = regexp.MustCompile(`(?i)</[a-z][a-z0-9]*>|<(p|br|hr|img|li|div)[ />]`)

// FragmentText returns the text of a feed's title or summary. Those may or may
// not be HTML, and "Standard Oil <SRD>" is not.
func FragmentText(fragment string) string {
	if strings.Contains(fragment, "<") && markup.MatchString(fragment) {
		if root, err := parseHTML([]byte(fragment)); err == nil {
			var kept []*block
			for _, b := range splitBlocks(root) {
				if !b.isLabelledPromo() && !isInsideHidden(b.node) {
					kept = append(kept, b)
				}
			}
			return joinBlocks(kept)
		}
	}
	return html.UnescapeString(fragment)
}
