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
		"https://a.example/?feed_token=abc&feed_key=de":   "https://a.example/?feed_token=xxxxx&feed_key=xxxxx",
		"https://a.example/?authorization=a&authors=b":    "https://a.example/?authorization=xxxxx&authors=b",
		"https://a.example/?searchToken=a&feed_hash=b":    "https://a.example/?searchToken=xxxxx&feed_hash=xxxxx",
		"https://a.example/?feed=9f8e7d6c5b4a3f2e&user=a": "https://a.example/?feed=xxxxx&user=a",
		"https://a.example/?name=Zk3qT9xLw2Vb7RmPa4Yc":    "https://a.example/?name=xxxxx",
		"https://a.example/?q=premier-league-2024-25":     "",
		"https://a.example/?hashtag=Arsenal":              "",
		"https://a.example/?feed=comments-rss2":           "",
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

func TestHide(t *testing.T) {
	const feed = "https://me:open%20sesame@a.example/feed?key=12345678"
	if got := Hide("bad key 12345678 or password open sesame", feed); got != "bad key xxxxx or password xxxxx" {
		t.Errorf("got %q", got)
	}
}

func TestOnlyASureKeyChangesAStory(t *testing.T) {
	const key = "9f8e7d6c5b4a3f2e"
	for _, c := range []struct{ query, link, want string }{
		{"series=premier-league", "/premier-league/story?series=premier-league", ""},
		{"company=GlaxoSmithKline", "/GlaxoSmithKline?company=GlaxoSmithKline", ""},
		{"hashtag=Arsenal", "/Arsenal?hashtag=Arsenal", ""},
		{"designer=Versace&session=2024-25", "/2024-25/Versace?designer=Versace&session=2024-25", ""},
		{"since=2024-12-31T00:00:00Z", "/2024-12-31T00:00:00Z", ""},
		{"event=Euro2024QuarterFinals", "/Euro2024QuarterFinals", ""},
		{"category_key=football", "/football?category_key=football", ""},
		{"token=bitcoin", "/bitcoin?tag=bitcoin&token=bitcoin", "/bitcoin?tag=bitcoin"},
		{"key=12345678", "/12345678?id=12345678&key=123456789&monkey=12345678", ""},
		{"key=12345678", "/1?key=12345678#top", "/1#top"},
		{"key=open%2Fsesame", "/1?key=open/sesame&id=7", "/1?id=7"},
		{"key=abc123def456", "/abc123def456/1", "/xxxxx/1"},
		{"feed=" + key, "/" + key + "/1?feed=" + key + "&reader=" + key, "/xxxxx/1?reader=xxxxx"},
	} {
		const site = "https://a.example"
		keys, want := KeysOf(site+"/rss?"+c.query), site+cmp.Or(c.want, c.link)
		if got := keys.Link(site + c.link); got != want {
			t.Errorf("with %s, got %s, want %s", c.query, got, want)
		}
	}
	keys := KeysOf("https://me:Arsenal@a.example/private/equity-and-venture?company=GlaxoSmithKline&token=bitcoin&u=" + key)
	const words = "Arsenal, GlaxoSmithKline, bitcoin, equity-and-venture, "
	if got := keys.Text(words + key); got != words+Placeholder {
		t.Errorf("got %q", got)
	}
}
