package entities

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/rs/zerolog"
	"golang.org/x/text/unicode/norm"

	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/internal/text/language"
	"github.com/citestream/citestream/internal/wiki"
)

// A record holds an entity's fields as they were read from a JSON object or a table's row, before they are checked.
type record struct {
	ID         idText
	Name       string
	Type       string
	Aliases    textList
	Text       string
	Links      textList
	Citations  textList
	Article    string
	TrainUntil string
	TopicSet   string
	// Sections is JSON.
	Sections                   json.RawMessage
	CitationNeeded             oneOrMany
	Nicknames, People, Exclude textList
	Language                   string
	// Namesakes and Names are JSON.
	Namesakes, Names json.RawMessage
}

// maxName bounds an id, a name and an alias, in bytes.
const maxName = 2048

func (r record) entity() (Entity, error) {
	aliases, _ := r.Aliases.aliases()
	e := Entity{
		ID: string(r.ID), Name: tidy(r.Name), Type: Type(r.Type), Aliases: aliases,
		Text: r.Text, Links: r.Links.values, Citations: r.Citations.values, Article: strings.TrimSpace(r.Article),
		Nicknames: r.Nicknames.split(), People: r.People.people(), Exclude: tidyList(r.Exclude.phrases(), ""),
		TopicSet: strings.TrimSpace(r.TopicSet),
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
	isVisible := func(r rune) bool { return r != '_' && r != '`' && unicode.IsGraphic(r) && !unicode.IsSpace(r) }
	if !strings.ContainsFunc(e.ID+e.Name, isVisible) {
		return e, errors.New(`it needs an "id" or a "name"`)
	}
	for _, name := range slices.Concat([]string{e.ID, e.Name}, e.Aliases, e.Nicknames, e.People) {
		if len(name) > maxName {
			return e, fmt.Errorf("%.40q is longer than the limit of %d bytes for an id or a name", name, maxName)
		}
		if strings.ContainsFunc(tidy(name), unicode.IsControl) {
			return e, fmt.Errorf("%.40q has a control character; remove it", name)
		}
	}
	var err error
	e.Sections, err = parseSections(string(r.Sections))
	if err != nil {
		return e, err
	}
	e.Namesakes, err = parseNamesakes(r.Namesakes)
	if err := cmp.Or(err, e.CheckExclude()); err != nil {
		return e, err
	}
	e.Language = tidy(r.Language)
	e.Names, err = parseNames(r.Names)
	if err != nil {
		return e, err
	}
	e.CitationNeeded = tidyList(r.CitationNeeded, "")
	e.TrainUntil, err = parseTime(strings.TrimSpace(r.TrainUntil))
	return e, err
}

// parseNames reads a JSON object of names by language.
func parseNames(text []byte) (map[string]string, error) {
	var given, names map[string]string
	if len(bytes.TrimSpace(text)) > 0 && json.Unmarshal(text, &given) != nil {
		return nil, errors.New(`"names_by_language" must be a JSON object such as {"de": "Deutschland"}`)
	}
	for _, tag := range slices.Sorted(maps.Keys(given)) {
		code, name := language.Code(tag), tidy(given[tag])
		switch {
		case code == "":
			return nil, fmt.Errorf(`%.40q in "names_by_language" is not the code of a language, such as "de"`, tag)
		case len(name) > maxName:
			return nil, fmt.Errorf("%.40q is longer than the limit of %d bytes for an id or a name", name, maxName)
		case name != "":
			names = joinNames(names, map[string]string{code: name})
		}
	}
	return names, nil
}

var typeWords = map[string]Type{
	"per": Person, "person": Person, "people": Person, "human": Person,
	"org": Organisation, "organisation": Organisation, "organization": Organisation, "company": Organisation,
	"fac": Facility, "facility": Facility, "building": Facility,
	"loc": Location, "location": Location, "place": Location, "country": Location, "city": Location, "gpe": Location,
}

// normaliseTypes turns each entity's type, such as "company", into a Type. It warns of words, such
// as "film", that match none.
func normaliseTypes(ctx context.Context, list []Entity) {
	const maxListed = 10
	var unknown []string
	for i, e := range list {
		word := input.FoldName(norm.NFKC.String(string(e.Type)))
		list[i].Type = typeWords[word]
		if list[i].Type == "" && word != "" && len(unknown) < maxListed && !slices.Contains(unknown, word) {
			unknown = append(unknown, word)
		}
	}
	if len(unknown) > 0 {
		zerolog.Ctx(ctx).Warn().Str("types", fmt.Sprintf("%.40q", unknown)).
			Msg("entities of these types are read as having none; the types are PER, ORG, FAC and LOC")
	}
}

// warnOfMisreadNames warns of names that suggest a misread file: a bare number, if the column of names was not
// recognised, or a word like "People", if a list has a heading. They are not errors, because "1984" and
// "People" are real names too.
func warnOfMisreadNames(ctx context.Context, list []Entity) {
	var numbered []string
	for _, e := range list {
		switch {
		case e.Text != "" || len(e.Aliases) > 0:
		case e.ID == e.Name && !strings.ContainsFunc(e.Name, unicode.IsLetter):
			numbered = append(numbered, e.Name)
		case typeWords[strings.ToLower(e.Name)] != "":
			zerolog.Ctx(ctx).Warn().Str("name", e.Name).Msg("this is read as an entity; if it is a list's heading, start its line with #")
		}
	}
	if len(numbered) > 0 {
		zerolog.Ctx(ctx).Warn().AnErr("cause", input.OptionErrorf(columnsOption, "name=Company", "a column with their names may be unknown")).
			Int("entities", len(numbered)).Str("example", numbered[0]).Msg("some entities have only a number for a name")
	}
}

func parseTime(text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if parsed, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
			return parsed.UTC(), nil
		}
	}
	return time.Time{}, fmt.Errorf("train_until is %.40q: write 2012-01-31 or 2012-01-31T15:00:00Z", text)
}
