// Package secret finds the passwords and keys in web addresses, so that they can be kept out of all that the desk shows or exports.
//
// A secret is the user and password before the host, the value of a query parameter that is named like a key or is long
// enough to be one, or the part of a path that follows a word such as "private". The functions take addresses as they are
// typed, since a malformed one is quoted in an error.
package secret

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Placeholder stands for a secret in a redacted address.
const Placeholder = "xxxxx"

// minHidden is the least length of a secret that is looked for in other text. A shorter one would match ordinary words.
const minHidden = 6

var (
	// The second form of the user is for a password with an unescaped "/", "?" or "#". A port has only digits.
	addressParts = regexp.MustCompile(`^(?s)([^/?#@]*://)?(?:([^/?#]*|[^/?#:\[]*:\d*[^\d/?#][^@]*)@)?([^/?#]*)([^?#]*)(?:\?([^#]*))?`)
	parameter    = regexp.MustCompile(`([^&;=]*=)?([^&]*)`)
	privatePath  = regexp.MustCompile(`(?i)/(?:private|secret|token|key|apikey|auth)/([\w=~-]{12,})`)
)

// A part is a secret's place in an address. Its name is "@" for the user, "/" for the path, and otherwise the parameter's with its "=".
type part struct {
	name       string
	start, end int
	certainty  certainty
}

// values returns a part's text, followed by the password if it has one.
func (p part) values(address string) []string {
	text := address[p.start:p.end]
	if _, password, found := strings.Cut(text, ":"); found && p.name == "@" {
		return []string{text, password}
	}
	return []string{text}
}

// split returns an address's scheme with its host, and the places of its secrets.
func split(address string) (origin string, parts []part) {
	const scheme, user, host, path, query = 2, 4, 6, 8, 10
	at := addressParts.FindStringSubmatchIndex(address) // it matches any text
	if at[user+1] > at[user] {
		parts = append(parts, part{"@", at[user], at[user+1], sure})
	}
	if found := privatePath.FindStringSubmatchIndex(address[at[path]:at[path+1]]); found != nil {
		parts = append(parts, part{"/", at[path] + found[2], at[path] + found[3], sure})
	} else if i := strings.Index(address[at[path]:at[path+1]], "/"+Placeholder); i >= 0 {
		parts = append(parts, part{"/", at[path] + i + 1, at[path] + i + 1 + len(Placeholder), doubtful})
	}
	if start := at[query]; start >= 0 {
		for _, found := range parameter.FindAllStringSubmatchIndex(address[start:at[query+1]], -1) {
			p := part{address[start+found[0] : start+found[4]], start + found[4], start + found[5], public}
			if p.certainty = classify(strings.TrimSuffix(p.name, "="), address[p.start:p.end]); p.certainty != public {
				parts = append(parts, p)
			}
		}
	}
	return strings.ToLower(address[:max(at[scheme+1], 0)] + address[at[host]:at[host+1]]), parts
}

// rewrite replaces each of an address's secrets.
func rewrite(address string, with func(part) string) string {
	_, parts := split(address)
	for _, p := range slices.Backward(parts) {
		address = address[:p.start] + with(p) + address[p.end:]
	}
	return address
}

// Redact returns an address with the Placeholder for each secret.
func Redact(address string) string { return rewrite(address, func(part) string { return Placeholder }) }

// IsRedacted reports whether an address lacks a secret, and has the Placeholder instead.
func IsRedacted(address string) bool {
	_, parts := split(address)
	return slices.ContainsFunc(parts, func(p part) bool { return strings.HasSuffix(address[p.start:p.end], Placeholder) })
}

// Restore fills the placeholders of a typed address from a known one. It does so only
// if both have the same scheme and host, so that a secret is never sent to another server.
func Restore(typed, known string) string {
	typedOrigin, _ := split(typed)
	origin, parts := split(known)
	return rewrite(typed, func(p part) string {
		at := slices.IndexFunc(parts, func(other part) bool { return other.name == p.name })
		if typed[p.start:p.end] != Placeholder || origin != typedOrigin || at < 0 {
			return typed[p.start:p.end]
		}
		return known[parts[at].start:parts[at].end]
	})
}

// Hide replaces an address's secrets in a text, such as a server's reply, which may quote them.
// It replaces doubtful ones too, so a story needs Keys instead.
func Hide(text, address string) string {
	_, parts := split(address)
	for _, p := range parts {
		text = HideValues(text, p.values(address)...)
	}
	return text
}

// HideValues replaces secrets in a text, as they are given and with their URL escapes decoded.
func HideValues(text string, values ...string) string {
	for _, value := range values {
		decoded, _ := url.PathUnescape(value) // it is empty after an error
		for _, form := range []string{value, decoded} {
			if len(form) >= minHidden {
				text = strings.ReplaceAll(text, form, Placeholder)
			}
		}
	}
	return text
}
