package web

import (
	"cmp"
	"fmt"
	"html/template"
	"net/url"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/citestream/citestream/internal/app/desk"
)

// kindNames are the page's words for the kinds of story.
var kindNames = map[string]string{
	"death": "Death or closure", "role": "Change of role", "deal": "Deal", "legal": "Legal", "honour": "Honour or title",
	"work": "Work or decision", "life": "Life event", "routine": "Routine", "rumour": "Rumour", "opinion": "Opinion",
	"passing": "Passing mention", "other": "Another subject",
}

var templateFuncs = template.FuncMap{
	"share":       func(x float64) string { return fmt.Sprintf("%.1f%%", 100*x) },
	"day":         func(t time.Time) string { return t.UTC().Format("2 Jan 2006") },
	"isoDay":      func(t time.Time) string { return t.UTC().Format(time.DateOnly) },
	"ago":         humanize.Time,
	"comma":       func(n int) string { return humanize.Comma(int64(n)) },
	"leastScores": func() []int { return []int{100, 200, 300, 400, 500, 600, 700, 800, 900} },
	"kind":        func(kind string) string { return cmp.Or(kindNames[kind], kind) },
	"join":        strings.Join,
	"list":        func(items ...string) []string { return items },
	"plural": func(n int, one, many string) string {
		if n == 1 {
			return "1 " + one
		}
		return humanize.Comma(int64(n)) + " " + many
	},
	"capital": func(text string) string {
		first, size := utf8.DecodeRuneInString(text)
		return strings.Repeat(string(unicode.ToUpper(first)), min(size, 1)) + text[size:]
	},
	// link builds an address from a path and alternating parameter names and values.
	"link": func(path string, pairs ...string) string {
		query := url.Values{}
		for i := 0; i+1 < len(pairs); i += 2 {
			query.Set(pairs[i], pairs[i+1])
		}
		return link(path, query)
	},
}

// pointsPerPercent relates a confidence, which goes to 1000, to the score on the page.
const pointsPerPercent = 10

// percent rounds down, so that a row that shows 70 passes a filter for 70.
func percent(confidence int) int { return confidence / pointsPerPercent }

// scaleFuncs returns the template functions that show a confidence and name its scale. The review of a run
// uses 1 to 1000, to match the run file and the report. Other desks use per cent.
func scaleFuncs(mode desk.Mode) template.FuncMap {
	if mode == desk.OverRun {
		return template.FuncMap{"score": func(confidence int) int { return confidence }, "scale": func() string { return "from 1 to 1000" }}
	}
	return template.FuncMap{"score": percent, "scale": func() string { return "in per cent" }}
}
