package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/citestream/citestream/internal/app/desk/desktest"
	"github.com/citestream/citestream/internal/app/desk/mailtest"
)

func TestDeskAnnouncesAStoryOnce(t *testing.T) {
	t.Parallel()
	room, mail, receiver := newNewsroom(t, 2), mailtest.Serve(t), desktest.NewSite(t)
	var mu sync.Mutex
	var posted []string
	receiver.Fail("/hook", http.StatusBadGateway, "")
	accept := func(_ http.ResponseWriter, r *http.Request) {
		var message struct{ Stories []struct{ Title string } }
		if err := json.NewDecoder(r.Body).Decode(&message); err != nil {
			t.Error(err)
		}
		mu.Lock()
		defer mu.Unlock()
		for _, story := range message.Stories {
			posted = append(posted, story.Title)
		}
	}
	d := startDesk(t, room.flags...)
	room.feed.AwaitRead(t)
	form := url.Values{
		"on": {"on"}, "when": {"now"}, "at": {"08:00"}, "min_score": {"0"}, "url": {receiver.URL + "/hook"}, "to": {"nobody"},
		"host": {"127.0.0.1"}, "port": {fmt.Sprint(mail.Port)}, "security": {"none"}, "user": {"editor"}, "password": {mailtest.Password},
	}
	page := d.expect(http.StatusBadRequest, http.MethodPost, "/settings/email", form.Encode())
	if !strings.Contains(page, "not an e-mail address") {
		t.Errorf("a bad address gives %s", page)
	}
	form.Set("to", "editor@example.org")
	d.post("/settings/email", form)
	form.Del("password")
	if page := d.post("/settings/email", form); strings.Contains(page, mailtest.Password) {
		t.Error("the page gives the password away")
	}
	form.Set("host", "localhost")
	d.expect(http.StatusBadRequest, http.MethodPost, "/settings/email", form.Encode()) // the password is not for another server
	form.Del("user")
	d.post("/settings/webhook", form)

	first, second := desktest.Story(10, mapMuseum, true), desktest.Story(1000, tidalWorks, true)
	room.feed.Set(first)
	desktest.Eventually(t, "a letter, and word of the failed webhook", func() bool {
		return len(mail.Letters()) == 1 && strings.Contains(d.get("/settings"), "502 Bad Gateway")
	})
	d.stop()
	receiver.Handle("/hook", accept)
	reprint := *first
	reprint.ID, reprint.URL = "reprint", "https://other.example/copy"
	reprint.Time = first.Time.AddDate(0, 0, 1)
	room.feed.Set(first, &reprint, second)
	d = startDesk(t, room.flags...)
	desktest.Eventually(t, "the second story", func() bool {
		mu.Lock()
		defer mu.Unlock()
		return len(mail.Letters()) >= 2 && slices.Contains(posted, second.Title)
	})
	d.stop()
	letters := mail.Letters()
	if len(letters) != 2 || !strings.Contains(letters[0].Body, first.Title) || strings.Contains(letters[1].Body, first.Title) ||
		!strings.Contains(letters[1].Body, d.base+"/rows/") {
		t.Errorf("got the letters %+v", letters)
	}
	if len(posted) != 2 || !slices.Contains(posted, first.Title) {
		t.Errorf("the webhook got %q", posted)
	}
}

func TestDeskKeepsTheTimeOfTZ(t *testing.T) {
	t.Setenv("TZ", "Asia/Tokyo")
	if d := startDesk(t, "watch", "--no-wiki", "--data", t.TempDir()); !strings.Contains(d.get("/settings"), "Daily at (JST)") {
		t.Error("the daily alerts do not go by TZ")
	}
}
