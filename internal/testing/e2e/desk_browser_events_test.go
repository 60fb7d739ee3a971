//go:build browser

package e2e

import (
	"testing"
	"time"

	"github.com/citestream/citestream/internal/testing/testbed"
)

func TestBrowserListsEvents(t *testing.T) {
	atBothWidths(t, func(t *testing.T, b tab) {
		d := startComposersDesk(t, "")
		b.visit(d.base)
		b.await("document.querySelectorAll('.row').length === 1 && !document.querySelector('header [href=\"/teach\"], header [href=\"/model\"]')")
		b.awaitText(".row .kind", "Death")
		b.await("/died|dies/.test(document.querySelector('.row .evidence').innerText) && document.querySelector('.row .evidence mark')")
		b.awaitText("#rest", "Routine, rumour and opinion 1")
		b.tap(".repeats summary")
		b.awaitText(".repeats", "1 other report")
		b.look("event")

		b.tap("[value=central]")
		b.awaitText(".empty", "Nothing to cite")
		d.report(dayOfDeath.Add(2*time.Hour), deathReports[2])
		b.visit(d.base)
		b.awaitText(".empty", "Nothing to cite")
		b.look("nothing-to-cite")
		b.tap("#rest")
		b.awaitText(".row h2", "library")
		b.tap(".row [value=relevant]")
		b.awaitCounts("0,1,0,1")
		b.visit(d.base + "/?box=kept")
		b.awaitText(".repeats", "2 other reports")
	})
}

func TestBrowserSaysHowManyStoriesSank(t *testing.T) {
	atBothWidths(t, func(t *testing.T, b tab) {
		d := startDesk(t, "watch", "--no-wiki", "--entities", testbed.WriteFile(t, "entities.jsonl", twoVeldens), "--data", t.TempDir())
		for i, story := range []string{striker, keeper, keeperAgain} {
			d.report(dayOfDeath.AddDate(i-3, 0, 0), story)
		}
		b.visit(d.base + "/?show=all&order=time")
		b.tap("#row-2 [value=garbage]")
		b.awaitText("#toast", "1 story about the same namesake sank")
		b.look("sank")
		d.report(dayOfDeath, "Cheap watches|Buy replica watches today, with free delivery. Jon Velden watches are on sale.")
		b.visit(d.base + "/rows/4")
		b.tap("[value=garbage]")
		b.awaitText("#toast", "No other story sank")
	})
}
