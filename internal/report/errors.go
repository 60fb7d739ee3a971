package report

import (
	"cmp"
	"net/url"
	"slices"

	"github.com/citestream/citestream/cutoff"
	"github.com/citestream/citestream/internal/cli"
	"github.com/citestream/citestream/internal/evaluation"
	"github.com/citestream/citestream/trec"
)

// errorsShown is the length of each list of errors.
const errorsShown = 10

// errorsView lists a run's errors at the cutoff of its best macro F.
type errorsView struct {
	*evaluation.Run
	Counts                 cutoff.Counts
	Absent                 int // the misses that have no row
	FalsePositives, Misses []mistake
}

type mistake struct {
	cutoff.Pair
	Entity string
	// turn counts the entity's earlier errors of the same confidence.
	turn int

	Document
	Date string
	// Link is the URL, if it is a web address.
	Link string
	// The snippet is Before + Name + After.
	Before, Name, After string
}

func (p *Page) worstErrors(run *evaluation.Run) errorsView {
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
	view := errorsView{Run: run, Counts: run.At(run.Macro.Cutoff).Counts}
	for _, entity := range run.Entities {
		for _, pair := range entity.Pairs {
			switch above := pair.Confidence > run.Macro.Cutoff; {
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
	view.FalsePositives = p.worst(accepted, -1, errorsShown)
	// Misses without a row would fill the list, and hide those of the scoring.
	absent = p.worst(absent, 1, max(errorsShown/3, errorsShown-len(rejected)))
	view.Misses = append(p.worst(rejected, 1, errorsShown-len(absent)), absent...)
	return view
}

// worst returns the first n by rising (1) or falling (-1) confidence, with their
// text. Among equals the entities take turns.
func (p *Page) worst(list []mistake, direction, n int) []mistake {
	slices.SortStableFunc(list, func(a, b mistake) int {
		return cmp.Or(direction*(a.Confidence-b.Confidence), a.turn-b.turn)
	})
	list = list[:min(n, len(list))]
	for i := range list {
		p.describe(&list[i])
	}
	return list
}

func (p *Page) describe(m *mistake) {
	when, _ := trec.StreamTime(m.StreamID)
	m.Date = when.Format("2 Jan 2006")
	if p.Lookup == nil {
		return
	}
	doc, ok := p.Lookup(m.StreamID, m.Entity)
	if !ok {
		return
	}
	m.Document = Document{ID: cli.Printable(doc.ID), Title: cli.Printable(clip(doc.Title, 0, 2*titleBytes))}
	if address, err := url.Parse(doc.URL); err == nil && (address.Scheme == "http" || address.Scheme == "https") {
		m.Link = doc.URL
	}
	text := cli.Printable(clip(doc.Snippet, 0, 2*snippetBytes))
	m.Before = text
	if at := findName(text, m.Entity); at != nil {
		m.Before, m.Name, m.After = text[:at[0]], text[at[0]:at[1]], text[at[1]:]
	}
}
