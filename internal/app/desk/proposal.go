package desk

// This file puts an editor's sentence, or a reference for a flagged one, into a draft of the article.

import (
	"cmp"
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/citestream/citestream/internal/app/desk/cite"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/wiki"
)

// MaxSentence is how many characters an editor may write for one edit.
const MaxSentence = 2000

// Proposal is an edit that cites a row.
type Proposal struct {
	Row store.Row
	// Flagged is a sentence of the article that asks for a citation. Without it, Sentence goes at the end of Section.
	Flagged  string
	Sentence string
	Section  wiki.Section
}

// Check tidies the sentence. It returns a Refusal for a proposal that must not reach the wiki.
func (p *Proposal) Check() (err error) {
	switch fields := CitationFields(p.Row); {
	case p.Row.Standing.Barred():
		return Refusef("this source is %s, so Wikipedia does not accept it as a reference", p.Row.Standing)
	case citesAggregator(p.Row, fields.URL):
		return Refusef("the link is an aggregator's, so first correct the citation with the publisher's address")
	case fields.Title == "":
		return Refusef("the citation needs a title, so correct it first")
	case utf8.RuneCountInString(p.Sentence) > MaxSentence:
		return Refusef("write up to %d characters here, and the rest in the wiki's form", MaxSentence)
	case p.Flagged != "":
		return nil
	}
	if p.Sentence, err = wiki.Paragraph(p.Sentence); err != nil {
		return Refuse(err)
	}
	return nil
}

// Copied returns the words that a sentence has from a row's story, if they are too many, and otherwise "".
func (d *Desk) Copied(ctx context.Context, row store.Row, sentence string) (string, error) {
	doc, err := d.Store.Document(ctx, row.StreamID)
	source := row.Evidence.Sentence
	if doc != nil {
		source = doc.Text
	}
	return cite.Copied(wiki.Prose(sentence), row.Title+"\n"+source), err
}

// Apply makes a checked proposal's change in a draft, and returns the edit's summary.
func (d *Desk) Apply(p Proposal, draft *wiki.Draft) (summary string, err error) {
	fields := CitationFields(p.Row)
	footnote := fields.FootnoteIn(draft, d.WikiLanguage(p.Row.Entity), time.Now(), addressesOf(p.Row))
	source := cite.WikiText(cmp.Or(fields.Work, fields.Agency, p.Row.Domain(), "a news report"))
	if p.Flagged != "" {
		summary = "Cite " + source + " for a sentence that needed a citation"
		p.Section, err = draft.Cite(p.Flagged, footnote)
	} else {
		summary = "Add a sentence, citing " + source
		err = draft.AddParagraph(p.Section, p.Sentence+footnote)
	}
	if err != nil {
		return "", Refuse(err)
	}
	return "/* " + strings.ReplaceAll(cmp.Or(p.Section.Title(), "top"), "*/", "") + " */ " + summary, nil
}
