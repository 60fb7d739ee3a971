package entities

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/internal/text/language"
	"github.com/citestream/citestream/internal/wiki"
)

// OwnLanguage returns the code of the entity's language: from its Language field, or else from its Wikipedia URL. It
// returns "" if neither gives one.
func (e Entity) OwnLanguage() string {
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

// TextLanguage returns the ISO 639-1 code of the language of the entity's text, or "" for English.
func (e Entity) TextLanguage() string {
	own := e.OwnLanguage()
	switch {
	case own == "":
		return language.UnlessEnglish(language.Detect(e.Text))
	case language.LooksEnglish(e.Text): // Language may describe only the documents, and not the profile
		return ""
	}
	return language.UnlessEnglish(own)
}
