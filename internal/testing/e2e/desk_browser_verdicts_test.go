//go:build browser

package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/citestream/citestream/internal/app/desk/desktest"
)

const cursor = "document.querySelector('.row.current')?.dataset.id"

// cursorInView is true if the cursor's row shows in the window.
const cursorInView = `(box => box && box.bottom > 0 && box.top < innerHeight)(
	document.querySelector('.row.current')?.getBoundingClientRect())`

// verdicts returns what the desk has stored, by the id of each story's row.
func (d *servedDesk) verdicts() map[int]string {
	d.t.Helper()
	verdicts := map[int]string{}
	for _, row := range d.rows("box=all") {
		if row.Level+row.Mark != "" {
			verdicts[row.ID] = row.Level + row.Mark
		}
	}
	return verdicts
}

// expectVerdicts first waits for the page to have done all that it was told.
func (b tab) expectVerdicts(d *servedDesk, want map[int]string) {
	b.t.Helper()
	b.awaitIdle()
	if got := d.verdicts(); !maps.Equal(got, want) {
		b.t.Fatalf("the desk has the verdicts %v, want %v", got, want)
	}
}

func (b tab) awaitCursor(id int) {
	b.t.Helper()
	b.await(fmt.Sprintf("%s === '%d'", cursor, id))
}

func (b tab) awaitCounts(want string) {
	b.t.Helper()
	b.await(fmt.Sprintf("[...document.querySelectorAll('[data-box]')].map(count => count.textContent).join() === %q", want))
}

// slowPages delays every page that the script loads.
func (b tab) slowPages() {
	b.MustEval(`() => {
		const send = window.fetch;
		window.fetch = (address, options) => new Promise(done => setTimeout(done, options.method ? 0 : 400)).then(() => send(address, options));
	}`)
}

// Each case starts from a new desk with 44 stories to review, which ids lists in the inbox's order.
var verdictCases = map[string]func(b tab, d *servedDesk, room *newsroom, ids []int){
	"a double tap low on the screen": func(b tab, d *servedDesk, _ *newsroom, ids []int) {
		button := fmt.Sprintf("#row-%d [value=garbage]", ids[4])
		b.MustEval("selector => document.querySelector(selector).scrollIntoView({block: 'end'})", button)
		b.MustEval("() => scrollBy(0, 25)") // to where the notice with Undo will appear
		x, y := b.centre(button)
		b.tapAt(x, y, 1)
		time.Sleep(150 * time.Millisecond)
		b.tapAt(x, y, 2)
		b.awaitText("#toast", "Wrong subject")
		b.expectVerdicts(d, map[int]string{ids[4]: "garbage"})
		if _, now := b.centre(button); now != y {
			b.t.Errorf("the button moved from %v to %v under the finger", y, now)
		}
	},
	"keys on the last row and during the page turn": func(b tab, d *servedDesk, _ *newsroom, _ []int) {
		// A verdict changes the scores of similar stories, so only the order of time is known in advance.
		var ids []int
		for _, row := range d.rows("order=time") {
			ids = append(ids, row.ID)
		}
		b.visit(d.base + "/?show=all&order=time")
		b.awaitCursor(ids[0])
		b.slowPages()
		b.press(strings.Repeat("j", 19) + "1432")
		b.awaitCursor(ids[23])
		want := map[int]string{ids[19]: "central", ids[20]: "garbage", ids[21]: "neutral", ids[22]: "relevant"}
		b.expectVerdicts(d, want)
		// On the last row of all, a second key has no story.
		b.press("njjj14")
		b.awaitText("#toast", "last story")
		want[ids[43]] = "central"
		b.expectVerdicts(d, want)
	},
	"a story that now belongs on a finished page": func(b tab, d *servedDesk, room *newsroom, ids []int) {
		b.visit(d.base + "/?show=all&order=time")
		b.awaitCursor(d.rows("order=time")[0].ID)
		room.feed.Set(desktest.Story(900, mapMuseum, true))
		room.feed.AwaitRead(b.t)
		latest := d.rows("order=time")[0].ID
		if slices.Contains(ids, latest) {
			b.t.Fatal("the new story is not the latest")
		}
		b.press(strings.Repeat("x", 20))
		b.awaitCursor(latest)
	},
	"undo after a page turn and after a block": func(b tab, d *servedDesk, _ *newsroom, ids []int) {
		b.press(strings.Repeat("j", 19) + "1")
		b.awaitCursor(ids[20])
		b.press("u")
		b.awaitCursor(ids[19])
		b.awaitText("#toast", "Undone. Cite")
		b.await("location.pathname + location.search === '/?show=all' && document.querySelectorAll('.row').length === 20")
		b.press("kkb")
		b.awaitText("#toast", "Blocked news.example")
		b.press("u")
		b.awaitText("#toast", "Undone. Blocked")
		b.awaitCursor(ids[17])
		b.awaitCounts("44,0,0,0")
		b.expectVerdicts(d, map[int]string{})
	},
	"undo after a later verdict from elsewhere": func(b tab, d *servedDesk, _ *newsroom, ids []int) {
		b.press("4")
		b.awaitCursor(ids[1])
		d.post(fmt.Sprint("/rows/", ids[0]), url.Values{"level": {"central"}})
		b.press("u")
		b.awaitText("#toast", "Not undone")
		b.expectVerdicts(d, map[int]string{ids[0]: "central"})
	},
	"a dismissed story judged Central": func(b tab, d *servedDesk, _ *newsroom, ids []int) {
		b.press("x")
		b.awaitCounts("43,0,0,1")
		b.visit(d.base + "/?box=dismissed&show=all")
		b.tap("[value=central]")
		b.awaitCounts("43,1,0,0")
		if kept := d.rows("box=kept"); len(kept) != 1 || kept[0].ID != ids[0] {
			b.t.Errorf("got %v to cite", kept)
		}
		b.tap("#undo")
		b.awaitCounts("43,0,0,1")
		b.expectVerdicts(d, map[int]string{ids[0]: "dismissed"})
	},
	"a repeat marked cited": func(b tab, d *servedDesk, room *newsroom, _ []int) {
		original := d.rows("")[slices.IndexFunc(d.rows(""), func(row deskRow) bool { return row.URL == room.docs[0].URL })]
		d.post(fmt.Sprint("/rows/", original.ID), url.Values{"level": {"central"}})
		reprint := *room.docs[0]
		reprint.ID, reprint.URL, reprint.Time = "reprint", "https://other.example/copy", reprint.Time.Add(time.Hour)
		room.feed.Set(&reprint)
		room.feed.AwaitRead(b.t)
		b.visit(d.base + "/?box=kept")
		b.tap(".repeats summary")
		b.tap(".repeats a")
		b.await("document.querySelector('.whole')")
		b.tap("[value=cited]")
		b.awaitText(".moved", "Cited")
		if cited := d.rows("box=cited"); len(cited) != 1 || cited[0].URL != reprint.URL || len(d.rows("box=kept")) != 0 {
			b.t.Errorf("got %v as cited, and %v to cite", cited, d.rows("box=kept"))
		}
		b.tap("#undo")
		b.expectVerdicts(d, map[int]string{original.ID: "central"})
	},
	"a save that fails": func(b tab, d *servedDesk, room *newsroom, ids []int) {
		b.press("1")
		b.awaitCursor(ids[1])
		d.kill()
		b.pressAhead("43")
		b.awaitText("#unsaved", "Not saved: Wrong subject")
		b.awaitCursor(ids[1])
		b.look("unsaved")
		b.press("u") // drops the failed change, and leaves the verdict before it
		b.await("document.querySelector('#unsaved').hidden")
		b.press("4")
		b.awaitText("#unsaved", "Not saved: Wrong subject")
		d = startDeskAt(b.t, strings.TrimPrefix(d.base, "http://"), room.flags...)
		b.expectVerdicts(d, map[int]string{ids[0]: "central"})
		b.tap("#retry")
		b.awaitCursor(ids[2])
		b.await("document.querySelector('#unsaved').hidden && !document.querySelector('.unsaved')")
		b.expectVerdicts(d, map[int]string{ids[0]: "central", ids[1]: "garbage"})
	},
	"a whole page dealt with": func(b tab, d *servedDesk, _ *newsroom, _ []int) {
		for _, id := range strings.Split(b.text("[...document.querySelectorAll('.row')].map(row => row.id)"), ",") {
			if b.width == desktopWidth {
				b.press("x")
			} else {
				b.MustEval("id => document.getElementById(id).scrollIntoView()", id)
				b.MustElement("#" + id + " [value=dismissed]").MustEval("() => this.click()")
			}
			b.await(fmt.Sprintf("document.getElementById(%q)?.dataset.in !== 'open' && %s", id, cursorInView))
		}
		b.await("!document.querySelector('.settled') && document.querySelector('.row').matches('.current') && " + cursorInView)
		b.MustEval("() => scrollTo(0, document.body.scrollHeight)")
		b.await(cursorInView)
		seen := b.text(cursor)
		b.press("1")
		b.awaitCounts("23,1,0,20")
		if kept := d.rows("box=kept"); fmt.Sprint(kept[0].ID) != seen {
			b.t.Errorf("the key judged row %d, and not row %s, which was in sight", kept[0].ID, seen)
		}
	},
	"a reply that is lost, and Discard": func(b tab, d *servedDesk, _ *newsroom, ids []int) {
		b.MustEval(`() => {
			const send = window.fetch;
			window.fetch = (...request) => send(...request).then(() => { window.fetch = send; throw new TypeError('lost'); });
		}`)
		b.tap("[value=central]")
		b.awaitText("#unsaved", "Not saved")
		b.tap("#discard")
		b.awaitText("#toast", "is in “To cite”")
		b.awaitCounts("43,1,0,0")
		b.await("document.querySelector('.row [value=central]').ariaPressed === 'true'")
		b.expectVerdicts(d, map[int]string{ids[0]: "central"})
	},
	"a story put back whose repeat has a verdict": func(b tab, d *servedDesk, room *newsroom, _ []int) {
		original := d.rows("")[slices.IndexFunc(d.rows(""), func(row deskRow) bool { return row.URL == room.docs[0].URL })]
		reprint := *room.docs[0]
		reprint.ID, reprint.URL, reprint.Time = "reprint", "https://other.example/copy", reprint.Time.Add(time.Hour)
		room.feed.Set(&reprint)
		room.feed.AwaitRead(b.t)
		d.post("/rows/45", url.Values{"mark": {"dismissed"}})
		d.post(fmt.Sprint("/rows/", original.ID), url.Values{"level": {"central"}})
		b.visit(d.base + "/?box=kept&show=all")
		b.tap(".menu summary")
		b.tap("[data-key='0']")
		b.awaitText(".empty", "Nothing waits to be cited") // it was the list's only story, so the list is loaded again
		b.awaitCounts("44,0,0,0")
		if !slices.ContainsFunc(d.rows(""), func(row deskRow) bool { return row.ID == original.ID }) {
			b.t.Error("the story is not back among those to review")
		}
		b.tap("#undo")
		b.awaitCounts("43,1,0,0")
	},
	"a blocked domain": func(b tab, d *servedDesk, room *newsroom, _ []int) {
		other := desktest.Story(900, mapMuseum, true)
		other.URL = "https://other.example/900"
		room.feed.Set(other)
		room.feed.AwaitRead(b.t)
		b.visit(d.base + "/?show=all&order=time&to=2024-01-01")
		b.await("!document.querySelector('[data-key=b]').checkVisibility()") // it takes two taps
		b.tap(".menu summary")
		b.look("menu")
		b.tap("[data-key=b]")
		b.awaitCounts("1,0,0,0")
		b.visit(d.base + "/?show=all")
		b.awaitText("#hidden", "news.example (44 stories)")
		b.visit(d.base + "/?entity=Halvard_Tidal_Works")
		b.awaitText(".empty", "You blocked news.example (22 stories)")
		b.look("blocked")
		b.visit(d.base + "/entity?id=Quillon_Museum")
		b.awaitText("main", "1 document,")
		b.awaitText("#hidden", "news.example (22 stories)")
	},
	"keys under the help, and a round with nothing judged": func(b tab, d *servedDesk, _ *newsroom, ids []int) {
		b.press("?1jx?")
		b.await("!document.querySelector('#keys:popover-open')")
		b.expectVerdicts(d, map[int]string{})
		b.awaitCursor(ids[0])
		b.visit(d.base + "/teach")
		shown := map[string]bool{}
		for _, total := range []int{20, 40, 44} {
			b.await(fmt.Sprintf("(location.search.match(/\\d+/g) ?? []).length === %d", len(shown)))
			for id := range strings.SplitSeq(b.text("[...document.querySelectorAll('.row')].map(row => row.dataset.id)"), ",") {
				shown[id] = true
			}
			if len(shown) != total {
				b.t.Fatalf("the rounds have shown %d stories, want %d", len(shown), total)
			}
			b.tap("[rel=next]")
		}
		b.awaitText(".empty", "No new stories are left")
	},
	"aliases from a stale tab, and with commas": func(b tab, d *servedDesk, _ *newsroom, _ []int) {
		const page = "/entity?id=Quillon_Museum"
		b.visit(d.base + page)
		d.post("/entity/aliases", url.Values{"id": {"Quillon_Museum"}, "aliases": {"Map House"}})
		b.fill("#aliases", "The Quillon, Old Customs House")
		b.tap("#names .primary")
		b.awaitText("#names [role=alert]", "Map House")
		b.look("stale-aliases")
		if got := d.get("/api/entities?q=quillon"); !strings.Contains(got, `"aliases":["Map House"]`) {
			b.t.Errorf("the stale tab left %s", got)
		}
		b.tap("#names .primary")
		b.awaitText("[role=status]", "aliases are saved")
		got := strings.Split(b.text("document.querySelector('#aliases').value"), "\n")
		if len(got) != 2 || !slices.Contains(got, "The Quillon") {
			b.t.Errorf("got the aliases %q", got)
		}
	},
	"the verdicts are in an editor's words, and Undo stays": func(b tab, d *servedDesk, _ *newsroom, ids []int) {
		const words = "Cite,Routine,Passing or junk,Wrong subject"
		if got := b.text("[...document.querySelectorAll('.current .levels span')].map(label => label.innerText)"); got != words {
			b.t.Errorf("the verdicts are %s", got)
		}
		// No timer may take Undo away, so they all run out at once.
		b.MustEval("() => { const later = setTimeout; window.setTimeout = task => later(task); }")
		b.tap("[value=neutral]")
		b.expectVerdicts(d, map[int]string{ids[0]: "neutral"})
		b.tap("[data-key=c]")
		b.awaitText("#toast", "Citation copied")
		b.await("document.querySelector('#undo').checkVisibility()")
		b.visit(d.base + "/?show=all")
		b.tap("#undo")
		b.awaitCursor(ids[0])
		b.expectVerdicts(d, map[int]string{})
	},
}

func TestBrowserLosesNoVerdict(t *testing.T) {
	atBothWidths(t, func(t *testing.T, b tab) {
		for _, name := range slices.Sorted(maps.Keys(verdictCases)) {
			t.Run(name, func(t *testing.T) {
				room := newNewsroom(t, 66)
				d := startDesk(t, room.flags...)
				room.feed.AwaitRead(t)
				var ids []int
				for _, row := range d.rows("") {
					ids = append(ids, row.ID)
				}
				b.in(t).visit(d.base + "/?show=all")
				b.in(t).awaitCursor(ids[0])
				verdictCases[name](b.in(t), d, room, ids)
			})
		}
	})
}

func TestBrowserAsksForTheTokenAndKeepsTheQuery(t *testing.T) {
	atBothWidths(t, func(t *testing.T, b tab) {
		d := startDesk(t, newNewsroom(t, 0).flags...)
		b.MustNavigate(d.base + "/entity?id=Quillon_Museum&token=outdated")
		b.fill("[name=token]", "wrong")
		b.tap(".primary")
		b.awaitText("[role=alert]", "not this desk's token")
		b.look("token")
		b.fill("[name=token]", d.token)
		b.tap(".primary")
		b.awaitText("h1", mapMuseum)
		b.await("location.search === '?id=Quillon_Museum'")
		d.stranger().expect(http.StatusUnauthorized, http.MethodGet, "/entities", "")
	})
}
