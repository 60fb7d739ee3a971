package e2e

import (
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/internal/testing/wikitest"
)

// scoreStories runs the built-in model on JSON objects that lack only a time.
func scoreStories(t *testing.T, entityLines string, stories []string, flags ...string) (rows int, log string) {
	t.Helper()
	var lines string
	for _, story := range stories {
		lines += `{"time": "2024-01-01", ` + story[1:] + "\n"
	}
	docs, list := testbed.WriteFile(t, "docs.jsonl", lines), testbed.WriteFile(t, "entities.jsonl", entityLines)
	result := testbed.Run(t, "scorer", append([]string{"run", "--docs", docs, "--entities", list, "--out", "-"}, flags...)...)
	for line := range strings.Lines(result.Stdout) {
		if !strings.HasPrefix(line, "#") {
			rows++
		}
	}
	return rows, result.Stderr
}

func TestTheLanguageIsTheDocumentsThenTheWikisThenTheFlags(t *testing.T) {
	const (
		bare     = `{"name": "Angela Merkel", "type": "PER"}`
		german   = `{"id": "https://de.wikipedia.org/wiki/Angela_Merkel", "type": "PER"}`
		french   = `{"id": "https://fr.wikipedia.org/wiki/Angela_Merkel", "type": "PER"}`
		genitive = `"text": "Angela Merkels Plan"}`
	)
	for _, c := range []struct {
		entity, story, flag string
		want                int
	}{
		{bare, "{" + genitive, "", 0},
		{bare, "{" + genitive, "de", 1},
		{german, "{" + genitive, "fr", 1},
		{french, "{" + genitive, "de", 0},
		{french, `{"language": "de-AT", ` + genitive, "fr", 1},
		{german, `{"language": "en", ` + genitive, "de", 0},
		{german + "\n" + french, "{" + genitive, "", 1},
	} {
		if rows, log := scoreStories(t, c.entity, []string{c.story}, "--language="+c.flag); rows != c.want {
			t.Errorf("%+v: %d rows\n%s", c, rows, log)
		}
	}
}

func TestOnlyALanguageWithoutRulesOrWithoutANameGetsAWarning(t *testing.T) {
	const entity = `{"name": "Praha", "type": "LOC"}`
	if rows, log := scoreStories(t, entity, []string{`{"language": "de", "text": "Prahas Bürgermeister"}`}); rows != 1 ||
		strings.Contains(log, "anguage") {
		t.Errorf("%d rows\n%s", rows, log)
	}
	czech := []string{`{"language": "cs", "text": "Primátor Prahy odstoupil."}`, `{"language": "cs", "text": "Navštívil Prahu."}`}
	if rows, log := scoreStories(t, entity, czech); rows != 2 || strings.Count(log, "inflected names and adjectives may be missed") != 1 {
		t.Errorf("%d rows\n%s", rows, log)
	}
	unnamed := `{"text": "Praha ` + strings.Repeat("hari ini menjadi tuan rumah pertemuan besar ", 5) + `"}`
	if _, log := scoreStories(t, entity, []string{unnamed}); !strings.Contains(log, "pass --language") {
		t.Error(log)
	}
}

func TestNoWikiOverridesLanguages(t *testing.T) {
	server := wikitest.Serve(t)
	d := startDesk(t, "watch", "--data", t.TempDir(), "--entities", testbed.WriteFile(t, "titles.txt", "Munich\n"),
		"--wiki-api", server.API, "--wiki-cache", t.TempDir(), "--languages", "de", "--no-wiki")
	if page := d.get("/entities"); !strings.Contains(page, "Munich") || server.Requests() > 0 {
		t.Errorf("%d requests\n%s", server.Requests(), page)
	}
}

func TestAnEnglishArticleIsWatchedInGermanNews(t *testing.T) {
	server := wikitest.Serve(t, wikitest.Revision{
		Title: "Munich", Wikitext: "{{Infobox settlement}}\n'''Munich''' is the capital of Bavaria.\n[[de:München]] [[it:Monaco di Baviera]]",
	})
	stories := []string{`{"language": "de", "text": "Münchens Stadtrat tagt."}`, `{"language": "it", "text": "A Monaco di Baviera piove."}`}
	flags := []string{"--wiki-api", server.API, "--wiki-cache", t.TempDir()}
	for _, c := range []struct {
		languages string
		want      int
	}{{"", 0}, {"de,fr", 1}, {"de,it", 2}, {"it", 1}} {
		if rows, log := scoreStories(t, `{"name": "Munich"}`, stories, append(flags, "--languages="+c.languages)...); rows != c.want {
			t.Errorf("%q: %d rows\n%s", c.languages, rows, log)
		}
	}
}
