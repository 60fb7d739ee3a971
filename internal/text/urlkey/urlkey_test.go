package urlkey_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/text/urlkey"
)

var citedOrNot = map[string]bool{
	"https://example.org/news/café?id=1&p=2":                                             true,
	" HTTP://WWW.Example.org:80/news/caf%C3%A9/?p=2&utm_source=rss&id=1&fbclid=x#top":    true,
	"example.org/news/café?id=1&p=2":                                                     true,
	"https://web.archive.org/web/20120104000000id_/http:/example.org/news/café?id=1&p=2": true,
	"https://archive.today/2012.01.04-120000/https://www.example.org/news/café?id=1&p=2": true,
	"https://old.example/story":                                                          true,
	"https://example.org/news/café?id=2&p=2":                                             false,
	"https://example.org/news/café":                                                      false,
	"https://example.org/News/café?id=1&p=2":                                             false,
	"https://example.org/news/café?id=1&p=2#!/other":                                     false,
	"https://blog.example.org/news/café?id=1&p=2":                                        false,
	"": false,
}

func TestURLsOfOnePageHaveOneKey(t *testing.T) {
	cited := []string{
		urlkey.Of("http://www.example.org/news/café?id=1&p=2"),
		urlkey.Of("https://web.archive.org/web/2008/http://old.example/story"),
	}
	for address, want := range citedOrNot {
		if slices.Contains(cited, urlkey.Of(address)) != want {
			t.Errorf("%q has the key %q, and its being cited should be %v", address, urlkey.Of(address), want)
		}
	}
}

func FuzzURLKey(f *testing.F) {
	for address := range citedOrNot {
		f.Add(strings.TrimPrefix(address, "https://"))
	}
	f.Fuzz(func(t *testing.T, rest string) {
		if plain, secure := urlkey.Of("http://"+rest), urlkey.Of("HTTPS://"+rest); plain != secure {
			t.Errorf("keys %q and %q", plain, secure)
		}
	})
}
