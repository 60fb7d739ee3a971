package watch

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/wiki"
)

func TestARestartKeepsThePasswordOfTheSameUserAndHost(t *testing.T) {
	serve := func() string {
		server := httptest.NewServer(http.NotFoundHandler())
		t.Cleanup(server.Close)
		return server.URL + "/api.php"
	}
	w, api, other := openEmpty(t), serve(), serve()
	for _, c := range []struct {
		flags wiki.Config
		want  string
	}{
		{wiki.Config{}, "saved"},
		{wiki.Config{User: "Ann"}, "saved"},
		{wiki.Config{User: "Ann", API: api}, "saved"},
		{wiki.Config{User: "Ann", Password: "new"}, "new"},
		{wiki.Config{User: "Bob"}, ""},
		{wiki.Config{User: "Ann", API: other}, ""},
	} {
		check(t, w.SaveWikiSettings(t.Context(), desk.WikiSettings{API: api, User: "Ann", Password: "saved"}))
		w.config.Wiki = &c.flags
		check(t, w.connectWiki(t.Context()))
		if got := w.WikiSettings().Password; got != c.want {
			t.Errorf("%+v gives the password %q, want %q", c.flags, got, c.want)
		}
	}
}
