package wiki

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/citestream/citestream/internal/testing/wikitest"
)

func TestManyTitlesShareARequest(t *testing.T) {
	wiki := wikitest.New()
	var refs []Ref
	for i := range 200 {
		title := fmt.Sprint("Club ", i)
		wiki.Edit(wikitest.Revision{Title: title, Wikitext: title + " plays football."})
		wiki.Edit(wikitest.Revision{Title: "The " + title, Wikitext: "#REDIRECT [[" + title + "]]"})
		refs = append(refs, Ref{Title: []string{title, "The " + title, strings.ToLower(title)}[i%3]})
	}
	client := newClient(t, Config{API: serve(t, wiki.ServeHTTP), CacheDir: t.TempDir()})
	expect := func(results []Result, edited, requests, texts int) {
		t.Helper()
		for i, result := range results {
			verb := map[bool]string{true: "has folded", false: "plays football"}[i == edited]
			if want := fmt.Sprintf("Club %d %s.", i, verb); result.Err != nil || result.Article.Text != want {
				t.Fatalf("%v gives %+v, want %q", refs[i], result, want)
			}
		}
		if len(results) != len(refs) || wiki.Requests() != requests || wiki.Texts() != texts {
			t.Errorf("%d results took %d requests for %d texts, want %d for %d", len(results), wiki.Requests(), wiki.Texts(), requests, texts)
		}
	}
	expect(client.Articles(t.Context(), refs), -1, 4, 200)
	wiki.Edit(wikitest.Revision{Title: "Club 70", Wikitext: "Club 70 has folded."})
	expect(client.Articles(t.Context(), refs), -1, 4, 200)
	expect(client.RefreshAll(t.Context(), refs), 70, 4+5, 201)
}

func TestABatchAnswersAsSingleRequestsDo(t *testing.T) {
	refs := []Ref{{Title: "Nobody"}, {Title: "ann lee"}, {Title: "a|b"}, {"other.example", "Ann Lee"}, annLee}
	for _, revision := range smallWiki {
		refs = append(refs, Ref{Title: revision.Title})
	}
	for _, asOf := range []time.Time{{}, year2012} {
		client := newClient(t, Config{API: wikitest.Serve(t, smallWiki...).API, AsOf: asOf})
		for i, result := range client.Articles(t.Context(), refs) {
			article, err := client.Article(t.Context(), refs[i])
			if got, want := fmt.Sprint(result.Article, result.Err), fmt.Sprint(article, err); got != want {
				t.Errorf("%v: got %s, want %s", refs[i], got, want)
			}
		}
	}
}

func TestLongTitlesFitAnAddress(t *testing.T) {
	titles := slices.Repeat([]string{strings.Repeat("я", 120)}, 60)
	all := batches(titles)
	for _, batch := range all {
		if size := len(url.QueryEscape(strings.Join(batch, "|"))); size > maxBatchBytes {
			t.Errorf("a batch has %d bytes", size)
		}
	}
	if !slices.Equal(slices.Concat(all...), titles) {
		t.Error("titles were lost")
	}
}

func TestAFailedWikiIsNotAskedForTheRest(t *testing.T) {
	requests := 0
	client := newClient(t, Config{API: serve(t, func(w http.ResponseWriter, _ *http.Request) {
		requests++
		w.Header().Set("Retry-After", "60")
		w.WriteHeader(http.StatusTooManyRequests)
	})})
	// The wait would outlast the deadline, so the cause is reported at once.
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	for _, result := range client.Articles(ctx, slices.Repeat([]Ref{annLee}, 120)) {
		if wantError(t, result.Err, "contact address"); errors.Is(result.Err, ErrNoArticle) {
			t.Fatalf("%v is taken for a missing page", result.Err)
		}
	}
	if requests != 1 {
		t.Errorf("got %d requests, want 1", requests)
	}
}

func TestSearch(t *testing.T) {
	titles, err := newClient(t, Config{API: wikitest.Serve(t, smallWiki...).API}).Search(t.Context(), "ann l", 10)
	if err != nil || !slices.Contains(titles, "Ann Lee") {
		t.Errorf("got %q, %v", titles, err)
	}
	page := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") })
	_, err = newClient(t, Config{API: page}).Search(t.Context(), "ann", 10)
	wantError(t, err, "not that of a MediaWiki API")
}
