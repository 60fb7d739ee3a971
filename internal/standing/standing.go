// Package standing says whether a source is fit to cite, from its address. The ratings are those of the English Wikipedia's
// list of perennial sources, and a project may add its own. README.md gives the credit.
package standing

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/citestream/citestream/internal/text/urlkey"
	"github.com/citestream/citestream/internal/wiki"
)

// Standing is a source's rating.
type Standing string

// The standings.
const (
	Reliable    Standing = "reliable"
	Unrated     Standing = ""
	Mixed       Standing = "mixed"
	Unreliable  Standing = "unreliable"
	Deprecated  Standing = "deprecated"
	Blacklisted Standing = "blacklisted"
)

// All lists the standings that a rated source can have.
var All = []Standing{Reliable, Mixed, Unreliable, Deprecated, Blacklisted}

// Barred reports whether Wikipedia does not accept the source as a reference.
func (s Standing) Barred() bool { return s == Deprecated || s == Blacklisted }

// Entry rates a source, perhaps only for a topic or a period.
type Entry struct {
	Name string `json:"name"`
	// Anchor leads to the entry in Wikipedia's list. It is empty for a project's own.
	Anchor   string   `json:"anchor,omitempty"`
	Standing Standing `json:"standing"`
	// Scope is the list's label for the topic or the period, such as "politics".
	Scope string `json:"scope,omitempty"`
	// From is inclusive and Until exclusive. Either may be zero.
	From  time.Time `json:"from,omitzero"`
	Until time.Time `json:"until,omitzero"`
	// Places are domains, which include their subdomains, and may have a path. A path that ends in * is a prefix.
	Places []string `json:"places"`
}

// ListLink is the address of Wikipedia's list.
var ListLink = "https://" + wiki.PerennialSources.Site + "/wiki/" + strings.ReplaceAll(wiki.PerennialSources.Title, " ", "_")

// Link returns the address of the entry in Wikipedia's list, or "" for a project's own.
func (e *Entry) Link() string {
	if e.Anchor == "" {
		return ""
	}
	return ListLink + (&url.URL{Fragment: strings.ReplaceAll(e.Anchor, " ", "_")}).String()
}

// covers reports whether a day is in the entry's period. An unknown day counts as today. The blacklist refuses any link.
func (e *Entry) covers(day time.Time) bool {
	if day.IsZero() {
		return e.Until.IsZero()
	}
	return e.Standing == Blacklisted || !day.Before(e.From) && (e.Until.IsZero() || day.Before(e.Until))
}

// isGeneral reports whether the entry is for whatever the source's other entries leave over.
func (e *Entry) isGeneral() bool {
	return e.Scope == "" || !e.From.IsZero() || !e.Until.IsZero() || generalScope.MatchString(e.Scope)
}

// isAbout reports whether one of a site's sections is named for the entry's topic.
func (e *Entry) isAbout(sections []string) bool {
	words := strings.FieldsFunc(strings.ToLower(e.Scope), func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.ContainsFunc(words, func(word string) bool {
		word = strings.TrimSuffix(word, "s")
		return !fillerWords[word] && (slices.Contains(sections, word) || slices.Contains(sections, word+"s"))
	})
}

// fillerWords, in the singular, are in many scopes and many addresses, and name no topic.
var fillerWords = map[string]bool{"and": true, "or": true, "article": true, "content": true, "topic": true, "new": true, "non": true}

// Rating is what is known of an address.
type Rating struct {
	Standing Standing
	Caution  Caution
	// Entry gave the standing, and is nil for an unrated source. Others rate the same source otherwise on some topics.
	Entry  *Entry
	Others []*Entry
}

// Rank orders sources from the best to cite, which has 0. A page with a caution comes after all unrated and mixed sources.
func Rank(standing Standing, caution Caution) int {
	order := []Standing{Reliable, Unrated, Mixed, Unreliable, Deprecated, Blacklisted}
	rank := 2 * slices.Index(order, standing)
	if caution != "" {
		return max(rank, 2*slices.Index(order, Mixed)) + 1
	}
	return rank
}

// Ratings finds the entries for an address. It is safe for concurrent use.
type Ratings struct{ own, listed index }

// New prepares Wikipedia's entries and a project's own, which overrule them.
func New(listed, own []Entry) *Ratings { return &Ratings{newIndex(own), newIndex(listed)} }

// Rate rates a page that was published on a day.
func (r *Ratings) Rate(address string, day time.Time) Rating {
	host, path := split(address)
	if host == "" {
		return Rating{}
	}
	entries := r.own.find(host, path, day)
	if entries == nil {
		entries = r.listed.find(host, path, day)
	}
	rating := choose(entries, host, path)
	rating.Caution = cautionFor(host, path)
	return rating
}

// choose picks among the entries of one source: one whose topic the address shows, or else the general one.
// If that leaves entries that disagree, the source is mixed.
func choose(entries []*Entry, host, path string) Rating {
	switch len(entries) {
	case 0:
		return Rating{}
	case 1:
		return Rating{Standing: entries[0].Standing, Entry: entries[0]}
	}
	subdomain, _, _ := strings.Cut(host, ".")
	sections := append(strings.Split(path, "/"), subdomain)
	chosen := slices.DeleteFunc(slices.Clone(entries), func(e *Entry) bool { return e.isGeneral() || !e.isAbout(sections) })
	if len(chosen) == 0 {
		chosen = slices.DeleteFunc(slices.Clone(entries), func(e *Entry) bool { return !e.isGeneral() })
	}
	if len(chosen) == 0 {
		chosen = entries
	}
	rating := Rating{Standing: chosen[0].Standing, Entry: chosen[0]}
	if slices.ContainsFunc(chosen, func(e *Entry) bool { return e.Standing != rating.Standing }) {
		rating.Standing = Mixed
	}
	rating.Others = slices.DeleteFunc(entries, func(e *Entry) bool { return e == rating.Entry || e.Standing == rating.Standing })
	return rating
}

// An index has the rules of each domain, those with the longest paths first.
type index map[string][]rule

type rule struct {
	path  string
	entry *Entry
}

func newIndex(entries []Entry) index {
	rules := index{}
	for i := range entries {
		for _, place := range entries[i].Places {
			host, path := split(place)
			rules[host] = append(rules[host], rule{path, &entries[i]})
		}
	}
	for _, list := range rules {
		slices.SortStableFunc(list, func(a, b rule) int { return cmp.Compare(len(b.path), len(a.path)) })
	}
	return rules
}

// find returns the entries of the most specific place that has any for the day.
func (x index) find(host, path string, day time.Time) (entries []*Entry) {
	for ; host != "" && entries == nil; _, host, _ = strings.Cut(host, ".") {
		var found string
		for _, r := range x[host] {
			if r.matches(path) && r.entry.covers(day) && (entries == nil || r.path == found) {
				entries, found = append(entries, r.entry), r.path
			}
		}
	}
	return entries
}

func (r rule) matches(path string) bool {
	prefix, isOpen := strings.CutSuffix(r.path, "*")
	rest, found := strings.CutPrefix(path, prefix)
	return found && (isOpen || rest == "" || rest[0] == '/')
}

// split returns an address's host and path in lower case, without "www.", a port or a final slash. For a web archive's copy,
// they are those of the original. It does not use net/url, because it runs for every score.
func split(address string) (host, path string) {
	if strings.Contains(address, "archive") {
		address = urlkey.Of(address)
	}
	address = strings.ToLower(strings.TrimSpace(address))
	if end := strings.IndexAny(address, "?#"); end >= 0 {
		address = address[:end]
	}
	for _, scheme := range []string{"https:", "http:", "//"} {
		address = strings.TrimPrefix(address, scheme)
	}
	host = address
	if slash := strings.IndexAny(address, `/\`); slash >= 0 { // a browser reads a backslash as a slash
		host, path = address[:slash], strings.TrimRight(address[slash:], "/")
	}
	host, _, _ = strings.Cut(host[strings.LastIndexByte(host, '@')+1:], ":")
	return strings.TrimPrefix(strings.TrimSuffix(host, "."), "www."), path
}
