package feeds

import (
	"math/rand/v2"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestRobots(t *testing.T) {
	for _, c := range []struct{ file, allowed, forbidden string }{
		{"User-agent: *\nAllow: /$\nDisallow: /", "/", "/a /?x"},
		{"User-agent: *\nDisallow: /café/", "/cafe/", "/café/1 /caf%c3%a9/1"},
		{"User-agent: *\nDisallow: /caf%c3%a9\nDisallow: /%7Ea\nDisallow: /a%2Fb", "/a/b", "/café /~a /%7ea /a%2fb"},
		{"User-agent: *\nCrawl-delay: soon\nnonsense\nDisallow: /a", "/b", "/a"},
		{"Disallow: /early\rUSER-AGENT : * # all\rdisallow:/a#b\rDisallow:", "/early /b", "/a"},
		{"\ufeffUser-agent: *\nDisallow: /*.pdf$\nDisallow: /*?s=\nAllow: /open*.pdf$", "/a.pdf?x /open1.pdf", "/a/b.pdf /a?s=1"},
		{"User-agent: *\nDisallow: /a\nAllow: /a\nDisallow: /a/b", "/a /a/c", "/a/b"},
		{"User-agent: *\nDisallow: /\nUser-agent: x\nUser-agent: CiteStream/1\nDisallow: /a\n" +
			"User-agent: citestream\nDisallow: /b", "/c", "/a /b"},
		{"User-agent: cite\nUser-agent: citestream-other\nDisallow: /\n\nUser-agent: *\nDisallow: /a", "/b", "/a"},
		{"User-agent: citestream\nSitemap: /map\n\nUser-agent: x\nDisallow: /a", "/b", "/a"},
		{"User-agent: *\nDisallow: /\nUser-agent: citestream", "/a", ""},
		{"User-agent: *\nDisallow: /a-%2A\nDisallow: /b-%24", "/a-x", "/a-* /b-$"},
		{"<html><body>Not found", "/a", ""},
	} {
		for want, paths := range map[bool]string{true: c.allowed, false: c.forbidden} {
			for path := range strings.FieldsSeq(paths) {
				address, err := url.Parse("http://a.example" + path)
				if err != nil || parseRobots(c.file).allows(address) != want {
					t.Errorf("%q: that %s is allowed should be %v (%v)", c.file, path, want, err)
				}
			}
		}
	}
	for value, want := range map[string]time.Duration{"1.5": 1500 * time.Millisecond, "1e99": maxSiteGap, "-1": 0, "NaN": 0, "10s": 0} {
		if got := parseRobots("User-agent: *\nCrawl-delay: " + value).delay; got != want {
			t.Errorf("Crawl-delay: %s gives %v", value, got)
		}
	}
}

func TestPatternsMatchAsRegularExpressionsDo(t *testing.T) {
	source := rand.New(rand.NewPCG(1, 1))
	random := func(alphabet string) string {
		text := "/"
		for range source.IntN(7) {
			text += string(alphabet[source.IntN(len(alphabet))])
		}
		return text
	}
	for range 3000 {
		pattern, path := random("ab*")+strings.Repeat("$", source.IntN(2)), random("ab")
		if want := regexp.MustCompile("^" + strings.ReplaceAll(pattern, "*", ".*")).MatchString(path); matchesPath(pattern, path) != want {
			t.Fatalf("that %q matches %q should be %v", pattern, path, want)
		}
	}
}

func FuzzRobots(f *testing.F) {
	f.Add("\ufeffUser-agent: *\rAllow: /a*b$ # c\nCrawl-delay: 1.5\nuser-agent: CiteStream/1\nDisallow: /caf%c3%a9/*?x=%2", "café/*$?x=%2A")
	f.Add("User-agent: *\nDisallow: /%7Ea%", "%7ea%25")
	f.Fuzz(func(t *testing.T, file, path string) {
		address, err := url.Parse("http://a.example/" + path)
		if err != nil {
			t.Skip("it is no address")
		}
		parsed := parseRobots(file)
		allowed := parsed.allows(address)
		if parsed.delay < 0 || parsed.delay > maxSiteGap {
			t.Fatalf("the delay is %v", parsed.delay)
		}
		if parseRobots(file+"\nDisallow:\nUser-agent: another\nDisallow: /").allows(address) != allowed {
			t.Fatal("the rules for another program changed the answer")
		}
		// A site that forbids exactly this address is obeyed, however the address is spelled.
		rule := strings.NewReplacer("*", "%2A", "$", "%24").Replace(address.RequestURI())
		if strings.TrimSpace(rule) == rule && parseRobots("User-agent: *\nDisallow: "+rule+"$").allows(address) {
			t.Fatalf("the rule %q does not forbid %q", rule, address)
		}
	})
}
