package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/desk/desktest"
	"github.com/citestream/citestream/internal/testing/testbed"
)

// Two invented footballers of one name, whom a profile cannot tell apart.
const (
	twoVeldens = `{"id": "v", "name": "Jon Velden", "type": "PER", "text": "Jon Velden (born 1994) is a footballer who plays as a ` +
		`striker for Ostrey Rovers in the league. He scored twenty goals last season, and won the cup with the club."}` + "\n" +
		`{"name": "Zenith Oil"}`
	striker = "Velden scores twice for Ostrey Rovers|Jon Velden scored two goals as Ostrey Rovers won in the league. " +
		"The striker has twenty this season."
	keeper = "Velden saves Quillon Athletic|Jon Velden, the Quillon Athletic goalkeeper, saved a penalty in the cup at Dunmarrow Park. " +
		"Quillon manager Piet Halvard said the club would keep him for the league season."
	keeperAgain = "Quillon extend Velden's contract|Quillon Athletic goalkeeper Jon Velden will stay at Dunmarrow Park " +
		"for another league season. Manager Piet Halvard praised the cup form of the club's best player."
)

func veldenStories() []string {
	var lines []string
	for i, story := range []string{striker, keeper, keeperAgain} {
		title, text, _ := strings.Cut(story, "|")
		lines = append(lines, fmt.Sprintf(`{"id": "d%d", "time": "2024-03-0%dT12:00:00Z", "title": %q, "text": %q}`, i, i+1, title, text))
	}
	return lines
}

func scoreVeldens(t *testing.T, entities string, flags ...string) (scores []filter.Score, log string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "scores.jsonl")
	// These stories are routine, so Central recommends none of them, whoever they are about.
	args := []string{"run", "--scenario", "central+relevant", "--docs", testbed.WriteFile(t, "docs.jsonl", strings.Join(veldenStories(), "\n")),
		"--entities", entities, "--out", filepath.Join(t.TempDir(), "run"), "--scores", path}
	result := testbed.Run(t, "scorer", append(args, flags...)...)
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err, result.Stderr)
	}
	for line := range strings.Lines(string(content)) {
		var score filter.Score
		if err := json.Unmarshal([]byte(line), &score); err != nil {
			t.Fatal(err)
		}
		scores = append(scores, score)
	}
	return scores, result.Stderr
}

func TestRefiningWithOneGarbageJudgmentSinksTheNamesake(t *testing.T) {
	entities, model := testbed.WriteFile(t, "entities.jsonl", twoVeldens), filepath.Join(t.TempDir(), "model")
	before, log := scoreVeldens(t, entities)
	if !before[2].Recommended || !strings.Contains(log, "matched nothing") || !strings.Contains(log, "Zenith Oil") {
		t.Fatalf("%+v\n%s", before, log)
	}
	testbed.Run(t, "trainer", "fit", "--refine", "--docs", testbed.WriteFile(t, "docs.jsonl", strings.Join(veldenStories(), "\n")),
		"--entities", entities, "--judgments", testbed.WriteFile(t, "judgments.csv", "document,entity,level\nd1,v,garbage\n"),
		"--train-until", "2024-03-03", "--scenario", "central+relevant", "--out", model)
	after, _ := scoreVeldens(t, entities, "--model", model)
	if !after[0].Recommended || after[2].Recommended || !strings.Contains(after[2].Doubt, "Velden saves Quillon Athletic") {
		t.Errorf("%+v", after)
	}
}

func TestAnIndexCarriesNamesakesAndExcludedWords(t *testing.T) {
	for field, doubt := range map[string]string{
		`"exclude": ["goalkeepers"]`: `it has "goalkeepers", which is excluded`,
		`"namesakes": [{"name": "Jon Velden (goalkeeper)", "text": "goalkeeper for Quillon Athletic"}]`: `the namesake "Jon Velden (goalkeeper)"`,
	} {
		index := filepath.Join(t.TempDir(), "index")
		testbed.Run(t, "ingest", "entities", testbed.WriteFile(t, "entities.jsonl", twoVeldens+"\n"+`{"id": "v", `+field+"}"), "--index", index)
		scores, _ := scoreVeldens(t, index)
		if !scores[0].Recommended || scores[2].Recommended || !strings.Contains(scores[2].Doubt, doubt) {
			t.Errorf("with %s: %+v", field, scores)
		}
	}
}

func TestDeskLearnsIdentityFromOneJudgment(t *testing.T) {
	flags := []string{"watch", "--no-wiki", "--entities", testbed.WriteFile(t, "entities.jsonl", twoVeldens), "--data", t.TempDir()}
	d := startDesk(t, flags...)
	for _, line := range veldenStories() {
		d.expect(http.StatusOK, http.MethodPost, "/api/documents", line)
	}
	type row struct {
		Identity, Relevant int
		Doubt              string
	}
	// The stories' rows, in their order.
	paths := make([]string, 3)
	for i, line := range veldenStories() {
		for _, r := range d.rows("") {
			if strings.Contains(line, r.Title) {
				paths[i] = fmt.Sprint("/api/recommendations/", r.ID)
			}
		}
	}
	await := func(story int, relevant bool) (got row) {
		t.Helper()
		desktest.Eventually(t, fmt.Sprint("story ", story, " to be relevant: ", relevant), func() bool {
			got = decodeReply[row](t, d.get(paths[story]))
			return got.Relevant > 500 == relevant
		})
		return got
	}
	before := await(2, true)
	d.expect(http.StatusOK, http.MethodPatch, paths[1], `{"level": "garbage"}`)
	if after := await(2, false); after.Identity >= before.Identity/2 || !strings.Contains(after.Doubt, "judged to be about something else") {
		t.Errorf("before %+v, after %+v", before, after)
	}
	await(0, true)

	d.stop()
	d = startDesk(t, flags...)
	if got := d.get(strings.Replace(paths[2], "/api/recommendations", "/rows", 1)); !strings.Contains(got, "May be a namesake") {
		t.Error("the correction did not outlast a restart")
	}
	d.expect(http.StatusOK, http.MethodPatch, paths[1], `{"level": ""}`)
	if undone := await(2, true); undone != before {
		t.Errorf("before %+v, after undoing %+v", before, undone)
	}

	d.post("/entity/exclude", url.Values{"id": {"v"}, "exclude": {"Dunmarrow Park, <b>tennis"}})
	if vetoed := await(2, false); vetoed.Identity != 1 {
		t.Errorf("with an excluded phrase: %+v", vetoed)
	}
	refusal := d.expect(http.StatusBadRequest, http.MethodPost, "/entity/exclude", "id=v&exclude=Velden",
		"Content-Type", "application/x-www-form-urlencoded")
	if page := d.get("/entity?id=v"); !strings.Contains(page, "Dunmarrow Park\n&lt;b&gt;tennis") ||
		!strings.Contains(refusal, "would veto every story") {
		t.Errorf("the page lacks the excluded words or the refusal:\n%s", page)
	}
}

func TestDeskShowsItsNamesAndSuggestsOthers(t *testing.T) {
	d := startDesk(t, "watch", "--no-wiki", "--entities", testbed.WriteFile(t, "titles.txt", "Ostrey Rovers F.C.\n"), "--data", t.TempDir())
	d.expect(http.StatusOK, http.MethodPost, "/api/documents", `{"title": "Cup win", "text": "The cup went to Ost Rovers on Monday."}`)
	const id = "Ostrey_Rovers_F.C."
	if page := d.get("/entity?id=" + id); !strings.Contains(page, "<bdi>Ostrey Rovers</bdi>") ||
		!strings.Contains(page, `name="alias" value="Ost Rovers"`) {
		t.Fatal(page)
	}
	d.post("/entity/alias", url.Values{"id": {id}, "alias": {"Ost Rovers"}})
	if page := d.get("/entity?id=" + id); len(d.rows("")) != 1 || strings.Contains(page, `name="alias"`) {
		t.Errorf("%d rows after taking the suggestion", len(d.rows("")))
	}
}

func TestDeskDoesNotSayThatANamesakeIsAlsoNamed(t *testing.T) {
	titles := testbed.WriteFile(t, "titles.txt", "Zenith Oil\nFord Motor Company\nQuillon Museum\n")
	d := startDesk(t, "watch", "--no-wiki", "--entities", titles, "--data", t.TempDir())
	d.expect(http.StatusOK, http.MethodPost, "/api/documents", `{"title": "Zenith Oil pays for a film",
		"text": "Zenith Oil has paid for a film. It stars Harrison Ford as a pilot. One scene was shot at the Quillon Museum."}`)
	got := d.get("/api/recommendations?entity=Zenith_Oil")
	if len(d.rows("")) != 3 || !strings.Contains(got, `"also_names":["Quillon_Museum"]`) {
		t.Errorf("%d rows, and %s", len(d.rows("")), got)
	}
}
