package desk

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/citestream/citestream/internal/app/desk/cite"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/text/language"
)

// CitationFields returns the fields as the editor corrected them, or else as the document gives them.
func CitationFields(row store.Row) cite.Fields {
	if row.Corrected != nil {
		fields := *row.Corrected
		fields.English = language.Code(row.Language) == language.English
		return fields
	}
	return cite.New(citationSource(row))
}

func citationSource(row store.Row) cite.Source {
	source := cite.Source{
		Title: row.Title, URL: row.URL, Byline: row.Author, Publisher: row.Publisher, Language: row.Language,
		Agency: row.Provenance.Agency, Day: row.Provenance.Day, Domain: row.Domain(), Named: row.Provenance.Named,
		Unread: row.Provenance.Page.Unread,
	}
	source.Language = cmp.Or(source.Language, rulesLanguage(row))
	if !row.Undated {
		source.Day = cmp.Or(source.Day, row.Time.UTC().Format(time.DateOnly))
	}
	return source
}

// CitationWarning says what the editor should correct before using a row's citation. It is empty if there is nothing.
func CitationWarning(row store.Row) string {
	fields := CitationFields(row)
	address := fields.URL
	switch {
	case cite.IsWrapper(address) || row.Provenance.Wrapper && address == cite.CleanURL(row.URL):
		return "The link is an aggregator's. Open it, and put the publisher's address in the citation."
	case row.Corrected != nil:
		return ""
	case fields.Title == "":
		return "The citation needs a title."
	case citationSource(row).LostCharacters():
		return "Some characters of the title or the byline could not be read. Check them in the citation."
	case fields.Work == "" && row.Provenance.Page.Unread:
		return "The page has not been read yet, so the citation lacks the publication, and perhaps the authors."
	case fields.URL != "" && fields.Date == "":
		return "No date of publication was found. Add it to the citation if the page shows one."
	case len(fields.Authors) == 0 && fields.Agency == "" && row.Author != "" && !strings.EqualFold(row.Author, fields.Work):
		return fmt.Sprintf("The byline %.60q names no author that the template accepts, so the citation has none.", row.Author)
	}
	return ""
}

// AlreadyCites reports whether a row's article cites its story, under any of the addresses that the story is known by.
func (r *Roster) AlreadyCites(row store.Row) bool {
	addresses := append([]string{row.URL, row.Provenance.Link}, row.Provenance.Copies...)
	if row.Corrected != nil {
		addresses = append(addresses, row.Corrected.URL)
	}
	return slices.ContainsFunc(addresses, func(address string) bool { return r.Cites(row.Entity, address) })
}
