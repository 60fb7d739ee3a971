package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/internal/testing/wikitest"
)

// A trackEntity is an invented target. Only its article gives its stage name.
type trackEntity struct{ id, name, stageName, work string }

func (e trackEntity) article(title string) wikitest.Revision {
	return wikitest.Revision{Title: title, Wikitext: fmt.Sprintf(
		"'''%s''', also known as '''%s''', is a musician who plays the [[%s]] in concerts.\n"+
			"[[Category:Living people]]", e.name, e.stageName, e.work)}
}

// A trackStory is a document about one entity, with the level that it is judged.
type trackStory struct {
	testbed.Item
	entity string
	level  int
	// unnamed is whether it lacks the entity's names, and so gets no row.
	unnamed bool
}

func (s trackStory) pair() string { return s.ID() + " " + s.entity }

// trackStories gives each entity a story every twelve hours for 24 days. Their
// levels take turns, and the texts of a level are easy to tell from the others.
func trackStories(start time.Time, entities ...trackEntity) (stories []trackStory) {
	for n, e := range entities {
		for i := range 48 {
			story := trackStory{entity: e.id, level: i%4 - 1, Item: testbed.Item{
				Time: start.Add(time.Duration(i)*12*time.Hour + time.Duration(59-n)*time.Minute),
				URL:  fmt.Sprintf("http://news.example/%d/%d", n, i), Source: "news",
			}}
			name := e.name
			if i%5 == 0 {
				name = e.stageName
			}
			filler := strings.Repeat(fmt.Sprintf("The council met on day %d and spoke of the roads. ", i), 3+i%3)
			story.Title, story.Text = "Town notes", [...]string{
				filler + "A plumber called " + name + " mended the drains.",
				filler + "Among the guests was " + name + ".",
				name + " will play the " + e.work + " at the fair. " + filler + name + " is a musician.",
				strings.Repeat(name+" won a prize for the "+e.work+" after a concert. ", 4) + "The musician thanked the hall.",
			}[i%4]
			if story.level == 2 {
				story.Title = name + " wins a prize"
			}
			switch i {
			case 43: // only a page, in Latin-1
				story.Raw, story.Encoding = strings.ReplaceAll("<html><body><article><p>"+story.Text+"</p></article></body></html>",
					"é", "\xe9"), "ISO-8859-1"
				story.Title, story.Text = "", ""
			case 44: // the name is only in the menu
				story.Raw = `<html><body><nav><a href="/">` + name + "</a></nav><article><p>" +
					filler + filler + filler + "</p></article></body></html>"
				story.Text, story.unnamed = "", true
			case 47: // a positive that no filter can find
				story.Title, story.Text, story.unnamed = "A prize", "The musician won again.", true
			}
			stories = append(stories, story)
		}
	}
	return stories
}

func trackCorpus(t *testing.T, version testbed.ChunkVersion, key *testbed.Key, stories []trackStory) string {
	t.Helper()
	items := []testbed.Item{stories[len(stories)-2].Item} // ids repeat in the corpus
	for _, story := range stories {
		items = append(items, story.Item)
	}
	return testbed.WriteCorpus(t, version, key, items)
}

func trackJudgments(t *testing.T, stories []trackStory, row func(trackStory) string) string {
	t.Helper()
	var text strings.Builder
	for _, story := range stories {
		text.WriteString(row(story))
	}
	return testbed.WriteFile(t, "judgments.tsv", text.String())
}

type trackRun struct {
	header map[string]any
	rows   [][]string
}

func readTrackRun(t *testing.T, path string) (run trackRun) {
	t.Helper()
	file, err := input.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	text, err := io.ReadAll(file)
	header, rows, _ := strings.Cut(string(text), "\n")
	if err != nil || !strings.HasPrefix(header, "#") || json.Unmarshal([]byte(header[1:]), &run.header) != nil {
		t.Fatalf("%s starts with %q: %v", path, header, err)
	}
	for row := range strings.Lines(rows) {
		run.rows = append(run.rows, strings.Fields(row))
	}
	return run
}

// A trackSetup is the input of one year's commands.
type trackSetup struct {
	// These are flags. Those of the sweep go to both commands that evaluate.
	corpus, entities, judgments, sweep []string
	trainPeriod, runPeriod, evalPeriod []string
	layout                             string
	// test has the stories of the test period.
	test []trackStory
}

// central returns the central run, once it has checked that pipeline run gives
// the same from the corpus as the single commands from what ingest keeps of it.
func (s trackSetup) central(t *testing.T) trackRun {
	t.Helper()
	out, kept, index := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "index")
	layout := []string{"--layout", s.layout, "--team-id", "team", "--strict"}
	testbed.Run(t, "pipeline", slices.Concat([]string{"run", "--out", out, "--docs"},
		s.corpus, s.entities, s.judgments, s.trainPeriod, s.sweep, layout)...)

	sources := slices.DeleteFunc(slices.Clone(s.entities), func(arg string) bool { return arg == "--entities" })
	testbed.Run(t, "ingest", slices.Concat([]string{"entities", "--index", index}, sources)...)
	testbed.Run(t, "ingest", slices.Concat([]string{"docs", "--entities", index, "--out", kept}, s.corpus)...)
	model, runFile := filepath.Join(out, "own.model"), filepath.Join(out, "own.run.gz")
	read := []string{"--docs", kept, "--entities", index}
	testbed.Run(t, "trainer", slices.Concat([]string{"fit", "--scenario", "central", "--out", model}, read, s.judgments, s.trainPeriod)...)
	testbed.Run(t, "scorer", slices.Concat([]string{"run", "--model", model, "--out", runFile}, read, s.runPeriod, layout)...)
	if !bytes.Equal(contentOf(t, model), contentOf(t, out, "central.model")) ||
		!bytes.Equal(contentOf(t, runFile), contentOf(t, out, "central.run.gz")) {
		t.Error("the single commands and pipeline run give different models or runs")
	}

	for i, scenario := range []string{"central", "central+relevant"} {
		path := filepath.Join(out, scenario+".run.gz")
		s.checkRows(t, readTrackRun(t, path), 2-i)
		sweep, _ := evalJSON(t, slices.Concat([]string{path, fmt.Sprint("--include-useful=", i == 1)}, s.judgments, s.sweep, s.evalPeriod)...)
		// The run parts the levels, so only the unnamed positives are lost.
		recall, got := s.bestRecall(2-i), sweep.Runs[0].Macro
		if got.P != 1 || math.Abs(got.R-recall) > 1e-9 || math.Abs(got.F-2*recall/(1+recall)) > 1e-9 {
			t.Errorf("%s: got %+v, want P = 1 and R = %.3f", scenario, got, recall)
		}
		if own := metricsIn(t, out).Scenarios[i].Runs[0].Macro.F; own != got.F {
			t.Errorf("%s: pipeline run reports F = %v, and scorer eval %v", scenario, own, got.F)
		}
	}
	return readTrackRun(t, runFile)
}

// checkRows wants one row for each named story of the test period, and the positives on top.
func (s trackSetup) checkRows(t *testing.T, run trackRun, positive int) {
	t.Helper()
	levels := map[string]int{}
	for _, story := range s.test {
		if !story.unnamed {
			levels[story.pair()] = story.level
		}
	}
	var pairs []string
	lowestPositive, highestNegative := 1000, 1
	for _, row := range run.rows {
		pair := row[2] + " " + row[3]
		pairs = append(pairs, pair)
		if confidence, _ := strconv.Atoi(row[4]); levels[pair] >= positive {
			lowestPositive = min(lowestPositive, confidence)
		} else {
			highestNegative = max(highestNegative, confidence)
		}
	}
	if want := slices.Sorted(maps.Keys(levels)); !slices.Equal(pairs, want) {
		t.Errorf("rows for\n%q, want\n%q", pairs, want)
	}
	if lowestPositive <= highestNegative {
		t.Errorf("level %d: a positive has %d and a negative %d", positive, lowestPositive, highestNegative)
	}
}

func (s trackSetup) bestRecall(positive int) (mean float64) {
	named, all := map[string]float64{}, map[string]float64{}
	for _, story := range s.test {
		if story.level >= positive {
			all[story.entity]++
			if !story.unnamed {
				named[story.entity]++
			}
		}
	}
	for entity := range all {
		mean += named[entity] / all[entity] / float64(len(all))
	}
	return mean
}

func TestTRECSetupOf2012(t *testing.T) {
	pianist := trackEntity{"Ilya_Morozkin_(pianist)", "Ilya Morozkin", "Winter Hands", "piano"}
	cellist := trackEntity{"Renée_Valcourt", "Renée Valcourt", "Madame Archet", "cello"}
	newYear := time.Date(2012, 1, 1, 0, 0, 0, 0, time.UTC)
	stories := trackStories(newYear.AddDate(0, 0, -14), pianist, cellist)
	topics := fmt.Sprintf(`{"kb": {"URL": "http://en.wikipedia.org/wiki/"}, "topic_names": [%q, %q], "topic_set_id": "topics-2012"}`,
		pianist.id, cellist.id)
	dump := wikitest.Dump(pianist.article("Ilya Morozkin (pianist)"), cellist.article("Renée Valcourt (cellist)"),
		wikitest.Revision{Title: "Renée Valcourt", Wikitext: "#REDIRECT [[Renée Valcourt (cellist)]]"},
		wikitest.Revision{Title: "Council", Wikitext: "A '''council''' meets."})
	run := trackSetup{
		corpus:   []string{trackCorpus(t, testbed.V010, nil, stories)},
		entities: []string{"--entities", testbed.WriteFile(t, "topics.json", topics), "--entities", testbed.WriteFile(t, "enwiki.xml", dump)},
		judgments: []string{"--judgments", trackJudgments(t, stories, func(s trackStory) string {
			return fmt.Sprintf("NIST-TREC\tannotators\t%s\t%s\t1000\t%d\t1\n", s.ID(), s.entity, s.level)
		})},
		trainPeriod: []string{"--train-until", "2012-01-01"}, runPeriod: []string{"--since", "2012-01-01"},
		evalPeriod: []string{"--since", "2012-01-01"},
		layout:     "2012",
		test:       slices.DeleteFunc(slices.Clone(stories), func(s trackStory) bool { return s.Time.Before(newYear) }),
	}.central(t)

	if h := run.header; h["task_id"] != "kba-ccr-2012" || h["team_id"] != "team" || h["topic_set_id"] != "topics-2012" ||
		h["train_until"] != "2012-01-01T00:00:00Z" || h["training_periods"] != nil {
		t.Errorf("header: %v", h)
	}
	for _, row := range run.rows {
		if len(row) != 5 || row[0] != "team" || row[1] != "psvm-central" {
			t.Fatalf("not a row of 2012: %q", row)
		}
	}
}

func TestTRECSetupOf2014(t *testing.T) {
	const kb = "https://kb.diffeo.com/"
	harpist := trackEntity{kb + "Odile_Brandt", "Odile Brandt", "Lady Strings", "harp"}
	drummer := trackEntity{kb + "Tomas_Quill", "Tomas Quill", "Captain Snare", "drum"}
	noTarget := trackEntity{kb + "Vera_Lunde", "Vera Lunde", "Vera Lunde", "flute"}
	stories := trackStories(time.Date(2012, 11, 1, 0, 0, 0, 0, time.UTC), harpist, drummer, noTarget)
	// Each has a story in the last minutes of its last hour, which is still training.
	lastHour := map[string]string{harpist.id: "2012-11-11-12", drummer.id: "2012-11-15-12"}
	inTraining := func(s trackStory) bool { return s.Time.Format("2006-01-02-15") <= lastHour[s.entity] }
	target := func(e trackEntity, profiles, end string) string {
		return fmt.Sprintf(`{"canonical_name": %q, "entity_type": "PER", "external_profile": [%s], `+
			`"target_id": %q, "training_time_range_end": %s}`, e.name, profiles, e.id, end)
	}
	topics := testbed.WriteFile(t, "topics.json", "{\n\"targets\": [\n"+
		target(harpist, `"https://twitter.com/odile", "http://en.wikipedia.org/wiki/Odile_Brandt_(harpist)"`,
			strconv.Quote(lastHour[harpist.id]))+",\n"+
		target(drummer, `"http://en.wikipedia.org/wiki/T._Quill"`, strconv.Quote(lastHour[drummer.id]))+",\n"+
		target(noTarget, "", "null")+"]}")
	dump := wikitest.Dump(harpist.article("Odile Brandt (harpist)"), drummer.article("T. Quill"),
		wikitest.Revision{Title: "Odile Brandt", Wikitext: "'''Odile Brandt''', also known as '''Town Notes''', is a namesake."})
	judged := func(training bool) string {
		return trackJudgments(t, stories, func(s trackStory) string {
			if inTraining(s) != training {
				return ""
			}
			return fmt.Sprintf("kba.trec.nist.gov\te3e122\t%s\t%s\t1000\t%d\t1\t%s\tNULL\t-1\tc0-5\n",
				s.ID(), s.entity, s.level, s.Time.Format("2006-01-02-15"))
		})
	}
	key, before, after := testbed.NewKey(t, ""), judged(true), judged(false)
	targets := testbed.WriteFile(t, "ccr-targets.txt", harpist.id+"\n"+drummer.id+"\n")
	run := trackSetup{
		corpus:     []string{trackCorpus(t, testbed.V030, key, stories), "--gpg-key", key.File},
		entities:   []string{"--entities", topics, "--entities", testbed.WriteFile(t, "enwiki.xml", dump)},
		judgments:  []string{"--judgments", before, "--judgments", after},
		evalPeriod: []string{"--topics-path", topics, "--since-training-end"},
		sweep:      []string{"--restricted-entity-list", targets},
		layout:     "2014",
		test:       slices.DeleteFunc(slices.Clone(stories), func(s trackStory) bool { return inTraining(s) || s.entity == noTarget.id }),
	}.central(t)

	if note, _ := run.header["training_periods"].(string); run.header["task_id"] != "kba-ccr-2014" ||
		run.header["train_until"] != nil || !strings.Contains(note, "Each entity has its own") {
		t.Errorf("header: %v", run.header)
	}
	for _, row := range run.rows {
		seconds, _ := strconv.ParseInt(row[2][:10], 10, 64)
		if want := "2 1 " + time.Unix(seconds, 0).UTC().Format("2006-01-02-15") + " NULL -1 0-0"; strings.Join(row[5:], " ") != want {
			t.Fatalf("not a row of 2014: %q", row)
		}
	}
}

func TestKeptHoursGiveTheSameScoresWhenDocumentsAreMisdated(t *testing.T) {
	cellist := trackEntity{"Renée_Valcourt", "Renée Valcourt", "Renée Valcourt", "cello"}
	start := time.Date(2012, 3, 4, 0, 0, 0, 0, time.UTC)
	stories := trackStories(start, cellist)
	corpus, kept := t.TempDir(), t.TempDir()
	// The first folder has a document from the future that is not kept, and the
	// others are in reverse order of their documents' times.
	folders := [][]testbed.Item{{{Time: start.AddDate(1, 0, 0), Text: "Rain."}}}
	for _, story := range slices.Backward(stories[:16]) {
		folders = append(folders, []testbed.Item{story.Item}, []testbed.Item{stories[16+len(folders)/2].Item})
	}
	for i, items := range folders {
		testbed.WriteHour(t, corpus, start.Add(time.Duration(i)*time.Hour), "chunk.sc", testbed.Chunk(testbed.V020, items...))
	}
	entities := testbed.WriteFile(t, "entities.txt", cellist.name)
	testbed.Run(t, "ingest", "docs", corpus, "--entities", entities, "--out", kept)
	scores := func(docs ...string) []string {
		args := slices.Concat([]string{"run", "--entities", entities, "--out", "run", "--scores", "-", "--docs"}, docs)
		return slices.Sorted(strings.Lines(testbed.Run(t, "scorer", args...).Stdout))
	}
	want := scores(corpus)
	if got := scores(kept); !slices.Equal(got, want) || len(got) != 32 {
		t.Errorf("the kept hours give\n%s\nand the corpus\n%s", got, want)
	}
	if slices.Equal(scores(corpus, "--batch", "all"), want) {
		t.Error("batches make no difference to these documents, so the test shows nothing")
	}
}
