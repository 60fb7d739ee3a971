package standing

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/internal/wiki"
)

var update = flag.Bool("update", false, "write perennial.json again")

func TestTheShippedListIsWikipedias(t *testing.T) {
	file, err := os.Open(testbed.Shared(t, "wiki/perennial-sources.jsonl.gz"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	table, domains := "{|\n", [][]string{}
	for decoder := json.NewDecoder(unpacked); decoder.More(); {
		var row struct {
			Wikitext string
			Domains  []string
		}
		if err := decoder.Decode(&row); err != nil {
			t.Fatal(err)
		}
		table += row.Wikitext + "\n"
		if len(row.Domains) > 0 {
			domains = append(domains, row.Domains)
		}
	}
	rows := wiki.SourceRows(table + "|}")
	for i, row := range rows[:min(len(rows), len(domains))] {
		if !slices.Equal(row.Uses, domains[i]) {
			t.Errorf("%s has the domains %q, want %q", row.Anchor, row.Uses, domains[i])
		}
	}
	list := Read(rows, "2026-04")
	if len(list.Entries) != len(domains) {
		t.Errorf("%d entries, want %d", len(list.Entries), len(domains))
	}
	var lines []string
	for _, entry := range list.Entries {
		line, _ := json.Marshal(entry)
		lines = append(lines, string(line))
	}
	want := fmt.Appendf(nil, "{\"date\":%q,\"credit\":%q,\"entries\":[\n%s\n]}\n", list.Date, list.Credit, strings.Join(lines, ",\n"))
	if *update {
		shipped = want
		if err := os.WriteFile("perennial.json", want, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if !bytes.Equal(shipped, want) {
		t.Error("perennial.json is out of date: run this test with -update")
	}
}

func TestAddressesGetTheirStanding(t *testing.T) {
	for _, c := range []struct {
		address, day string
		standing     Standing
		caution      Caution
	}{
		{"https://www.reuters.com/world/a", "", Reliable, ""},
		{"HTTP://UK.Reuters.com.:80/a", "", Reliable, ""},
		{"https://www.dailymail.co.uk/news/a.html", "", Deprecated, ""},
		{"https://web.archive.org/web/2020/https://www.dailymail.co.uk/a", "", Deprecated, ""},
		{"https://theonion.com/a", "", Unreliable, ""},
		{"https://www.breitbart.com/a", "", Blacklisted, ""},
		{"https://lenta.ru/a", "2010-01-01", Blacklisted, ""},
		{"https://harbour-post.example/a", "", Unrated, ""},
		{"", "", Unrated, ""},
		// Addresses that only look like a rated one.
		{"https://notreuters.com/a", "", Unrated, ""},
		{"https://reuters.com.example/a", "", Unrated, ""},
		{"https://reuters.com@a.example/", "", Unrated, ""},
		{`https://a.example\@reuters.com/`, "", Unrated, ""},
		{"https://a.example/?from=https://reuters.com/", "", Unrated, ""},
		// Paths and subdomains.
		{"https://www.rollingstone.com/music/a", "", Reliable, ""},
		{"https://www.rollingstone.com/politics/a", "2020-01-01", Unreliable, ""},
		{"https://www.rollingstone.com/politics/a", "2005-01-01", Reliable, ""},
		{"https://www.rollingstone.com/politics-of-rock", "", Reliable, ""},
		{"https://council.rollingstone.com/a", "", Unreliable, ""},
		{"https://www.pressreader.com/uk/daily-mail/2020/1", "", Deprecated, ""},
		{"https://www.pressreader.com/uk/other/2020/1", "", Unrated, ""},
		{"https://www.newsnationnow.com/space/ufo-hearing", "", Unreliable, ""},
		// Periods.
		{"https://www.cnet.com/a", "2020-09-30", Reliable, ""},
		{"https://www.cnet.com/a", "2020-10-01", Mixed, ""},
		{"https://www.cnet.com/a", "2022-10-31", Mixed, ""},
		{"https://www.cnet.com/a", "2022-11-01", Unreliable, ""},
		{"https://www.cnet.com/a", "", Unreliable, ""},
		{"https://freebeacon.com/a", "2018-12-31", Unreliable, ""},
		{"https://www.forbes.com/a", "2009-01-01", Reliable, ""},
		{"https://www.forbes.com/sites/a", "2024-01-01", Mixed, ""},
		// Topics.
		{"https://www.foxnews.com/sports/a", "", Mixed, ""},
		{"https://www.foxnews.com/politics/a", "", Unreliable, ""},
		{"https://www.theguardian.com/world/2024/a", "", Reliable, ""},
		{"https://www.theguardian.com/sport/blog/2024/a", "", Mixed, ""},
		{"https://www.bloomberg.com/news/articles/a", "", Reliable, ""},
		{"https://www.bloomberg.com/profile/person/1", "", Mixed, ""},
		{"https://nypost.com/2024/01/01/entertainment/a", "", Mixed, ""},
		{"https://nypost.com/2024/01/01/us-news/a", "", Unreliable, ""},
		// Cautions.
		{"https://www.theguardian.com/commentisfree/2024/a", "", Reliable, Opinion},
		{"https://opinion.a.example/b", "", Unrated, Opinion},
		{"https://a.example/public-opinion-turns", "", Unrated, ""},
		{"https://apnews.com/press-release/a", "", Reliable, PressRelease},
		{"https://www.businesswire.com/news/a", "", Unrated, PressRelease},
		{"https://someone.substack.com/p/a", "", Unrated, SelfPublished},
		{"https://www.wikiwand.com/en/A", "", Unrated, Mirror},
	} {
		day, _ := time.Parse(time.DateOnly, c.day)
		if got := Shipped().Rate(c.address, day); got.Standing != c.standing || got.Caution != c.caution {
			t.Errorf("%s on %q is %q, %q; want %q, %q", c.address, c.day, got.Standing, got.Caution, c.standing, c.caution)
		}
	}
}

func TestARatingLeadsToItsEntryAndNamesTheExceptions(t *testing.T) {
	got := Shipped().Rate("https://www.huffpost.com/entry/a", time.Time{})
	if want := "https://en.wikipedia.org/wiki/Wikipedia:Reliable_sources/Perennial_sources#HuffPost"; got.Entry.Link() != want {
		t.Errorf("the link is %s", got.Entry.Link())
	}
	if len(got.Others) != 2 || got.Others[0].Scope != "politics" || got.Others[1].Scope != "contributors" {
		t.Errorf("the exceptions are %+v", got.Others)
	}
}

func TestAProjectsRatingsOverruleTheList(t *testing.T) {
	own, err := ParseOwn("\ufeff# ours\r\nhttps://www.Harbour.example/\tReliable\r\n\r\n" +
		"\"unreliable\";\"harbour.example/blogs\"\nbbc.com, mixed\nzu\u0308rich.example mixed")
	if err != nil {
		t.Fatal(err)
	}
	ratings := New(ShippedList().Entries, own)
	for address, want := range map[string]Standing{
		"https://news.harbour.example/a": Reliable, "https://harbour.example/blogs/a": Unreliable, "https://bbc.com/a": Mixed,
		"https://bbc.co.uk/a": Reliable, "https://zürich.example/a": Mixed,
	} {
		if got := ratings.Rate(address, time.Now()).Standing; got != want {
			t.Errorf("%s is %q, want %q", address, got, want)
		}
	}
	for _, bad := range []string{"a.example", "a.example good", "example reliable", "a.example not reliable", "b.example unreliable"} {
		if _, err := ParseOwn("b.example mixed\n" + bad); err == nil || !strings.HasPrefix(err.Error(), "line 2") {
			t.Errorf("%q gives %v", bad, err)
		}
	}
}
