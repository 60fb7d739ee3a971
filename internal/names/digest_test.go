package names

import (
	"strings"
	"testing"

	"github.com/citestream/citestream/entities"
)

func TestTheDigestChangesWithTheMatchesAndNotWithOtherEdits(t *testing.T) {
	const lead = "Kelmur Senate is a body. It meets weekly. It has a hall."
	base := entities.Entity{Name: "Kelmur Senate", Text: lead}
	seen := map[string]string{Digest(base): "no edit"}
	for name, edit := range map[string]func(*entities.Entity){
		"name":             func(e *entities.Entity) { e.Name = "Ostrey Senate" },
		"type":             func(e *entities.Entity) { e.Type = entities.Person },
		"alias":            func(e *entities.Entity) { e.Aliases = []string{"KS"} },
		"nickname":         func(e *entities.Entity) { e.Nicknames = []string{"KS"} },
		"people":           func(e *entities.Entity) { e.People = []string{"Bo Dahlin"} },
		"exclude":          func(e *entities.Entity) { e.Exclude = []string{"chess"} },
		"language":         func(e *entities.Entity) { e.Language = "de" },
		"name in German":   func(e *entities.Entity) { e.Names = map[string]string{"de": "Senat"} },
		"name in Polish":   func(e *entities.Entity) { e.Names = map[string]string{"pl": "Senat"} },
		"longer name":      func(e *entities.Entity) { e.Links = []string{"New Kelmur Senate"} },
		"name in the lead": func(e *entities.Entity) { e.Text = strings.Replace(lead, " is", ", also known as Old Hall, is", 1) },
	} {
		edited := base
		edit(&edited)
		if other, found := seen[Digest(edited)]; found {
			t.Errorf("%s and %s give one digest", name, other)
		}
		seen[Digest(edited)] = name
	}
	edited := base
	edited.Text, edited.Links, edited.Citations = lead+" It met again.", []string{"Hall"}, []string{"https://example.org"}
	if Digest(edited) != Digest(base) {
		t.Error("an edit that changes no match changed the digest")
	}
}
