package web

import (
	"bytes"
	"net/http"
	"slices"

	"github.com/citestream/citestream/internal/desk"
	"github.com/citestream/citestream/internal/desk/feeds"
	"github.com/citestream/citestream/internal/desk/learning"
)

func (s *server) allSources() []feeds.Source {
	if s.desk.Poller == nil {
		return []feeds.Source{}
	}
	return s.desk.Poller.Sources()
}

func (s *server) sources(w http.ResponseWriter, r *http.Request) error {
	page := struct {
		frame
		Sources  []feeds.Source
		Blocked  []string
		Checking bool
	}{Sources: s.allSources()}
	slices.SortStableFunc(page.Sources, func(a, b feeds.Source) int { return min(b.Failures, 1) - min(a.Failures, 1) })
	page.Checking = slices.ContainsFunc(page.Sources, func(source feeds.Source) bool { return source.Next.IsZero() })
	var err error
	if page.Blocked, err = s.desk.Store.Blocked(r.Context()); err != nil {
		return err
	}
	if page.frame, err = s.frame(r, "sources", "Sources", ""); err != nil {
		return err
	}
	return s.render(w, http.StatusOK, "sources.html", page)
}

func (s *server) checkSources(w http.ResponseWriter, r *http.Request) error {
	s.desk.Poller.CheckNow()
	return redirect(w, r, "/sources")
}

func (s *server) model(w http.ResponseWriter, r *http.Request) error {
	page := struct {
		frame
		desk.Learning
		Round, MinHeldOut int
	}{Learning: s.desk.Learning(), Round: learning.Round, MinHeldOut: learning.MinHeldOut}
	var err error
	if page.frame, err = s.frame(r, "model", "Model", ""); err != nil {
		return err
	}
	return s.render(w, http.StatusOK, "model.html", page)
}

func (s *server) retrain(w http.ResponseWriter, r *http.Request) error {
	s.desk.Retrain()
	return redirect(w, r, "/model")
}

func (s *server) exportJudgments(w http.ResponseWriter, r *http.Request) error {
	var body bytes.Buffer
	if err := s.desk.WriteJudgments(r.Context(), &body); err != nil {
		return err
	}
	w.Header().Set("Content-Disposition", `attachment; filename="judgments.tsv"`)
	send(w, http.StatusOK, "text/tab-separated-values; charset=utf-8", body.Bytes())
	return nil
}

func (s *server) exportTraining(w http.ResponseWriter, r *http.Request) error {
	var body bytes.Buffer
	if err := s.desk.Export(r.Context(), &body); err != nil {
		return err
	}
	w.Header().Set("Content-Disposition", `attachment; filename="training.zip"`)
	send(w, http.StatusOK, "application/zip", body.Bytes())
	return nil
}
