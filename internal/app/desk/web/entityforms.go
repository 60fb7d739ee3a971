package web

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/watch"
)

// entityEditor adds, changes and removes entities.
type entityEditor struct{ entityPages }

// titlesForm is the state of the form for adding titles, after it was submitted.
type titlesForm struct {
	// Typed holds the refused titles, for the editor to correct, and Refused says what is wrong with each.
	Typed   string
	Refused []watch.Addition
	Refusal string
	// Added holds the ids of the entities that were added.
	Added []string
}

func (f titlesForm) failed() bool { return f.Refusal != "" || len(f.Refused) > 0 }

// addTitles adds the titles from a form. The "swap" button, with the value "typed|chosen", replaces one title
// with a suggestion. The "by_name" button watches one title although it has no article.
func (s entityEditor) addTitles(r *http.Request, titles []string) (form titlesForm, err error) {
	if typed, chosen, found := strings.Cut(r.PostForm.Get("swap"), "|"); found {
		titles = append(slices.DeleteFunc(titles, func(title string) bool { return title == typed }), chosen)
	}
	var additions []watch.Addition
	if name := r.PostForm.Get("by_name"); name != "" {
		titles = slices.DeleteFunc(titles, func(title string) bool { return title == name })
		additions, err = s.watcher.AddEntities(r.Context(), []string{name}, true)
	}
	for _, list := range s.watcher.ListTitles(r.Context(), titles, true) {
		titles = slices.DeleteFunc(titles, func(title string) bool { return title == list })
		additions = append(additions, watch.OfferOfList(list))
	}
	if err == nil && (len(titles) > 0 || additions == nil) {
		var more []watch.Addition
		more, err = s.watcher.AddEntities(r.Context(), titles, false)
		additions = append(additions, more...)
	}
	if isRefusal(err) {
		return titlesForm{Typed: r.PostForm.Get("title"), Refusal: err.Error()}, nil
	}
	for _, addition := range additions {
		if addition.IsFeed {
			addition.Typed = s.typed.redact(addition.Typed)
		}
		if addition.Refusal != nil {
			form.Refused, form.Typed = append(form.Refused, addition), strings.TrimPrefix(form.Typed+"\n"+addition.Typed, "\n")
		} else if !slices.Contains(form.Added, addition.ID) {
			form.Added = append(form.Added, addition.ID)
		}
	}
	return form, err
}

func (s entityEditor) addEntities(w http.ResponseWriter, r *http.Request) error {
	form, err := s.addTitles(r, watch.SplitTitles(r.PostForm.Get("title")))
	switch {
	case err != nil:
		return err
	case len(form.Added) == 0 && len(form.Refused) == 1 && form.Refused[0].IsList:
		return listPages{s.site}.offer(w, r, watch.ListRequest{Title: form.Refused[0].Typed})
	case form.failed():
		return s.renderEntities(w, r, form)
	case len(form.Added) == 1:
		return redirect(w, r, link("/", url.Values{"entity": form.Added}))
	}
	return redirect(w, r, link("/entities", url.Values{"added": {strconv.Itoa(len(form.Added))}}))
}

func (s entityEditor) retitleEntity(w http.ResponseWriter, r *http.Request) error {
	id, title := r.PostForm.Get("id"), r.PostForm.Get("title")
	if chosen := r.PostForm.Get("chosen"); chosen != "" {
		title = chosen
	}
	addition, err := s.watcher.RetitleEntity(r.Context(), id, title)
	if isRefusal(err) {
		addition.Refusal = err
		return s.renderEntity(w, r, http.StatusBadRequest, id, entityForms{Retitle: &addition})
	} else if err != nil {
		return err
	}
	if addition.Replaced != "" {
		return redirect(w, r, link("/entity", url.Values{"id": {addition.ID}, "replaced": {addition.Replaced}}))
	}
	return redirect(w, r, link("/entity", url.Values{"id": {id}, "saved": {"title"}}))
}

func (s entityEditor) setAliases(w http.ResponseWriter, r *http.Request) error {
	id, typed := r.PostForm.Get("id"), r.PostForm.Get("aliases")
	switch err := s.watcher.SetAliases(r.Context(), id, typed, r.PostForm.Get("version")); {
	case errors.Is(err, watch.ErrListChanged):
		return s.renderEntity(w, r, http.StatusConflict, id, entityForms{Aliases: typed, AliasesChanged: true})
	case isRefusal(err):
		return s.renderEntity(w, r, http.StatusBadRequest, id, entityForms{Aliases: typed, AliasRefusal: err.Error()})
	case err != nil:
		return err
	}
	return redirect(w, r, link("/entity", url.Values{"id": {id}, "saved": {"aliases"}}))
}

func (s entityEditor) removeEntity(w http.ResponseWriter, r *http.Request) error {
	id := r.PostForm.Get("id")
	if err := s.watcher.RemoveEntity(r.Context(), id); err != nil {
		return err
	}
	return redirect(w, r, link("/entities", url.Values{"removed": {id}}))
}

func (s entityEditor) restoreEntity(w http.ResponseWriter, r *http.Request) error {
	id := r.PostForm.Get("id")
	if err := s.watcher.RestoreEntity(r.Context(), id); err != nil {
		return err
	}
	return redirect(w, r, link("/entity", url.Values{"id": {id}, "saved": {"restored"}}))
}

func (s entityEditor) apiAddEntity(w http.ResponseWriter, r *http.Request) error {
	var request struct {
		Name   string `json:"name"`
		ByName bool   `json:"by_name"`
	}
	if err := readJSON(r, &request, `{"name": "Ada Lovelace"}`); err != nil {
		return err
	}
	titles := watch.SplitTitles(request.Name)
	if len(titles) != 1 {
		return desk.Refusef(`send one title, as in {"name": "Ada Lovelace"}`)
	}
	additions, err := s.watcher.AddEntities(r.Context(), titles, request.ByName)
	if err != nil {
		return err
	}
	if refusal := additions[0].Refusal; refusal != nil {
		return writeJSON(w, http.StatusBadRequest, struct {
			Error   string   `json:"error"`
			Choices []string `json:"choices,omitempty"`
		}{refusal.Error(), additions[0].Choices})
	}
	view, err := s.watchedEntity(r, additions[0].ID)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, view.forAPI())
}

// apiTitles suggests titles. It answers 200 even if the wiki fails, since the editor can go on typing without suggestions.
func (s entityEditor) apiTitles(w http.ResponseWriter, r *http.Request) error {
	titles, err := s.watcher.Suggest(r.Context(), r.URL.Query().Get("q"))
	reply := map[string]any{"titles": append([]string{}, titles...)}
	if err != nil {
		reply["problem"] = err.Error()
	}
	return writeJSON(w, http.StatusOK, reply)
}

// addAlias adds one of the suggested aliases.
func (s entityEditor) addAlias(w http.ResponseWriter, r *http.Request) error {
	view, err := s.watchedEntity(r, r.PostForm.Get("id"))
	if err != nil {
		return err
	}
	typed := strings.Join(view.Profile.Aliases, "\n") + "\n" + r.PostForm.Get("alias")
	if err := s.watcher.SetAliases(r.Context(), view.ID, typed, watch.ListVersion(view.Profile.Aliases)); err != nil {
		return err
	}
	return redirect(w, r, link("/entity", url.Values{"id": {view.ID}, "saved": {"aliases"}}))
}

func (s entityEditor) setExclude(w http.ResponseWriter, r *http.Request) error {
	id, typed := r.PostForm.Get("id"), r.PostForm.Get("exclude")
	switch err := s.watcher.SetExclude(r.Context(), id, typed, r.PostForm.Get("version")); {
	case errors.Is(err, watch.ErrListChanged):
		return s.renderEntity(w, r, http.StatusConflict, id, entityForms{Exclude: typed, ExcludeChanged: true})
	case isRefusal(err):
		return s.renderEntity(w, r, http.StatusBadRequest, id, entityForms{Exclude: typed, ExcludeRefusal: err.Error()})
	case err != nil:
		return err
	}
	return redirect(w, r, link("/entity", url.Values{"id": {id}, "saved": {"exclude"}}))
}
