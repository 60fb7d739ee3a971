package web

import (
	"context"
	"net/http"
	"strconv"

	"github.com/citestream/citestream/internal/app/desk/noticeboard"
	"github.com/citestream/citestream/internal/wiki"
)

// reportForm is where the report is published, without the password.
type reportForm struct {
	noticeboard.State
	KeepsAPassword bool
	Refusal        string
}

// fillReportForm adds the stored state to the form. A refused form keeps what was typed.
func (s projectPages) fillReportForm(r *http.Request, form *reportForm) (err error) {
	typed := form.Settings
	form.State, err = s.watcher.Report.State(r.Context())
	if form.KeepsAPassword = form.Password != ""; form.Refusal != "" {
		form.Settings = typed
	}
	form.Password = ""
	return err
}

func (s projectPages) exportReport(w http.ResponseWriter, r *http.Request) error {
	text, err := noticeboard.Wikitext(r.Context(), s.desk)
	if err == nil {
		send(w, http.StatusOK, "text/plain; charset=utf-8", []byte(text))
	}
	return err
}

// publishReport saves the report's form, or else publishes over the revision in the field "replace".
func (s projectPages) publishReport(w http.ResponseWriter, r *http.Request) (err error) {
	form := r.PostForm
	typed := noticeboard.Settings{Page: form.Get("page"), User: form.Get("user"), Password: form.Get("password")}
	if form.Has("stop") {
		typed = noticeboard.Settings{}
	}
	if revision, parseErr := strconv.ParseInt(form.Get("replace"), 10, 64); parseErr == nil {
		err = s.watcher.Report.Replace(r.Context(), revision)
	} else {
		err = s.watcher.Report.Configure(r.Context(), typed)
	}
	if isRefusal(err) {
		typed.Page = s.typed.redact(typed.Page)
		refused := reportForm{State: noticeboard.State{Settings: typed}, Refusal: err.Error()}
		return s.renderProject(w, r, http.StatusBadRequest, projectPage{Report: refused})
	} else if err != nil {
		return err
	}
	return redirect(w, r, projectPath+"#report")
}

// addProjectProblems tells the owner, on every page, of lists and a report that have failed or that lack their secrets.
func (s *site) addProjectProblems(ctx context.Context, f *frame) error {
	lists, err := s.desk.Store.ArticleLists(ctx)
	if err != nil {
		return err
	}
	for _, list := range lists {
		f.FailingLists += min(len(list.Problem), 1)
		if list.Kind == wiki.OnWatchlist && list.Token == "" {
			f.Missing = append(f.Missing, missingSecret{"the watchlist token of " + list.Title, listsPath + "#watchlist"})
		}
	}
	report, err := s.watcher.Report.State(ctx)
	if f.FailingReport = min(len(report.Problem), 1); report.Page != "" && report.Password == "" {
		f.Missing = append(f.Missing, missingSecret{"the report's bot password", projectPath + "#report"})
	}
	return err
}
