package feeds

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/app/desk/desktest"
)

func TestOneSearchSharesItsFeedsRate(t *testing.T) {
	t.Parallel()
	var asked []string
	base := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if asked = append(asked, r.URL.Query().Get("q")); len(asked) > 1 {
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		fmt.Fprint(w, desktest.RSS(desktest.Story(1, "AT&T", true)))
	})
	r := newRig(t, Config{Feeds: []string{base + "/?q=%22{name}%22&key=s3cret-of-the-search"}}, "AT&T")
	if added, err := r.SearchOnce(t.Context(), "AT&T", []string{"São", "mast"}); err != nil || added != 1 || asked[0] != `"AT&T" São mast` {
		t.Fatalf("got %d, %v, after asking for %q", added, err, asked)
	}
	if due := r.due(); len(due) > 0 {
		t.Errorf("%v is polled straight after the search", due)
	}
	for _, want := range []string{"429", "asked for a rest"} {
		if _, err := r.SearchOnce(t.Context(), "AT&T", nil); err == nil || !strings.Contains(err.Error(), want) || len(asked) != 2 {
			t.Errorf("got %v after %d requests, want %q", err, len(asked), want)
		}
	}
	if strings.Contains(fmt.Sprint(r.items[0].Provenance), "s3cret") {
		t.Errorf("the key is kept in %+v", r.items[0].Provenance)
	}
}

func TestAPageDeclaresItsPaywall(t *testing.T) {
	for page, want := range map[string]string{
		`{"isAccessibleForFree": "False"}`: "subscription",
		`{"isAccessibleForFree":true}`:     "",
		`{"isAccessibleForFree":false} <meta property="article:content_tier" content="metered">`: "limited",
		`<meta property="article:content_tier" content="locked">`:                                "subscription",
	} {
		if got := accessOf([]byte(page)); got != want {
			t.Errorf("%s gives %q", page, got)
		}
	}
}
