package wiki

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/citestream/citestream/internal/text/language"
)

// Article is what a page says about its subject.
type Article struct {
	// Ref is the page itself, after any redirect.
	Ref
	// ID is the wiki's id of the page, which stays the same when it moves. It is 0 in a dump, and in what an earlier
	// release fetched. Asked is the Client.Key for which it was fetched.
	ID    int64  `json:",omitempty"`
	Asked string `json:",omitempty"`
	// Revision is the id of the revision that was read, or 0 if that is not known.
	Revision int64 `json:",omitempty"`
	// Living and Dead say what the article has of a person. Both are false if it does not tell.
	Living bool `json:",omitempty"`
	Dead   bool `json:",omitempty"`
	// Offices are the posts at the head of an organisation or a place, with the holders that the infobox names.
	Offices []Office `json:",omitempty"`
	// DateOrder is "dmy" or "mdy" if the article says how it writes dates.
	DateOrder string `json:",omitempty"`
	// Warning says what a user should know about how the page was found, if anything.
	Warning string `json:",omitempty"`
	// Type is "PER", "ORG", "FAC", "LOC", or "" if the page does not tell.
	Type string
	// Language is the ISO 639-1 code of the wiki's language, or "" if nothing tells.
	Language string
	// Names are the article's titles in the languages of Config.Languages, by their codes.
	Names map[string]string
	// Aliases are the subject's names besides the title, as far as a news story
	// would use them.
	Aliases []string
	// Nicknames are the infobox's, which others may have too.
	Nicknames []string
	// People are those whom the infobox names as leading an organisation.
	People []string
	// Namesakes are the others of that name, from a hatnote or the disambiguation page to which it leads.
	Namesakes []Homonym
	// Text is the prose, with a blank line between paragraphs.
	Text string
	// Sections are the same prose under its headings. Those without prose are
	// left out, and an article that is only a lead has none.
	Sections []Section
	// CitationNeeded are the sentences that carry {{citation needed}} or a template like it.
	CitationNeeded []string
	// Links are the titles of the linked articles.
	Links []string
	// Citations are the URLs of the sources.
	Citations []string
}

// ErrNoArticle is wrapped by every error that says a title has no article of
// its own: the page is missing, is newer than the date asked for, redirects to
// a section of another, or is a disambiguation page.
var ErrNoArticle = errors.New("no article")

// AmbiguousError reports a disambiguation page.
type AmbiguousError struct {
	Title   string
	Choices []string
}

func (e *AmbiguousError) Error() string {
	const shown = 30
	list := strings.Join(e.Choices[:min(shown, len(e.Choices))], "; ")
	if len(e.Choices) > shown {
		list += fmt.Sprintf("; and %d more", len(e.Choices)-shown)
	}
	return fmt.Sprintf("%q is a disambiguation page; use one of these titles: %s", e.Title, list)
}

func (e *AmbiguousError) Unwrap() error { return ErrNoArticle }

// maxWikitext is twice Wikipedia's own limit for a page.
const maxWikitext = 4 << 20

// A page is the raw data that the API or a dump gives for a title. The cache stores it as JSON.
type page struct {
	Site     string `json:"site,omitempty"`
	Title    string `json:"title"`
	Wikitext string `json:"wikitext,omitempty"`
	ID       int64  `json:"id,omitempty"`
	// asked is the title for which the page was fetched.
	asked   string
	Warning string `json:"warning,omitempty"`
	// Renderings maps the wikitext of an inline template to the words that the wiki shows for it.
	Renderings map[string]string `json:"renderings,omitzero"`
	// Revision is the id of the revision that has this text, or 0 if that is not known.
	Revision int64 `json:"revision,omitempty"`
	// Redirects are the titles that lead to the page as a whole.
	Redirects      []string `json:"redirects,omitempty"`
	Disambiguation bool     `json:"disambiguation,omitempty"`
	// NamesakePages are the disambiguation pages and the like that describe its namesakes.
	NamesakePages []page   `json:"namesake_pages,omitempty"`
	Wiki          siteInfo `json:"wiki,omitzero"`
	// LinkTexts are the words with which other articles link to it.
	LinkTexts []string `json:"link_texts,omitempty"`
	// Translations maps each requested language to the page's title in it, or to "" if there is none.
	Translations map[string]string `json:"translations,omitempty"`
	// Absent says why there is no article, if there is none.
	Absent string `json:"absent,omitempty"`
}

func missing(title string) page { return page{Title: title, Absent: "the wiki has no such page"} }

func onlySection(r redirect) page {
	return page{Title: r.From, Absent: fmt.Sprintf("it redirects to the section %q of %q", r.Section, r.To)}
}

func (p page) article() (*Article, error) {
	if len(p.Wikitext) > maxWikitext {
		p.Absent = fmt.Sprintf("the page is larger than the limit of %d bytes", maxWikitext)
	}
	if p.Absent != "" {
		return nil, fmt.Errorf("%w for %q: %s", ErrNoArticle, p.Title, p.Absent)
	}
	nodes := parse(withoutControls(p.Wikitext))
	local := p.conventions()
	about := readSubject(nodes, local)
	if p.isDisambiguation(about) {
		return nil, &AmbiguousError{Title: p.Title, Choices: choices(nodes)}
	}
	text := readBody(withRenderings(nodes, p.Renderings), p.language(), local)
	a := &Article{
		Ref:            Ref{Site: p.Site, Title: p.Title},
		ID:             p.ID,
		Revision:       p.Revision,
		DateOrder:      dateOrder(nodes),
		Warning:        p.Warning,
		Type:           cmp.Or(localType(nodes, about.categories, local), about.entityType()),
		Language:       p.language(),
		Names:          p.names(),
		Text:           strings.Join(text.paragraphs, "\n\n"),
		Sections:       text.outline.fill(text.paragraphs),
		CitationNeeded: distinct(text.flagged),
		Links:          links(nodes),
		Citations:      distinct(append(citations(nodes), text.sources...)),
	}
	a.Aliases = aliases(a, boldNames(text.lead, language.Of(a.Language) != nil), about.names(), slices.Sorted(slices.Values(p.Redirects)))
	a.Aliases = append(a.Aliases, p.irregularForms()...)
	a.Nicknames, a.People, a.Namesakes = about.nicknames(a), about.people(a), p.namesakes(a, nodes)
	if a.Type == person {
		a.Living, a.Dead = about.life()
	} else {
		a.Offices = about.offices()
	}
	return a, nil
}

// isDisambiguation goes by the page's templates only if its wiki does not mark such pages itself.
func (p page) isDisambiguation(about subject) bool {
	return p.Disambiguation || about.disambiguation && !p.Wiki.MarksDisambiguation
}
