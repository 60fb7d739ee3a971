package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/internal/testing/wikitest"
)

func TestIngestEntitiesThroughAnIndex(t *testing.T) {
	profiles, index := testbed.Shared(t, "reuters/entities.jsonl"), filepath.Join(t.TempDir(), "index")
	direct := testbed.Run(t, "ingest", "entities", profiles, "--stdout").Stdout
	testbed.Run(t, "ingest", "entities", profiles, "--index", index)
	testbed.Run(t, "ingest", "entities", index, "--index", index)
	if stored := testbed.Run(t, "ingest", "entities", index, "--stdout").Stdout; stored != direct || strings.Count(stored, "\n") != 55 {
		t.Errorf("the index gives %d bytes, the file %d", len(stored), len(direct))
	}
}

func TestIngestEntitiesFromAListAndADump(t *testing.T) {
	cmd := testbed.Command(t, "ingest", "entities", "-", testbed.Shared(t, "formats/mediawiki/enwiki-2016-shortened.xml.bz2"), "--stdout")
	cmd.Stdin = strings.NewReader("andre agassi\nANOVA\nAda\n{bad}\n")
	result := testbed.Finish(t, cmd)
	for _, want := range []string{
		`{"id":"andre_agassi","name":"Andre Agassi","type":"PER","aliases":["Andre Kirk Agassi"],` +
			`"text":"Andre Kirk Agassi (born April 29, 1970) is`,
		`{"id":"ANOVA","name":"ANOVA","aliases":["Analysis of variance"],"text":"Analysis of variance (ANOVA) is`,
		`{"id":"Ada","name":"Ada"}`, "Ada Lovelace; ", "standard input:4: bad entity", "skipped records: 1",
	} {
		if result.Exit != 0 || !strings.Contains(result.Stdout+result.Stderr, want) {
			t.Errorf("exit %d, and no %s in:\n%s", result.Exit, want, result.Stderr)
		}
	}
}

func TestIngestEntitiesFromAWiki(t *testing.T) {
	wiki := wikitest.Serve(t, wikitest.Revision{Title: "Ann Lee", Wikitext: "A poet."})
	args := []string{"entities", testbed.WriteFile(t, "watch, list.txt", "Ann Lee\nNobody"), "--stdout", "--wiki-cache", t.TempDir()}
	run := func(text string, fetches bool, flags ...string) {
		t.Helper()
		before := wiki.Requests()
		result := testbed.Run(t, "ingest", slices.Concat(args, flags)...)
		want := `{"id":"Ann_Lee","name":"Ann Lee","text":"` + text + `"}` + "\n" + `{"id":"Nobody","name":"Nobody"}` + "\n"
		if result.Stdout != want || !strings.Contains(result.Stderr, "no such page") || (wiki.Requests() > before) != fetches {
			t.Errorf("%v: %d requests: %+v", flags, wiki.Requests()-before, result)
		}
	}
	args = append(args, "--wiki-api", wiki.API)
	run("A poet.", true)
	wiki.Edit(wikitest.Revision{Title: "Ann Lee", Wikitext: "A senator.", Time: "2015-01-01T00:00:00Z"})
	run("A poet.", false)
	run("A senator.", true, "--wiki-refresh")
	run("A poet.", true, "--wiki-as-of", "2012-01-04")
}

func TestIngestEntitiesRefusals(t *testing.T) {
	list := testbed.WriteFile(t, "list.txt", "OPEC\nA|B\n")
	testbed.Refused(t, 2, "--index", "ingest", "entities", list)
	testbed.Refused(t, 2, "can't be used together", "ingest", "entities", list, "--stdout", "--index", "x")
	testbed.Refused(t, 2, "not a format", "ingest", "entities", list, "--stdout", "--entities-format", "xls")
	testbed.Refused(t, 2, "not a field", "ingest", "entities", list, "--stdout", "--entities-column", "colour=x")
	testbed.Refused(t, 2, "not the address", "ingest", "entities", list, "--stdout", "--wiki-api", "wikipedia")
	testbed.Refused(t, 1, "list.txt:2", "ingest", "entities", list, "--stdout", "--strict")
	testbed.Refused(t, 1, "check the path", "ingest", "entities", "absent.txt", "--stdout")
	testbed.Refused(t, 1, "no part of an index", "ingest", "entities", list, "--index", filepath.Dir(list))
}
