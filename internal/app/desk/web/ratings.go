package web

import (
	"context"
	"net/http"
	"strings"

	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/standing"
)

// ratingPages show where the sources' standing comes from, and save the project's own ratings.
type ratingPages struct{ *site }

const ratingsPath = "/ratings"

type ratingsPage struct {
	frame
	store.RatingSettings
	ListLink   string
	CanRefresh bool
	Saved      bool
	Refusal    string
}

func (s ratingPages) ratings(w http.ResponseWriter, r *http.Request) error {
	return s.renderRatings(w, r, nil)
}

// renderRatings shows the page. With a refusal, it keeps what was typed.
func (s ratingPages) renderRatings(w http.ResponseWriter, r *http.Request, refusal error) (err error) {
	page := ratingsPage{ListLink: standing.ListLink, CanRefresh: s.watcher != nil && s.watcher.HasWiki(), Saved: r.URL.Query().Has("saved")}
	if page.RatingSettings, err = s.desk.Store.RatingSettings(r.Context()); err != nil {
		return err
	}
	if page.frame, err = s.frame(r, "sources", "Ratings of sources", ""); err != nil {
		return err
	}
	status := http.StatusOK
	if refusal != nil {
		status, page.Own, page.Refusal = http.StatusBadRequest, r.PostForm.Get("own"), refusal.Error()
	}
	return s.render(w, status, "ratings.html", page)
}

func (s ratingPages) saveOwn(w http.ResponseWriter, r *http.Request) error {
	if !r.PostForm.Has("own") {
		return desk.Refusef("send the ratings in the field own")
	}
	own := strings.TrimSpace(r.PostForm.Get("own"))
	if _, err := standing.ParseOwn(own); err != nil && wantsJSON(r) {
		return desk.Refuse(err)
	} else if err != nil {
		return s.renderRatings(w, r, err)
	}
	if err := s.desk.Store.ChangeRatings(r.Context(), func(settings *store.RatingSettings) { settings.Own = own }); err != nil {
		return err
	}
	return redirect(w, r, ratingsPath+"?saved")
}

func (s ratingPages) refresh(w http.ResponseWriter, r *http.Request) error {
	ctx, cancel := context.WithTimeout(r.Context(), 2*checkTimeout)
	defer cancel()
	if err := s.watcher.RefreshRatings(ctx); err != nil {
		return err
	}
	return redirect(w, r, ratingsPath)
}
