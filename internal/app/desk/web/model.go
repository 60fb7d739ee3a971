package web

import (
	"bytes"
	"net/http"

	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/learning"
)

var _ = addTab(tab{Name: "model", Label: "Model", Path: "/model", Key: "m", Position: 70})

var _ = addRoutes(
	route{always, "GET /model", (*server).model},
	route{whenLearning, "POST /model/retrain", (*server).retrain},
	route{always, "GET /export/judgments.tsv", (*server).exportJudgments},
	route{always, "GET /export/training.zip", (*server).exportTraining},
)

func (s *server) model(w http.ResponseWriter, r *http.Request) error {
	page := struct {
		frame
		desk.Learning
		Round, MinHeldOut int
	}{Learning: s.desk.Learning(), Round: learning.Round, MinHeldOut: learning.MinHeldOut}
	var err error
	page.frame, err = s.frame(r, "model", "Model", "")
	if err != nil {
		return err
	}
	return s.render(w, http.StatusOK, "model.html", page)
}

func (s *server) retrain(w http.ResponseWriter, r *http.Request) error {
	s.desk.Learner.Retrain()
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
	if err := s.service.Export(r.Context(), &body); err != nil {
		return err
	}
	w.Header().Set("Content-Disposition", `attachment; filename="training.zip"`)
	send(w, http.StatusOK, "application/zip", body.Bytes())
	return nil
}
