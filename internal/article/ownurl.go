package article

import (
	"regexp"
	"strings"
	"time"
)

var (
	sitePrefix = regexp.MustCompile(`^(?:\w+://[^/?#]*|[\w-]+(?:\.[\w-]+)+(?:/|$))`)
	// ownAddress matches what tells a story from others on its site: a number, a query, a fragment, or three joined words.
	ownAddress = regexp.MustCompile(`\d.|.\d|\?.|.#.|(?:[-_+][^-_+/]+){2}|[^\x00-\x7f]{4}`)
	indexPage  = regexp.MustCompile(`(?i)(?:^|/)(?:(?:index|default|home)(?:\.\w+)?)?$`)
)

// IsOwnURL reports whether an address can be taken to identify the story. That is not so of a placeholder such as "N/A",
// of a home page, or of a section's page such as "/news/". A path of a word or two may be a section's as well, so it does
// not identify a document that is dated only to the day.
func IsOwnURL(address string, dated time.Time) bool {
	const secondsPerDay, shortestSection = 24 * 60 * 60, len("/rss")
	if address == "" {
		return false
	}
	site := sitePrefix.FindString(address)
	switch path := strings.TrimRight(address[len(site):], "?#"); {
	case ownAddress.MatchString(path):
		return true
	case site == "" && !strings.HasPrefix(path, "/"), indexPage.MatchString(path):
		return false
	default:
		return dated.Unix()%secondsPerDay != 0 || len(path) < shortestSection
	}
}
