package secret

import (
	"cmp"
	"testing"
)

func TestRedact(t *testing.T) {
	for address, want := range map[string]string{
		"https://me:pw@a.example/feed":                    "https://xxxxx@a.example/feed",
		"https://token@a.example/":                        "https://xxxxx@a.example/",
		"see <https://me:pw@a.example/>":                  "see <https://xxxxx@a.example/>",
		"me:p@ss@a.example/feed":                          "xxxxx@a.example/feed",
		"https://me:pa/ss#1@a.example/feed":               "https://xxxxx@a.example/feed",
		"https://a.example/?q={name}&apiKey=1&hl=en":      "https://a.example/?q={name}&apiKey=xxxxx&hl=en",
		"https://a.example/?auth=ab&author=ann":           "https://a.example/?auth=xxxxx&author=ann",
		"https://a.example/?u=9f8e7d6c5b4a3f2e&n=20":      "https://a.example/?u=xxxxx&n=20",
		"https://a.example/rss?9f8e7d6c5b4a3f2e":          "https://a.example/rss?xxxxx",
		"https://a.example/private/9f8e7d6c5b4a3f2e.rss":  "https://a.example/private/xxxxx.rss",
		"https://a.example:8080/@ann.rss":                 "",
		"http://[::1]:8080/@ann.rss":                      "",
		"https://a.example/?channel_id=UC0123456789abcde": "",
		"https://a.example/?feed=rss2&keywords=tidal":     "",
		"news/today.jsonl":                                "",
	} {
		want = cmp.Or(want, address)
		got := Redact(address)
		if got != want || IsRedacted(got) != (want != address) || IsRedacted(address) {
			t.Errorf("%s gives %s, want %s; IsRedacted gives %v", address, got, want, IsRedacted(got))
		}
		if restored := Restore(got, address); restored != address {
			t.Errorf("%s is restored as %s", address, restored)
		}
	}
}

func TestASecretIsRestoredOnlyForItsServer(t *testing.T) {
	const known = "https://me:pw@a.example/feed?key=123"
	for typed, want := range map[string]string{
		"https://xxxxx@a.example/other?n=5&key=xxxxx": "https://me:pw@a.example/other?n=5&key=123",
		"https://xxxxx@a.example/feed?key=456":        "https://me:pw@a.example/feed?key=456",
		"https://xxxxx@b.example/feed?key=xxxxx":      "https://xxxxx@b.example/feed?key=xxxxx",
		"http://xxxxx@a.example/feed":                 "http://xxxxx@a.example/feed",
	} {
		if got := Restore(typed, known); got != want {
			t.Errorf("%s gives %s, want %s", typed, got, want)
		}
	}
}

func TestHideAndStrip(t *testing.T) {
	const feed = "https://me:open%20sesame@a.example/feed?key=12345678"
	if got := Hide("bad key 12345678 or password open sesame", feed); got != "bad key xxxxx or password xxxxx" {
		t.Errorf("got %q", got)
	}
	for link, want := range map[string]string{
		"https://a.example/1?id=7&reader=12345678": "https://a.example/1?id=7",
		"https://a.example/1?key=12345678":         "https://a.example/1",
		"https://a.example/1?key=other":            "https://a.example/1?key=other",
	} {
		if got := Strip(link, feed); got != want {
			t.Errorf("%s gives %s, want %s", link, got, want)
		}
	}
}
