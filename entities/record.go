package entities

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/citestream/citestream/entities/wiki"
)

// A record is an entity as a JSON object or a table's row gives it.
type record struct {
	ID         idText
	Name       string
	Type       string
	Aliases    textList
	Text       string
	Links      textList
	Citations  textList
	Article    string
	TrainUntil string `json:"train_until"`
}

// maxName bounds an id, a name and an alias, in bytes.
const maxName = 2048

func (r record) entity() (Entity, error) {
	e := Entity{
		ID: string(r.ID), Name: tidy(r.Name), Type: parseType(r.Type), Aliases: r.Aliases,
		Text: r.Text, Links: r.Links, Citations: r.Citations, Article: strings.TrimSpace(r.Article),
	}
	if strings.TrimSpace(e.ID) == "" {
		e.ID = ""
	}
	if ref, isPage := wiki.ParseRef(e.Name); isPage && ref.Site != "" { // a URL among names
		e.Name, e.Article = "", cmp.Or(e.Article, e.Name)
	}
	if e.ID == "" && e.Name == "" {
		e.ID, e.Article = e.Article, ""
	}
	if !strings.ContainsFunc(e.ID+e.Name, func(r rune) bool { return r != '_' && unicode.IsGraphic(r) && !unicode.IsSpace(r) }) {
		return e, errors.New(`it needs an "id" or a "name"`)
	}
	for _, name := range append([]string{e.ID, e.Name}, e.Aliases...) {
		if len(name) > maxName {
			return e, fmt.Errorf("%.40q is longer than the limit of %d bytes for an id or a name", name, maxName)
		}
	}
	var err error
	e.TrainUntil, err = parseTime(strings.TrimSpace(r.TrainUntil))
	return e, err
}

var typeWords = map[string]Type{
	"per": Person, "person": Person, "people": Person, "human": Person,
	"org": Organisation, "organisation": Organisation, "organization": Organisation, "company": Organisation,
	"fac": Facility, "facility": Facility, "building": Facility,
	"loc": Location, "location": Location, "place": Location, "country": Location, "city": Location, "gpe": Location,
}

// parseType gives "" for a kind of thing, such as "film", that has no Type.
func parseType(word string) Type { return typeWords[strings.ToLower(strings.TrimSpace(word))] }

func parseTime(text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly, time.DateTime, "2006-01-02T15:04:05", "2006-01-02 15:04"} {
		if parsed, err := time.Parse(layout, text); err == nil {
			return parsed.UTC(), nil
		}
	}
	return time.Time{}, fmt.Errorf("train_until is %.40q: write 2012-01-31 or 2012-01-31T15:00:00Z", text)
}
