package feeds

import (
	"cmp"
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	bcp47 "golang.org/x/text/language"

	"github.com/citestream/citestream/internal/app/desk/secret"
)

// namePlace is the placeholder that makes an address a search feed. Such a feed is fetched once for each entity's name.
const namePlace = "{name}"

const maxAddressBytes = 4096

// CheckAddress returns a feed's address in the form in which it is polled.
func CheckAddress(address string) (string, error) {
	address = strings.NewReplacer("%7Bname%7D", namePlace, "%7bname%7d", namePlace).Replace(strings.TrimSpace(address))
	if rest, found := strings.CutPrefix(address, "feed://"); found {
		address = "http://" + rest
	}
	if len(address) > maxAddressBytes {
		return "", fmt.Errorf("a feed's address can have up to %d bytes", maxAddressBytes)
	}
	// Braces are not valid in a host name, so an entity's name can never decide which server is contacted.
	if !isWebAddress(address) {
		return "", fmt.Errorf("%.80q is not a feed's address, which starts with https:// or http:// and has any %s after the host",
			secret.Redact(address), namePlace)
	}
	return address, nil
}

func isWebAddress(text string) bool {
	address, err := url.Parse(text)
	return err == nil && (address.Scheme == "http" || address.Scheme == "https") && address.Hostname() != ""
}

// IsSearch reports whether an address is that of a search feed.
func IsSearch(address string) bool { return strings.Contains(address, namePlace) }

func fillIn(template, name string) string {
	return strings.ReplaceAll(template, namePlace, strings.ReplaceAll(url.QueryEscape(name), "+", "%20"))
}

// TypedAddress is CheckAddress for what is typed as in a browser, perhaps without "https://".
func TypedAddress(typed string) (string, error) {
	typed = strings.TrimSpace(typed)
	if guess, err := url.Parse("//" + typed); err == nil && !strings.Contains(typed, "://") {
		_, notNumeric := netip.ParseAddr(guess.Hostname())
		switch {
		case notNumeric == nil || guess.Hostname() == "localhost":
			typed = "http://" + typed
		case strings.Contains(guess.Hostname(), "."):
			typed = "https://" + typed
		}
	}
	return CheckAddress(typed)
}

// Search is a news search that gives its results as a feed.
type Search struct {
	Name string
	// Address has the placeholder for the entity's name.
	Address string
}

// Searches returns the searches that the page offers, in the edition for a language's code. None is contacted until
// the editor chooses it.
func Searches(code string) []Search {
	var bing, google string
	tag, err := bcp47.Parse(code)
	if region, _ := tag.Region(); err == nil && code != "en" && region.IsCountry() {
		bing = fmt.Sprintf("&setlang=%s&cc=%s", code, region)
		edition := cmp.Or(map[string]string{"zh": "zh-Hans", "pt": "pt-419", "nb": "no"}[code], code)
		google = fmt.Sprintf("&hl=%s&gl=%s&ceid=%[2]s:%s", code, region, edition)
	}
	return []Search{
		{"Bing News", "https://www.bing.com/news/search?format=rss&q=%22" + namePlace + "%22" + bing},
		{"Google News", "https://news.google.com/rss/search?q=%22" + namePlace + "%22" + google},
	}
}

// For returns the address of the search for one name.
func (s Search) For(name string) string { return fillIn(s.Address, name) }
