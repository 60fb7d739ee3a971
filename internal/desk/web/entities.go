package web

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/desk"
	"github.com/citestream/citestream/internal/desk/store"
)

const entitiesPerPage = 100

type entityView struct {
	count
	Profile entities.Entity
	Record  store.Entity
	// Doubt says why its title may be a mistake.
	Doubt string
}

// Opening is the start of the profile.
func (v entityView) Opening(words int) string {
	paragraph, _, _ := strings.Cut(v.Profile.Text, "\n")
	fields := strings.Fields(paragraph)
	if len(fields) > words {
		fields = append(fields[:words], "…")
	}
	return strings.Join(fields, " ")
}

// ArticleLink is the address of the entity's wiki page, where that is known.
func (v entityView) ArticleLink() string {
	if article := v.Record.Article; article != nil && article.OnWikipedia() {
		return "https://" + article.Site + "/wiki/" + url.PathEscape(strings.ReplaceAll(article.Title, " ", "_"))
	}
	if address := (store.Card{URL: v.Profile.Article}).Link(); address != "" {
		return address
	}
	return store.Card{URL: v.ID}.Link()
}

// findEntities returns those that match a search, or else all by name.
func (s *server) findEntities(r *http.Request) ([]entityView, error) {
	_, each, err := s.counts(r.Context())
	if err != nil {
		return nil, err
	}
	if text := strings.TrimSpace(r.URL.Query().Get("q")); text == "" {
		slices.SortFunc(each, byName)
	} else {
		found, err := s.desk.Search(r.Context(), text, entitiesPerPage)
		if err != nil {
			return nil, err
		}
		var matching []count
		for _, entity := range found {
			if at := slices.IndexFunc(each, func(c count) bool { return c.ID == entity.ID }); at >= 0 {
				matching = append(matching, each[at])
			}
		}
		each = matching
	}
	views := make([]entityView, len(each))
	for i, c := range each {
		views[i] = s.entityView(c)
	}
	return views, nil
}

func (s *server) entityView(c count) entityView {
	roster, view := s.desk.Roster(), entityView{count: c}
	view.Profile, _ = roster.Entity(c.ID)
	view.Record, _ = roster.Record(c.ID)
	view.Doubt = doubt(roster, c.ID)
	return view
}

func doubt(roster *desk.Roster, id string) string {
	if twin := roster.Twin(id); twin != "" {
		return "It has the same article as " + roster.Name(twin) + ", so their stories show twice. Stop watching one of them."
	}
	if record, _ := roster.Record(id); record.Problem != "" && record.Article == nil {
		return "The wiki gave no profile: " + record.Problem
	}
	return ""
}

func (s *server) entities(w http.ResponseWriter, r *http.Request) error {
	return s.renderEntities(w, r, nil)
}

func (s *server) renderEntities(w http.ResponseWriter, r *http.Request, refusal error) error {
	page := struct {
		frame
		Search, Typed, Refusal string
		Removed                store.Entity
		Entities               []entityView
		Next                   int
	}{Search: r.URL.Query().Get("q"), Typed: r.PostForm.Get("title")}
	status := http.StatusOK
	if refusal != nil {
		status, page.Refusal = http.StatusBadRequest, refusal.Error()
	}
	page.Removed, _ = s.desk.Roster().Record(r.URL.Query().Get("removed"))
	start, err := number(r.URL.Query(), "start", 0, 0, 1<<30)
	if err != nil {
		return err
	}
	if page.Entities, err = s.findEntities(r); err != nil {
		return err
	}
	if page.Entities = page.Entities[min(start, len(page.Entities)):]; len(page.Entities) > entitiesPerPage {
		page.Entities, page.Next = page.Entities[:entitiesPerPage], start+entitiesPerPage
	}
	if page.frame, err = s.frame(r, "entities", "Entities", ""); err != nil {
		return err
	}
	return s.render(w, status, "entities.html", page)
}

func (s *server) entity(w http.ResponseWriter, r *http.Request) error {
	id, err := s.entityID(r.URL.Query().Get("id"))
	if err != nil {
		return err
	}
	_, each, err := s.counts(r.Context())
	if err != nil {
		return err
	}
	at := slices.IndexFunc(each, func(c count) bool { return c.ID == id })
	if at < 0 {
		return errNoPage
	}
	days, err := s.desk.Store.Timeline(r.Context(), id)
	if err != nil {
		return err
	}
	page := struct {
		frame
		Entity   entityView
		Timeline timeline
		Saved    bool
	}{Entity: s.entityView(each[at]), Timeline: newTimeline(days), Saved: r.URL.Query().Has("saved")}
	if page.frame, err = s.frame(r, "entities", each[at].Name, id); err != nil {
		return err
	}
	return s.render(w, http.StatusOK, "entity.html", page)
}

func (s *server) addEntity(w http.ResponseWriter, r *http.Request) error {
	if err := parseForm(r); err != nil {
		return err
	}
	id, err := s.desk.AddEntity(r.Context(), r.PostForm.Get("title"))
	if errors.As(err, new(desk.Refusal)) {
		return s.renderEntities(w, r, err)
	} else if err != nil {
		return err
	}
	return redirect(w, r, link("/", url.Values{"entity": {id}}))
}

func (s *server) setAliases(w http.ResponseWriter, r *http.Request) error {
	if err := parseForm(r); err != nil {
		return err
	}
	id := r.PostForm.Get("id")
	if err := s.desk.SetAliases(r.Context(), id, strings.Split(r.PostForm.Get("aliases"), "\n")); err != nil {
		return err
	}
	return redirect(w, r, link("/entity", url.Values{"id": {id}, "saved": {"1"}}))
}

func (s *server) removeEntity(w http.ResponseWriter, r *http.Request) error {
	if err := parseForm(r); err != nil {
		return err
	}
	id := r.PostForm.Get("id")
	if err := s.desk.RemoveEntity(r.Context(), id); err != nil {
		return err
	}
	return redirect(w, r, link("/entities", url.Values{"removed": {id}}))
}
