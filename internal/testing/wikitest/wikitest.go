// Package wikitest gives tests a small wiki: as an XML dump, or as an Action
// API on a loopback server.
package wikitest

import (
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
)

// Revision is one version of a page. Give a page's revisions oldest first.
type Revision struct {
	Title, Wikitext string
	// Time is in RFC 3339. If it is empty, the revision is as old as Wikipedia.
	Time string
}

func (r Revision) time() string {
	if r.Time == "" {
		return "2001-01-15T00:00:00Z"
	}
	return r.Time
}

var redirectLine = regexp.MustCompile(`^#REDIRECT \[\[([^\]#]+)#?([^\]]*)`)

func (r Revision) target() (title, section string) {
	if match := redirectLine.FindStringSubmatch(r.Wikitext); match != nil {
		return match[1], match[2]
	}
	return "", ""
}

// Dump writes revisions as a dump of English Wikipedia. The revisions of one page must be consecutive.
func Dump(revisions ...Revision) string {
	var dump strings.Builder
	dump.WriteString("<mediawiki><siteinfo><base>https://en.wikipedia.org/wiki/Main_Page</base></siteinfo>\n")
	for i, r := range revisions {
		if i == 0 || revisions[i-1].Title != r.Title {
			fmt.Fprintf(&dump, "<page><title>%s</title><ns>0</ns>", html.EscapeString(r.Title))
			last, _ := latest(revisions, r.Title, "")
			if to, _ := last.target(); to != "" {
				fmt.Fprintf(&dump, `<redirect title="%s" />`, html.EscapeString(to))
			}
		}
		fmt.Fprintf(&dump, "<revision><timestamp>%s</timestamp><text>%s</text></revision>", r.time(), html.EscapeString(r.Wikitext))
		if i+1 == len(revisions) || revisions[i+1].Title != r.Title {
			dump.WriteString("</page>\n")
		}
	}
	return dump.String() + "</mediawiki>\n"
}

func latest(revisions []Revision, title, until string) (Revision, bool) {
	for _, r := range slices.Backward(revisions) {
		if r.Title == title && (until == "" || r.time() <= until) {
			return r, true
		}
	}
	return Revision{}, false
}
