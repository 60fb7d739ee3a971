package web

import (
	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/app/desk/suggest"
	"github.com/citestream/citestream/internal/names"
)

// namesView lists the names by which an entity is matched, for its page.
type namesView struct {
	// A Strong name is a match by itself. A Weak one counts only if the rest of the story fits the entity.
	Strong, Weak []string
	Suggested    []suggest.Alias
}

func spellingsOf(entity entities.Entity) (view namesView) {
	for _, spelling := range names.Spellings(entity) {
		if spelling.Form <= names.Alias {
			view.Strong = append(view.Strong, spelling.Text)
		} else {
			view.Weak = append(view.Weak, spelling.Text)
		}
	}
	return view
}
