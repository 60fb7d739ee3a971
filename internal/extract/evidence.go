package extract

import (
	"slices"
	"strings"

	"github.com/citestream/citestream/internal/names"
	"github.com/citestream/citestream/internal/plumbing/arith"
	"github.com/citestream/citestream/internal/text/words"
)

// Evidence is the sentence that best shows an entity's part in a document.
type Evidence struct {
	Sentence string `json:"sentence"`
	// Start and End are the byte offsets of the entity's name in the sentence.
	Start int `json:"start"`
	End   int `json:"end"`
	// Names are the distinct spellings that matched, as the document has them.
	Names []string `json:"names"`
}

// These limit the size of the Evidence.
const (
	evidenceReach   = 40  // words on each side of the name
	evidenceBytes   = 600 // bytes on each side of the name
	maxNames        = 8
	maxClosingMarks = 4 // bytes of punctuation after the last word
)

// evidence quotes the sentence of the best mention, shortened with "…" if it is long. Spans and mentions describe
// the same mentions, in the same order.
func (a *analysis) evidence(spans []names.Mention, mentions []Mention) Evidence {
	var evidence Evidence
	best := 0
	for i, span := range spans {
		if evidenceRank(mentions[i]) > evidenceRank(mentions[best]) {
			best = i
		}
		if mentions[i].IsName() && len(evidence.Names) < maxNames {
			name := oneLine(a.Span(span.First, span.Last))
			if !slices.Contains(evidence.Names, name) {
				evidence.Names = append(evidence.Names, strings.Clone(name))
			}
		}
	}
	span, list := spans[best], a.Words
	first, last := span.First, span.Last
	continues := func(i int) bool { return list[i].Gap != words.Stop || names.Spans(spans, i) }
	for continues(first) && span.First-first < evidenceReach && list[span.First].Start-list[first-1].Start < evidenceBytes {
		first--
	}
	for last+1 < len(list) && continues(last+1) &&
		last-span.Last < evidenceReach && list[last+1].End-list[span.Last].End < evidenceBytes {
		last++
	}
	source := a.Source(first)
	before, after := source[list[first].Start:list[span.First].Start], source[list[span.Last].End:list[last].End]
	if continues(first) {
		before = "… " + before
	}
	if rest := source[list[last].End:]; last+1 < len(list) && continues(last+1) {
		after += " …"
	} else {
		after += rest[:min(len(rest)-len(strings.TrimLeft(rest, `.!?)"'`)), maxClosingMarks)]
	}
	before, name := oneLine(before), oneLine(a.Span(span.First, span.Last))
	evidence.Sentence = strings.Clone(before + name + oneLine(after))
	evidence.Start, evidence.End = len(before), len(before)+len(name)
	return evidence
}

// evidenceRank ranks a mention by how well its sentence would serve as a quotation. Each test outweighs all later
// ones. A mention in the body beats one in the title, because the title is shown anyway.
func evidenceRank(m Mention) int {
	return 16*arith.Count(m.IsOwn()) + 8*arith.Count(m.Grammar&InByline == 0 && m.IsName()) +
		4*arith.Count(m.Sentence > 0) + 2*arith.Count(m.Doubt&^names.Unsure == 0) + arith.Count(m.Sentence == 1 || m.Grammar&AsSubject != 0)
}

// oneLine turns each run of white space into one space.
func oneLine(s string) string {
	if !strings.ContainsAny(s, "\n\r\t") && !strings.Contains(s, "  ") {
		return s
	}
	// The added dots stop Fields from dropping a leading or trailing space.
	marked := strings.Join(strings.Fields("."+s+"."), " ")
	return marked[1 : len(marked)-1]
}
