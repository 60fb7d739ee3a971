package entities_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/text/encoding/unicode"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/index"
	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/internal/testing/wikitest"
	"github.com/citestream/citestream/internal/wiki"
)

// loadTexts loads files with these contents, and returns the log too.
func loadTexts(t testing.TB, opts entities.Options, contents ...string) ([]entities.Entity, string, error) {
	t.Helper()
	var paths []string
	for _, content := range contents {
		paths = append(paths, testbed.WriteFile(t, "input", content))
	}
	var log bytes.Buffer
	list, err := entities.Load(zerolog.New(&log).WithContext(t.Context()), paths, opts)
	return list, log.String(), err
}

func asJSON(t testing.TB, list []entities.Entity) string {
	var text strings.Builder
	must(0, entities.WriteJSONLines(&text, list))(t)
	return strings.TrimSpace(text.String())
}

const (
	twoNames = `{"id":"Edgar_Bronfman,_Jr.","name":"Edgar Bronfman, Jr."}` + "\n" + `{"id":"Léon_Bottou","name":"Léon Bottou"}`
	oneFull  = `{"id":"7","name":"Léon Bottou","type":"PER","aliases":["L. Bottou","Bottou, Léon"],"citations":["http://a/b;c","http://d"]}`
)

var spellings = map[string]string{
	"Léon Bottou\nEdgar Bronfman, Jr.":                                                  twoNames,
	"\ufeff# People\r\n\r\n  Le\u0301on  Bottou \r\n\"Edgar Bronfman, Jr.\"\r\n":        twoNames,
	"* [[Léon Bottou|Léon]]\n- Edgar_Bronfman,_Jr.\nL%C3%A9on_Bottou":                   twoNames,
	"Léon Bottou\rEdgar Bronfman, Jr.\r":                                                twoNames,
	"Name\nLéon Bottou\nEdgar Bronfman, Jr.":                                            twoNames,
	"Watch list\n\nNotes;NAME\nx; Léon Bottou\n;\n;Edgar Bronfman, Jr.":                 twoNames,
	`["Léon Bottou", {"name": "Edgar Bronfman, Jr."}]`:                                  twoNames,
	"{\n \"name\": \"Léon Bottou\"\n}\n{\n \"id\": \"Edgar_Bronfman,_Jr.\"\n}":          twoNames,
	`{"topic_names": ["Léon_Bottou", "Edgar_Bronfman,_Jr."]}`:                           twoNames,
	"{\"name\": \"Léon Bottou\",\n \"aliases\": []}\n{\"id\": \"Edgar_Bronfman,_Jr.\"}": twoNames,

	oneFull: oneFull,
	`{"Entity ID": 7, "label": "Léon Bottou", "kind": "PER", "alias": ["L. Bottou", "Bottou, Léon"], ` +
		`"references": ["http://a/b;c"]}` + "\n" + `{"id": 7, "link": {}, "citations": "http://d"}`: oneFull,
	`{"ID": 7, "Name": " Léon Bottou", "type": "person", "aliases": "L. Bottou; Bottou, Léon", ` +
		`"citations": ["http://a/b;c", "http://d"], "links": null}`: oneFull,
	"id,name,Entity Type,aliases,citations\n" +
		"7,Léon Bottou,per,\"L. Bottou|Bottou, Léon\",http://a/b;c http://d": oneFull,
	"id\tname\ttype\taliases\tcitations\n" +
		"7\tLéon Bottou\tPER\t[\"L. Bottou\", \"Bottou, Léon\"]\thttp://a/b;c;http://d": oneFull,

	"https://de.wikipedia.org/wiki/K%C3%B6ln#Lage":      `{"id":"https://de.wikipedia.org/wiki/K%C3%B6ln","name":"Köln"}`,
	"url,type\nhttps://de.wikipedia.org/wiki/Bonn,city": `{"id":"https://de.wikipedia.org/wiki/Bonn","name":"Bonn","type":"LOC"}`,
	"OPEC\nTitle": `{"id":"OPEC","name":"OPEC"}` + "\n" + `{"id":"Title","name":"Title"}`,
	"https://kb.example/people/Caf%E9_Lee/?tab=1": `{"id":"https://kb.example/people/Caf%E9_Lee/?tab=1","name":"Caf%E9 Lee"}`,
	"10,000 Maniacs":         `{"id":"10,000_Maniacs","name":"10,000 Maniacs"}`,
	"Watch list\nname\nOPEC": `{"id":"OPEC","name":"OPEC"}`,
	`{"id": " a b ", "name": "C", "train_until": "2012-01-02"}`: `{"id":" a b ","name":"C","train_until":"2012-01-02T00:00:00Z"}`,
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for content, want := range spellings {
		utf16 := must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.TrimPrefix(content, "\ufeff")))(t)
		for _, content := range []string{content, utf16} {
			if list, _, err := loadTexts(t, entities.Options{}, content); err != nil || asJSON(t, list) != want {
				t.Errorf("%q: %v\n got %s\nwant %s", content, err, asJSON(t, list), want)
				break
			}
		}
	}
}

func TestUnclearFilesAndTheOptionsThatSettleThem(t *testing.T) {
	for _, c := range []struct {
		content, message string
		opts             entities.Options
		name             string
	}{
		{"L\xe9on", "--entities-encoding", entities.Options{Encoding: "windows-1252"}, "Léon"},
		{"name,type\nL\xe9on,PER", "--entities-encoding", entities.Options{Encoding: "windows-1252"}, "Léon"},
		{"{\"name\": \"L\xe9on\"}", "--entities-encoding", entities.Options{Encoding: "windows-1252"}, "Léon"},
		{"A\x00l\x00", "utf-16le", entities.Options{Encoding: "utf-16le"}, "Al"},
		{"Company,Sector\nAcme,Oil", "--entities-column", entities.Options{Columns: map[string]string{"name": "company"}}, "Acme"},
		{"Company, Type\nAcme, ORG", "--entities-column", entities.Options{Columns: map[string]string{"name": "company"}}, "Acme"},
		{"N,N-Dimethylaniline", "--entities-format list", entities.Options{Format: entities.List}, "N,N-Dimethylaniline"},
	} {
		skipAll := entities.Options{OnProblem: func(*input.Problem) error { return nil }}
		_, _, err := loadTexts(t, skipAll, c.content)
		wantError(t, err, c.message)
		if list, _, err := loadTexts(t, c.opts, c.content); err != nil || len(list) != 1 || list[0].Name != c.name {
			t.Errorf("%q: %+v, %v", c.content, list, err)
		}
	}
	for content, message := range map[string]string{
		"": "no entities", "name,type\n": "no entities", "<html>": "not a MediaWiki XML dump", `[{"name": "A"}`: "not valid JSON",
		`{"targets": [{"target_id": "A"}`: "not a TREC topics file", "<mediawiki></mediawiki>": "no entities",
		"// exported\n[\n\"A\"\n]": "lines that are not JSON", `{"name": "\u001b[32mA"}`: "control character",
	} {
		_, _, err := loadTexts(t, entities.Options{}, content)
		wantError(t, err, message)
	}
}

func TestWhatIsNotUnderstoodIsSaid(t *testing.T) {
	list, log, err := loadTexts(t, entities.Options{}, "name,type,aliases\nAlien,Film,\nOPEC,ＯＲＧ.,\"Cartel, Oil Club\"")
	if err != nil || list[0].Type != "" || list[1].Type != entities.Organisation ||
		!strings.Contains(log, `[\"film\"]`) || !strings.Contains(log, "is read as one alias") {
		t.Errorf("%+v, %v\n%s", list, err, log)
	}
}

func TestNamesThatAMissedColumnLeavesAreSaid(t *testing.T) {
	byCompany := entities.Options{Columns: map[string]string{"name": "company"}}
	for _, content := range []string{"ID,Company\n1,Acme", `{"id": 1, "Company": "Acme"}`} {
		if _, log, _ := loadTexts(t, entities.Options{}, content); !strings.Contains(log, "only a number for a name") {
			t.Errorf("%q: %s", content, log)
		}
		if list, log, err := loadTexts(t, byCompany, content); err != nil || log != "" || asJSON(t, list) != `{"id":"1","name":"Acme"}` {
			t.Errorf("%q: %+v, %v\n%s", content, list, err, log)
		}
	}
	if _, log, _ := loadTexts(t, entities.Options{}, "Company\nAcme"); !strings.Contains(log, "a list's heading") {
		t.Errorf("got %s", log)
	}
}

func TestBadRecordsAreReportedAndSkipped(t *testing.T) {
	for content, want := range map[string]string{
		"{\"name\": \"A\"}\n{\"name\n\n{}\n[1]\n{\"name\": 5}\n{\"id\": \"B\"}": "2 4 5 6",
		"{\"name\n{\"name\": \"A\"}\n{\"id\": \"B\"}":                           "1",
		"A\nC|D\n" + strings.Repeat("x", 33<<20) + "\nB":                        "2 3",
		"name,train_until\nA,\nC,03/04/2012\n,2012-01-01\nB,":                   "3 4",
		"[\n{\"name\": \"A\"},\n{\"aliases\": 1},\n\"B\"]":                      "3",
	} {
		var lines []string
		list, _, err := loadTexts(t, entities.Options{OnProblem: func(p *input.Problem) error {
			lines = append(lines, fmt.Sprint(p.Line))
			return nil
		}}, content)
		if err != nil || !slices.Equal(ids(list), []string{"A", "B"}) || strings.Join(lines, " ") != want {
			t.Errorf("%.60q: entities %q, bad lines %v, %v", content, ids(list), lines, err)
		}
		_, _, err = loadTexts(t, entities.Options{}, content)
		wantError(t, err, "input:"+want[:1]+": ")
	}
}

func TestEntriesWithOneIDMerge(t *testing.T) {
	list, _, err := loadTexts(t, entities.Options{}, "http://en.wikipedia.org/wiki/L%C3%A9on_Bottou",
		`{"id": "Léon Bottou", "name": "Leon Bottou", "text": "First.", "links": ["A"]}`,
		`{"id": "https://en.wikipedia.org/wiki/Léon_Bottou", "name": "L. Bottou", "type": "PER", "text": "Second.", "links": ["B", "A"]}`)
	want := `{"id":"http://en.wikipedia.org/wiki/L%C3%A9on_Bottou","name":"Leon Bottou","type":"PER",` +
		`"aliases":["L. Bottou"],"text":"First.","links":["A","B"]}`
	if got := asJSON(t, list); err != nil || got != want {
		t.Errorf("%s, %v", got, err)
	}
}

func TestMergeIgnoresOrderAndRepeats(t *testing.T) {
	list := must(entities.Load(t.Context(), []string{testbed.Shared(t, "reuters/entities.jsonl")}, entities.Options{}))(t)
	twice := slices.Concat(list, list)
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(twice), reflect.Swapper(twice))
	if len(list) != 55 || !reflect.DeepEqual(entities.Merge(twice), list) {
		t.Errorf("%d entities merge to others", len(list))
	}
}

func TestFolderWithAnIndexInside(t *testing.T) {
	dir := filepath.Dir(testbed.WriteFile(t, "more.txt", "Zurich"))
	must(0, index.Write(t.Context(), filepath.Join(dir, "index"), []entities.Entity{{ID: "Karl_Otto_Pöhl"}, {ID: "Vienna"}}, nil))(t)
	got := ids(must(entities.Load(t.Context(), []string{dir}, entities.Options{}))(t))
	if !slices.Equal(got, []string{"Karl_Otto_Pöhl", "Vienna", "Zurich"}) {
		t.Errorf("ids %q", got)
	}
}

func TestOfficialTopics(t *testing.T) {
	read := func(year string, more ...string) (*index.Index, string) {
		file := must(os.ReadFile(testbed.Shared(t, "kba/"+year+"/topics.json")))(t)
		list, log, err := loadTexts(t, entities.Options{}, append([]string{string(file)}, more...)...)
		topics := index.New(must(list, err)(t))
		t.Cleanup(func() { topics.Close() })
		return topics, log
	}
	check := func(topics *index.Index, size int, want entities.Entity) {
		t.Helper()
		if got, _ := topics.Get(want.ID); len(topics.All()) != size || !reflect.DeepEqual(got, want) {
			t.Errorf("%d entities, with %+v", len(topics.All()), got)
		}
	}
	topics, _ := read("2012")
	check(topics, 29, entities.Entity{ID: "Boris_Berezovsky_(pianist)", Name: "Boris Berezovsky (pianist)",
		TopicSet: "trec-kba-ccr-topics-2012"})

	const speedway, set = "https://twitter.com/CorbinSpeedway", "kba-2013-ccr-and-ssf"
	topics, log := read("2013")
	check(topics, 170, entities.Entity{ID: "http://en.wikipedia.org/wiki/L%C3%A9on_Bottou", Name: "Léon Bottou", Type: entities.Person,
		TopicSet: set})
	topics, namedLog := read("2013", "id,name\n"+speedway+",Corbin Speedway")
	check(topics, 170, entities.Entity{ID: speedway, Name: "Corbin Speedway", Type: entities.Facility, TopicSet: set})
	const warning = `"id":"` + speedway + `","message":"the entity has only a Twitter handle`
	if !strings.Contains(log, warning) || strings.Contains(namedLog, warning) {
		t.Errorf("warnings:\n%s\nwith a name:\n%s", log, namedLog)
	}

	topics, _ = read("2014")
	check(topics, 74, entities.Entity{
		ID: "https://kb.diffeo.com/Peter_Goldmark", Name: "Peter Goldmark", Type: entities.Person,
		Article: "http://en.wikipedia.org/wiki/Peter_J._Goldmark", TrainUntil: time.Date(2012, 8, 8, 5, 0, 0, 0, time.UTC),
	})
	targets := strings.Fields(string(must(os.ReadFile(testbed.Shared(t, "kba/2014/ccr-targets.txt")))(t)))
	if slices.Sort(targets); !slices.Equal(ids(topics.All()), targets) {
		t.Error("the 2014 entities are not the organisers' targets")
	}
}

var poets = wikitest.Dump(
	wikitest.Revision{Title: "Ann Lee", Wikitext: "'''Ann Marie Lee''' is a [[poet]].<ref>http://a.example</ref>[[Category:Living people]]"},
	wikitest.Revision{Title: "Lee, Ann", Wikitext: "#REDIRECT [[Ann Lee]]"},
	wikitest.Revision{Title: "Bob Hart", Wikitext: "#REDIRECT [[Ann Lee]]"},
	wikitest.Revision{Title: "Ann Lee (judge)", Wikitext: "A judge."},
	wikitest.Revision{Title: "Lee", Wikitext: "* [[Ann Lee]]\n* [[Ann Lee (judge)]]\n{{dab}}"},
)

func TestWhichPageAnEntityGets(t *testing.T) {
	const poet = "Ann Marie Lee is a poet."
	for _, c := range []struct{ entity, name, text, warning string }{
		{"ANN LEE", "Ann Lee", poet, ""},
		{"Lee, Ann", "Ann Lee", poet, ""},
		{`{"id": "p17", "name": "Ann Lee"}`, "Ann Lee", poet, ""},
		{`{"id": "Ann_Lee_(judge)", "name": "Ann Lee"}`, "Ann Lee", "A judge.", ""},
		{`{"name": "Ann Lee", "article": "https://en.wikipedia.org/wiki/Ann_Lee_(judge)"}`, "Ann Lee", "A judge.", ""},
		{`{"id": "https://kb.example/Ann_Lee", "name": "Ann Lee"}`, "Ann Lee", "", "the dump was not read"},
		{`{"name": "Ann Lee", "text": "My own."}`, "Ann Lee", "My own.", "the dump was not read"},
		{"Bob Hart", "Bob Hart", poet, "check that they are the same"},
		{"Lee", "Lee", "", "Ann Lee; Ann Lee (judge)"},
		{"Nobody", "Nobody", "", "no such page"},
	} {
		list, log, err := loadTexts(t, entities.Options{}, poets, c.entity)
		if err != nil || len(list) != 1 || list[0].Name != c.name || list[0].Text != c.text ||
			!strings.Contains(log, c.warning) || strings.Contains(log, `"warn"`) != (c.warning != "") {
			t.Errorf("%s: %+v, %v\n%s", c.entity, list, err, log)
		}
	}
}

func TestDumpAloneGivesItsArticles(t *testing.T) {
	list, _, err := loadTexts(t, entities.Options{}, poets)
	want := `{"id":"https://en.wikipedia.org/wiki/Ann_Lee","name":"Ann Lee","type":"PER","aliases":["Ann Marie Lee"],` +
		`"text":"Ann Marie Lee is a poet.","links":["Poet"],"citations":["http://a.example"]}` + "\n" +
		`{"id":"https://en.wikipedia.org/wiki/Ann_Lee_(judge)","name":"Ann Lee (judge)",` +
		`"namesakes":[{"name":"Ann Lee","text":"Ann Marie Lee is a poet."}],"text":"A judge."}`
	if got := asJSON(t, list); err != nil || got != want {
		t.Errorf("%s, %v", got, err)
	}
}

func TestOnlyWhatTheDumpLacksIsFetched(t *testing.T) {
	var asked []string
	list, _, err := loadTexts(t, entities.Options{FetchAll: func(_ context.Context, refs []wiki.Ref) (results []wiki.Result) {
		for _, ref := range refs {
			asked = append(asked, ref.Title)
			results = append(results, wiki.Result{Article: &wiki.Article{Ref: ref, Text: "Fetched."}})
		}
		return results
	}}, "Ann Lee\nLee\nZoe Hart", poets)
	if err != nil || !slices.Equal(asked, []string{"Zoe Hart"}) || list[2].Text != "Fetched." {
		t.Errorf("asked for %q: %+v, %v", asked, list, err)
	}
}

// Whatever Load accepts must survive being written and read again.
func FuzzLoad(f *testing.F) {
	for content := range spellings {
		f.Add(content)
	}
	f.Add(poets)
	path := filepath.Join(f.TempDir(), "input")
	load := func(t *testing.T, content string, opts entities.Options) ([]entities.Entity, error) {
		must(0, os.WriteFile(path, []byte(content), 0o644))(t)
		return entities.Load(t.Context(), []string{path}, opts)
	}
	f.Fuzz(func(t *testing.T, content string) {
		list, err := load(t, content, entities.Options{OnProblem: func(*input.Problem) error { return nil }})
		if err != nil {
			return
		}
		written := asJSON(t, list)
		again, err := load(t, written, entities.Options{})
		if err != nil || asJSON(t, again) != written ||
			slices.ContainsFunc(list, func(e entities.Entity) bool { return e.ID == "" || e.Name == "" }) {
			t.Errorf("wrote %s\n read %s, %v", written, must(json.Marshal(again))(t), err)
		}
	})
}
