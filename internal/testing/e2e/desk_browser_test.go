//go:build browser

package e2e

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"

	"github.com/citestream/citestream/internal/app/desk/desktest"
)

func TestBrowserCuratorsDay(t *testing.T) {
	room := newNewsroom(t, 60)
	room.feed.Set()
	flags := append(room.flags, "--token", "a-token-for-the-test")
	d, b := startDesk(t, flags...), openTab(t)
	const current = "document.querySelector('.row.current')"

	// The empty inbox fills by itself.
	b.MustNavigate(d.printed)
	b.awaitText(".empty", "Reading your sources")
	b.look("empty")
	room.feed.Set(desktest.Story(500, "Nobody", true))
	b.awaitText(".empty", "No story names your entities yet")
	room.feed.Set(room.docs...)
	b.await("!location.search && document.querySelector('#rest')")
	room.feed.AwaitRead(t)
	b.visit(d.base + "/?show=all")
	b.awaitText("[data-box=open]", "40")
	b.await("document.querySelector('.row mark') && document.querySelector('.reasons li')")
	b.look("inbox")

	// Judging moves on, and undo comes back.
	first := b.text(current + ".id")
	b.press("4")
	b.await(fmt.Sprintf("document.getElementById(%q).dataset.level === 'garbage' && %s.id !== %[1]q", first, current))
	b.press("u")
	b.await(fmt.Sprintf("%s.id === %q && %[1]s.dataset.level === ''", current, first))
	b.pressAhead("13uu2mxk")
	b.await("[...document.querySelectorAll('[data-box]')].map(count => count.textContent).join() === '37,0,1,2'")
	if got := b.text("[...document.querySelectorAll('.row')].slice(0, 4).map(row => row.dataset.level + " +
		"row.dataset.mark)"); got != "relevant,cited,dismissed," {
		t.Fatalf("keys typed straight after undo left the first rows as %q", got)
	}

	// The citation reaches the clipboard.
	title, link := b.text(current+".querySelector('h2').innerText"), b.text(current+".querySelector('h2 a').href")
	b.press("c")
	b.awaitText("#toast", "Citation copied")
	want := fmt.Sprintf("<ref>{{cite news |title=%s |url=%s |work=The Ostrey Courier |date=20", title, link)
	if got := b.text("navigator.clipboard.readText()"); !strings.HasPrefix(got, want) {
		t.Errorf("copied %q, want %q…", got, want)
	}
	b.press("r")
	b.awaitText(".current .text", "stands on the way to")
	b.look("judged")

	// Blocking hides a domain, and is undone too.
	b.pressAhead("jbk")
	b.awaitText(".empty", "Only stories from blocked domains are left")
	b.press("u")
	b.await("document.querySelectorAll('.row').length === 20 && !document.querySelector('.settled')")

	// This curator rejects all, so a model that learns is better whichever rows test it.
	scores := func() string {
		return b.text("fetch('/api/recommendations?box=all&order=time&limit=200').then(r => r.json()).then(r => " +
			"r.recommendations.map(s => s.central))")
	}
	untaught := scores()
	b.press("gm")
	b.awaitText("#untested", "The test needs 5 judgments of random stories, and has 0")
	b.press("gt")
	b.awaitText("h1", "Teach")
	b.look("teach")
	b.press(strings.Repeat("3", 20))
	b.await("document.querySelector('#judged').innerText === '21' && !document.querySelector('.settled')")
	b.press("gm")
	b.awaitText("#retrainings", "the new model took over")
	b.await("!document.querySelector('[data-busy]')")
	b.MustElement("#retrain").MustFocus().MustType(input.Enter)
	b.awaitText("#retrainings", "nothing new to learn")
	b.await("!document.querySelector('[data-busy]')")
	b.look("model")
	if scores() == untaught {
		t.Error("the rows were not rescored")
	}

	// A new entity has its earlier stories at once.
	b.press("ge")
	b.awaitText("h1", "Entities")
	b.look("entities")
	b.MustElement("#add").MustInput(ferryLine).MustType(input.Enter)
	b.awaitText("h1", ferryLine)
	b.await("document.querySelector('#rest')")
	if got := d.rows("entity=Dunmarrow_Ferries"); len(got) != 20 {
		t.Errorf("the new entity has %d stories, want 20", len(got))
	}
	b.press("/")
	b.MustInsertText("island ferr").Keyboard.MustType(input.Enter)
	b.await("location.pathname === '/entities' && document.querySelectorAll('.list li').length === 1")
	b.MustElement(".list .name").MustType(input.Enter)
	b.awaitText("main", "20 documents")
	b.look("entity")
	b.MustElement("header [data-go=s]").MustClick()
	b.awaitText(".healthy", "61 documents")
	b.look("sources")

	// What the desk cannot store, the page does not confirm.
	b.press("gi")
	b.awaitText("h1", "All entities")
	b.visit(d.base + "/?show=all")
	everything := func() []string {
		return []string{b.text("fetch('/api/recommendations?box=all&limit=200').then(r => r.text())"),
			b.text("document.querySelector('#sidebar').innerText")}
	}
	before := everything()
	d.kill()
	b.press("1")
	b.awaitText("#unsaved", "Not saved")
	b.await("document.querySelector('.unsaved').dataset.level === ''")

	// After a restart all is still there.
	d = startDesk(t, flags...)
	b.MustElement("#discard").MustClick()
	b.MustNavigate(d.printed)
	b.awaitText("#sidebar", ferryLine)
	if after := everything(); !reflect.DeepEqual(after, before) {
		t.Errorf("after the restart got\n%.2000s\nwant\n%.2000s", after, before)
	}
	b.press("gm")
	b.awaitText(".cards", "Taught")
	b.press("?")
	b.await("document.querySelector('#keys:popover-open')")
	b.look("keys")
}
