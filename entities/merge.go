package entities

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Merge joins the entries that have one id, however it is spelled (see
// trec.EntityKey), and sorts the result by id. The first entry that gives an
// id, name, type, text or training range wins; lists are joined, and a second
// name becomes an alias. A missing id is made from the name, and a missing name
// from the id. The argument is not changed.
func Merge(entries []Entity) []Entity {
	var list []Entity
	position := map[string]int{}
	for _, entry := range entries {
		entry.Name = tidy(entry.Name)
		entry.ID = cmp.Or(entry.ID, strings.ReplaceAll(entry.Name, " ", "_"))
		k := key(entry.ID)
		if _, seen := position[k]; !seen {
			position[k] = len(list)
			list = append(list, Entity{ID: entry.ID})
		}
		list[position[k]].absorb(entry)
	}
	for i := range list {
		e := &list[i]
		e.Name = cmp.Or(e.Name, nameFromID(e.ID))
		e.Aliases = distinct(e.Aliases, e.Name)
		e.Links = distinct(e.Links, "")
		e.Citations = distinct(e.Citations, "")
	}
	slices.SortFunc(list, func(a, b Entity) int { return strings.Compare(a.ID, b.ID) })
	return list
}

func (e *Entity) absorb(other Entity) {
	e.Name = cmp.Or(e.Name, other.Name)
	e.Type = cmp.Or(e.Type, other.Type)
	e.Text = cmp.Or(e.Text, other.Text)
	e.Aliases = append(append(e.Aliases, other.Name), other.Aliases...)
	e.Links = append(e.Links, other.Links...)
	e.Citations = append(e.Citations, other.Citations...)
	if e.TrainUntil.IsZero() {
		e.TrainUntil = other.TrainUntil
	}
}

// nameFromID reads an id as a title, or as a URL that ends in one.
func nameFromID(id string) string {
	if strings.Contains(id, "://") {
		if _, title, found := strings.Cut(id, "/wiki/"); found {
			id = title
		} else {
			id = strings.TrimRight(id, "/")
			id = id[strings.LastIndexByte(id, '/')+1:]
		}
	}
	if decoded, err := url.PathUnescape(id); err == nil {
		id = decoded
	}
	return tidy(strings.ReplaceAll(id, "_", " "))
}

// tidy gives a name single spaces and composed accents.
func tidy(name string) string {
	return norm.NFC.String(strings.Join(strings.Fields(name), " "))
}

// distinct tidies values and drops blanks, repeats and except.
func distinct(values []string, except string) []string {
	var kept []string
	seen := map[string]bool{"": true, except: true}
	for _, value := range values {
		if value = tidy(value); !seen[value] {
			seen[value] = true
			kept = append(kept, value)
		}
	}
	return kept
}

// key is the same for the spellings of one id.
func key(id string) string {
	if strings.Contains(id, "://") && !strings.Contains(id, "://en.wikipedia.org/wiki/") {
		return id
	}
	return nameFromID(id)
}
