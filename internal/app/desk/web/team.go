package web

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/trec"
)

const maxNoteLength = 500

// teamView is what the project's editors have done about a row's event.
type teamView struct {
	DecidedBy string     `json:"decided_by,omitempty"`
	DecidedAt time.Time  `json:"decided_at,omitzero"`
	ClaimedBy string     `json:"claimed_by,omitempty"`
	Notes     []noteView `json:"notes,omitempty"`

	Row   int64          `json:"-"`
	Lines []activityLine `json:"-"`
	// Shared means that the desk has several editors, and Mine that the claim is the visitor's.
	Shared, Claimable, Mine bool `json:"-"`
}

type noteView struct {
	By   string    `json:"by"`
	At   time.Time `json:"at"`
	Text string    `json:"text"`
}

// activityLine tells of one act.
type activityLine struct {
	Who, Did, Text string
	Time           time.Time
	IsClaim        bool
	// Deletable is the id of a note that the visitor may delete.
	Deletable int64
}

const ownerName, deskName = "the owner", "the desk"

func nameOf(act store.Act) string {
	return cmp.Or(map[store.EditorID]string{store.Owner: ownerName, store.TheDesk: deskName}[act.Editor], act.Name)
}

var levelLabels = map[trec.Level]string{
	trec.Central: "Cite", trec.Relevant: "Routine", trec.Neutral: "Passing or junk", trec.Garbage: "Wrong subject",
}

// deed says what an editor did, in words that follow the name.
func deed(act store.Act) string {
	switch v := act.Verdict; {
	case act.Kind == store.Noted:
		return "wrote"
	case act.Kind == store.Claimed:
		return "claimed it"
	case v.Mark == store.MarkCited:
		return "marked it cited"
	case v.Mark == store.MarkDismissed:
		return "dismissed it"
	case v.Level != nil:
		return "chose “" + levelLabels[*v.Level] + "”"
	}
	return "put it back"
}

func (s rowViewer) teamOf(ctx context.Context, row store.Row) (teamView, error) {
	me := visitorOf(ctx)
	box := cmp.Or(row.Placed, row.Box())
	view := teamView{Row: row.ID, Shared: me.hasTeam, Claimable: me.hasTeam && (box == store.ToReview || box == store.Kept)}
	if !me.hasTeam && box == store.ToReview {
		return view, nil // an owner alone has nothing to be told about an open event
	}
	done, err := s.desk.Store.Activity(ctx, row.ID)
	if verdict, found := done.Verdict(); found {
		view.DecidedBy, view.DecidedAt = nameOf(verdict), verdict.Time
	}
	claim, claimed := done.Claim()
	if claimed {
		view.ClaimedBy, view.Mine = nameOf(claim), claim.Editor == me.ID
	}
	for i, act := range done {
		line := activityLine{Who: nameOf(act), Did: deed(act), Text: act.Text, Time: act.Time, IsClaim: act.Kind == store.Claimed}
		changedOwnMind := act.Kind == store.Decided && !act.Stands && i+1 < len(done) && done[i+1].Editor == act.Editor
		if changedOwnMind || line.IsClaim && act != claim {
			continue
		}
		if act.Kind == store.Noted {
			view.Notes = append(view.Notes, noteView{line.Who, act.Time, act.Text})
		}
		if act.Editor == me.ID {
			line.Who = "you"
		}
		if act.Editor == me.ID || me.isOwner {
			line.Deletable = act.NoteID
		}
		view.Lines = append(view.Lines, line)
	}
	return view, err
}

func (s rowViewer) activityHTML(ctx context.Context, row store.Row) (string, error) {
	view, err := s.teamOf(ctx, row)
	if err != nil {
		return "", err
	}
	var html strings.Builder
	err = s.templates.ExecuteTemplate(&html, "activity", view)
	return html.String(), err
}

// actorOf returns who has posted a form. Its field "overrule" has the time of the act of which they have been told.
func actorOf(r *http.Request) store.Actor {
	actor := store.Actor{Editor: visitorOf(r.Context()).ID}
	if told, err := strconv.ParseInt(r.PostForm.Get("overrule"), 10, 64); err == nil {
		actor.Overrules = time.UnixMicro(told)
	}
	return actor
}

func ago(t time.Time) string {
	if time.Since(t) < time.Minute {
		return "just now"
	}
	return humanize.Time(t)
}

// askToOverrule tells an editor whose verdict or claim is in the way, and how to send the change all the same.
func (s *site) askToOverrule(w http.ResponseWriter, r *http.Request, objection store.Objection) {
	message, told := nameOf(objection.Act)+" "+deed(objection.Act), "0"
	if !objection.Time.IsZero() {
		message, told = message+" "+ago(objection.Time), strconv.FormatInt(objection.Time.UnixMicro(), 10)
	}
	switch {
	case strings.HasPrefix(r.URL.Path, "/api/"):
		_ = writeJSON(w, http.StatusConflict, map[string]string{"error": message + `; to go against that, add "overrule": true`})
	case wantsJSON(r):
		_ = writeJSON(w, http.StatusConflict, map[string]string{"error": message, "overrule": told}) // strings always encode
	default:
		r.PostForm.Set("overrule", told)
		page := struct {
			frame
			Message, Path string
			Fields        url.Values
		}{s.bareFrame(r, "Nothing was saved"), message, r.URL.Path, r.PostForm}
		if s.render(w, http.StatusConflict, "overrule.html", page) != nil {
			http.Error(w, message, http.StatusConflict)
		}
	}
}

// teamForms save claims and notes.
type teamForms struct{ rowViewer }

func (s teamForms) claim(w http.ResponseWriter, r *http.Request) error {
	if err := s.desk.Store.Claim(r.Context(), actorOf(r), pathID(r), r.PostForm.Get("claim") != "no"); err != nil {
		return err
	}
	return s.answerWithActivity(w, r)
}

// note adds a note, or deletes the one that the field "delete" names.
func (s teamForms) note(w http.ResponseWriter, r *http.Request) (err error) {
	me, text := actorOf(r).Editor, strings.TrimSpace(r.PostForm.Get("note"))
	switch id, _ := strconv.ParseInt(r.PostForm.Get("delete"), 10, 64); { // no note has the id 0
	case id != 0:
		err = s.desk.Store.DeleteNote(r.Context(), me, id)
	case text == "" || utf8.RuneCountInString(text) > maxNoteLength || !utf8.ValidString(text):
		err = desk.Refusef("a note is a text of 1 to %d characters", maxNoteLength)
	default:
		err = s.desk.Store.AddNote(r.Context(), me, pathID(r), text)
	}
	if err != nil {
		return err
	}
	return s.answerWithActivity(w, r)
}

func (s teamForms) answerWithActivity(w http.ResponseWriter, r *http.Request) error {
	row, err := s.desk.Store.Row(r.Context(), pathID(r))
	if err != nil {
		return err
	}
	html, err := s.activityHTML(r.Context(), row)
	if err != nil {
		return err
	}
	return answer(w, r, map[string]string{"activity": html})
}
