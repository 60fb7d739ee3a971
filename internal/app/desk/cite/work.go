package cite

// This file finds the name of a publication in the titles of feeds, sites and stories.

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	// nameSeparator splits the title of a feed or a site into parts, and titleSeparator splits a story's title.
	nameSeparator  = regexp.MustCompile(` [|–—»·•>/:-]+ |: `)
	titleSeparator = regexp.MustCompile(` (?:[|–—»·•-]|::) `)
	feedWording    = regexp.MustCompile(`(?i)\b(?:rss|atom|feeds?|latest|top stories|headlines|search|alerts?|results|tag|category|` +
		`archives?|comments|home ?page|all (?:stories|articles|news)|podcast)\b|["“”]`)
	feedEnding = regexp.MustCompile(`(?i)(?: (?:rss|atom|news ?feed|feed))+$`)
	// masthead matches words that are typical of a newspaper's name, and not of a section's.
	masthead = regexp.MustCompile(`(?i)\b(?:times|post|gazette|courier|herald|journal|tribune|observer|chronicle|telegraph|guardian|` +
		`inquirer|examiner|advertiser|dispatch|sentinel|mercury|echo|mail|zeitung|anzeiger|tageblatt|diario|corriere|gazeta|dagblad)\b`)
)

// letters normalises a name for comparison: it keeps the letters and digits, in lower case, and drops a leading "The".
func letters(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, strings.TrimPrefix(strings.ToLower(name), "the "))
}

// namesDomain reports whether a publication's name corresponds to a domain, as "The Guardian" does to
// theguardian.com, "BBC News" to bbc.co.uk, and "The New York Times" to nytimes.com.
func namesDomain(name, domain string) bool {
	label, _, _ := strings.Cut(Site("http://"+domain), ".")
	label = letters(label)
	words := strings.Fields(strings.TrimPrefix(strings.ToLower(name), "the "))
	if label == "" || len(words) == 0 {
		return false
	}
	initials := ""
	for _, word := range words[:len(words)-1] {
		initials += string([]rune(word)[:1])
	}
	last, whole := words[len(words)-1], letters(name)
	spellings := []string{whole, "the" + whole, whole + "news", letters(initials + last), letters(initials + string([]rune(last)[:1]))}
	for _, ending := range []string{"news", "sport", "online"} {
		spellings = append(spellings, strings.TrimSuffix(whole, ending))
	}
	return slices.Contains(spellings, label) || whole == letters(domain)
}

// NameInFeedTitle returns the part of a feed's title that is plainly the name of
// the publication at a domain, or "". A feed's title is often that of a section or a search.
func NameInFeedTitle(title, domain string) string {
	parts := nameSeparator.Split(plain(title), -1)
	for i, part := range parts {
		parts[i] = feedEnding.ReplaceAllString(part, "")
	}
	parts = slices.DeleteFunc(parts, feedWording.MatchString)
	at := slices.IndexFunc(parts, func(part string) bool { return namesDomain(part, domain) })
	if at < 0 {
		at = slices.IndexFunc(parts, func(part string) bool { return masthead.MatchString(part) && strings.Contains(part, " ") })
	}
	if at < 0 {
		return ""
	}
	return parts[at]
}

// siteName returns the publisher's name without a motto or a section. These occur because documents
// from files, and from older desks, have their feed's title as their publisher.
func (s Source) siteName() string {
	publisher := plain(s.Publisher)
	parts := nameSeparator.Split(publisher, -1)
	switch _, isLink := parseLink(publisher); {
	case isLink:
		return ""
	case s.Named:
		return cmp.Or(NameInFeedTitle(publisher, s.Domain), parts[0])
	case len(parts) > 1 || feedWording.MatchString(publisher):
		return NameInFeedTitle(publisher, s.Domain)
	}
	return publisher
}

// splitTitle removes the publication's name from the end of a title. It returns the title
// and the publication, which is the removed name if work is empty.
func splitTitle(title, work, domain string) (string, string) {
	const maxSectionWords = 2
	separators := titleSeparator.FindAllStringIndex(title, -1)
	for i, at := range slices.Backward(separators) {
		ending := title[at[1]:]
		if !namesDomain(ending, domain) && (work == "" || letters(ending) != letters(work)) {
			continue
		}
		if work == "" {
			work = ending
		}
		end := at[0]
		// A page's title may have the section before the site: "Flood | World news | The Guardian".
		if i > 0 && title[separators[i-1][0]+1] == '|' && len(strings.Fields(title[separators[i-1][1]:end])) <= maxSectionWords {
			end = separators[i-1][0]
		}
		return title[:end], work
	}
	return title, work
}
