package desk

import (
	"cmp"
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
	}
	source.Language = cmp.Or(source.Language, rulesLanguage(row))
	if !row.Undated {
		source.Day = cmp.Or(source.Day, row.Time.UTC().Format(time.DateOnly))
	}
	return source
}

// CitationWarning says what the editor should correct before using a row's citation. It is empty if there is nothing.
func CitationWarning(row store.Row) string {
	address := CitationFields(row).URL
	switch {
	case cite.IsWrapper(address) || row.Provenance.Wrapper && address == cite.CleanURL(row.URL):
		return "The link is an aggregator's. Open it, and put the publisher's address in the citation."
	case row.Corrected != nil:
		return ""
	case row.Title == "":
		return "The citation needs a title."
	case citationSource(row).LostCharacters():
		return "Some characters of the title or the byline could not be read. Check them in the citation."
	}
	return ""
}
