package web

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/app/desk/suggest"
	"github.com/citestream/citestream/internal/names"
)

var _ = addRoutes(
	route{whenWatching, "POST /entity/alias", (*server).addAlias},
	route{whenWatching, "POST /entity/exclude", (*server).setExclude},
)

// namesView lists the names by which an entity is matched, for its page.
type namesView struct {
	// A Strong name is a match by itself. A Weak one counts only if the rest of the story fits the entity.
	Strong, Weak []string
	Suggested    []suggest.Alias
}

func spellingsOf(entity entities.Entity) (view namesView) {
	for _, spelling := range names.Spellings(entity) {
		if spelling.Form <= names.Alias {
			view.Strong = append(view.Strong, spelling.Text)
		} else {
			view.Weak = append(view.Weak, spelling.Text)
		}
	}
	return view
}

// addAlias adds one of the suggested aliases.
func (s *server) addAlias(w http.ResponseWriter, r *http.Request) error {
	view, err := s.watchedEntity(r, r.PostForm.Get("id"))
	if err != nil {
		return err
	}
	typed := strings.Join(view.Profile.Aliases, "\n") + "\n" + r.PostForm.Get("alias")
	if err := s.watcher.SetAliases(r.Context(), view.ID, typed, ""); err != nil {
		return err
	}
	return redirect(w, r, link("/entity", url.Values{"id": {view.ID}, "saved": {"aliases"}}))
}

func (s *server) setExclude(w http.ResponseWriter, r *http.Request) error {
	id, typed := r.PostForm.Get("id"), r.PostForm.Get("exclude")
	switch err := s.watcher.SetExclude(r.Context(), id, typed); {
	case isRefusal(err):
		return s.renderEntity(w, r, http.StatusBadRequest, id, entityForms{Exclude: typed, ExcludeRefusal: err.Error()})
	case err != nil:
		return err
	}
	return redirect(w, r, link("/entity", url.Values{"id": {id}, "saved": {"exclude"}}))
}
