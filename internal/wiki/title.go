// Package wiki reads MediaWiki articles, from XML dumps and from the Action
// API, and takes from each what a profile needs: prose, names, links, type and
// cited URLs.
package wiki

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/citestream/citestream/internal/text/language"
)

// Ref names a page.
type Ref struct {
	// Site is the wiki's host name. If it is empty, the client's or the dump's own wiki is meant.
	Site  string
	Title string
}

// ParseRef reads a title, with spaces or underscores and percent-encoded or
// not, or the URL of a page. It reports false for any other URL, and for text
// that cannot be a title.
func ParseRef(text string) (Ref, bool) {
	var ref Ref
	text = strings.TrimSpace(text)
	if match := pageURL.FindStringSubmatch(text); match != nil {
		ref.Site = strings.Replace(strings.ToLower(cmp.Or(match[1], match[2])), ".m.wikipedia.", ".wikipedia.", 1)
		text = cmp.Or(match[3], match[5], strings.ReplaceAll(match[4], "+", " "))
	} else if strings.Contains(text, "://") {
		return Ref{}, false
	}
	if decoded, err := url.PathUnescape(text); err == nil {
		text = decoded
	}
	ref.Title = spaced(text)
	return ref, validTitle(ref.Title)
}

var pageURL = regexp.MustCompile(`^(?i)(?:https?://([^/?#]+)|([a-z.-]+\.wikipedia\.org))` +
	`(?:(?:(?:/[^?#]*?)?/index\.php)/([^?#]+)|(?:/[^?#]*)?/index\.php\?(?:[^#]*&)?title=([^&#]+)|/wiki/([^?#]+))`)

// OnWikipedia reports whether the site is one of Wikipedia's languages.
func (r Ref) OnWikipedia() bool { return wikipediaHost.MatchString(r.Site) }

// Language returns the code of the language of the Wikipedia that the page is on, or "" if it is on none.
func (r Ref) Language() string {
	if !r.OnWikipedia() {
		return ""
	}
	prefix, _, _ := strings.Cut(r.Site, ".")
	return language.Code(prefix)
}

var wikipediaHost = regexp.MustCompile(`^[a-z-]+\.wikipedia\.org$`)

const maxTitle = 255 // MediaWiki's limit, in bytes

func validTitle(title string) bool {
	return title != "" && len(title) <= maxTitle && utf8.ValidString(title) &&
		!strings.ContainsAny(title, "#<>[]{}|") && !strings.ContainsFunc(title, unicode.IsControl)
}

func spaced(title string) string {
	return norm.NFC.String(squeeze(strings.ReplaceAll(title, "_", " ")))
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

// canonical spells a title as MediaWiki stores it.
func canonical(title string) string {
	title = spaced(title)
	first, size := utf8.DecodeRuneInString(title)
	if !unicode.IsLower(first) {
		return title
	}
	return string(unicode.ToTitle(first)) + title[size:]
}

// unqualified drops the "(pianist)" that tells namesakes apart.
func unqualified(title string) string {
	if open := strings.LastIndex(title, " ("); open > 0 && strings.HasSuffix(title, ")") {
		return title[:open]
	}
	return title
}

// A redirect is a title that leads to a page, or to one section of it.
type redirect struct {
	From, To, Section string
}

// redirectLine matches "#REDIRECT [[Title#Section]]" in any language.
var redirectLine = regexp.MustCompile(`^\s*#(?:(?i:redirect)|[\p{Lu}\p{Lo}]{2,}|перенаправление)` +
	`\s*:?\s*\[\[:?([^\]|#]+)#?([^\]|]*)`)

func parseRedirect(title, wikitext string) (redirect, bool) {
	match := redirectLine.FindStringSubmatch(wikitext)
	if match == nil {
		return redirect{}, false
	}
	return redirect{From: title, To: linkTitle(match[1]), Section: strings.TrimSpace(match[2])}, true
}
