package feeds

// This file parses robots.txt as RFC 9309 specifies. The temoto/robotstxt library is not used, because it ranks "Allow: /$"
// wrongly, does not match percent-encoded paths, and rejects a whole file for one malformed line.

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// robots are the rules for this program on one site. The zero value allows all.
type robots struct {
	rules []robotsRule
	// delay is the Crawl-delay, which is no part of the RFC.
	delay time.Duration
}

type robotsRule struct {
	pattern string
	allow   bool
}

var productToken = regexp.MustCompile(`^(?:\*|[a-z_-]+)`)

// parseRobots merges the groups of rules that name this program, or else those for "*". It skips malformed lines.
func parseRobots(content string) robots {
	groups := map[string]*robots{}
	var current []*robots
	inRules := false
	lines := strings.FieldsFunc(strings.TrimPrefix(content, "\ufeff"), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range lines {
		line, _, _ = strings.Cut(line, "#")
		key, value, _ := strings.Cut(line, ":")
		key, value = strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)
		switch key {
		case "user-agent":
			if inRules {
				current, inRules = nil, false
			}
			if agent := productToken.FindString(strings.ToLower(value)); agent == agentName || agent == "*" {
				if groups[agent] == nil {
					groups[agent] = &robots{}
				}
				if !slices.Contains(current, groups[agent]) {
					current = append(current, groups[agent])
				}
			}
		case "allow", "disallow":
			inRules = true
			for _, group := range current {
				if value != "" {
					group.rules = append(group.rules, robotsRule{normalPath(value), key == "allow"})
				}
			}
		case "crawl-delay":
			seconds, err := strconv.ParseFloat(value, 64)
			for _, group := range current {
				if err == nil && seconds > 0 {
					group.delay = time.Duration(min(seconds, maxSiteGap.Seconds()) * float64(time.Second))
				}
			}
		}
	}
	for _, agent := range []string{agentName, "*"} {
		if groups[agent] != nil {
			return *groups[agent]
		}
	}
	return robots{}
}

// allows applies the longest rule that matches an address. In a tie, Allow wins.
func (r robots) allows(address *url.URL) bool {
	// "*" and "$" are special in a rule, so rules match those literal characters in their percent-encoded form.
	path := strings.NewReplacer("*", "%2A", "$", "%24").Replace(normalPath(address.RequestURI()))
	allowed, longest := true, 0
	for _, rule := range r.rules {
		if length := len(rule.pattern); (length > longest || length == longest && rule.allow) && matchesPath(rule.pattern, path) {
			allowed, longest = rule.allow, length
		}
	}
	return allowed
}

// normalPath normalises percent-encoding: it decodes unreserved characters, and encodes non-ASCII bytes in upper case.
func normalPath(path string) string {
	const unreserved = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~"
	var normal strings.Builder
	for i := 0; i < len(path); i++ {
		c, encode := path[i], path[i] <= ' ' || path[i] > '~'
		if c == '%' && i+2 < len(path) {
			if code, err := strconv.ParseUint(path[i+1:i+3], 16, 8); err == nil {
				c, i = byte(code), i+2
				encode = strings.IndexByte(unreserved, c) < 0
			}
		}
		if encode {
			fmt.Fprintf(&normal, "%%%02X", c)
		} else {
			normal.WriteByte(c)
		}
	}
	return normal.String()
}

// matchesPath reads "*" as any characters and a final "$" as the path's end. Without that, the pattern is a prefix.
func matchesPath(pattern, path string) bool {
	pattern, anchored := strings.CutSuffix(pattern, "$")
	pieces := strings.Split(strings.ReplaceAll(pattern, "$", "%24"), "*")
	rest, found := strings.CutPrefix(path, pieces[0])
	if !found || len(pieces) == 1 {
		return found && (!anchored || rest == "")
	}
	for i, piece := range pieces[1:] {
		if anchored && i == len(pieces)-2 {
			return strings.HasSuffix(rest, piece)
		}
		_, rest, found = strings.Cut(rest, piece)
		if !found {
			return false
		}
	}
	return true
}
