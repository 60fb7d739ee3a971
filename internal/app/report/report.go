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
	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/app/evaluation"
	"github.com/citestream/citestream/internal/entityid"
)

// Page is the content of a report. All its strings are plain text.
type Page struct {
	Title string
	// Notes stand out at the top, for what a reader must know first.
	Notes []string
	// Facts are listed under the title: the inputs, the periods.
	Facts    []Fact
	Sections []Section
	// Lookup gives the details of the errors that are Shown. It may be nil.
	Lookup func(Case) (Details, bool)
	// Entities give their names to the ids. One that is not among them is shown by its id.
	Entities []entities.Entity
	Review   Review

	names *entityid.Index
}

// Review is the error browser that the errors link to. The zero value is none.
type Review struct {
	// Address is where Command serves it.
	Address, Command string
	// Run identifies the run, so that the error browser can tell a link from another run's report.
	Run string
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
		"figure":   func(x float64) string { return fmt.Sprintf("%.3f", x) },
		"signed":   func(x float64) string { return strings.Replace(evaluation.Signed(x), "-", "−", 1) },
		"effect":   func(n int) string { return strings.Replace(fmt.Sprintf("%+d", n), "-", "−", 1) },
		"percent":  func(x float64) int { return int(100*x + 0.5) },
		"count":    count,
		"name":     p.name,
		"measures": evaluation.Measures,
		"rule":     func() string { return evaluation.VerdictRule },
		"verdict":  evaluation.Verdict,
		"pvalue":   evaluation.PValue,
	}).Parse(pageHTML)
	if err != nil {
		return err
	}
	hash := sha256.Sum256([]byte(sortJS))
	view := pageView{Page: p, Style: template.CSS(pageCSS), Script: template.JS(sortJS)}
	view.ScriptHash = base64.StdEncoding.EncodeToString(hash[:])
	for _, section := range p.Sections {
		sectionView, err := p.view(section)
		if err != nil {
			return err
		}
		view.Views = append(view.Views, sectionView)
		view.OpensOnMicro = view.OpensOnMicro || section.MacroWarning() != ""
	}
	return page.Execute(w, view)
}

// name returns what to call the entity with an id.
func (p *Page) name(id string) string {
	if p.names == nil {
		p.names = indexOf(p.Entities)
	}
	if i, found := p.names.Find(id); found && p.Entities[i].Name != "" {
		return p.Entities[i].Name
	}
	return DisplayName(id)
}

type pageView struct {
	*Page
	Style        template.CSS
	Script       template.JS
	ScriptHash   string
	Views        []sectionView
	OpensOnMicro bool
}

type sectionView struct {
	Section
	First    *evaluation.Run
	Averages []averageView
	// Rankings are the runs in the order of their rank measures.
	Rankings []runView
}

// averageView is the part of a section that differs between macro and micro.
type averageView struct {
	Name   string
	Runs   []runView
	Charts []chart
	Tables []entityTable
}

// runView is a run under one average.
type runView struct {
	*evaluation.Run
	Style    lineStyle
	Best     cutoff.Best
	Interval *cutoff.Interval
	AtChosen cutoff.Score
	// Lead is the first run's lead over this one, and TTest the test of the entities' F that goes with a macro lead.
	Lead   *cutoff.Difference
	TTest  *cutoff.TTest
	Errors errorsView
}

const (
	// detailedRuns is the most runs for which the table of entities has all measures. With more it has only F.
	detailedRuns = 2
	// tableRuns is the most runs in one such table, which then still fits a sheet of paper.
	tableRuns = 6
	// cardRuns is the most runs that get a card each. More get a row each.
	cardRuns = 3
)

// HasCards reports whether the runs are few enough for cards.
func (v averageView) HasCards() bool { return len(v.Runs) <= cardRuns }

// entityTable has a row for each entity, with a cell for each of some runs.
type entityTable struct {
	Runs     []runView
	Detailed bool
	Rows     []entityRow
}

type entityRow struct {
	ID        string
	Positives int
	Cells     []entityCell
}

type entityCell struct {
	cutoff.Counts
	cutoff.Score
	Style lineStyle
}

func (p *Page) view(s Section) (sectionView, error) {
	view := sectionView{Section: s, First: s.Runs[0]}
	view.Title = cmp.Or(s.Title, "Scenario: "+view.First.Settings.Scenario())
	for i, run := range s.Runs {
		if len(run.Entities) != len(view.First.Entities) {
			return view, fmt.Errorf("%s and %s were evaluated on different entities", view.First.Name, run.Name)
		}
		view.Rankings = append(view.Rankings, runView{Run: run, Style: styleOf(i)})
	}
	if s.BestFirst {
		slices.SortStableFunc(view.Rankings, func(a, b runView) int { return cmp.Compare(b.Ranking.AP, a.Ranking.AP) })
	}
	byMicro, err := s.ByMicroF()
	if err != nil {
		return view, err
	}
	for _, a := range averages {
		runs := p.runViews(a, pick(a, s.Set, byMicro), s.Runs)
		charts, err := a.charts(runs)
		if err != nil {
			return view, fmt.Errorf("cannot draw the report's charts: %w", err)
		}
		view.Averages = append(view.Averages, averageView{string(a), runs, charts, entityTables(runs)})
	}
	return view, nil
}

// runViews styles each run by its place in order, so that it looks the same under both averages.
func (p *Page) runViews(a average, set *evaluation.Set, order []*evaluation.Run) []runView {
	views := make([]runView, len(set.Runs))
	for i, run := range set.Runs {
		view := runView{Run: run, Style: styleOf(slices.Index(order, run)), Best: pick(a, run.Macro, run.Micro)}
		view.Errors = p.errors(run, a.cutoff(run), run == order[0])
		if run.Intervals != nil {
			view.Interval = pick(a, &run.Intervals.Macro, &run.Intervals.Micro)
		}
		if run.Chosen != nil {
			view.AtChosen = pick(a, run.Chosen.Macro, run.Chosen.Micro)
		}
		if i > 0 && i <= len(set.Comparisons) {
			c := &set.Comparisons[i-1]
			view.Lead, view.TTest = pick(a, &c.Macro, &c.Micro), pick(a, c.TTest, nil)
		}
		views[i] = view
	}
	return views
}

func entityTables(runs []runView) (tables []entityTable) {
	for part := range slices.Chunk(runs, tableRuns) {
		table := entityTable{Runs: part, Detailed: len(runs) <= detailedRuns}
		for i, entity := range runs[0].Entities {
			row := entityRow{ID: entity.ID, Positives: entity.Positives}
			for _, run := range part {
				counts := run.Entities[i].At(run.Best.Cutoff)
				row.Cells = append(row.Cells, entityCell{counts, counts.Score(), run.Style})
			}
			table.Rows = append(table.Rows, row)
		}
		slices.SortStableFunc(table.Rows, func(a, b entityRow) int { return b.Positives - a.Positives })
		tables = append(tables, table)
	}
	return tables
}

// average is macro or micro averaging over the entities.
type average string

const (
	macro average = "macro"
	micro average = "micro"
)

var averages = []average{macro, micro}

func pick[T any](a average, ofMacro, ofMicro T) T {
	if a == micro {
		return ofMicro
	}
	return ofMacro
}

// cutoff returns the cutoff at which the run has its best F under this average.
func (a average) cutoff(run *evaluation.Run) int { return pick(a, run.Macro, run.Micro).Cutoff }

// count formats a non-negative number with commas between the thousands.
func count(n int) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", count(n/1000), n%1000)
}
