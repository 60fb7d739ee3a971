package wiki

import (
	"encoding/json"
	"slices"
	"strings"
)

// Compact returns a copy of an article that takes the least memory. The links and names of one that was just read are
// parts of its wikitext, and keep all of that alive.
func (a *Article) Compact() *Article {
	var copied *Article
	data, err := json.Marshal(a)
	if err != nil || json.Unmarshal(data, &copied) != nil {
		return a
	}
	return copied.SharingText()
}

// SharingText makes the text of each section a part of the whole text, in place of a copy. It returns the article, which may be nil.
func (a *Article) SharingText() *Article {
	if a == nil {
		return nil
	}
	a.Links, a.Citations = slices.Clone(a.Links), slices.Clone(a.Citations) // decoding has left them up to twice the room
	rest := a.Text
	for i, section := range a.Sections {
		if at := strings.Index(rest, section.Text); at >= 0 {
			a.Sections[i].Text, rest = rest[at:at+len(section.Text)], rest[at+len(section.Text):]
		}
	}
	return a
}
