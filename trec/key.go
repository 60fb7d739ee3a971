package trec

import (
	"net/url"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

var (
	webAddress = regexp.MustCompile(`^(?i:https?://(?:www\.)?([^/]+)|((?:[a-z-]+\.)+wikipedia\.org)\b)(/.*)?$`)
	escapes    = regexp.MustCompile(`(%[0-9A-Fa-f]{2})+`)
)

// Key returns one string for all spellings of an entity's id: a title or its
// English Wikipedia URL, http or https, percent-encoded or not, with spaces or
// underscores, with composed or decomposed accents. It is for comparing, not
// for output, and costs about a microsecond.
//
// Letter case matters, because Wikipedia has one article on SAP and another on
// Sap. The exceptions are a title's first letter, a host and a Twitter handle.
func Key(id string) string {
	id = escapes.ReplaceAllStringFunc(id, func(escaped string) string {
		if plain, err := url.PathUnescape(escaped); err == nil && utf8.ValidString(plain) {
			return plain
		}
		return escaped
	})
	words := strings.FieldsFunc(norm.NFC.String(id), func(r rune) bool { return r == '_' || separates(r) })
	id = strings.Join(words, "_")

	address := webAddress.FindStringSubmatch(id)
	if address == nil {
		return capitalised(id)
	}
	host, path := strings.ToLower(address[1]+address[2]), address[3]
	host = strings.Replace(host, ".m.wikipedia.org", ".wikipedia.org", 1)
	title, isArticle := strings.CutPrefix(path, "/wiki/")
	switch {
	case isArticle && host == "en.wikipedia.org":
		return capitalised(title)
	case isArticle:
		path = "/wiki/" + capitalised(title)
	case host == "twitter.com":
		path = strings.ToLower(path)
	}
	return "//" + host + strings.TrimSuffix(path, "/")
}

func capitalised(title string) string {
	first, size := utf8.DecodeRuneInString(title)
	if !unicode.IsLower(first) {
		return title
	}
	return norm.NFC.String(string(unicode.ToUpper(first)) + title[size:])
}

// separates reports whether a program that reads a run might take r for the end of a column or a row.
func separates(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
