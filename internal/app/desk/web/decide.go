package web

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/trec"
)

// verdictForms save verdicts.
type verdictForms struct{ rowViewer }

// decision is a requested change to a verdict. A nil field leaves that part unchanged, and an empty one clears it.
type decision struct {
	Level *string `json:"level"`
	Mark  *string `json:"mark"`
}

func decisionOf(v store.Verdict) decision {
	return decision{new(levelName(v.Level)), new(string(v.Mark))}
}

// change checks a decision, and returns what it does to a verdict.
func (d decision) change(offeredAtRandom bool) (func(*store.Verdict), error) {
	var level *trec.Level
	switch {
	case d.Level == nil && d.Mark == nil:
		return nil, desk.Refusef("give a level or a mark")
	case d.Mark != nil && !slices.Contains([]store.Mark{store.Unmarked, store.MarkCited, store.MarkDismissed}, store.Mark(*d.Mark)):
		return nil, desk.Refusef("a mark is cited, dismissed or empty, not %.40q", *d.Mark)
	case d.Level != nil && *d.Level != "":
		parsed, err := trec.ParseLevel(*d.Level)
		if err != nil {
			return nil, desk.Refusef("%w", err)
		}
		level = &parsed
	}
	return func(v *store.Verdict) {
		v.Decided, v.OnEvent = time.Now().UnixMicro(), true
		// A new level clears a mark that contradicts it. Otherwise the mark would keep the story in its old box.
		if level != nil && (v.Mark == store.MarkDismissed && *level == trec.Central || v.Mark == store.MarkCited && *level < trec.Relevant) {
			v.Mark = store.Unmarked
		}
		if d.Mark != nil {
			v.Mark = store.Mark(*d.Mark)
		}
		if d.Level != nil {
			// Changing one level to another keeps HeldOut, which records how the row was first offered.
			if v.Level == nil || level == nil {
				v.HeldOut = offeredAtRandom && level != nil
			}
			v.Level = level
		}
	}, nil
}

// verdictView is a whole verdict. Posted back as a form, it restores that verdict.
type verdictView struct {
	decision
	Offer   string `json:"offer"`
	Decided int64  `json:"decided,string"`
	OnEvent bool   `json:"on_event"`
}

const randomOffer = "random"

func viewVerdict(v store.Verdict) verdictView {
	view := verdictView{decision: decisionOf(v), Decided: v.Decided, OnEvent: v.OnEvent}
	if v.HeldOut {
		view.Offer = randomOffer
	}
	return view
}

func (s verdictForms) decideByForm(w http.ResponseWriter, r *http.Request) error {
	field := func(name string) *string {
		if !r.PostForm.Has(name) {
			return nil
		}
		return new(r.PostForm.Get(name))
	}
	atRandom := r.PostForm.Get("offer") == randomOffer
	change, err := decision{field("level"), field("mark")}.change(atRandom)
	if err != nil {
		return err
	}
	overtaken := false
	before, _, err := s.desk.DecideAs(r.Context(), actorOf(r), pathID(r), func(v *store.Verdict) {
		// An undo names the verdict that it reverts, so that it cannot erase a later verdict from another browser tab.
		overtaken = r.PostForm.Has("undoes") && r.PostForm.Get("undoes") != levelName(v.Level)+"/"+string(v.Mark)
		if overtaken {
			return
		}
		change(v)
		if decided, err := strconv.ParseInt(r.PostForm.Get("decided"), 10, 64); err == nil { // an undo
			v.Decided, v.HeldOut, v.OnEvent = decided, atRandom && v.Level != nil, r.PostForm.Get("on_event") == "true"
		}
	})
	if err != nil {
		return err
	}
	reply, err := s.stateOf(r)
	if err != nil {
		return err
	}
	reply.Before, reply.Overtaken = new(viewVerdict(before)), overtaken
	return answer(w, r, reply)
}

// apiVerdict changes a verdict. One that goes against another editor's is refused, unless the request says that it overrules.
func (s api) apiVerdict(w http.ResponseWriter, r *http.Request) error {
	var request struct {
		decision
		Overrule bool `json:"overrule"`
	}
	if err := readJSON(r, &request, `{"level": "central"} or {"mark": "cited"}`); err != nil {
		return err
	}
	change, err := request.change(false)
	if err != nil {
		return err
	}
	by := actorOf(r)
	if request.Overrule {
		by = store.Overruling(by.Editor)
	}
	if _, _, err := s.desk.DecideAs(r.Context(), by, pathID(r), change); err != nil {
		return err
	}
	return s.writeRow(w, r)
}

// rowState is what the page's script needs to show a row as it is stored.
type rowState struct {
	Before    *verdictView `json:"before,omitempty"`
	Overtaken bool         `json:"overtaken"`
	After     verdictView  `json:"after"`
	Box       store.Box    `json:"box"`
	Counts    *pageCounts  `json:"counts,omitempty"`
	// Activity is the HTML that says who has done what.
	Activity string `json:"activity"`
	// Sank counts the stories that the verdict has lowered. It is left out while they are still being rescored.
	Sank *int `json:"sank,omitempty"`

	entity string
}

// stateOf returns the state of the requested row. With a "counts" parameter, that has the figures of that entity's list.
func (s verdictForms) stateOf(r *http.Request) (rowState, error) {
	row, err := s.desk.Store.Row(r.Context(), pathID(r))
	state := rowState{After: viewVerdict(row.Verdict), Box: cmp.Or(row.Placed, row.Box()), entity: row.Entity}
	if err == nil {
		state.Activity, err = s.activityHTML(r.Context(), row)
	}
	if entity := r.FormValue("counts"); err == nil && r.Form.Has("counts") {
		state.Counts, err = s.pageCounts(r.Context(), entity)
	}
	return state, err
}

// verdict gives a row's stored verdict, and what that has done to other stories.
func (s verdictForms) verdict(w http.ResponseWriter, r *http.Request) error {
	rescored := s.desk.AwaitScores(r.Context())
	state, err := s.stateOf(r)
	if err != nil {
		return err
	}
	if rescored {
		sank, err := s.desk.Store.Sunk(r.Context(), state.entity, state.After.Decided)
		if err != nil {
			return err
		}
		state.Sank = &sank
	}
	return writeJSON(w, http.StatusOK, state)
}

// pageCounts are the figures on a list's page, for its script to show after a change.
type pageCounts struct {
	// Boxes counts the events in each box, and in the open box's parts "waiting" and "rest".
	Boxes   map[store.Box]int `json:"boxes"`
	Waiting map[string]int    `json:"waiting"`
	Judged  int               `json:"judged"`
}

// pageCounts returns the figures for one entity's list, or for the whole inbox if entity is empty.
func (s verdictForms) pageCounts(ctx context.Context, entity string) (*pageCounts, error) {
	listed, each, err := s.someCounts(ctx, 0, entity)
	if err != nil {
		return nil, err
	}
	counts := &pageCounts{Waiting: map[string]int{"": listed.Waiting}}
	for _, c := range each {
		if c.ID == entity {
			listed = c
		}
		if c.Waiting > 0 {
			counts.Waiting[c.ID] = c.Waiting
		}
	}
	counts.Boxes = listed.events.toMap()
	counts.Boxes["waiting"], counts.Boxes["rest"] = listed.Waiting, listed.Rest()
	totals, err := s.desk.Store.Totals(ctx)
	counts.Judged = totals.Judged
	return counts, err
}
