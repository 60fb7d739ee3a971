// Package urlkey tells whether two addresses are those of one page.
package urlkey

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var (
	archiveWrapper = regexp.MustCompile(`^(?i)(?:https?://)?(?:(?:web\.|wayback\.|www\.)?archive\.org/web|wayback\.archive-it\.org/\w+|` +
		`archive\.(?:today|is|ph|li|md|vn|fo)|ghostarchive\.org/archive|webarchive\.loc\.gov/all)/[\d*][\w.*-]*/(.+)`)
	scheme        = regexp.MustCompile(`^(?i)(?:https?:/*|//)`)
	trackingParam = regexp.MustCompile(`^(?i)(?:utm_.*|ns_.*|at_(?:medium|campaign\w*|custom\d|link_\w+|format|\w+_team)|mc_[ce]id|` +
		`mkt_tok|xtor|wt[._]mc(?:_id)?|[mp]k_campaign|mtm_.*|_hs(?:enc|mi)|[gw]braid|twclid|ttclid|srsltid|ncid|icid|intcmp|mbid|taid|` +
		`traffic_source|guce_referrer.*|sr_share|` +
		`fbclid|gclid|dclid|msclkid|yclid|igshid|ocid|cmp|cmpid|smid|smtyp|emc|partner|ito|ref_src|rss|feedtype|feedname|_r|_ga|guccounter)$`)
	// trackingPair matches parameters such as "ref=rss". Their names alone may also select a page, so
	// the value must match too.
	trackingPair = regexp.MustCompile(`^(?i)(?:ref|src|source|from|via|mod|origin)=(?:rss|atom|feed|twitter|facebook|newsletter|homepage)`)
)

// Of normalises a URL, so that different URLs of one page give the same string. It ignores the scheme, "www.", a
// final slash, the fragment, the order of parameters, tracking parameters, and a web archive's wrapper.
func Of(address string) string {
	address = strings.TrimSpace(address)
	if match := archiveWrapper.FindStringSubmatch(address); match != nil {
		address = match[1]
	}
	address = scheme.ReplaceAllString(address, "")
	parsed, err := url.Parse("//" + address)
	if err != nil {
		return address
	}
	host := strings.TrimPrefix(strings.ToLower(parsed.Host), "www.")
	key := strings.TrimSuffix(strings.TrimSuffix(host, ":80"), ":443") + strings.TrimRight(parsed.Path, "/")

	var parameters []string
	for parameter := range strings.SplitSeq(parsed.RawQuery, "&") {
		if name, _, _ := strings.Cut(parameter, "="); name != "" && !trackingParam.MatchString(name) && !trackingPair.MatchString(parameter) {
			if decoded, err := url.QueryUnescape(parameter); err == nil {
				parameter = decoded
			}
			parameters = append(parameters, parameter)
		}
	}
	slices.Sort(parameters)
	if len(parameters) > 0 {
		key += "?" + strings.Join(parameters, "&")
	}
	if strings.HasPrefix(parsed.Fragment, "!") || strings.HasPrefix(parsed.Fragment, "/") { // a page of a web application
		key += "#" + parsed.Fragment
	}
	return key
}
