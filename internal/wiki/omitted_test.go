package wiki

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestATitleThatAReplyOmitsIsNotMissing(t *testing.T) {
	const page = `{"title": "Ostrey", "revisions": [{"revid": 1, "content": "It is a town."}]}`
	for query, isMissing := range map[string]bool{
		`"pages": []`: false, `"pages": [` + page + `]`: false,
		`"pages": [` + page + `, {"title": "De:Wien", "missing": true}]`: true, `"pages": [` + page + `], "interwiki": [{"title": "de:Wien"}]`: true,
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"batchcomplete": true, "query": {%s}}`, query)
		}))
		defer server.Close()
		err := newClient(t, Config{API: server.URL + "/api.php"}).Articles(t.Context(), []Ref{{Title: "Ostrey"}, {Title: "De:Wien"}})[1].Err
		if err == nil || errors.Is(err, ErrNoArticle) != isMissing {
			t.Errorf("%s gives %v", query, err)
		}
	}
}
