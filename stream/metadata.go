package stream

import (
	"fmt"
	"net/url"
	"time"
	"unicode/utf8"
)

// Metadata is what a feed or a page says of an article besides its Document.
// Any field may be empty.
type Metadata struct {
	// GUID is a feed item's own id.
	GUID string
	// Published is in the publisher's time zone.
	Published time.Time
	// Publication is an item's <source>, or the name that a page gives its site.
	Publication string
	// Home is the address of an item's <source>.
	Home string
	// Canonical is the address by which the article wants to be known.
	Canonical string
	// Copies are the addresses of a page's versions for AMP, phones and print.
	Copies []string
}

// resolveLink makes a relative link absolute, and returns any other as it is.
func resolveLink(base, link string) string {
	reference, err := url.Parse(link)
	if err != nil || link == "" || reference.IsAbs() {
		return link
	}
	parsed, err := url.Parse(base)
	if err != nil {
		return link
	}
	return parsed.ResolveReference(reference).String()
}

// escapeInvalid percent-encodes a URL's bytes beyond ASCII, unless they are UTF-8.
func escapeInvalid(url []byte) []byte {
	if utf8.Valid(url) {
		return url
	}
	var escaped []byte
	for _, c := range url {
		if c < utf8.RuneSelf {
			escaped = append(escaped, c)
		} else {
			escaped = fmt.Appendf(escaped, "%%%02X", c)
		}
	}
	return escaped
}
