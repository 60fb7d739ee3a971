package web

import (
	"bytes"
	"net/http"
	"strconv"

	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/store"
)

// earlierRun holds the verdicts that were set aside together, when a run over other data replaced theirs.
type earlierRun struct {
	Number   int
	Verdicts []store.Shelved
}

func (s errorPages) earlierRuns(r *http.Request) ([]earlierRun, error) {
	list, err := s.desk.Store.Shelved(r.Context())
	var runs []earlierRun
	for i, verdict := range list {
		if i == 0 || !verdict.SetAside.Equal(list[i-1].SetAside) {
			runs = append(runs, earlierRun{Number: len(runs) + 1})
		}
		runs[len(runs)-1].Verdicts = append(runs[len(runs)-1].Verdicts, verdict)
	}
	return runs, err
}

// earlier lists the verdicts that were given on runs over other data.
func (s errorPages) earlier(w http.ResponseWriter, r *http.Request) (err error) {
	var page struct {
		frame
		Runs []earlierRun
	}
	page.Runs, err = s.earlierRuns(r)
	if err != nil {
		return err
	}
	page.frame, err = s.frame(r, "earlier", "Earlier runs", "")
	if err != nil {
		return err
	}
	return s.render(w, http.StatusOK, "earlier.html", page)
}

func (s errorPages) exportEarlier(w http.ResponseWriter, r *http.Request) error {
	runs, err := s.earlierRuns(r)
	if err != nil {
		return err
	}
	n, _ := strconv.Atoi(r.PathValue("run")) // no run has the number 0
	if n < 1 || n > len(runs) {
		return errNoPage
	}
	var body bytes.Buffer
	if err := desk.WriteEarlier(&body, runs[n-1].Verdicts); err != nil {
		return err
	}
	w.Header().Set("Content-Disposition", `attachment; filename="judgments-of-earlier-run-`+strconv.Itoa(n)+`.tsv"`)
	send(w, http.StatusOK, "text/tab-separated-values; charset=utf-8", body.Bytes())
	return nil
}
