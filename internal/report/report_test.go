package report

import (
	"fmt"
	"html"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/citestream/citestream/cutoff"
	"github.com/citestream/citestream/internal/evaluation"
	"github.com/citestream/citestream/internal/testbed"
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
		result, err := cutoff.Evaluate(rows, judgments, cutoff.Defaults())
		if err != nil {
			t.Fatal(err)
		}
		set.Runs = append(set.Runs, evaluation.NewRun(fmt.Sprint(markup, i), result))
	}
	if err := set.Resample(cutoff.Bootstrap{Samples: 100}); err != nil {
		t.Fatal(err)
	}
	return &Page{
		Title: markup, Notes: []string{markup}, Facts: []Fact{{markup, markup}},
		Sections: []Section{{Set: set}, {Title: markup, Notes: []string{markup}, Set: set}},
		Lookup: func(string, string) (Document, bool) {
			return Document{ID: markup, Title: markup, Snippet: "Marsh " + markup, URL: "javascript:go()"}, true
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
	graded := page.worstErrors(page.Sections[0].Runs[0])
	if got := describe(graded.FalsePositives); !slices.Equal(got, []string{"990 true"}) {
		t.Errorf("false positives: %q", got)
	}
	if got := describe(graded.Misses); !slices.Equal(got, []string{"7 true", "0 false", "0 false", "0 false"}) {
		t.Errorf("misses: %q", got)
	}
	flat := page.worstErrors(page.Sections[0].Runs[1]).FalsePositives
	if len(flat) != errorsShown || flat[0].Entity == flat[1].Entity || flat[0].Entity != flat[3].Entity {
		t.Errorf("entities do not take turns among equal confidences: %+v", flat)
	}
}

func TestExcerpt(t *testing.T) {
	filler := strings.Repeat("Marshes stretch far. ", 100)
	for _, c := range []struct{ text, entity, want string }{
		{filler + "Then ABEL\nMARSH spoke. " + filler, "http://en.wikipedia.org/wiki/Abel_Marsh_(pilot)", "Then ABEL MARSH spoke."},
		{filler + "Then Marsh spoke.", "Abel Marsh", "Then Marsh spoke."},
		{"The opening. " + filler, "https://kb.example.org/_x9(", "The opening."},
		{strings.Repeat("語", 500) + "。東京。" + strings.Repeat("語", 500), "東京", "。東京。"},
	} {
		got := Excerpt(&stream.Document{Text: c.text}, c.entity).Snippet
		if !strings.Contains(got, c.want) || len(got) > snippetBytes+10 || !utf8.ValidString(got) {
			t.Errorf("%s: got %q, want it around %q", c.entity, got, c.want)
		}
	}
}

// driver uses the page in a frame of a phone's width, and writes what it saw.
const driver = `<pre></pre><iframe width=360 height=700 srcdoc="%s" onload="
	const page = this.contentDocument, all = selector => [...page.querySelectorAll(selector)];
	const shown = selector => all(selector).filter(element => element.checkVisibility()).length;
	const names = () => all('#section-0 tbody th').map(cell => cell.textContent.slice(0, 4).replace('<', '')).join();
	const seen = [shown('.macro svg'), shown('.micro svg'), names()];
	page.querySelector('#micro').click();
	page.querySelectorAll('thead button')[1].click();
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
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		if os.Getenv("CI") == "true" {
			t.Fatal(err)
		}
		t.Skip("needs chromium")
	}
	path := testbed.WriteFile(t, "driver.html", fmt.Sprintf(driver, html.EscapeString(text.String())))
	out, err := exec.CommandContext(t.Context(), chromium, "--headless", "--no-sandbox", "--disable-gpu", "--disable-quic", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--user-data-dir="+t.TempDir(), "--dump-dom", "file://"+path).Output()
	if want := "<pre>12 0 Zinc,Abel,img 0 12 img,Abel,Zinc 0 fits</pre>"; err != nil || !strings.Contains(string(out), want) {
		t.Errorf("got %.200s, %v; want %s", out, err, want)
	}
}
