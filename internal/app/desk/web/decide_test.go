package web

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/trec"
)

func (s *testSite) decide(id int64, form string) (state rowState) {
	s.t.Helper()
	reply := s.request(http.MethodPost, fmt.Sprint("/rows/", id), form, "Accept", "application/json")
	if reply.Code != http.StatusOK {
		s.t.Fatalf("%s gives %d %s", form, reply.Code, reply.Body)
	}
	check(s.t, json.Unmarshal(reply.Body.Bytes(), &state))
	return state
}

// undo posts what the page's script does.
func (s *testSite) undo(id int64, done rowState) rowState {
	return s.decide(id, url.Values{
		"level": {*done.Before.Level}, "mark": {*done.Before.Mark}, "decided": {fmt.Sprint(done.Before.Decided)},
		"on_event": {fmt.Sprint(done.Before.OnEvent)}, "undoes": {*done.After.Level + "/" + *done.After.Mark},
	}.Encode())
}

func TestVerdictsLeadToTheirBoxes(t *testing.T) {
	s := newTestSite(t, "Ann Okoye")
	for forms, want := range map[string]store.Box{
		"level=central": store.Kept, "level=relevant": store.Dismissed, "level=neutral": store.Dismissed, "level=garbage": store.Dismissed,
		"mark=dismissed level=central": store.Kept, "mark=cited level=central": store.Cited, "mark=cited level=relevant": store.Cited,
		"mark=cited level=garbage": store.Dismissed, "level=garbage mark=cited": store.Cited, "level=central level=&mark=": store.ToReview,
	} {
		id := s.add("Ann_Okoye", forms, "role", 700)
		var state rowState
		for form := range strings.FieldsSeq(forms) {
			state = s.decide(id, form)
		}
		if state.Box != want {
			t.Errorf("%s leads to %s, want %s", forms, state.Box, want)
		}
	}
}

func TestUndoRestoresARelevantOfTheReleaseToItsBox(t *testing.T) {
	s := newTestSite(t, "Ann Okoye")
	id := s.add("Ann_Okoye", "speech", "routine", 200)
	_, _, err := s.Store.DecideAs(t.Context(), owner, id, func(v *store.Verdict) { v.Level = new(trec.Relevant) })
	check(t, err)
	if state := s.undo(id, s.decide(id, "level=neutral")); state.Box != store.Kept {
		t.Errorf("it is now in %s", state.Box)
	}
}

func TestUndoReopensAWholeEventUnlessItWasOvertaken(t *testing.T) {
	s := newTestSite(t, "Ann Okoye")
	id := s.add("Ann_Okoye", "prize", "honour", 800)
	s.add("Ann_Okoye", "prize", "honour", 700)
	done := s.decide(id, "level=central&counts=")
	if boxes := done.Counts.Boxes; boxes["waiting"] != 0 || boxes[store.Kept] != 1 {
		t.Errorf("after Cite the counts are %v", boxes)
	}
	if state := s.undo(id, done); state.Box != store.ToReview || state.Overtaken {
		t.Errorf("undo gives %+v", state)
	}
	s.decide(id, "mark=cited")
	if state := s.undo(id, done); state.Box != store.Cited || !state.Overtaken {
		t.Errorf("a late undo gives %+v", state)
	}
}

// owner gives the verdicts in tests, whatever others have done.
var owner = store.Overruling(store.Owner)
