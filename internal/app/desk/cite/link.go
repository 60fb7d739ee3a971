package cite

import (
	"encoding/base64"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/citestream/citestream/internal/text/urlkey"
)

func parseLink(address string) (*url.URL, bool) {
	link, err := url.Parse(address)
	return link, err == nil && (link.Scheme == "http" || link.Scheme == "https") && link.Hostname() != ""
}

// CleanURL returns a web address without tracking parameters, a password or a
// fragment, and otherwise as it is spelled. Any other text gives "".
func CleanURL(address string) string {
	link, isLink := parseLink(address)
	if !isLink {
		return ""
	}
	if link.User != nil {
		link.User = nil
		address = link.String()
	}
	address, fragment, _ := strings.Cut(address, "#")
	address, query, _ := strings.Cut(address, "?")
	kept := slices.DeleteFunc(strings.Split(query, "&"), func(parameter string) bool {
		const page = "host/page"
		return urlkey.Of(page+"?"+parameter) == page // the key drops exactly the tracking parameters
	})
	if len(kept) > 0 {
		address += "?" + strings.Join(kept, "&")
	}
	if strings.HasPrefix(fragment, "!") || strings.HasPrefix(fragment, "/") { // such a fragment selects a page of a web application
		address += "#" + fragment
	}
	return address
}

// Site returns the registered domain of an address, which its subdomains share.
func Site(address string) string {
	link, isLink := parseLink(address)
	if !isLink {
		return ""
	}
	host := strings.ToLower(link.Hostname())
	if site, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil {
		return site
	}
	return host
}

var wrapperAddress = regexp.MustCompile(`^(?i)https?://(?:www\.)?(?:news\.google\.[a-z.]+/|google\.[a-z.]+/url\b|` +
	`bing\.com/news/apiclick|c\.newsnow\.co(?:m|\.uk)/|` +
	`feedproxy\.google\.com/|[\w.-]+/~r/|[\w.-]*feedsportal\.com/|feeds\.feedblitz\.com/|[\w.-]*search\.yahoo\.com/|` +
	`l\.facebook\.com/|out\.reddit\.com/|(?:apple\.news|flip\.it|t\.co|bit\.ly|ow\.ly|trib\.al|dlvr\.it|ift\.tt|buff\.ly|tinyurl\.com)/)`)

// IsWrapper reports whether an address is that of a known aggregator or link shortener.
func IsWrapper(address string) bool { return wrapperAddress.MatchString(address) }

var embeddedLink = regexp.MustCompile(`https?://[!-~]+`)

// Unwrap returns the publisher's address that is embedded in an aggregator's link, or "".
func Unwrap(wrapper string) string {
	link, isLink := parseLink(wrapper)
	if !isLink {
		return ""
	}
	for _, name := range []string{"url", "u", "q", "target"} {
		if _, isLink := parseLink(link.Query().Get(name)); isLink {
			return link.Query().Get(name)
		}
	}
	// Google News used to encode the address in the article's id. Its newer ids hold none.
	if strings.Contains(link.Path, "/articles/") {
		id, _ := base64.RawURLEncoding.DecodeString(path.Base(link.Path)) // the part before a decoding error is enough
		return string(embeddedLink.Find(id))
	}
	return ""
}
