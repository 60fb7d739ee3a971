//go:build browser

package e2e

import (
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"

	"github.com/citestream/citestream/internal/app/desk/desktest"
)

// tab is a page in headless Chromium. Any error in its console fails the test,
// which covers the content security policy.
type tab struct {
	*rod.Page
	t *testing.T
	// width is that of the window. A phone's has touch too.
	width int
}

const (
	desktopWidth, phoneWidth = 1280, 375
	windowHeight             = 860
)

// atBothWidths runs a test on a desktop and on a phone.
func atBothWidths(t *testing.T, test func(*testing.T, tab)) {
	for name, width := range map[string]int{"desktop": desktopWidth, "phone": phoneWidth} {
		t.Run(name, func(t *testing.T) {
			b := openTab(t)
			b.width = width
			b.resize(width)
			if err := (proto.EmulationSetTouchEmulationEnabled{Enabled: width == phoneWidth}).Call(b); err != nil {
				t.Fatal(err)
			}
			test(t, b)
		})
	}
}

func (b tab) resize(width int) { b.MustSetViewport(width, windowHeight, 1, width < desktopWidth) }

// in returns the tab for a subtest.
func (b tab) in(t *testing.T) tab {
	b.t = t
	return b
}

// visit opens an address. For one of a desk it adds the token, as the printed address has it.
func (b tab) visit(address string) {
	b.t.Helper()
	if parsed, err := url.Parse(address); err == nil {
		if token, isDesk := deskTokens.Load("http://" + parsed.Host); isDesk {
			parsed.RawQuery += "&token=" + token.(string)
			address = parsed.String()
		}
	}
	b.MustNavigate(address).MustWaitLoad()
	b.awaitPaint()
}

// awaitPaint waits for a frame, since Chromium drops the input that comes before a page's first. A hidden tab draws none.
func (b tab) awaitPaint() {
	b.MustEval(`() => new Promise(resume => {
		requestAnimationFrame(() => requestAnimationFrame(resume));
		setTimeout(resume, document.hidden ? 0 : 2000);
	})`)
}

// centre returns the middle of an element in the window.
func (b tab) centre(selector string) (x, y float64) {
	point := b.MustEval(`selector => {
		const box = document.querySelector(selector).getClientRects()[0]; // a link may wrap
		return [box.x + box.width / 2, box.y + box.height / 2];
	}`, selector).Arr()
	return point[0].Num(), point[1].Num()
}

// tapAt is a tap on a phone and a click on a desktop. Count is 2 for the second of a double click.
func (b tab) tapAt(x, y float64, count int) {
	if b.width == phoneWidth {
		b.Touch.MustTap(x, y)
		return
	}
	b.Mouse.MustMoveTo(x, y)
	if err := b.Mouse.Click(proto.InputMouseButtonLeft, count); err != nil {
		b.t.Fatal(err)
	}
}

// awaitIdle waits until the page's script has done all that it was told.
func (b tab) awaitIdle() {
	b.t.Helper()
	desktest.Eventually(b.t, "the page to be idle", func() bool {
		result, err := b.Eval("async () => !document.querySelector('#page') || !(await import('/assets/verdicts.js')).busy")
		return err == nil && result.Value.Bool()
	})
}

func (b tab) tap(selector string) {
	b.t.Helper()
	b.awaitIdle() // Chromium never finishes a touch on an element that is replaced under it
	b.await(fmt.Sprintf("document.querySelector(%q)", selector))
	b.MustEval("selector => document.querySelector(selector).scrollIntoView({block: 'center'})", selector)
	x, y := b.centre(selector)
	b.tapAt(x, y, 1)
}

// fill replaces what a field has.
func (b tab) fill(selector, text string) {
	b.t.Helper()
	b.await(fmt.Sprintf("document.querySelector(%q)", selector))
	b.MustEval("selector => { const field = document.querySelector(selector); field.value = ''; field.focus(); }", selector)
	b.MustInsertText(text)
}

var (
	refusedRequest = regexp.MustCompile(`status of 40[019] `)
	stoppedAnswer  = regexp.MustCompile(`net::ERR_|status of 503 `)
)

// meantToFail tells what the tests bring about on purpose: a refused form, a missing token, and a request to
// a desk that they have stopped. Which network error that gives depends on how far the request had got.
func meantToFail(entry *proto.LogLogEntry) bool {
	address, err := url.Parse(entry.URL)
	if err != nil {
		return false
	}
	_, stopped := stoppedDesks.Load("http://" + address.Host)
	return refusedRequest.MatchString(entry.Text) || stopped && stoppedAnswer.MatchString(entry.Text)
}

func openTab(t *testing.T) tab {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatalf("this test needs Chromium, which .ci/browser installs: %v", err)
	}
	process := launcher.New().Bin(chromium).Leakless(false).NoSandbox(os.Geteuid() == 0).
		Set("disable-gpu").Set("disable-quic").Set("disable-component-update")
	address, err := process.Launch()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		process.Kill()
		process.Cleanup()
	})
	browser := rod.New().ControlURL(address).NoDefaultDevice().WithPanic(func(cause any) { t.Fatal(cause) }).MustConnect()
	grant := proto.BrowserGrantPermissions{Permissions: []proto.BrowserPermissionType{
		proto.BrowserPermissionTypeClipboardReadWrite, proto.BrowserPermissionTypeClipboardSanitizedWrite,
	}}
	if err := grant.Call(browser); err != nil {
		t.Fatal(err)
	}
	page := browser.MustPage().Timeout(5*time.Minute).MustSetViewport(desktopWidth, windowHeight, 1, false)

	var mu sync.Mutex
	var complaints []string
	complain := func(text string) {
		mu.Lock()
		defer mu.Unlock()
		complaints = append(complaints, text)
	}
	go page.EachEvent(
		func(e *proto.RuntimeExceptionThrown) { complain(e.ExceptionDetails.Exception.Description) },
		func(e *proto.LogEntryAdded) {
			if e.Entry.Level == proto.LogLogEntryLevelError && !meantToFail(e.Entry) {
				complain(e.Entry.URL + ": " + e.Entry.Text)
			}
		},
	)()
	t.Cleanup(func() {
		mu.Lock()
		defer mu.Unlock()
		if len(complaints) > 0 {
			t.Errorf("the browser complained: %q", complaints)
		}
	})
	return tab{page, t, desktopWidth}
}

func (b tab) text(expression string) string {
	return b.MustEval("async () => String(await " + expression + ")").Str()
}

// await waits, through any navigation, until the page has loaded and the expression is true.
func (b tab) await(expression string) {
	b.t.Helper()
	holds := false
	defer func() {
		if !holds {
			b.logPage()
		}
	}()
	desktest.Eventually(b.t, expression, func() bool {
		result, err := b.Eval("() => document.readyState === 'complete' && Boolean(" + expression + ")")
		holds = err == nil && result.Value.Bool()
		return holds
	})
}

// logPage records what the page shows, to explain a failure.
func (b tab) logPage() {
	if result, err := b.Eval("() => location.href + ' ' + document.body.innerText.replace(/\\s+/g, ' ').slice(0, 2000)"); err == nil {
		b.t.Log("the page shows:", result.Value.Str())
	}
}

func (b tab) awaitText(selector, text string) {
	b.t.Helper()
	b.await(fmt.Sprintf("document.querySelector(%q)?.innerText.includes(%q)", selector, text))
}

func (b tab) press(keys string) {
	for _, key := range keys {
		b.Keyboard.MustType(input.Key(key))
	}
}

// pressAhead types all the keys before the desk gets any of their requests.
func (b tab) pressAhead(keys string) {
	b.MustEval(`() => {
		const send = window.fetch;
		const held = new Promise(resolve => { window.release = () => { window.fetch = send; resolve(); }; });
		window.fetch = (...request) => held.then(() => send(...request));
	}`)
	b.press(keys)
	b.MustEval("() => window.release()")
}

// look checks that the page fits a desktop and a phone, and saves pictures of
// both where SCREENSHOTS names a folder.
func (b tab) look(name string) {
	b.t.Helper()
	for _, width := range []int{320, phoneWidth, desktopWidth} {
		b.MustSetViewport(width, windowHeight, 1, false)
		if b.text("(document.documentElement.scrollWidth <= document.documentElement.clientWidth)") != "true" {
			b.t.Errorf("%s scrolls sideways at a width of %d", name, width)
		}
		if dir := os.Getenv("SCREENSHOTS"); dir != "" {
			shoot := b.MustScreenshotFullPage
			if b.text("(document.querySelectorAll('.row').length > 1)") == "true" {
				shoot = b.MustScreenshot
			}
			shoot(filepath.Join(dir, fmt.Sprintf("%s-%d.png", name, width)))
		}
	}
	b.resize(b.width)
}
