package web

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/watch"
)

func TestEachTabOpensItsOwnPage(t *testing.T) {
	models, err := desk.LoadModels(nil)
	if err != nil {
		t.Fatal(err)
	}
	watcher, err := watch.Open(t.Context(), watch.Config{Path: filepath.Join(t.TempDir(), "desk.db"), Base: models})
	if err != nil {
		t.Fatal(err)
	}
	defer watcher.Close()
	// An empty desk would show the first-run page in place of the inbox.
	if _, err := watcher.AddEntities(t.Context(), []string{"Quillon Museum"}, true); err != nil {
		t.Fatal(err)
	}
	handler := Handler(watcher, Access{Token: "a token"})
	currentTab := regexp.MustCompile(`data-go="[^"]*" aria-current="page">([^<]+)<`)
	for _, tab := range allTabs {
		page := httptest.NewRecorder()
		request := httptest.NewRequest(http.MethodGet, "http://localhost"+tab.Path, nil)
		request.Header.Set("Authorization", "Bearer a token")
		handler.ServeHTTP(page, request)
		body := page.Body.String()
		if tab.When == whenOverRun {
			if page.Code != http.StatusNotFound || strings.Contains(body, `<a href="`+tab.Path+`"`) {
				t.Errorf("a watching desk has the tab %s, with the status %d", tab.Name, page.Code)
			}
			continue
		}
		if current := currentTab.FindAllStringSubmatch(body, -1); page.Code != http.StatusOK || len(current) != 1 || current[0][1] != tab.Label {
			t.Errorf("%s has the status %d, and the current tabs %q", tab.Path, page.Code, current)
		}
	}
}
