package entities

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/citestream/citestream/internal/wiki"
	"github.com/citestream/citestream/trec"
)

// Merge joins the entries that have one id, however it is spelled (see
// trec.Key), and sorts the result by id. The first entry that gives an
// id, name, type, text, outline or training range wins; lists are joined, and a second
// name becomes an alias. A missing id is made from the name, and a missing name
// from the id. The argument is not changed.
func Merge(entries []Entity) []Entity {
	var list []Entity
	position := map[string]int{}
	for _, entry := range entries {
		entry.Name = tidy(entry.Name)
		entry.ID = cmp.Or(entry.ID, strings.ReplaceAll(entry.Name, " ", "_"))
		key := trec.Key(entry.ID)
		if _, seen := position[key]; !seen {
			position[key] = len(list)
			list = append(list, Entity{ID: entry.ID})
		}
		list[position[key]].absorb(entry)
	}
	for i := range list {
		e := &list[i]
		e.Name = cmp.Or(e.Name, nameFromID(e.ID))
		e.Aliases = tidyList(e.Aliases, e.Name)
		e.Nicknames, e.People, e.Exclude = tidyList(e.Nicknames, e.Name), tidyList(e.People, ""), tidyList(e.Exclude, "")
		e.Namesakes = tidyNamesakes(e.Namesakes)
		if e.Text == "" {
			e.Text = joinSections(e.Sections)
		}
		e.CitationNeeded = tidyList(e.CitationNeeded, "")
		e.Links = tidyList(e.Links, "")
		e.Citations = tidyList(e.Citations, "")
	}
	slices.SortFunc(list, func(a, b Entity) int { return strings.Compare(a.ID, b.ID) })
	return list
}

func (e *Entity) absorb(other Entity) {
	e.Name = cmp.Or(e.Name, other.Name)
	e.Type = cmp.Or(e.Type, other.Type)
	e.Text = cmp.Or(e.Text, other.Text)
	if len(e.Sections) == 0 {
		e.Sections = other.Sections
	}
	e.CitationNeeded = append(e.CitationNeeded, other.CitationNeeded...)
	e.Article = cmp.Or(e.Article, other.Article)
	e.Language, e.Names = cmp.Or(e.Language, other.Language), joinNames(e.Names, other.Names)
	e.Aliases = append(append(e.Aliases, other.Name), other.Aliases...)
	e.Nicknames = append(e.Nicknames, other.Nicknames...)
	e.People = append(e.People, other.People...)
	e.Namesakes = append(e.Namesakes, other.Namesakes...)
	e.Exclude = append(e.Exclude, other.Exclude...)
	e.Links = append(e.Links, other.Links...)
	e.Citations = append(e.Citations, other.Citations...)
	e.TopicSet = cmp.Or(e.TopicSet, other.TopicSet)
	if e.TrainUntil.IsZero() {
		e.TrainUntil = other.TrainUntil
	}
}

// joinNames merges two maps from language codes to names. Where both have a language, the first wins.
func joinNames(first, second map[string]string) map[string]string {
	if len(second) == 0 {
		return first
	}
	joined := maps.Clone(second)
	maps.Copy(joined, first)
	return joined
}

// nameFromID reads an id as a title, or as a URL that ends in one.
func nameFromID(id string) string {
	if ref, isPage := wiki.ParseRef(id); isPage {
		return ref.Title
	}
	name := id
	if _, rest, isURL := strings.Cut(id, "://"); isURL {
		rest, _, _ = strings.Cut(rest, "?")
		name = path.Base("/" + rest)
	}
	if ref, isTitle := wiki.ParseRef(name); isTitle {
		return ref.Title
	}
	return cmp.Or(tidy(strings.ReplaceAll(name, "_", " ")), tidy(id))
}

// tidy normalises a name: it collapses white space, and composes accents (NFC).
func tidy(name string) string {
	return norm.NFC.String(strings.Join(strings.Fields(name), " "))
}

// tidyList normalises each value as tidy does. It drops empty values, repeats, and any that equals except.
func tidyList(values []string, except string) []string {
	var kept []string
	seen := map[string]bool{"": true, except: true}
	for _, value := range values {
		value = tidy(value)
		if !seen[value] {
			seen[value] = true
			kept = append(kept, value)
		}
	}
	return kept
}
