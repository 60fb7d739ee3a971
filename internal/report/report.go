// Package report writes evaluated runs as one HTML page that needs no other
// file and no network.
package report

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/citestream/citestream/cutoff"
	"github.com/citestream/citestream/internal/evaluation"
)

// Page is the content of a report. All its strings are plain text.
type Page struct {
	Title string
	// Notes stand out at the top, for what a reader must know first.
	Notes []string
	// Facts are listed under the title: the inputs, the periods.
	Facts    []Fact
	Sections []Section
	// Lookup gives the text of the worst errors. It may be nil.
	Lookup func(streamID, entity string) (Document, bool)
}

// Fact is a labelled line.
type Fact struct{ Label, Value string }

// Section shows runs that share their judgments and settings, the main one first.
type Section struct {
	// Title is the scenario's name if empty.
	Title string
	Notes []string
	*evaluation.Set
}

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS string
	//go:embed sort.js
	sortJS string
)

// Write writes the page. The same page gives the same bytes.
func (p *Page) Write(w io.Writer) error {
	page, err := template.New("page").Funcs(template.FuncMap{
		"figure":  func(x float64) string { return fmt.Sprintf("%.3f", x) },
		"signed":  func(x float64) string { return strings.Replace(fmt.Sprintf("%+.3f", x), "-", "−", 1) },
		"percent": func(x float64) int { return int(100*x + 0.5) },
		"count":   count,
		"colour":  colourOf,
		"name":    displayName,
		"verdict": evaluation.Verdict,
		"pvalue":  evaluation.PValue,
	}).Parse(pageHTML)
	if err != nil {
		return err
	}
	hash := sha256.Sum256([]byte(sortJS))
	view := pageView{Page: p, Style: template.CSS(pageCSS), Script: template.JS(sortJS), ScriptHash: base64.StdEncoding.EncodeToString(hash[:])}
	for _, section := range p.Sections {
		sectionView, err := p.view(section)
		if err != nil {
			return err
		}
		view.Views = append(view.Views, sectionView)
	}
	return page.Execute(w, view)
}

type pageView struct {
	*Page
	Style      template.CSS
	Script     template.JS
	ScriptHash string
	Views      []sectionView
}

type sectionView struct {
	Section
	First    *evaluation.Run
	Averages []averageView
	Entities [][]cutoff.Entity // a row for each entity, with a cell for each run
	Errors   []errorsView
}

// averageView is the part of a section that differs between macro and micro.
type averageView struct {
	Name   string
	Cards  []card
	Charts []chart
}

// card is a run's headline figures.
type card struct {
	*evaluation.Run
	Best     cutoff.Best
	Interval *cutoff.Interval
	AtChosen cutoff.Score
}

func (p *Page) view(s Section) (sectionView, error) {
	view := sectionView{Section: s, First: s.Runs[0]}
	view.Title = cmp.Or(s.Title, "Scenario: "+view.First.Settings.Scenario())
	for _, a := range []average{macro, micro} {
		charts, err := a.charts(s.Runs)
		if err != nil {
			return view, fmt.Errorf("cannot draw the report's charts: %w", err)
		}
		view.Averages = append(view.Averages, averageView{string(a), a.cards(s.Runs), charts})
	}
	view.Entities = make([][]cutoff.Entity, len(view.First.Entities))
	for _, run := range s.Runs {
		if len(run.Entities) != len(view.First.Entities) {
			return view, fmt.Errorf("%s and %s were evaluated on different entities", view.First.Name, run.Name)
		}
		for i, entity := range run.Entities {
			view.Entities[i] = append(view.Entities[i], entity)
		}
		view.Errors = append(view.Errors, p.worstErrors(run))
	}
	slices.SortStableFunc(view.Entities, func(a, b []cutoff.Entity) int { return b[0].Positives - a[0].Positives })
	return view, nil
}

// average is a way to combine the entities.
type average string

const (
	macro average = "macro"
	micro average = "micro"
)

func pick[T any](a average, ofMacro, ofMicro T) T {
	if a == micro {
		return ofMicro
	}
	return ofMacro
}

func (a average) cards(runs []*evaluation.Run) []card {
	cards := make([]card, len(runs))
	for i, run := range runs {
		cards[i] = card{Run: run, Best: pick(a, run.Macro, run.Micro)}
		if run.Intervals != nil {
			cards[i].Interval = pick(a, &run.Intervals.Macro, &run.Intervals.Micro)
		}
		if run.Chosen != nil {
			cards[i].AtChosen = pick(a, run.Chosen.Macro, run.Chosen.Micro)
		}
	}
	return cards
}

// count groups the digits of a number that is not negative.
func count(n int) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", count(n/1000), n%1000)
}
