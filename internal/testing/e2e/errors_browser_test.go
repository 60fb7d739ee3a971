//go:build browser

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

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
