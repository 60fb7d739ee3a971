package web

import (
	"math"
	"net/http"
	"slices"
	"strings"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/feeds"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/app/desk/watch"
)

// entityPages show the entities.
type entityPages struct{ *site }

const entitiesPerPage = 100

type entityView struct {
	count
	// Boxes counts the stories in each box.
	Boxes   map[store.Box]int
	Profile entities.Entity
	Record  store.Entity
	// Doubt says why the entity's title may be a mistake.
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

// findEntities returns those that match a search, or else all by name.
func (s entityPages) findEntities(r *http.Request) ([]entityView, error) {
	return s.someEntities(r, 0, math.MaxInt32)
}

// someEntities returns a part of what findEntities does.
func (s entityPages) someEntities(r *http.Request, start, limit int) (views []entityView, err error) {
	_, each, err := s.counts(r.Context())
	if text := strings.TrimSpace(r.URL.Query().Get("q")); text != "" {
		places := map[string]int{}
		for place, id := range s.desk.Roster().Search(text, entitiesPerPage) {
			places[id] = place + 1
		}
		each = slices.DeleteFunc(each, func(c count) bool { return places[c.ID] == 0 })
		slices.SortFunc(each, func(a, b count) int { return places[a.ID] - places[b.ID] })
	} else {
		sortAllByName(each)
	}
	each = each[min(start, len(each)):]
	for _, c := range each[:min(limit, len(each))] {
		views = append(views, s.entityView(c))
	}
	return views, err
}

func (s entityPages) entityView(c count) entityView {
	roster, view := s.desk.Roster(), entityView{count: c, Boxes: c.stories.toMap()}
	view.Profile, _ = roster.Entity(c.ID)
	view.Record, _ = roster.Record(c.ID)
	view.Doubt = doubt(roster, c.ID)
	return view
}

func doubt(roster *desk.Roster, id string) string {
	if twin := roster.Twin(id); twin != "" {
		return "It has the same article as " + roster.Name(twin) + ", so their stories show twice. Stop watching one of them."
	}
	switch record, _ := roster.Record(id); {
	case record.Unchecked():
		return "Its title is unchecked, and the desk will ask the wiki again: " + record.Problem
	case record.Problem != "" && record.Article == nil:
		return "The wiki gave no profile: " + record.Problem
	case record.MovedFrom != "" && record.Article != nil:
		return "Its article has moved from “" + record.MovedFrom + "” to “" + record.Article.Title + "”, and the desk follows it."
	}
	return ""
}

func (s entityPages) entities(w http.ResponseWriter, r *http.Request) error {
	return s.renderEntities(w, r, titlesForm{})
}

type entitiesPage struct {
	frame
	Search string
	Titles titlesForm
	// Added counts the titles that were just added, and JustRemoved is the entity that was just removed.
	Added, Unchecked int
	JustRemoved      count
	Entities         []entityView
	Removed          []count
	Next             int
}

func (s entityPages) renderEntities(w http.ResponseWriter, r *http.Request, titles titlesForm) error {
	query, roster := r.URL.Query(), s.desk.Roster()
	page := entitiesPage{Search: query.Get("q"), Titles: titles, Unchecked: roster.Unchecked()}
	page.Added, _ = number(query, "added", len(titles.Added), 0, math.MaxInt32) // it is only for a notice
	for _, id := range roster.Removed() {
		// Those that a list has dropped may be thousands. They come back with the list, or when their titles are typed.
		if record, _ := roster.Record(id); record.Removed != store.InList && record.Removed != store.NoArticle {
			page.Removed = append(page.Removed, count{ID: id, Name: roster.Name(id)})
		}
	}
	if record, _ := roster.Record(query.Get("removed")); record.Removed != "" {
		page.JustRemoved = count{ID: record.Given.ID, Name: roster.Name(record.Given.ID)}
	}
	start, err := number(query, "start", 0, 0, math.MaxInt32)
	if err != nil {
		return err
	}
	page.Entities, err = s.someEntities(r, start, entitiesPerPage+1)
	if err != nil {
		return err
	}
	if len(page.Entities) > entitiesPerPage {
		page.Entities, page.Next = page.Entities[:entitiesPerPage], start+entitiesPerPage
	}
	page.frame, err = s.frame(r, "entities", "Entities", "")
	if err != nil {
		return err
	}
	if titles.failed() {
		return s.render(w, http.StatusBadRequest, "entities.html", page)
	}
	return s.render(w, http.StatusOK, "entities.html", page)
}

// watchedEntity finds an entity by any spelling of its id.
func (s entityPages) watchedEntity(r *http.Request, given string) (entityView, error) {
	id, err := s.entityID(given)
	if err != nil {
		return entityView{}, err
	}
	_, each, err := s.someCounts(r.Context(), 0, id)
	if err != nil {
		return entityView{}, err
	}
	at := slices.IndexFunc(each, func(c count) bool { return c.ID == id })
	if at < 0 {
		return entityView{}, errNoPage
	}
	return s.entityView(each[at]), nil
}

// entityForms holds what was typed into the forms of an entity's page, so that a refused form can be shown again.
type entityForms struct {
	Retitle *watch.Addition
	// Aliases is the text of the aliases field.
	Aliases, AliasRefusal string
	AliasesChanged        bool
	// Exclude is the text of the field for excluded words.
	Exclude, ExcludeRefusal string
	ExcludeChanged          bool
}

type entityPage struct {
	frame
	entityForms
	Entity   entityView
	Links    desk.Links
	Timeline timeline
	Names    namesView
	Hidden   []store.Hidden
	// Saved names the form that was just saved. The versions let the next save detect a change from another tab.
	Saved, AliasVersion, ExcludeVersion string
	// Replaced is the entity that this one has just replaced.
	Replaced count
	// Searches are the offered search feeds, with the entity's name filled in.
	Searches []feeds.Search
}

func (s entityPages) entity(w http.ResponseWriter, r *http.Request) error {
	return s.renderEntity(w, r, http.StatusOK, r.URL.Query().Get("id"), entityForms{})
}

func (s entityPages) renderEntity(w http.ResponseWriter, r *http.Request, status int, given string, forms entityForms) error {
	view, err := s.watchedEntity(r, given)
	if err != nil {
		return err
	}
	page := entityPage{entityForms: forms, Entity: view, Links: s.desk.Links(view.ID), Saved: r.URL.Query().Get("saved")}
	page.AliasVersion, page.ExcludeVersion = watch.ListVersion(view.Profile.Aliases), watch.ListVersion(view.Profile.Exclude)
	if record, _ := s.desk.Roster().Record(r.URL.Query().Get("replaced")); record.Removed != "" {
		page.Replaced = count{ID: record.Given.ID, Name: s.desk.Roster().Name(record.Given.ID)}
	}
	if !forms.AliasesChanged && forms.AliasRefusal == "" {
		page.Aliases = strings.Join(view.Profile.Aliases, "\n")
	}
	if !forms.ExcludeChanged && forms.ExcludeRefusal == "" {
		page.Exclude = strings.Join(view.Profile.Exclude, "\n")
	}
	page.Names = spellingsOf(view.Profile)
	page.Names.Suggested, err = s.desk.SuggestAliases(r.Context(), view.Profile)
	if err != nil {
		return err
	}
	name, _ := entities.SplitName(view.Name)
	for _, search := range feeds.Searches(s.desk.WikiLanguage(view.ID)) {
		page.Searches = append(page.Searches, feeds.Search{Name: search.Name, Address: search.For(name)})
	}
	days, err := s.desk.Store.Timeline(r.Context(), view.ID)
	if err != nil {
		return err
	}
	page.Timeline = newTimeline(days)
	page.Hidden, err = s.desk.Store.HiddenStories(r.Context(), view.ID)
	if err != nil {
		return err
	}
	page.frame, err = s.frame(r, "entities", view.Name, view.ID)
	if err != nil {
		return err
	}
	return s.render(w, status, "entity.html", page)
}
