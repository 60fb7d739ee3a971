package web

import (
	"fmt"
	"strings"
	"testing"
)

func TestTheInboxListsRecommendedEventsAndCountsTheRest(t *testing.T) {
	s := newTestSite(t, "Ann Okoye")
	s.add("Ann_Okoye", "prize", "rumour", 200)
	s.add("Ann_Okoye", "prize", "honour", 700)
	s.add("Ann_Okoye", "prize", "honour", 800)
	s.add("Ann_Okoye", "speech", "routine", 100)
	s.add("Ann_Okoye", "speech", "", 600)
	page := s.expectRows("/", "3 5")
	if got := captures(page, `data-box="(?:waiting|rest)">(\d+)`); got != "2 1" || !strings.Contains(page, "2 other reports") {
		t.Errorf("the counts are %s in\n%s", got, page)
	}
	s.expectRows("/?show=rest", "4")
	s.expectRows("/?show=all", "3 5 4")
	s.expectRows("/?min_score=100", "3 5 4")
	if page := s.expectRows("/?from=2024-03-05&to=2024-03-05", ""); !strings.Contains(page, "Nothing to cite on this day") {
		t.Errorf("a day without events gives\n%s", page)
	}
	if got := captures(s.get("/api/recommendations"), `"id":(\d+),"entity"`); got != "3 2 5 1 4" {
		t.Errorf("the API lists %s, want every story", got)
	}
}

func TestNoEntityFillsThePage(t *testing.T) {
	s := newTestSite(t, "Ann Okoye", "Bo Lind")
	var ids []string
	for i := range pageLength + 1 {
		ids = append(ids, fmt.Sprint(s.add("Ann_Okoye", fmt.Sprint(i), "work", 990-i)))
	}
	s.expectRows("/", strings.Join(ids[:pageLength], " "))
	other := s.add("Bo_Lind", "prize", "honour", 510)
	page := s.expectRows("/", fmt.Sprint(strings.Join(ids[:pageLength/2], " "), " ", other))
	if !strings.Contains(page, `<a href="/?entity=Ann_Okoye">See all 21 events`) {
		t.Errorf("nothing leads to the events that are left out:\n%s", page)
	}
	s.expectRows("/?entity=Ann_Okoye", strings.Join(ids[:pageLength], " "))
}

func TestAnAtomEntryStaysWhenABetterReportArrivesButNotWhenARumourIsConfirmed(t *testing.T) {
	s := newTestSite(t, "Ann Okoye")
	entries := func() string { return captures(s.get("/feed.atom?min_score=0"), `<entry>\s*<id>([^<]+)`) }
	s.add("Ann_Okoye", "prize", "rumour", 200)
	rumoured := entries()
	s.add("Ann_Okoye", "prize", "honour", 700)
	confirmed := entries()
	s.add("Ann_Okoye", "prize", "honour", 900)
	if rumoured == "" || len(confirmed) != len(rumoured) || confirmed == rumoured || entries() != confirmed {
		t.Errorf("got %q, %q and %q", rumoured, confirmed, entries())
	}
}

func TestTheSidebarHasTheFirstEntitiesAndTheOneThatIsShown(t *testing.T) {
	var names []string
	for i := range sidebarLength + 5 {
		names = append(names, fmt.Sprint("Museum ", 10+i))
	}
	s := newTestSite(t, names...)
	s.add("Museum_43", "sale", "deal", 900)
	page := s.get("/?entity=Museum_44")
	for id, want := range map[string]bool{"Museum_10": true, "Museum_38": true, "Museum_39": false, "Museum_43": true, "Museum_44": true} {
		if strings.Contains(page, `data-of="`+id+`"`) != want {
			t.Errorf("that the sidebar has %s should be %v", id, want)
		}
	}
	if !strings.Contains(page, "See all 35") {
		t.Error("the page does not count all the entities")
	}
}
