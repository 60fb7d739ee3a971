package web

import (
	"context"
	"net/http"
	"net/url"
	"regexp"
	"strconv"

	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/app/desk/watch"
)

// listPages show the lists whose articles the desk watches, and add and remove them.
type listPages struct{ *site }

const listsPath = "/lists"

type listsPage struct {
	frame
	Lists []store.ArticleList
	// Typed is what was sent, without a watchlist's token. Refusal says what is wrong with it, or else Count what it would bring.
	Typed     watch.ListRequest
	Refusal   string
	Count     *watch.Count
	Watchlist bool
	Added     string
	Depths    [watch.MaxDepth + 1]struct{}
}

// articleLists returns the lists without their tokens.
func (s *site) articleLists(ctx context.Context) ([]store.ArticleList, error) {
	lists, err := s.desk.Store.ArticleLists(ctx)
	for i := range lists {
		lists[i].Token = ""
	}
	return lists, err
}

func (s listPages) lists(w http.ResponseWriter, r *http.Request) error {
	return s.renderLists(w, r, http.StatusOK, listsPage{Added: r.URL.Query().Get("added")})
}

func (s listPages) renderLists(w http.ResponseWriter, r *http.Request, status int, page listsPage) (err error) {
	if page.Lists, err = s.articleLists(r.Context()); err != nil {
		return err
	}
	if page.frame, err = s.frame(r, "entities", "Lists", ""); err != nil {
		return err
	}
	return s.render(w, status, "lists.html", page)
}

func (s listPages) count(w http.ResponseWriter, r *http.Request) error {
	form := r.PostForm
	depth, err := number(form, "depth", 0, 0, watch.MaxDepth)
	if err != nil {
		return err
	}
	return s.offer(w, r, watch.ListRequest{Title: form.Get("list"), Depth: depth, User: form.Get("user"), Token: form.Get("token")})
}

var watchlistPage = regexp.MustCompile(`(?i)special:(?:edit)?watchlist`)

// offer shows how many articles a list has, with the button that adds it.
func (s listPages) offer(w http.ResponseWriter, r *http.Request, typed watch.ListRequest) error {
	if watchlistPage.MatchString(typed.Title) {
		return s.renderLists(w, r, http.StatusOK, listsPage{Watchlist: true})
	}
	count, err := s.watcher.CountList(r.Context(), typed)
	page := listsPage{Typed: typed, Watchlist: typed.User != ""}
	page.Typed.Title, page.Typed.Token = s.typed.redact(typed.Title), ""
	if isRefusal(err) {
		page.Refusal = err.Error()
		return s.renderLists(w, r, http.StatusBadRequest, page)
	} else if err != nil {
		return err
	}
	page.Count = &count
	return s.renderLists(w, r, http.StatusOK, page)
}

func (s listPages) subscribe(w http.ResponseWriter, r *http.Request) error {
	list, err := s.watcher.Subscribe(r.Context(), r.PostForm.Get("count"))
	if isRefusal(err) {
		return s.renderLists(w, r, http.StatusBadRequest, listsPage{Refusal: err.Error()})
	} else if err != nil {
		return err
	}
	return redirect(w, r, link(listsPath, url.Values{"added": {strconv.FormatInt(list.ID, 10)}}))
}

// changeList removes a list if the form says so, and otherwise has it read again.
func (s listPages) changeList(w http.ResponseWriter, r *http.Request) error {
	change := s.watcher.CheckList
	if r.PostForm.Has("remove") {
		change = s.watcher.Unsubscribe
	}
	if err := change(r.Context(), pathID(r)); err != nil {
		return err
	}
	return redirect(w, r, listsPath)
}

func (s listPages) apiLists(w http.ResponseWriter, r *http.Request) error {
	lists, err := s.articleLists(r.Context())
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, map[string]any{"lists": append([]store.ArticleList{}, lists...)})
}

func (s listPages) apiAddList(w http.ResponseWriter, r *http.Request) error {
	var request struct {
		watch.ListRequest
		CountOnly bool `json:"count_only"`
	}
	if err := readJSON(r, &request, `{"title": "Category:Lighthouses", "depth": 1}`); err != nil {
		return err
	}
	count, err := s.watcher.CountList(r.Context(), request.ListRequest)
	if err == nil && !request.CountOnly {
		count.ArticleList, err = s.watcher.Subscribe(r.Context(), count.Key)
	}
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, struct {
		store.ArticleList
		New int `json:"new"`
	}{count.ArticleList, count.New})
}

func (s listPages) apiRemoveList(w http.ResponseWriter, r *http.Request) error {
	if err := s.watcher.Unsubscribe(r.Context(), pathID(r)); err != nil {
		return err
	}
	return s.apiLists(w, r)
}
