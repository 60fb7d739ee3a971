package web

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/learning"
	"github.com/citestream/citestream/internal/app/desk/store"
)

// learningPages serve Teach, the state of the models, and the exports of judgments.
type learningPages struct{ rowViewer }

// maxSkipped limits how many stories from earlier rounds are remembered, so that they are not offered again.
const maxSkipped = 20 * learning.Round

type teachPage struct {
	frame
	Rows   []rowView
	Learns bool
	// Last is the retraining that the latest judgment triggered, if any.
	Last        *desk.Retraining
	Round, Each int
	// Next is the address of the next round, and Skipping whether this one left stories out.
	Next     string
	Skipping bool
}

func (s learningPages) teach(w http.ResponseWriter, r *http.Request) error {
	page := teachPage{Learns: s.desk.CanLearn(), Round: learning.Round, Each: learning.RandomEvery}
	var err error
	page.frame, err = s.frame(r, "teach", "Teach", "")
	if err != nil {
		return err
	}
	shown := strings.FieldsFunc(r.URL.Query().Get("skip"), func(r rune) bool { return r == '.' })
	shown = shown[max(len(shown)-maxSkipped, 0):]
	skipped := make([]int64, len(shown))
	for i, id := range shown {
		skipped[i], _ = strconv.ParseInt(id, 10, 64) // no row has the id 0
	}
	offers, err := s.desk.Teach(r.Context(), skipped)
	if err != nil {
		return err
	}
	if log := s.desk.Learning().Retrainings; len(log) > 0 && log[0].Judged == page.Totals.Judged {
		page.Last = &log[0]
	}
	var rows []store.Row
	random := map[int64]bool{}
	for _, offer := range offers {
		rows, random[offer.Row.ID] = append(rows, offer.Row), offer.HeldOut
	}
	at, _ := strconv.ParseInt(r.URL.Query().Get("at"), 10, 64)
	random[at] = r.URL.Query().Get("offer") == randomOffer // after an undo, the row is as random as it was when first offered
	rows, err = s.including(r.Context(), rows, at)
	if err != nil {
		return err
	}
	page.Rows, err = s.views(r.Context(), rows, store.ByUncertainty)
	if err != nil {
		return err
	}
	for i, row := range rows {
		page.Rows[i].Random, shown = random[row.ID], append(shown, strconv.FormatInt(row.ID, 10))
	}
	page.Next, page.Skipping = link("/teach", url.Values{"skip": {strings.Join(shown, ".")}}), len(skipped) > 0
	return s.render(w, http.StatusOK, "teach.html", page)
}
