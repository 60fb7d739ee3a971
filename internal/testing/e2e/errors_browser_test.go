//go:build browser

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/app/desk/desktest"
	"github.com/citestream/citestream/internal/testing/testbed"
)

func TestBrowserResearcherReadsTheErrors(t *testing.T) {
	out := t.TempDir()
	runWithErrors(t, out)
	d, b := startDesk(t, "review", out), openTab(t)
	atZero := sweepOf(t, out)[0]

	// The inbox has the run's scale and each row's judgment.
	b.MustNavigate(d.printed)
	b.awaitText(".row .existing", "In the judgments: Central")
	if got, want := b.text("document.querySelector('.row .score b').innerText"), fmt.Sprint(d.rows("")[0].Central); got != want {
		t.Errorf("the first row shows %s, and the run has %s", got, want)
	}

	// A lower cutoff has more false positives, the most confident first.
	b.press("gr")
	b.await("location.pathname === '/errors' && document.querySelector('#choice')")
	b.MustElement("[name=cutoff]").MustInput("0")
	b.MustElement("#choice button").MustClick()
	b.await(fmt.Sprintf("location.search.includes('cutoff=0') && document.querySelector('#false-positives').innerText === '%d'", atZero.FP))
	b.await("[...document.querySelectorAll('.row .score b')].every((s, i, all) => !i || +s.innerText <= +all[i - 1].innerText)")
	b.await("[...document.querySelectorAll('.row .existing')].every(level => !level.innerText.includes('Central'))")
	b.look("errors")

	// One entity's errors, and the text of the first, which can be judged on the spot.
	name := b.text("document.querySelector('#sidebar a + a span').innerText")
	count := b.text("document.querySelector('#sidebar a + a b').innerText")
	b.press("]")
	b.awaitText("h1", name)
	b.await(fmt.Sprintf("[...document.querySelectorAll('.row .entity')].filter(e => e.innerText === %q).length === %s", name, count))
	b.press("r")
	b.await("document.querySelector('.current .text mark') && document.querySelector('.current .reasons li')")
	b.press("1")
	b.await("document.querySelector('.row').dataset.level === 'central'")

	// A miss without a row has its text too.
	b.MustNavigate(d.base + "/errors?cutoff=0")
	b.await("document.querySelector('#misses') && !location.search.includes('entity')")
	b.MustElement("#misses").MustClick()
	b.await(fmt.Sprintf("document.querySelectorAll('.unnamed').length === %d", atZero.FN))
	b.MustElement(".unnamed summary").MustClick()
	b.awaitText(".unnamed .text", "She played Bach")
	b.look("misses")

	// The report unfolds the same miss, and leads to it. Its links are to the default address, which this desk does not have.
	report := strings.ReplaceAll(string(contentOf(t, filepath.Join(out, "report.html"))), "http://127.0.0.1:8080", d.base)
	b.MustNavigate("file://" + testbed.WriteFile(t, "report.html", report))
	b.awaitText("h1", "citestream report")
	miss := b.MustElementR(".macro li", "prize")
	miss.MustElement("summary").MustClick()
	if !miss.MustElement(".more .snippet").MustVisible() {
		t.Error("the error does not unfold")
	}
	miss.MustElement(".id a").MustClick()
	b.awaitText("h1", "A <b>prize</b> for a cellist")
	b.look("miss")
}

// runOfMany writes a run over 250 entities with ids such as Q7. Only the first ten have positives,
// and the last of those only relevant ones.
func runOfMany(t *testing.T, out string, flags ...string) {
	var docs, list, levels strings.Builder
	levels.WriteString("document,entity,level\n")
	for i := range 250 {
		name := fmt.Sprintf("Zoë%c%c Works", 'a'+i/26, 'a'+i%26)
		fmt.Fprintf(&list, `{"id": "Q%d", "name": %q}`+"\n", i, name)
		add := func(month, level int, text string) {
			id := fmt.Sprint(i, "-", month, "-", len(text))
			fmt.Fprintf(&docs, `{"id": %q, "time": "2024-%02d-10T10:00:00Z", "title": "Story %[1]s", "text": %[3]q}`+"\n", id, month, text)
			fmt.Fprintf(&levels, "%s,Q%d,%d\n", id, i, level)
		}
		// The macro average, which ignores the entities without positives, accepts this story. The micro average does not.
		level := -1
		if i < 9 {
			level = 2
		}
		add(5, level, name+" has named a new chief, "+name+" said.")
		for month := 1; month <= 5 && i < 10; month += 4 {
			add(month, 0, "It rained all day, and the trams stopped, even by "+name+".")
			add(month, 1, name+" said that trade was slow, and that "+name+" would wait.")
			if i < 9 {
				add(month, 2, name+" has bought its largest rival, "+name+" said.")
			}
		}
	}
	testbed.Run(t, "pipeline", append([]string{
		"run", "--docs", testbed.WriteFile(t, "docs.jsonl", docs.String()), "--entities", testbed.WriteFile(t, "list.jsonl", list.String()),
		"--judgments", testbed.WriteFile(t, "levels.csv", levels.String()), "--train-until", "2024-03-01", "--learner", "svm", "--out", out,
	}, flags...)...)
}

func TestBrowserResearcherFindsAnyEntitysErrors(t *testing.T) {
	atBothWidths(t, func(t *testing.T, b tab) {
		out := t.TempDir()
		runOfMany(t, out, "--require-positives", "0")
		d := startDesk(t, "review", out)

		// Most entities have no positives, so the page opens where the report does.
		b.visit(d.base + "/errors")
		b.awaitText("#macro-warning", "read the micro ones")
		b.await("document.querySelector('[name=cutoff]').placeholder === document.querySelector('.also a + a').innerText")
		b.await("document.querySelector('[name=cutoff]').placeholder !== document.querySelector('.also a').innerText")
		b.visit(d.base + "/errors?cutoff=0")
		b.await("document.querySelectorAll('#sidebar a').length === 251")
		b.fill("#search", "zoejp")
		b.tap("[role=search] button")
		b.await("document.querySelectorAll('#sidebar a').length === 2 && document.querySelectorAll('.row').length === 1")
		b.awaitText(".row .entity", "Zoëjp Works")
		b.look("errors-search")

		// An error of Central+Relevant keeps its score and reasons on its own page, whether the list or the report leads there.
		const shown = "[document.querySelector('.score b').innerText, document.querySelector('.reasons')?.innerText].join()"
		b.visit(d.base + "/errors?cutoff=0&entity=Q9&scenario=central%2Brelevant")
		listed, id := b.text(shown), b.text("document.querySelector('.row').dataset.id")
		b.tap(".row h2 a")
		b.awaitText("#scoring", "central+relevant")
		opened := b.text(shown)
		b.visit(d.base + "/rows/" + id)
		if central := b.text(shown); opened != listed || central == listed {
			t.Errorf("the list shows %q, its link %q, and Central has %q", listed, opened, central)
		}
		report := strings.ReplaceAll(string(contentOf(t, out, "report.html")), "http://127.0.0.1:8080", d.base)
		if strings.Contains(report, ">Q3<") {
			t.Error("the report shows an id in place of a name")
		}
		b.MustNavigate("file://" + testbed.WriteFile(t, "report.html", report)).MustWaitLoad()
		const first = "document.querySelector('#section-1 .micro li:has(.id a)')"
		score, link := b.text(first+".querySelector('.score').innerText"), b.text(first+".querySelector('.id a').href")
		b.visit(link)
		b.await(fmt.Sprintf("document.querySelector('.score b').innerText === %q && !document.querySelector('#other-run')", score))

		// The review loads a new run by itself, and knows the old report's links from its own.
		runOfMany(t, out, "--require-positives", "1")
		desktest.Eventually(t, "the new run is shown", func() bool { return !strings.Contains(d.get("/errors"), "read the micro ones") })
		b.visit(link)
		b.awaitText("#other-run", "another run")
		b.look("other-run")

		// Q9 has no central story, so that scenario leaves it out.
		b.visit(d.base + "/errors?entity=Q9&scenario=central%2Brelevant")
		b.MustElement("#choice [name=scenario]").MustSelect("Central")
		b.tap("#choice button")
		b.awaitText(".empty", "This scenario leaves it out")
	})
}
