package web

import (
	"time"

	"github.com/citestream/citestream/internal/app/desk/store"
)

const (
	minBars, maxBars = 30, 60
	secondsPerDay    = 24 * 3600
)

// timeline is a bar chart of an entity's mentions. It is drawn in an SVG view box that is len(Bars) wide and 100 high.
type timeline struct {
	Bars                 []bar
	From, To             time.Time
	DaysPerBar, Mentions int
}

type bar struct {
	From, To              time.Time
	Mentions, Recommended int
	Height, InnerHeight   float64
}

func newTimeline(days []store.Day) (t timeline) {
	if len(days) == 0 {
		return t
	}
	t.To = days[len(days)-1].Date
	daysBefore := func(day store.Day) int { return int((t.To.Unix() - day.Date.Unix()) / secondsPerDay) }
	t.DaysPerBar = daysBefore(days[0])/maxBars + 1
	t.Bars = make([]bar, max(daysBefore(days[0])/t.DaysPerBar+1, minBars))
	most := 0
	for _, day := range days {
		b := &t.Bars[len(t.Bars)-1-daysBefore(day)/t.DaysPerBar]
		b.Mentions, b.Recommended = b.Mentions+day.Mentions, b.Recommended+day.Recommended
		most, t.Mentions = max(most, b.Mentions), t.Mentions+day.Mentions
	}
	for i := range t.Bars {
		b := &t.Bars[i]
		b.To = t.To.AddDate(0, 0, (i+1-len(t.Bars))*t.DaysPerBar)
		b.From = b.To.AddDate(0, 0, 1-t.DaysPerBar)
		b.Height, b.InnerHeight = 100*float64(b.Mentions)/float64(most), 100*float64(b.Recommended)/float64(most)
	}
	t.From = t.Bars[0].From
	return t
}
