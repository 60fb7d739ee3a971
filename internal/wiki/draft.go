package wiki

// This file changes an article's wikitext for the wiki's edit form. Nothing here saves it.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Draft is an article's latest text, with changes that are not saved.
type Draft struct {
	page
	// fetched is when the text was read, by the wiki's clock.
	fetched time.Time
}

// NewDraft starts from a text that no wiki has.
func NewDraft(title, wikitext string) *Draft {
	return &Draft{page: page{Title: title, Wikitext: wikitext}}
}

// Draft fetches an article's latest text. The cache plays no part.
func (c *Client) Draft(ctx context.Context, article *Article) (*Draft, error) {
	ref := article.Ref
	s, err := c.site(ref)
	if err != nil {
		return nil, err
	}
	reply, err := s.history(ctx, ref.Title, url.Values{})
	if err != nil {
		return nil, err
	}
	if id := reply.Query.Pages[0].PageID; article.ID != 0 && id != article.ID {
		return nil, fmt.Errorf("%w: %q is another page now", ErrMoved, ref.Title)
	}
	latest := reply.Query.Pages[0].Revisions[0]
	text, given := latest.text()
	if !given || len(text) > maxWikitext {
		return nil, fmt.Errorf("%w for %q: its text cannot be read", ErrNoArticle, ref.Title)
	}
	pages := []page{{Site: s.host, Title: reply.Query.Pages[0].Title, Wikitext: text, Revision: latest.RevID}}
	if info, known := s.sites.Load(s.api); known {
		pages[0].Wiki = info.(siteInfo)
	}
	err = s.addRenderings(ctx, pages)
	return &Draft{pages[0], reply.CurTimestamp}, err
}

// Form returns the fields that make the wiki's edit page show the draft's changes. They have no edit token and press no
// save button, so posting them cannot save anything. They name the revision that the draft started from, so that the wiki
// merges a later edit, or reports the conflict, when the editor publishes. They leave out that revision's time, with which
// the wiki would overwrite the editor's own later edits without a word.
func (d *Draft) Form(summary string) url.Values {
	const stamp = "20060102150405"
	revision := strconv.FormatInt(d.Revision, 10)
	return url.Values{
		"wpTextbox1": {d.Wikitext}, "wpSummary": {summary}, "wpDiff": {"1"}, "editRevId": {revision}, "parentRevId": {revision},
		"wpStarttime":    {d.fetched.UTC().Format(stamp)},
		"wpUnicodeCheck": {"ℳ𝒲♥𝓊𝓃𝒾𝒸ℴ𝒹ℯ"}, "wpUltimateParam": {"1"},
	}
}

// A block is a line of wikitext, together with any further lines that a template, a footnote or a comment in it takes.
type block struct {
	start, end int
	// section is the number of the section that it is in, as in edit links. A heading is the first block of its section.
	section int
}

func blocksOf(wikitext string) []block {
	blocks := []block{{}}
	for p := newParser(wikitext); p.source != ""; {
		start, headings, outermost := p.offset(), p.headings, len(p.open) == 1
		token := p.source[:p.step()]
		p.source = p.source[len(token):]
		if outermost && p.headings > headings {
			blocks[len(blocks)-1].section = p.headings
		}
		for i := 0; outermost && token[0] != '<' && i < len(token); i++ {
			if last := &blocks[len(blocks)-1]; token[i] == '\n' {
				last.end = start + i
				blocks = append(blocks, block{start: start + i + 1, section: last.section})
			}
		}
	}
	blocks[len(blocks)-1].end = len(wikitext)
	return blocks
}

var (
	layoutName = regexp.MustCompile(`^(?:-|clear(?: ?left| ?right)?|clr|anchor|toc.*|.*toc)$`)
	// closingName matches the templates that end a table or columns.
	closingName   = regexp.MustCompile(`(?:end|bottom)$`)
	referenceList = regexp.MustCompile(`(?is)<!--.*?-->|<references[^<>]*/>|<references.*</references>|__[A-Z]+__`)
)

// isTrailing reports whether a block stays below a section's last paragraph, as a picture for the next section does. At the end
// of the page, so do the list of references and the navigation boxes.
func isTrailing(text string, endsPage bool) bool {
	text = referenceList.ReplaceAllString(text, "")
	return !strings.HasPrefix(strings.TrimSpace(text), "<") && !slices.ContainsFunc(parse(text), func(n node) bool {
		if n.kind == templateNode {
			shown, _ := newTemplate(n).imitation()
			return !layoutName.MatchString(templateName(n)) && (!endsPage || shown != "" || closingName.MatchString(templateName(n)))
		}
		return n.kind == refNode || strings.TrimSpace(render([]node{n})) != ""
	})
}

// Prose returns the words that a piece of wikitext shows.
func Prose(wikitext string) string { return plain(render(parse(withoutControls(wikitext)))) }

var notProse = regexp.MustCompile(`^(?:[=*#:;|!]|\{\||----)|<[a-zA-Z!/]|~~~|__[A-Z]+__`)

// Paragraph returns what an editor has typed as one line of wikitext. It may have links, italics and templates, but nothing
// that would reach beyond it.
func Paragraph(typed string) (string, error) {
	text := squeeze(withoutControls(strings.ReplaceAll(typed, "\n", " ")))
	switch found := notProse.FindString(text); {
	case found != "":
		return "", fmt.Errorf("a sentence here cannot have the markup %q; add that in the wiki's form", found)
	case strings.Count(text, "[[") != strings.Count(text, "]]") || strings.Count(text, "{{") != strings.Count(text, "}}"):
		return "", errors.New("the sentence has a link or a template that is not closed")
	case !strings.ContainsFunc(Prose(text), unicode.IsLetter):
		return "", errors.New("write the sentence first")
	}
	return text, nil
}

// ErrMoved is the error for a section or a sentence that the article no longer has.
var ErrMoved = errors.New("the article has changed")

// section returns what has become of a section of an earlier revision.
func (d *Draft) section(was Section) (Section, error) {
	article, err := d.article()
	if err != nil {
		return Section{}, err
	}
	sections := article.Sections
	if len(sections) == 0 {
		sections = []Section{{Text: article.Text}}
	}
	for _, matches := range []func(Section) bool{
		func(s Section) bool { return slices.Equal(s.Heading, was.Heading) },
		func(s Section) bool { return slices.Equal(s.Heading, was.Heading) && s.Number == was.Number },
		func(s Section) bool { return s.Title() == was.Title() }, // a heading above it has changed
	} {
		if found := slices.DeleteFunc(slices.Clone(sections), func(s Section) bool { return !matches(s) }); len(found) == 1 {
			return found[0], nil
		}
	}
	return Section{}, fmt.Errorf("%w, and its section %.80q cannot be found", ErrMoved, cmp.Or(was.Title(), "Lead"))
}

// Title returns the section's own heading, or "" for the lead.
func (s Section) Title() string {
	if len(s.Heading) == 0 {
		return ""
	}
	return s.Heading[len(s.Heading)-1]
}

// AddParagraph puts a paragraph at the end of a section, before any subsection. The section may be from an earlier revision.
func (d *Draft) AddParagraph(to Section, paragraph string) error {
	before, err := d.section(to)
	if err != nil {
		return err
	}
	blocks, at := blocksOf(d.Wikitext), 0
	endsPage := blocks[len(blocks)-1].section == before.Number
	for _, b := range blocks {
		if b.section == before.Number && !isTrailing(d.Wikitext[b.start:b.end], endsPage) {
			at = b.end
		}
	}
	rest := d.Wikitext[at:]
	if strings.TrimSpace(rest) != "" && !strings.HasPrefix(rest, "\n\n") {
		rest = "\n" + rest
	}
	changed := *d
	changed.Wikitext = d.Wikitext[:at] + "\n\n" + paragraph + rest
	// Markup that is never closed, such as a table's, may swallow the paragraph.
	if after, err := changed.section(to); err != nil || len(after.Text) <= len(before.Text) {
		return fmt.Errorf("no place for a paragraph was found in the markup of %.80q", cmp.Or(to.Title(), "Lead"))
	}
	*d = changed
	return nil
}

// Cite puts a footnote in place of a sentence's request for a citation, or of its last if it has several. A tag that doubts
// another footnote stays, and the new one follows it. The sentence is one of Article.CitationNeeded. It returns its section.
func (d *Draft) Cite(sentence, footnote string) (Section, error) {
	blocks := blocksOf(d.Wikitext)
	for start := 0; start < len(blocks); {
		end := start + 1
		for end < len(blocks) && blocks[end].section == blocks[start].section {
			end++
		}
		from, to := blocks[start].start, blocks[end-1].end
		if text, section, done := d.citeIn(d.Wikitext[from:to], sentence, footnote); done {
			d.Wikitext = d.Wikitext[:from] + text + d.Wikitext[to:]
			return section, nil
		}
		start = end
	}
	return Section{}, fmt.Errorf("%w, and no longer asks for a citation for that sentence", ErrMoved)
}

// citeIn is Cite for one section's wikitext. It replaces each request in turn, until the sentence has one fewer.
func (d *Draft) citeIn(wikitext, sentence, footnote string) (changed string, in Section, done bool) {
	requestsFor := func(text string) (count int) {
		b := readBody(withRenderings(parse(withoutControls(text)), d.Renderings), d.language(), d.conventions())
		in.Heading = b.outline.path
		for _, flagged := range b.flagged {
			if flagged == sentence {
				count++
			}
		}
		return count
	}
	count := requestsFor(wikitext)
	if count == 0 {
		return "", in, false
	}
	var requests []node
	walk(parse(wikitext), func(n node) bool {
		if n.kind == templateNode {
			if _, known := citationRequests[templateName(n)]; known || strings.Contains(d.Renderings[n.call], requestMark) {
				requests = append(requests, n)
			}
		}
		return n.kind != refNode
	})
	for _, request := range slices.Backward(requests) {
		switch replaced := d.replaceRequest(wikitext, request, footnote); {
		case requestsFor(replaced) >= count:
		case !doubtsFootnote(wikitext, request):
			return replaced, in, true
		case !done:
			end := request.start + len(request.call)
			changed, done = wikitext[:end]+footnote+wikitext[end:], true
		}
	}
	return changed, in, done
}

var (
	doubtName   = regexp.MustCompile(`^(?:better source|bsn$|failed verification|fv$|not in |unreliable|(?:non-)?primary|independent|third)`)
	footnoteEnd = regexp.MustCompile(`(?i)(?:</ref>|/>|\}\})\s*$`)
)

// doubtsFootnote reports whether a request is about a footnote that the sentence has. An unknown one may be, if it follows one.
func doubtsFootnote(wikitext string, request node) bool {
	if _, known := citationRequests[templateName(request)]; known {
		return doubtName.MatchString(templateName(request))
	}
	return footnoteEnd.MatchString(wikitext[:request.start])
}

// replaceRequest keeps the words that a request encloses. The footnote touches the text before it and, in English, follows a stop.
func (d *Draft) replaceRequest(wikitext string, request node, footnote string) string {
	before, after := wikitext[:request.start], wikitext[request.start+len(request.call):]
	// An argument may be a date or a reason, so that of an unknown request is kept only if the wiki shows it.
	words := firstArgument(request)
	if encloses, known := citationRequests[templateName(request)]; encloses ||
		!known && strings.Contains(plain(d.Renderings[request.call]), Prose(words)) {
		before += words
	}
	before = strings.TrimRight(before, " ")
	if code := d.language(); (code == "" || code == "en") && after != "" && strings.IndexByte(".,;:", after[0]) >= 0 {
		before, after = before+after[:1], after[1:]
	}
	return before + footnote + after
}

// firstArgument returns the wikitext of the argument in which a request may have the words that it is about.
func firstArgument(request node) string {
	inner, start := request.call[len("{{"):len(request.call)-len("}}")], 0
	var parts []string
	for p := newParser(inner); p.source != ""; p.source = p.source[p.step():] {
		if len(p.open) == 1 && p.source[0] == '|' {
			parts, start = append(parts, inner[start:p.offset()]), p.offset()+1
		}
	}
	for _, part := range append(parts, inner[start:])[1:] {
		key, value, named := strings.Cut(part, "=")
		switch key = strings.TrimSpace(key); {
		case !named || strings.ContainsAny(key, "<{["):
			return part
		case key == "text" || key == "1":
			return strings.TrimSpace(value)
		}
	}
	return ""
}
