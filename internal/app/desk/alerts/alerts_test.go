package alerts

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/citestream/citestream/internal/app/desk/desktest"
	"github.com/citestream/citestream/internal/app/desk/mailtest"
	"github.com/citestream/citestream/internal/app/desk/store"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mailSettings(server *mailtest.Server) Settings {
	settings := defaults(Email)
	settings.MinScore, settings.Recommended = 500, false
	settings.On, settings.Host, settings.Port, settings.Security = true, "127.0.0.1", server.Port, Unencrypted
	settings.User, settings.Password, settings.To = "editor", mailtest.Password, "Zoë <a@example.org>, b@example.org"
	return settings
}

func TestADailyDigest(t *testing.T) {
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "desk.db"))
	check(t, err)
	defer db.Close()
	add := func(title, story string, score int) {
		row := store.Row{StreamID: title, Entity: "Zoë", Story: story, Card: store.Card{Title: title}, Scores: store.Scores{Central: score}}
		check(t, db.Update(t.Context(), func(tx *store.Tx) error { tx.PutRow(row); return nil }))
	}
	// Each step opens the alerts anew, as a restart does.
	open := func() *Alerts {
		a, err := Open(t.Context(), db, func(row store.Row) Story { return Story{Name: row.Entity, StreamID: row.StreamID, Title: row.Title} })
		check(t, err)
		return a
	}
	server := mailtest.Serve(t)
	expect := func(now time.Time, letters int) {
		t.Helper()
		a := open()
		check(t, a.sendDue(t.Context(), a.channels[Email], now))
		if got := server.Letters(); len(got) != letters {
			t.Fatalf("at %v got %+v, want %d letters; the state is %+v", now, got, letters, a.State(Email))
		}
	}
	add("earlier", "old", 900)
	check(t, open().Configure(t.Context(), Email, mailSettings(server)))
	morning := open().State(Email).Due
	add("a reprint of the earlier", "old", 950)
	add("flood\r\n.\r\nQUIT", "flood", 600)
	add("fire", "fire", 500)
	add("minor", "minor", 499)
	expect(morning.Add(-time.Minute), 0)
	server.Refuse(2)
	expect(morning, 0)
	expect(morning.Add(firstRetry), 0)
	if state := open().State(Email); state.Failures != 2 || !strings.Contains(state.Error, "451") || state.Due.Sub(morning) != 3*firstRetry {
		t.Errorf("after two failures the state is %+v", state)
	}
	expect(morning.Add(3*firstRetry), 1)
	letter := server.Letters()[0]
	if letter.Subject != "2 new stories about Zoë" || len(letter.To) != 2 || !strings.Contains(letter.Body, "flood . QUIT") ||
		!strings.Contains(letter.Body, "fire") {
		t.Errorf("got %+v", letter)
	}

	expect(morning.Add(4*firstRetry), 1)
	add("a better copy of the flood", "flood", 990)
	expect(morning.AddDate(0, 0, 1), 1)
	for i := range maxStories + 1 {
		add(fmt.Sprint("story ", i), fmt.Sprint(i), 700)
	}
	expect(morning.AddDate(0, 0, 1).Add(time.Hour), 1)
	for _, letters := range []int{2, 3, 3} { // the desk was off for days
		expect(morning.AddDate(0, 0, 5), letters)
	}
}

func TestTheTestSaysWhatIsWrong(t *testing.T) {
	server, receiver := mailtest.Serve(t), desktest.NewSite(t)
	wrong, encrypted := mailSettings(server), mailSettings(server)
	wrong.Password, encrypted.Security = "wrong", StartTLS
	for want, settings := range map[string]Settings{"wrong password": wrong, "STARTTLS": encrypted} {
		if err := Test(t.Context(), Email, settings); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if check(t, Test(t.Context(), Email, mailSettings(server))); len(server.Letters()) != 1 {
		t.Errorf("got %+v", server.Letters())
	}
	receiver.Redirect("/hook", "/elsewhere", http.StatusFound)
	if err := Test(t.Context(), Webhook, Settings{URL: receiver.URL + "/hook"}); err == nil || receiver.Hits("/elsewhere") != 0 {
		t.Errorf("a redirect gives %v", err)
	}
}
