package web

import (
	"bytes"
	"net/http"

	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/learning"
)

func (s learningPages) model(w http.ResponseWriter, r *http.Request) error {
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

func (s learningPages) retrain(w http.ResponseWriter, r *http.Request) error {
	s.desk.Learner.Retrain()
	return redirect(w, r, "/model")
}

func (s learningPages) exportJudgments(w http.ResponseWriter, r *http.Request) error {
	var body bytes.Buffer
	if err := s.desk.WriteJudgments(r.Context(), &body); err != nil {
		return err
	}
	w.Header().Set("Content-Disposition", `attachment; filename="judgments.tsv"`)
	send(w, http.StatusOK, "text/tab-separated-values; charset=utf-8", body.Bytes())
	return nil
}

func (s learningPages) exportTraining(w http.ResponseWriter, r *http.Request) error {
	var body bytes.Buffer
	if err := s.service.Export(r.Context(), &body); err != nil {
		return err
	}
	w.Header().Set("Content-Disposition", `attachment; filename="training.zip"`)
	send(w, http.StatusOK, "application/zip", body.Bytes())
	return nil
}
