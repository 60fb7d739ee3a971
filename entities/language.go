package entities

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/internal/text/language"
	"github.com/citestream/citestream/internal/text/words"
	"github.com/citestream/citestream/internal/wiki"
)

// ownLanguage returns the code of the entity's language: from its Language field, or else from its Wikipedia URL. It
// returns "" if neither gives one.
func (e Entity) ownLanguage() string {
	if e.Language != "" {
		return language.Code(e.Language)
	}
	if address := cmp.Or(e.Article, e.ID); strings.Contains(address, ".wikipedia.org") {
		ref, _ := wiki.ParseRef(address)
		return ref.Language()
	}
	return ""
}

// normaliseLanguages turns each entity's language, such as "German", into its code. It warns once
// if any is not recognised.
func normaliseLanguages(ctx context.Context, list []Entity) {
	var unknown string
	for i, entity := range list {
		list[i].Language = language.Code(entity.Language)
		if list[i].Language == "" {
			unknown = cmp.Or(unknown, entity.Language)
		}
	}
	if unknown != "" {
		zerolog.Ctx(ctx).Warn().Str("language", fmt.Sprintf("%.40s", unknown)).Msg("an entity's language is ignored: write a code such as de")
	}
}

// unlessEnglish returns a language code, or "" for English, as words.Text does.
func unlessEnglish(code string) string {
	if code == language.English {
		return ""
	}
	return code
}

// TextLanguage returns the ISO 639-1 code of the language of the entity's text, or "" for English.
func (e Entity) TextLanguage() string {
	own := e.ownLanguage()
	switch {
	case own == "":
		return unlessEnglish(language.Detect(e.Text))
	case language.LooksEnglish(e.Text): // Language may describe only the documents, and not the profile
		return ""
	}
	return unlessEnglish(own)
}

// Languages returns the distinct languages of the entities of a list, sorted, with "" for English and
// for none. It returns nil if that is the only one.
func Languages(list []Entity) []string {
	var codes []string
	for _, entity := range list {
		if code := unlessEnglish(entity.ownLanguage()); !slices.Contains(codes, code) {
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
			code = language.Detect(cmp.Or(body, title))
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

// NamesIn is Names for a document whose language field is tag.
func (m *Matcher) NamesIn(tag, title, body string) (named bool) {
	text := texts.Get().(*words.Text)
	defer texts.Put(text)
	m.Read(text, tag, title, body, func([]Match) { named = true })
	return named
}
