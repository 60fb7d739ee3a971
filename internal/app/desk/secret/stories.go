package secret

// This file takes a feed's keys out of its stories. The result is stored, so a doubtful value changes nothing.

import (
	"regexp"
	"slices"
	"strings"
)

// Keys are what is surely secret in a feed's address.
type Keys struct {
	// parameters has each key of the query as "name=value", decoded.
	parameters []string
	// distinct has the keys that are no ordinary words, and so can be replaced wherever they stand.
	distinct []string
}

// KeysOf returns the keys in a feed's address.
func KeysOf(feed string) (keys Keys) {
	_, parts := split(feed)
	for _, p := range parts {
		if p.certainty != sure || p.end-p.start < minHidden {
			continue
		}
		if p.name != "@" && p.name != "/" {
			keys.parameters = append(keys.parameters, unescape(p.name+feed[p.start:p.end]))
		}
		values := p.values(feed)
		if key := values[len(values)-1]; isDistinct(key) {
			keys.distinct = append(keys.distinct, key)
		}
	}
	return keys
}

var plainRun = regexp.MustCompile(`[\w-]+`)

// Traces returns texts to search for. Whatever Text or Link would take a key from has one of them, however it is escaped.
func (k Keys) Traces() (traces []string) {
	for _, key := range slices.Concat(k.parameters, k.distinct) {
		if runs := plainRun.FindAllString(unescape(key), -1); len(runs) > 0 {
			traces = append(traces, slices.MaxFunc(runs, func(a, b string) int { return len(a) - len(b) }))
		}
	}
	return traces
}

// Text replaces the keys in a story's text, except those that could be its ordinary words.
func (k Keys) Text(text string) string { return HideValues(text, k.distinct...) }

var linkUser = regexp.MustCompile(`^([^/?#@]*://)[^/?#]*@`)

// Link removes from a story's link its user and the parameters that are the feed's keys. Private feeds often add the
// reader's key to each link. The rest of the link is treated as Text.
func (k Keys) Link(link string) string {
	rest, _, _ := strings.Cut(link, "#")
	if address, query, found := strings.Cut(rest, "?"); found {
		kept := slices.DeleteFunc(strings.Split(query, "&"), func(p string) bool { return slices.Contains(k.parameters, unescape(p)) })
		if len(kept) > 0 {
			address += "?" + strings.Join(kept, "&")
		}
		link = address + link[len(rest):]
	}
	return k.Text(linkUser.ReplaceAllString(link, "$1"))
}
