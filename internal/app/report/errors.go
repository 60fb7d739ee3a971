package report

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strconv"

	"github.com/citestream/citestream/cutoff"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/evaluation"
	"github.com/citestream/citestream/internal/extract"
	"github.com/citestream/citestream/stream"
	"github.com/citestream/citestream/trec"
)

const (
	// errorsShown is the length of each list of errors.
	errorsShown = 10

	// These limit how much of a document is shown: its title, its opening if it has no evidence sentence, and its text.
	titleBytes   = 400
	openingBytes = 300
	textBytes    = 12_000
)

// Case is one of a run's errors.
type Case struct {
	Run              *evaluation.Run
	StreamID, Entity string
	// Confidence is 0 if the run has no row for it.
	Confidence int
}

// Details are what the page shows of a case.
type Details struct {
	Document *stream.Document
	// Evidence is empty if the document has none of the entity's names.
	Evidence extract.Evidence
	Reasons  []filter.Reason
}

// Shown returns the errors that the page lists, for which it will call Lookup.
func (p *Page) Shown() []Case {
	var cases []Case
	seen := map[Case]bool{}
	for _, section := range p.Sections {
		for _, run := range section.Runs {
			for _, a := range averages {
				view := worstErrors(run, a.cutoff(run))
				for _, m := range slices.Concat(view.FalsePositives, view.Misses) {
					if c := (Case{run, m.StreamID, m.Entity, m.Confidence}); !seen[c] {
						seen[c] = true
						cases = append(cases, c)
					}
				}
			}
		}
	}
	return cases
}

// errorsView lists a run's errors at a cutoff.
type errorsView struct {
	*evaluation.Run
	Cutoff                 int
	Counts                 cutoff.Counts
	Absent                 int // the misses that have no row
	FalsePositives, Misses []mistake
	// Browse is the address of all these errors in the error browser, if there is one.
	Browse string
}

type mistake struct {
	cutoff.Pair
	Entity string
	// turn counts the entity's earlier errors of the same confidence. It interleaves the entities among ties.
	turn int

	Date, ID, Title string
	// Link is the document's URL, if it is a web address, and Browse its address in the error browser.
	Link, Browse string
	Snippet      Passage
	// Unnamed means that the run has no row, and that none of the entity's names is in the document.
	Unnamed bool
	Text    []Passage
	Reasons []filter.Reason
}

func worstErrors(run *evaluation.Run, at int) errorsView {
	var accepted, rejected, absent []mistake
	add := func(list *[]mistake, entity string, pair cutoff.Pair) {
		m := mistake{Pair: pair, Entity: entity}
		if n := len(*list); n > 0 {
			if last := (*list)[n-1]; last.Entity == entity && last.Confidence == pair.Confidence {
				m.turn = last.turn + 1
			}
		}
		if m.turn < errorsShown {
			*list = append(*list, m)
		}
	}
	view := errorsView{Run: run, Cutoff: at, Counts: run.At(at).Counts}
	for _, entity := range run.Entities {
		for _, pair := range entity.Pairs {
			switch above := pair.Confidence > at; {
			case !pair.InRun:
				view.Absent++
				add(&absent, entity.ID, pair)
			case above && !pair.Positive:
				add(&accepted, entity.ID, pair)
			case !above && pair.Positive:
				add(&rejected, entity.ID, pair)
			}
		}
	}
	view.FalsePositives = worst(accepted, -1, errorsShown)
	// Limit the misses that have no row in the run, or they would crowd out those that were scored too low.
	absent = worst(absent, 1, max(errorsShown/3, errorsShown-len(rejected)))
	view.Misses = append(worst(rejected, 1, errorsShown-len(absent)), absent...)
	return view
}

// worst returns the first n by rising (1) or falling (-1) confidence. Among equals the entities take turns.
func worst(list []mistake, direction, n int) []mistake {
	slices.SortStableFunc(list, func(a, b mistake) int {
		return cmp.Or(direction*(a.Confidence-b.Confidence), a.turn-b.turn)
	})
	return list[:min(n, len(list))]
}

// errors returns the worst errors with their text. Only the main run is in the error browser.
func (p *Page) errors(run *evaluation.Run, at int, isMain bool) errorsView {
	view := worstErrors(run, at)
	browse := func(path string, query url.Values) string {
		if p.Review.Address == "" || !isMain {
			return ""
		}
		query.Set("scenario", run.Settings.Scenario())
		query.Set("cutoff", strconv.Itoa(at))
		query.Set("run", p.Review.Run)
		return p.Review.Address + path + "?" + query.Encode()
	}
	view.Browse = browse("/errors", url.Values{})
	for _, list := range [][]mistake{view.FalsePositives, view.Misses} {
		for i := range list {
			m := &list[i]
			m.Browse = browse("/document", url.Values{"id": {m.StreamID}, "entity": {m.Entity}})
			p.describe(run, m)
		}
	}
	return view
}

var codeName = regexp.MustCompile(`^\S*\d\S*$`)

func (p *Page) describe(run *evaluation.Run, m *mistake) {
	when, _ := trec.StreamTime(m.StreamID)
	m.Date = when.Format("2 Jan 2006")
	if p.Lookup == nil {
		return
	}
	details, ok := p.Lookup(Case{run, m.StreamID, m.Entity, m.Confidence})
	if !ok {
		return
	}
	doc := details.Document
	m.ID, m.Title, m.Reasons = printable(doc.ID), printable(clip(doc.Title, titleBytes)), details.Reasons
	if address, err := url.Parse(doc.URL); err == nil && (address.Scheme == "http" || address.Scheme == "https") {
		m.Link = doc.URL
	}
	m.Text = Paragraphs(clip(doc.Text, textBytes), details.Evidence.Names)
	m.Snippet = Sentence(details.Evidence)
	if details.Evidence.Sentence == "" {
		// An id such as Q100 is no name, so it says nothing that the document lacks it.
		m.Unnamed = !m.InRun && !codeName.MatchString(p.name(m.Entity))
		m.Snippet = Passage{{Text: printable(clip(doc.Text, openingBytes))}}
	}
}
