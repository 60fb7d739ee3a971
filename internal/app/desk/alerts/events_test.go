package alerts

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/desk/desktest"
	"github.com/citestream/citestream/internal/app/desk/store"
)

// A hook is a desk with a webhook that is on, and the messages that have reached it.
type hook struct {
	t        *testing.T
	db       *store.Store
	messages []message
	// receive, if set, is called for each message before it is accepted.
	receive func()
}

func newHook(t *testing.T, settings Settings) *hook {
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "desk.db"))
	check(t, err)
	t.Cleanup(func() { db.Close() })
	h, site := &hook{t: t, db: db}, desktest.NewSite(t)
	site.Handle("/hook", func(_ http.ResponseWriter, r *http.Request) {
		var m message
		if err := json.NewDecoder(r.Body).Decode(&m); err != nil {
			t.Error(err)
		}
		h.messages = append(h.messages, m)
		if h.receive != nil {
			h.receive()
		}
	})
	settings.On, settings.URL = true, site.URL+"/hook"
	check(t, h.open().Configure(t.Context(), Webhook, settings))
	return h
}

func (h *hook) open() *Alerts {
	a, err := Open(h.t.Context(), h.db, func(row store.Row) Story {
		return Story{Entity: row.Entity, Name: row.Entity, StreamID: row.StreamID}
	})
	check(h.t, err)
	return a
}

func report(streamID, entity, event, kind string, score int) store.Row {
	lasting := filter.Lasting(kind)
	return store.Row{
		StreamID: streamID, Entity: entity, Story: streamID,
		Scores: store.Scores{Central: score, Recommended: lasting, Kind: kind, Event: event, Lasting: lasting},
	}
}

// expect stores rows, and checks which documents a restarted desk then announces.
func (h *hook) expect(now time.Time, want string, rows ...store.Row) {
	h.t.Helper()
	check(h.t, h.db.Update(h.t.Context(), func(tx *store.Tx) error {
		for _, row := range rows {
			tx.PutRow(row)
		}
		return nil
	}))
	a, before := h.open(), len(h.messages)
	check(h.t, a.sendDue(h.t.Context(), a.channels[Webhook], now))
	var got []string
	for _, m := range h.messages[before:] {
		for _, story := range m.Stories {
			got = append(got, strings.Join(append([]string{story.StreamID}, story.AlsoNames...), "+"))
		}
	}
	if strings.Join(got, " ") != want {
		h.t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnEventIsAnnouncedOnce(t *testing.T) {
	h, now := newHook(t, Settings{}), time.Now()
	h.expect(now, "rumour", report("rumour", "ann", "death", "rumour", 100))
	h.expect(now, "", report("denial", "ann", "death", "rumour", 150))
	h.expect(now, "second", report("first", "ann", "death", "death", 700), report("second", "ann", "death", "death", 800))
	h.expect(now, "", report("better", "ann", "death", "death", 900), report("tribute", "ann", "death", "opinion", 200))
	h.expect(now, "prize", report("prize", "ann", "prize", "honour", 600))
}

func TestADocumentIsListedOnce(t *testing.T) {
	h, now := newHook(t, defaults(Webhook)), time.Now()
	h.expect(now, "merger+bolt", report("merger", "acme", "1", "deal", 900), report("merger", "bolt", "1", "deal", 800))
	h.expect(now, "", report("merger", "cog", "1", "deal", 800), report("again", "bolt", "1", "deal", 950))
}

func TestOldStoriesAreNotNews(t *testing.T) {
	h, now := newHook(t, defaults(Webhook)), time.Now()
	found := report("found", "ann", "wedding", "life", 700)
	found.Backlog = true
	h.expect(now, "", found, report("low", "ann", "trial", "routine", 100))
	h.expect(now, "", report("late", "ann", "wedding", "life", 900))
	h.expect(now.Add(2*newsAge), "")
	h.expect(now.Add(2*newsAge), "", report("low", "ann", "trial", "legal", 900))
}

func TestAMessageThatWasCutOffComesAgainUnchanged(t *testing.T) {
	h, now := newHook(t, defaults(Webhook)), time.Now()
	// What the database holds while the receiver has the message is what a killed desk leaves.
	var left State
	h.receive = func() { left = h.open().State(Webhook) }
	h.expect(now, "first", report("first", "ann", "1", "role", 700))
	check(t, h.db.Put(t.Context(), "alerts/webhook", left))
	h.expect(now, "first", report("second", "ann", "2", "deal", 900))
	h.expect(now, "second")
	if h.messages[0].ID != h.messages[1].ID || h.messages[1].ID == h.messages[2].ID {
		t.Errorf("got %+v", h.messages)
	}
}
