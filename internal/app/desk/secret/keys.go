package secret

// This file decides which of a query's values are keys, and how sure that is.

import (
	"net/url"
	"regexp"
	"strings"
)

// A certainty says how sure it is that a value is a secret.
type certainty int

const (
	public certainty = iota
	// A doubtful value is hidden in its own address and in errors, but never changes a story.
	doubtful
	sure
)

const (
	// doubtfulLength is the length from which the value of an unknown parameter may be a key.
	doubtfulLength = 12
	// A value that looks random is a key from randomLength under any name, and from namedLength under a name that suggests one.
	randomLength, namedLength = 16, 8
)

var (
	keyName = regexp.MustCompile(`(?i:key|token|secret|passw(?:or)?d|passphrase|passcode|pwd|jwt|credentials?|` +
		`auth|authori[sz]ation|signature|(?:^|[\W_])(?:pass|pw|sig))(?:$|[^a-z])`)
	// selectorName matches the names in which "key" commonly means a choice.
	selectorName = regexp.MustCompile(`(?i)^(?:cat|categor|section|channel|topic|tag|search|sort|order|page|lang)\w*key$`)
	// doubtfulName matches the names that suggest a key. Some public names, such as "keywords", do too.
	doubtfulName = regexp.MustCompile(`(?i)key|token|secret|pass|auth|sig|session|credential|hash|^(?:k|code|sid)$`)
	// publicName matches the parameters with which sites commonly choose a public feed.
	publicName = regexp.MustCompile(`(?i)^(?:q|s|query|search\w*|keywords?|terms?|title|name|author\w*|user|(?:hash)?tags?|topics?|cat\w*|` +
		`(?:section|channel|playlist)\w*|(?:post_|output|content)?type|format|feed\w*|action|option|view|` +
		`page|path|edition|lang\w*|sort|order\w*|utm_\w+)$`)
	// youTubeID matches the public ids of channels and playlists, which look random.
	youTubeID = regexp.MustCompile(`^(?:channel_id=UC|playlist_id=(?:PL|UU|OL))[\w-]+$`)

	keyAlphabet = regexp.MustCompile(`^[\w+/=.:~!$*@-]+$`)
	hexKey      = regexp.MustCompile(`(?i)[\da-f]{16}|[\da-f]{8}(?:-[\da-f]{4}){3}`)
	longNumber  = regexp.MustCompile(`^\d{10,}$`)
	// piece matches what would be one word or number of a name such as "Euro2024Final".
	piece = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+|\d+`)
)

func classify(name, value string) certainty {
	switch {
	case value == "" || strings.Contains(value, "{name}") || youTubeID.MatchString(name+"="+value):
		return public
	case value == Placeholder:
		return doubtful
	case keyName.MatchString(name) && !selectorName.MatchString(name), looksRandom(value, randomLength):
		return sure
	case publicName.MatchString(name) && !keyName.MatchString(name) && !strings.HasSuffix(strings.ToLower(name), "hash"):
		return public
	case doubtfulName.MatchString(name) && looksRandom(value, namedLength):
		return sure
	case doubtfulName.MatchString(name) || len(value) >= doubtfulLength:
		return doubtful
	}
	return public
}

// looksRandom reports whether a value has at least some number of letters and digits, which make no words, slug or date.
// Random text changes between capitals, small letters and digits more often than those, and has few separators.
func looksRandom(value string, least int) bool {
	value = unescape(value)
	if !keyAlphabet.MatchString(value) {
		return false
	}
	if hex := hexKey.FindString(value); strings.ContainsAny(hex, "abcdefABCDEF") {
		return true
	}
	pieces := piece.FindAllString(value, -1)
	count, length := len(pieces), len(strings.Join(pieces, ""))
	separators := len(strings.TrimRight(value, "=")) - length
	return length >= least && 7*separators <= length && (count >= 4 && 3*count >= length || count >= 8 && 4*count >= length)
}

// isDistinct reports whether a key cannot be mistaken for an ordinary word, number or slug.
func isDistinct(key string) bool { return looksRandom(key, namedLength) || longNumber.MatchString(key) }

func unescape(value string) string {
	if decoded, err := url.PathUnescape(value); err == nil {
		return decoded
	}
	return value
}
