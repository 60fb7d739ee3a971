package report

import (
	"fmt"
	"html"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/citestream/citestream/cutoff"
	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/evaluation"
	"github.com/citestream/citestream/internal/extract"
	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/stream"
	"github.com/citestream/citestream/trec"
)

const markup = `<img src=x onerror="document.title='ran'">`

// testPage has two sections of three runs: a graded one, a flat one and an
// empty one. Each entity's even documents are positives, and the run lacks the first.
func testPage(t *testing.T) *Page {
	t.Helper()
	var graded, flat []trec.Row
	var judgments []trec.Judgment
	for entity, documents := range map[string]int{"Zinc_Works": 40, "Abel_Marsh": 20, markup: 10} {
		for n := range documents {
			id := fmt.Sprintf("%d-%032d", n, n)
			judgments = append(judgments, trec.Judgment{StreamID: id, Entity: entity, Level: trec.Level(2 - n%2*2)})
			if n > 0 {
				graded = append(graded, trec.Row{StreamID: id, Entity: entity, Confidence: 700 - n%2*400 + n, Level: trec.Central})
				flat = append(flat, trec.Row{StreamID: id, Entity: entity, Confidence: 1000, Level: trec.Central})
			}
		}
	}
	graded[1].Confidence, graded[2].Confidence = 7, 990 // a miss and a false positive
	set := &evaluation.Set{}
	for i, rows := range [][]trec.Row{graded, flat, nil} {
		result, err := evaluation.Evaluate(fmt.Sprint(markup, i), &trec.Run{Rows: rows}, judgments, cutoff.Defaults(), []int{5})
		if err != nil {
			t.Fatal(err)
		}
		set.Runs = append(set.Runs, result)
	}
	if err := set.Resample(cutoff.Bootstrap{Samples: 100}); err != nil {
		t.Fatal(err)
	}
	return &Page{
		Title: markup, Notes: []string{markup}, Facts: []Fact{{markup, markup}},
		Sections: []Section{{Set: set}, {Title: markup, Notes: []string{markup}, Set: set}},
		Lookup: func(Case) (Details, bool) {
			return Details{
				Document: &stream.Document{ID: markup, Title: markup, Text: "Marsh " + markup, URL: "javascript:go()"},
				Evidence: extract.Evidence{Sentence: markup, End: 4, Names: []string{markup}},
				Reasons:  []filter.Reason{{Text: markup}},
			}, true
		},
	}
}

func TestWorstErrors(t *testing.T) {
	page := testPage(t)
	describe := func(list []mistake) (out []string) {
		for _, m := range list {
			out = append(out, fmt.Sprint(m.Confidence, m.InRun))
		}
		return out
	}
	graded := worstErrors(page.Sections[0].Runs[0], page.Sections[0].Runs[0].Macro.Cutoff)
	if got := describe(graded.FalsePositives); !slices.Equal(got, []string{"990 true"}) {
		t.Errorf("false positives: %q", got)
	}
	if got := describe(graded.Misses); !slices.Equal(got, []string{"7 true", "0 false", "0 false", "0 false"}) {
		t.Errorf("misses: %q", got)
	}
	flat := worstErrors(page.Sections[0].Runs[1], 0).FalsePositives
	if len(flat) != errorsShown || flat[0].Entity == flat[1].Entity || flat[0].Entity != flat[3].Entity {
		t.Errorf("entities do not take turns among equal confidences: %+v", flat)
	}
}

func marked(passages ...Passage) (text string) {
	for _, passage := range passages {
		for _, span := range passage {
			if span.Marked {
				span.Text = "[" + span.Text + "]"
			}
			text += span.Text
		}
		text += "|"
	}
	return text
}

func TestTheMatcherFindsThePassage(t *testing.T) {
	const gatt = "http://en.wikipedia.org/wiki/General_Agreement_on_Tariffs_and_Trade"
	filler := strings.Repeat("Trade Minister Lee spoke of farms. ", 30)
	texts := NewTexts()
	defer texts.Close()
	if err := texts.Add(&stream.Document{StreamID: "1", Text: filler + "He wants GATT to rule. Big Blue agrees."}); err != nil {
		t.Fatal(err)
	}
	cases := []Case{{StreamID: "1", Entity: gatt}, {StreamID: "1", Entity: "IBM"}, {StreamID: "1", Entity: "Oslo"}}
	cases = append(cases, Case{StreamID: "2", Entity: gatt})
	ibm := entities.Entity{ID: "http://en.wikipedia.org/wiki/IBM", Name: "IBM", Aliases: []string{"Big Blue"}}
	details, err := texts.Details(cases, []entities.Entity{ibm})
	if err != nil || len(details) != 3 {
		t.Fatalf("got %v, %v", details, err)
	}
	for i, want := range []string{"He wants [GATT] to rule.|", "[Big Blue] agrees.|", "[]|"} {
		if got := marked(Sentence(details[cases[i]].Evidence)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestParagraphs(t *testing.T) {
	got := marked(Paragraphs("Abel\nMarsh left the Marshes.\n    Marsh's son, 在東京都.", []string{"Marsh", "Abel Marsh", "東京"})...)
	if want := "[Abel Marsh] left the Marshes.|[Marsh]'s son, 在[東京]都.|"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// folderPage has 14 runs over one large entity and three small ones. Run 0 is
// best on the large one, at another cutoff than on the rest, and run 1 on the small ones.
func folderPage(t *testing.T, withoutPositives int) *Page {
	t.Helper()
	set := &evaluation.Set{}
	for r := range 14 {
		var rows []trec.Row
		var judgments []trec.Judgment
		for e, documents := range slices.Concat([]int{200, 8, 8, 8}, slices.Repeat([]int{1}, withoutPositives)) {
			for n := 1; n <= documents; n++ {
				id, entity, positive := fmt.Sprintf("%d-%032d", n, n), fmt.Sprint("Entity_", e), n%2 == 0
				judgments = append(judgments, trec.Judgment{StreamID: id, Entity: entity, Level: trec.Level(2 - n%2*2)})
				confidence := 200
				switch {
				case r == 0 && e == 0 && positive:
					confidence = 900
				case r == 0 && e == 0:
					confidence = 500
				case r == 1 && e > 0 && !positive:
					confidence = 100
				}
				rows = append(rows, trec.Row{StreamID: id, Entity: entity, Confidence: confidence, Level: trec.Central})
			}
		}
		settings := cutoff.Defaults()
		settings.RequirePositives = 0
		name := fmt.Sprintf("/a/long/way/down/%c%s.run.gz", 'a'+r, strings.Repeat("x", 60))
		run, err := evaluation.Evaluate(name, &trec.Run{Rows: rows}, judgments, settings, evaluation.DefaultDepths)
		if err != nil {
			t.Fatal(err)
		}
		set.Runs = append(set.Runs, run)
	}
	set.ShortenNames()
	set.SortByF()
	if err := set.Resample(cutoff.Bootstrap{Samples: 100}); err != nil {
		t.Fatal(err)
	}
	return &Page{Sections: []Section{{Set: set}}}
}

func TestEverythingFollowsTheAverage(t *testing.T) {
	page := folderPage(t, 0)
	view, err := page.view(page.Sections[0])
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{
		"b at 100: 100 false positives, 100 of the largest entity", "a at 500: 0 false positives, 0 of the largest entity",
	} {
		average := view.Averages[i]
		best := average.Runs[0]
		got := fmt.Sprintf("%.1s at %d: %d false positives, %d of the largest entity",
			best.Label, best.Errors.Cutoff, best.Errors.Counts.FP, average.Tables[0].Rows[0].Cells[0].FP)
		if got != want {
			t.Errorf("%s: got %s, want %s", average.Name, got, want)
		}
		styles := map[string]bool{}
		for _, run := range average.Runs[1:] {
			if run.Lead.F != best.Best.F-run.Best.F || run.Lead.F < 0 {
				t.Errorf("%s: %s is not compared with the best: %+v", average.Name, run.Label, run.Lead)
			}
			styles[string(run.Style.CSS())] = true
		}
		if len(styles) != 13 {
			t.Errorf("13 runs have %d styles", len(styles))
		}
	}
}

func TestThePageOpensOnMicroWhereMostEntitiesHaveNoPositives(t *testing.T) {
	for without, want := range map[int]bool{4: false, 5: true} {
		var text strings.Builder
		if err := folderPage(t, without).Write(&text); err != nil {
			t.Fatal(err)
		}
		if strings.Contains(text.String(), `id="micro" checked`) != want || strings.Contains(text.String(), "have no positives") != want {
			t.Errorf("with 4 entities that have positives and %d that have none, the page is wrong", without)
		}
	}
}

// printDriver applies the rules for print at the width of a sheet of A4, and counts what is cut off or folded away.
const printDriver = `<pre></pre><iframe width=700 height=900 srcdoc="%s" onload="
	const page = this.contentDocument, all = selector => [...page.querySelectorAll(selector)];
	for (const rule of page.styleSheets[0].cssRules) if (rule.conditionText === 'print') rule.media.mediaText = 'all';
	const cut = all('.scroll, th, td').filter(e => e.scrollWidth > e.clientWidth + 1 || e.scrollHeight > e.clientHeight + 1);
	const lists = all('.macro .errors').filter(e => e.checkVisibility());
	document.querySelector('pre').textContent = cut.length + ' cut, ' + lists.length + ' lists';
	this.remove()"></iframe>`

func TestManyRunsPrintWhole(t *testing.T) {
	var text strings.Builder
	if err := folderPage(t, 0).Write(&text); err != nil {
		t.Fatal(err)
	}
	drive(t, printDriver, text.String(), "<pre>0 cut, 14 lists</pre>")
}

// driver uses the page in a frame of a phone's width, and writes what it saw.
const driver = `<pre></pre><iframe width=360 height=700 srcdoc="%s" onload="
	const page = this.contentDocument, all = selector => [...page.querySelectorAll(selector)];
	const shown = selector => all(selector).filter(element => element.checkVisibility()).length;
	const names = () => all('#section-0 .entities tbody th').filter(cell => cell.checkVisibility())
		.map(cell => cell.textContent.slice(0, 4).replace('<', '')).join();
	const seen = [shown('.macro svg'), shown('.micro svg'), names()];
	page.querySelector('#micro').click();
	page.querySelectorAll('.micro thead button')[1].click();
	seen.push(shown('.macro svg'), shown('.micro svg'), names(), all('img, li a').length,
		page.documentElement.scrollWidth > this.contentWindow.innerWidth ? 'overflows' : 'fits');
	document.querySelector('pre').textContent = seen.join(' ');
	this.remove()"></iframe>`

func TestPageInABrowser(t *testing.T) {
	var text strings.Builder
	if err := testPage(t).Write(&text); err != nil {
		t.Fatal(err)
	}
	for _, unwanted := range []string{"NaN", "<img", "javascript:", "<link", "url("} {
		if strings.Contains(text.String(), unwanted) {
			t.Errorf("the page has %q", unwanted)
		}
	}
	drive(t, driver, text.String(), "<pre>12 0 Zinc,Abel,img 0 12 img,Abel,Zinc 0 fits</pre>")
}

func drive(t *testing.T, driver, page, want string) {
	t.Helper()
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		if os.Getenv("CI") == "true" {
			t.Fatal(err)
		}
		t.Skip("needs chromium")
	}
	path := testbed.WriteFile(t, "driver.html", fmt.Sprintf(driver, html.EscapeString(page)))
	out, err := exec.CommandContext(t.Context(), chromium, "--headless", "--no-sandbox", "--disable-gpu", "--disable-quic", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--user-data-dir="+t.TempDir(), "--dump-dom", "file://"+path).Output()
	if err != nil || !strings.Contains(string(out), want) {
		t.Errorf("got %.200s, %v; want %s", out, err, want)
	}
}
