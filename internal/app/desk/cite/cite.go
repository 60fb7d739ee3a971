// Package cite makes references with Wikipedia's {{cite news}}, or a wiki's own template. It avoids what
// Module:Citation/CS1 reports as an error: invisible characters, several names in
// one parameter, a role or a placeholder as an author, a malformed or future date, and an access date without a URL.
package cite

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/citestream/citestream/internal/text/language"
)

// Source is what is known of a document, as its feed or page gave it.
type Source struct {
	Title, URL, Byline, Publisher, Agency, Language string
	// Day is the publisher's day, as in 2024-12-31, or empty.
	Day string
	// Domain is the publisher's domain. It is cited as the publication if no name is known.
	Domain string
	// Access is what the page says of its paywall, as a value of url-access.
	Access string
	// Named means that Publisher is known to be a publication, and not a feed's title.
	Named bool
	// Unread means that the page is still to be fetched. It will probably name its publication, so the domain does not stand in.
	Unread bool
}

// Fields are the parameters of a citation, as plain text.
type Fields struct {
	Authors  []string `json:"authors,omitempty"`
	Title    string   `json:"title,omitempty"`
	URL      string   `json:"url,omitempty"`
	Work     string   `json:"work,omitempty"`
	Agency   string   `json:"agency,omitempty"`
	Date     string   `json:"date,omitempty"`
	Language string   `json:"language,omitempty"`
	// Access is one of Accesses, or empty for a page that anyone can read.
	Access string `json:"url_access,omitempty"`
	// English marks a source in English. Its Language is empty, because the English Wikipedia leaves that parameter out.
	English bool `json:"-"`
}

// Accesses are the values of url-access.
var Accesses = []string{"subscription", "registration", "limited"}

// paywalledSites let no one read without paying. Most refuse the desk too, so their pages cannot say so.
var paywalledSites = []string{
	"wsj.com", "ft.com", "economist.com", "bloomberg.com", "barrons.com", "thetimes.com", "thetimes.co.uk", "theinformation.com",
	"theaustralian.com.au", "afr.com",
}

// New makes the fields that an editor would write for a source.
func New(s Source) Fields {
	f := Fields{URL: CleanURL(s.URL), Date: s.Day, Access: s.Access}
	if slices.Contains(paywalledSites, Site(f.URL)) {
		f.Access = cmp.Or(f.Access, "subscription")
	}
	f.Title, f.Work = splitTitle(plain(s.Title), s.siteName(), s.Domain)
	if genericTitle.MatchString(f.Title) {
		f.Title = ""
	}
	if day, _, _ := parseDate(f.Date); isFuture(day) {
		f.Date = ""
	}
	work := cmp.Or(f.Work, s.Domain)
	if !s.Unread {
		f.Work = work
	}
	var agencies []string
	f.Authors, agencies = readByline(plain(s.Byline), work)
	f.Title = strings.TrimSuffix(f.Title, " | "+strings.Join(f.Authors, " and ")) // the titles of opinion pieces often end with the author
	if len(agencies) == 0 && s.Agency != "" {
		agencies = []string{s.Agency}
	}
	// A story on an agency's own site cites the agency as the publication, and not also as the agency.
	agencies = slices.DeleteFunc(agencies, func(agency string) bool {
		return agency == agencyName(f.Work) || namesDomain(agency, s.Domain)
	})
	f.Agency = strings.Join(agencies, ", ")
	code := language.Code(s.Language)
	f.English = code == language.English
	const iso639Length = 2
	if len(code) == iso639Length && !f.English {
		f.Language = code
	}
	return f
}

const (
	maxFieldBytes = 2000
	maxAuthors    = 50
)

// Checked tidies the fields that an editor has typed. It returns an error if the template would refuse one of them.
func (f Fields) Checked() (Fields, error) {
	f.Authors = slices.Clone(f.Authors)
	values := []*string{&f.Title, &f.URL, &f.Work, &f.Agency, &f.Date, &f.Language}
	for i := range f.Authors {
		values = append(values, &f.Authors[i])
	}
	for _, value := range values {
		*value = plain(*value)
		if len(*value) > maxFieldBytes {
			return f, fmt.Errorf("a field can have up to %d bytes", maxFieldBytes)
		}
	}
	f.Authors = slices.DeleteFunc(f.Authors, func(name string) bool { return name == "" })
	day, spelling, isDate := parseDate(f.Date)
	generic := slices.IndexFunc(f.Authors, func(name string) bool { return genericName.MatchString(name) && !isAsWritten(name) })
	switch {
	case len(f.Authors) > maxAuthors:
		return f, fmt.Errorf("a citation can have up to %d authors", maxAuthors)
	case generic >= 0:
		return f, fmt.Errorf("the template refuses %.60q as an author; if it is a real name, put it in (( ))", f.Authors[generic])
	case f.Title == "":
		return f, errors.New("a citation needs a title")
	case genericTitle.MatchString(f.Title) && !isAsWritten(f.Title):
		return f, fmt.Errorf("the template refuses %.60q as a title; if it is the real one, put it in (( ))", f.Title)
	case isFuture(day):
		return f, fmt.Errorf("the date %s is in the future", spelling)
	case f.URL != "" && CleanURL(f.URL) == "":
		return f, errors.New("the address must start with https:// or http://")
	case f.Access != "" && !slices.Contains(Accesses, f.Access):
		return f, fmt.Errorf("the access is subscription, registration, limited or empty, not %.40q", f.Access)
	case f.Date != "" && !isDate:
		return f, fmt.Errorf("write the date as 2024-12-31, 31 December 2024 or December 31, 2024, not %.40q", f.Date)
	}
	f.URL, f.Date = CleanURL(f.URL), spelling
	return f, nil
}

// Reference returns the wikitext of a footnote.
func (f Fields) Reference(accessed time.Time) string { return f.reference(accessed, dateStyle{}) }

func (f Fields) reference(accessed time.Time, style dateStyle) string {
	var text strings.Builder
	add := func(name, value string) {
		if value != "" {
			fmt.Fprintf(&text, " |%s=%s", name, value)
		}
	}
	for i, author := range f.Authors {
		if len(f.Authors) == 1 {
			add("author", WikiText(author))
		} else {
			add(fmt.Sprint("author", i+1), WikiText(author))
		}
	}
	// An empty title stays, for the editor to see and fill in.
	fmt.Fprintf(&text, " |title=%s", WikiText(acceptedTitle(f.Title)))
	add("url", WikiURL(f.URL))
	if f.URL != "" {
		add("url-access", WikiText(f.Access))
	}
	add("work", WikiText(f.Work))
	add("agency", WikiText(f.Agency))
	_, date, _ := parseDate(f.Date)
	add("date", WikiText(respelled(date, style.published)))
	add("language", WikiText(f.Language))
	if f.URL != "" {
		add("access-date", respelled(f.accessDay(accessed), style.accessed))
	}
	return "<ref>{{cite news" + text.String() + "}}</ref>"
}

func (f Fields) accessDay(accessed time.Time) string {
	// East of Greenwich, a story's date can be tomorrow in UTC. The access date must not be earlier than that.
	if tomorrow := accessed.UTC().AddDate(0, 0, 1).Format(time.DateOnly); f.Date == tomorrow {
		return tomorrow
	}
	return accessed.UTC().Format(time.DateOnly)
}

// LostCharacters reports whether the title or the byline had bytes that could not be decoded.
func (s Source) LostCharacters() bool { return strings.ContainsRune(s.Title+s.Byline, utf8.RuneError) }
