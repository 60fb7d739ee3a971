package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestDeskReplacesOnlyAMissingTime(t *testing.T) {
	d := startDesk(t, newNewsroom(t, 0).flags...)
	const rest = `, "text": "The Quillon Museum has shut."}`
	for _, field := range []string{`{"time": null`, `{"date": ""`, `{"created": ""`} {
		d.expect(http.StatusOK, http.MethodPost, "/api/score", field+rest)
	}
	for _, field := range []string{`{"published": "03/04/2012"`, `{"Date": "soon"`,
		`{"timestamp": "soon"`, `{"created_at": "soon"`, `{"created": "soon"`} {
		if got := d.expect(http.StatusBadRequest, http.MethodPost, "/api/documents", field+rest); strings.Contains(got, "--") {
			t.Errorf("%s gives advice on flags: %s", field, got)
		}
	}
}

func TestDeskAnswersAWrongMethodInJSON(t *testing.T) {
	d := startDesk(t, newNewsroom(t, 0).flags...)
	for _, request := range [][2]string{{http.MethodGet, "/api/score"}, {http.MethodPost, "/api/recommendations/1"}} {
		got := decodeReply[struct{ Error string }](t, d.expect(http.StatusNotFound, request[0], request[1], ""))
		if !strings.Contains(got.Error, request[0]+" "+request[1]) {
			t.Errorf("%v gives %q", request, got.Error)
		}
	}
}

func TestDeskTellsOfACitedRepeat(t *testing.T) {
	room := newNewsroom(t, 1)
	room.citeFirstStory()
	reprint := *room.docs[0]
	reprint.ID, reprint.URL, reprint.Time = "reprint", "https://other.example/copy", reprint.Time.Add(-time.Hour)
	room.feed.Set(&reprint)
	d := startDesk(t, room.flags...)
	room.feed.AwaitRead(t)
	d.expect(http.StatusOK, http.MethodPatch, "/api/recommendations/1", `{"level": "central"}`)
	if got := d.get("/api/recommendations/1"); !strings.Contains(got, `"repeat_cited":false`) {
		t.Errorf("before the cited address arrives, got %s", got)
	}
	room.feed.Set(room.docs...)
	room.feed.AwaitRead(t)
	got := d.get("/api/recommendations/1")
	if !strings.Contains(got, `"already_cited":false,"repeat_cited":true`) || !strings.Contains(got, `"on_arrival":true`) {
		t.Errorf("got %s", got)
	}
	if !strings.Contains(d.get("/rows/1"), "A repeat is cited") || len(d.rows("box=kept")) > 0 ||
		!strings.Contains(d.get("/?box=cited"), "The article already cited this when it arrived.") {
		t.Error("the pages do not say that the article cites the story, or it is still to cite")
	}
}
