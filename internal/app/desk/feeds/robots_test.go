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
