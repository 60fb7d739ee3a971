package wiki

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Section is the prose under one heading, without that of its subsections.
type Section struct {
	// Heading is the path of headings from the top level down. The lead has none.
	Heading []string `json:"heading"`
	Text    string   `json:"text"`
	// Number is the section's number in the wiki's edit links. It is 0 for the lead, and if it is unknown.
	Number int `json:"number,omitempty"`
}

// An outline follows an article's headings and sorts its paragraphs under them.
type outline struct {
	path   []string
	levels []int // of the headings in path
	number int
	// entered is set from a heading until its first paragraph.
	entered bool
	// sections have no text yet: that of section i starts at paragraph starts[i].
	sections []Section
	starts   []int
}

// enter passes a heading. Its number is 0 if it has no edit link, and it is then edited with the section before it.
func (o *outline) enter(level int, title string, number int) {
	for len(o.levels) > 0 && o.levels[len(o.levels)-1] >= level {
		o.levels = o.levels[:len(o.levels)-1]
	}
	o.path = append(o.path[:len(o.levels)], title)
	o.levels = append(o.levels, level)
	o.number, o.entered = cmp.Or(number, o.number), true
}

// place notes that paragraph i stands under the current heading.
func (o *outline) place(i int) {
	if len(o.sections) == 0 || o.entered {
		o.entered = false
		o.sections = append(o.sections, Section{Heading: append([]string{}, o.path...), Number: o.number})
		o.starts = append(o.starts, i)
	}
}

// fill returns the sections that have prose, or none if that is only the lead.
func (o *outline) fill(paragraphs []string) []Section {
	if len(o.sections) == 1 && len(o.sections[0].Heading) == 0 {
		return nil
	}
	ends := append(slices.Clone(o.starts), len(paragraphs))[1:]
	for i, start := range o.starts {
		o.sections[i].Text = strings.Join(paragraphs[start:ends[i]], "\n\n")
	}
	return o.sections
}

// citationRequests are the templates that ask for a source, or for a better one.
// Those that map to true enclose the words that they are about.
var citationRequests = map[string]bool{
	"citation needed": false, "citation-needed": false, "citationneeded": false, "cn": false, "fact": false, "cite needed": false,
	"citeneeded": false, "citation required": false, "need citation": false, "needs citation": false, "ref needed": false,
	"reference needed": false, "source needed": false, "source?": false, "uncited": false, "unsourced-inline": false,
	"citation needed lead": false, "additional citation needed": false, "medical citation needed": false, "mcn": false, "medcn": false,
	"better source needed": false, "better source": false, "bsn": false, "failed verification": false, "fv": false,
	"not in citation given": false, "not in source": false, "unreliable source?": false, "primary source inline": false,
	"non-primary source needed": false, "independent source inline": false, "third-party inline": false,

	"citation needed span": true, "cn span": true, "cn-span": true, "cns": true, "fact span": true, "reference necessary": true,
}

// flagged returns the sentences of a paragraph in or after which a request for a
// citation stands. The paragraph is given with its marks and as plain sentences. Since
// cleaning changes spaces and punctuation, places are counted in letters and digits.
func flagged(marked string, rest []string) []string {
	pieces := strings.Split(marked, requestMark)
	var sentences []string
	current, mark, read := "", 0, 0
	for _, piece := range pieces[:len(pieces)-1] {
		mark += countLetters(plain(piece))
		for len(rest) > 0 && (read < mark || current == "") {
			current, rest = rest[0], rest[1:]
			read += countLetters(current)
		}
		sentences = append(sentences, current)
	}
	return sentences
}

func countLetters(text string) int {
	count := 0
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			count++
		}
	}
	return count
}

var italicRun = regexp.MustCompile(`''([^'\n]{1,100})''`)

// punctuatedTitles returns the links' labels and the italic or bold names that look as if a sentence ended in them.
func punctuatedTitles(nodes []node) (titles []string) {
	const most = 200
	add := func(title string) {
		if len(titles) < most && (strings.Contains(title, ". ") || strings.Contains(title, "! ") || strings.Contains(title, "? ")) {
			titles = append(titles, plain(title))
		}
	}
	for _, n := range nodes {
		if n.kind == linkNode {
			add(label(n))
		}
		for _, match := range italicRun.FindAllStringSubmatch(n.text, -1) {
			if !strings.HasPrefix(match[1], " ") && !strings.HasSuffix(match[1], " ") { // not the text between two titles
				add(match[1])
			}
		}
	}
	return distinct(titles)
}
