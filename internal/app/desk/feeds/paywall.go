package feeds

import "regexp"

// A publisher tells search engines of a paywall with schema.org's isAccessibleForFree, or Open Graph's content tier.
var (
	notFree     = regexp.MustCompile(`isAccessibleForFree\\?"\s*(?::|content=)\s*\\?"?(?i:false)`)
	contentTier = regexp.MustCompile(`article:content_tier"[^<>]{0,40}"(locked|metered|free)"`)
)

// accessOf returns a citation's url-access for a page that says that it has a paywall, and otherwise "".
func accessOf(page []byte) string {
	var tier string
	if match := contentTier.FindSubmatch(page); match != nil {
		tier = string(match[1])
	}
	switch {
	case tier == "metered":
		return "limited"
	case tier == "locked", tier == "" && notFree.Match(page):
		return "subscription"
	}
	return ""
}
