package desk

import (
	"cmp"
	"context"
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
		Unread: row.Provenance.Page.Unread, Access: row.Provenance.Access,
	}
	source.Language = cmp.Or(source.Language, rulesLanguage(row))
	if !row.Undated {
		source.Day = cmp.Or(source.Day, row.Time.UTC().Format(time.DateOnly))
	}
	return source
}

// CitationWarning says what the editor should correct before using a row's CitationFields. It is empty if there is nothing.
func CitationWarning(row store.Row, fields cite.Fields) string {
	address := fields.URL
	switch {
	case row.Standing.Barred():
		return fmt.Sprintf("This source is %s, so Wikipedia does not accept it as a reference.", row.Standing)
	case citesAggregator(row, address):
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

func citesAggregator(row store.Row, address string) bool {
	return cite.IsWrapper(address) || row.Provenance.Wrapper && address == cite.CleanURL(row.URL)
}

// AlreadyCites reports whether a row's article cites its story, under any of the addresses that the story is known by.
func (r *Roster) AlreadyCites(row store.Row) bool {
	return slices.ContainsFunc(addressesOf(row), func(address string) bool { return r.Cites(row.Entity, address) })
}

func addressesOf(row store.Row) []string {
	addresses := append([]string{row.URL, row.Provenance.Link}, row.Provenance.Copies...)
	if row.Corrected != nil {
		addresses = append(addresses, row.Corrected.URL)
	}
	return addresses
}

// Sourcing says how well a row's event is supported.
func (d *Desk) Sourcing(ctx context.Context, row store.Row) (store.Sourcing, error) {
	record, _ := d.Roster().Record(row.Entity)
	return d.Store.Sourcing(ctx, row, record)
}
