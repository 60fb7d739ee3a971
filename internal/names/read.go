package names

import (
	"cmp"
	"slices"
	"sync"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/text/language"
	"github.com/citestream/citestream/internal/text/words"
)

// Languages returns the distinct languages of the entities of a list, sorted, with "" for English and
// for none. It returns nil if that is the only one.
func Languages(list []entities.Entity) []string {
	var codes []string
	for _, entity := range list {
		if code := language.UnlessEnglish(entity.OwnLanguage()); !slices.Contains(codes, code) {
			codes = append(codes, code)
		}
	}
	slices.Sort(codes)
	if len(codes) == 1 && codes[0] == "" {
		return nil
	}
	return codes
}

// Read splits a document into the words of text, and calls found with the entities that it names, if there are any.
//
// Tag is the document's language field. If it names no language, each entity is looked for in its own Language, and
// those that have none, or English, in the detected one. So found may be called once for each language. The word
// indexes of the matches are valid only during that call.
func (m *Matcher) Read(text *words.Text, tag, title, body string, found func([]Match)) {
	declared, languages := language.Code(tag), m.languages
	if declared != "" || len(languages) == 0 {
		languages = []string{""}
	}
	for _, own := range languages {
		code := cmp.Or(declared, own)
		if code == "" {
			var needed bool
			code, needed = language.DetectIf(cmp.Or(body, title), func() bool { return m.table.mayOccur(text, title, body) })
			if !needed {
				continue
			}
		}
		text.SplitIn(code, title, body)
		matches := m.Find(text)
		if len(languages) > 1 {
			matches = slices.DeleteFunc(matches, func(match Match) bool { return m.namesOf(match.Entity).language != own })
		}
		if len(matches) > 0 {
			found(matches)
		}
	}
}

// NamesIn reports whether a document whose language field is tag names any of the entities.
func (m *Matcher) NamesIn(tag, title, body string) (named bool) {
	text := texts.Get().(*words.Text)
	defer texts.Put(text)
	m.Read(text, tag, title, body, func([]Match) { named = true })
	return named
}

var texts = sync.Pool{New: func() any { return new(words.Text) }}
