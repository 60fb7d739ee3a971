package feeds

// This file decides whether an address that a redirect or a page offers is the story's own.

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var wallAddress = regexp.MustCompile(`(?i)^(?:consent|guce|myprivacy|login|accounts?|auth|sso|id|subscribe)\.|` +
	`/(?:[\w-]*consent|cookies?|cookiewall|log-?in|sign-?in|subscribe|paywall|register|captcha|sorry)(?:[/.]|$)`)

// unpublishedHost matches the hosts that a misconfigured site gives in place of its own.
var unpublishedHost = regexp.MustCompile(`(?i)^(?:localhost|[\d.]+|(?:staging|stage|dev|test|preview|cms|backend)[.-].*\..*|.*\.local)$`)

// isStoryAddress reports whether an address that a link leads to can be the story's own, and is not a home page or a login form.
func isStoryAddress(address, link *url.URL) bool {
	isHome := strings.Trim(address.Path, "/") == "" && address.RawQuery == ""
	isLocal := unpublishedHost.MatchString(address.Hostname()) && !unpublishedHost.MatchString(link.Hostname())
	return isWebAddress(address.String()) && !isHome && !isLocal && !wallAddress.MatchString(address.Host+address.Path)
}

// isSameStory reports whether a page's canonical address is plainly that of the story at a link. Some sites give all
// their stories one canonical address, such as a section's or that of the story whose page was copied for a template.
// So it must have what tells the link from its neighbours, or spell the story's title, unless the link is only a copy's.
func isSameStory(canonical, link *url.URL, title string) bool {
	const fewestTitleWords = 2
	own, offered := identifyingWords(link), addressWords(canonical.Path+"?"+canonical.RawQuery)
	if len(own) > 0 && 2*countIn(own, offered) > len(own) {
		return true
	}
	if id := slices.IndexFunc(own, storyNumber.MatchString); id >= 0 && slices.Contains(offered, own[id]) {
		return true
	}
	if strings.HasPrefix(link.Path, canonical.Path) {
		return false
	}
	if copyAddress.MatchString(link.Host+link.RequestURI()) && !strings.HasSuffix(canonical.Path, "/") {
		return true
	}
	slug := slices.DeleteFunc(identifyingWords(canonical), func(word string) bool { return strings.ContainsFunc(word, unicode.IsDigit) })
	shared := countIn(slug, addressWords(title))
	return shared >= fewestTitleWords && 3*shared >= 2*len(slug)
}

var (
	storyNumber = regexp.MustCompile(`^\D*\d{5,}`)
	// copyAddress matches the address of a version for AMP or print, which may share nothing with the story's own.
	copyAddress = regexp.MustCompile(`(?i)(?:^|[/.?&=])(?:amp|print)(?:[/.?&=]|$)`)
	// versionWords tell a story's versions apart, and not one story from another.
	versionWords = []string{"amp", "print", "mobile", "m", "index", "html", "htm", "php", "aspx", "rss", "feed"}
)

func addressWords(text string) []string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return slices.DeleteFunc(words, func(word string) bool { return slices.Contains(versionWords, word) })
}

// identifyingWords returns the words of the last part of a path that has any, or of an earlier part that spells a title.
// If that is only the name of a script, the query has them.
func identifyingWords(address *url.URL) (words []string) {
	const slugWords = 3
	for _, part := range slices.Backward(strings.Split(address.Path, "/")) {
		if found := addressWords(part); len(words) == 0 || len(words) < slugWords && len(found) >= slugWords && !isDate(found) {
			words = append(found, words...)
		}
	}
	if len(words) < slugWords {
		for _, values := range address.Query() {
			if strings.ContainsFunc(values[0], unicode.IsDigit) && len(values[0]) > 1 {
				words = append(words, addressWords(values[0])...)
			}
		}
	}
	return words
}

func isDate(words []string) bool {
	return !strings.ContainsFunc(strings.Join(words, ""), unicode.IsLetter)
}

func countIn(words, among []string) (count int) {
	for _, word := range words {
		if slices.Contains(among, word) {
			count++
		}
	}
	return count
}
