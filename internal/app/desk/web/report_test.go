package web

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

// The stories are from an unrated site, and the title has no article, so it may be a living person's.
func TestTheReportHasOnlyHarmlessNewsOfALivingPersonFromAnUnratedSource(t *testing.T) {
	s := newTestSite(t, "Ann Lee")
	for i, kind := range []string{"honour", "death", "legal", "life", "rumour", "routine", "opinion", "passing", ""} {
		id := s.add("Ann_Lee", fmt.Sprint(i), kind, 900)
		member{s, testToken}.expect(http.StatusOK, fmt.Sprint("/rows/", id), "level=central")
		if listed := strings.Contains(s.get("/report.wiki"), fmt.Sprintf("[https://news.example/%d ", id-1)); listed != (kind == "honour") {
			t.Errorf("that a story of the kind %q is listed is %v", kind, listed)
		}
	}
}
