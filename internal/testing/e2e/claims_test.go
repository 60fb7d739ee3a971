package e2e

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/citestream/citestream/claims"
	"github.com/citestream/citestream/internal/testing/testbed"
)

const (
	cellistEntity = `{"id": "https://en.wikipedia.org/wiki/Ada_Marsh", "name": "Ada Marsh", "type": "PER", "sections": [` +
		`{"heading": [], "text": "Ada Marsh is a British cellist."}, ` +
		`{"heading": ["Career"], "text": "She joined the Hallé orchestra in 2001. She won the Geneva cello competition in 2015."}, ` +
		`{"heading": ["Personal life"], "text": "She lives in York."}], ` +
		`"citation_needed": ["She won the Geneva cello competition in 2015."]}`
	cellistStory = `{"time": "2024-05-01", "url": "https://example.org/marsh", "title": "Cellist Ada Marsh weds", "text": ` +
		`"Ada Marsh, the British cellist, has married the conductor Bo Lind. She won the Geneva cello competition in 2015. Rain fell all day."}`
)

type claimAnswer struct {
	Entity, Text, Nearest, Error string
	Told, Line                   int
	Section                      []string
	Sources                      []claims.Source
}

func checkClaims(t *testing.T, lines string, more ...string) (answers []claimAnswer, result testbed.Result) {
	t.Helper()
	entities, docs := testbed.WriteFile(t, "e.jsonl", cellistEntity), testbed.WriteFile(t, "d.jsonl", cellistStory)
	args := []string{"claims", "--entities", entities, "--docs", docs}
	if lines != "" {
		args = append(args, testbed.WriteFile(t, "claims.jsonl", lines))
	}
	result = testbed.Finish(t, testbed.Command(t, "scorer", append(args, more...)...))
	for line := range strings.Lines(result.Stdout) {
		var answer claimAnswer
		if err := json.Unmarshal([]byte(line), &answer); err != nil {
			t.Fatal(err)
		}
		answers = append(answers, answer)
	}
	return answers, result
}

func TestClaimsAnswersEachLineInOrder(t *testing.T) {
	answers, result := checkClaims(t, "\ufeff"+strings.Join([]string{
		`{"entity": "Ada Marsh", "text": "Marsh won Geneva's cello competition in 2015."}`,
		`{"entity": "Nobody", "text": "She won."}`,
		``,
		`{"entity": "Ada_Marsh", "text": `,
		`{"entity": "Ada_Marsh"}`,
		`{"entity": "Ada_Marsh", "text": "` + strings.Repeat("long ", 4000) + `"}`,
		`{"entity": "Ada_Marsh", "text": "She married Bo Lind."}`,
	}, "\r\n"))
	if result.Exit != 1 || len(answers) != 6 || !strings.Contains(result.Stderr, "4 of 6 lines") {
		t.Fatalf("%+v", result)
	}
	if a := answers[0]; a.Entity != "Ada Marsh" || a.Told <= 500 || !strings.HasPrefix(a.Nearest, "She won") || a.Error != "" {
		t.Errorf("a told sentence: %+v", a)
	}
	for i, message := range []string{"no entity has the id", "not valid JSON", `needs an "entity" and a "text"`, "longer than the limit"} {
		if a := answers[i+1]; !strings.Contains(a.Error, message) || a.Line != []int{2, 4, 5, 6}[i] {
			t.Errorf("line %d has the error %q, want %q", a.Line, a.Error, message)
		}
	}
	if a := answers[5]; a.Told > 500 || !slices.Equal(a.Section, []string{"Personal life"}) || len(a.Sources) != 1 ||
		!strings.Contains(a.Sources[0].Sentence, "Bo Lind") {
		t.Errorf("a new sentence: %+v", a)
	}
}

func TestClaimsWithoutAFileTakesTheFlaggedSentences(t *testing.T) {
	answers, result := checkClaims(t, "")
	if result.Exit != 0 || len(answers) != 1 || len(answers[0].Sources) != 1 {
		t.Fatalf("%+v", result)
	}
	a, source := answers[0], answers[0].Sources[0]
	if a.Told != 1000 || !slices.Equal(a.Section, []string{"Career"}) ||
		source.URL != "https://example.org/marsh" || source.Sentence != a.Text {
		t.Errorf("%+v", a)
	}
}

func TestClaimsRefusesAFolderThatHoldsNoEncoder(t *testing.T) {
	if _, result := checkClaims(t, "", "--encoder", t.TempDir()); result.Exit != 1 || !strings.Contains(result.Stderr, "no config.json") {
		t.Errorf("%+v", result)
	}
}
