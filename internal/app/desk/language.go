package desk

import (
	"cmp"
	"net/url"
	"strings"
	"time"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/desk/cite"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/text/language"
	"github.com/citestream/citestream/internal/wiki"
)

// Reference returns a citation in the template of the wiki that has an entity's article, and with the dates that it asks for.
func (d *Desk) Reference(entity string, fields cite.Fields, accessed time.Time) string {
	var dateOrder string
	if record, _ := d.Roster().Record(entity); record.Article != nil {
		dateOrder = record.Article.DateOrder
	}
	return fields.ReferenceOn(d.WikiLanguage(entity), dateOrder, accessed)
}

// WikiLanguage returns the language of an entity's wiki. It is taken from the first of these that gives one: the
// fetched article, the article's address, the profile's text, and the wiki in the settings.
func (d *Desk) WikiLanguage(id string) string {
	record, _ := d.Roster().Record(id)
	var ofArticle, ofText, ofSettings string
	if record.Article != nil {
		ofArticle = cmp.Or(record.Article.Language, record.Article.Ref.Language())
	}
	if record.Given.Language != "" && record.Given.Text != "" {
		ofText = cmp.Or(record.Given.TextLanguage(), language.English)
	}
	if api, err := url.Parse(d.WikiSettings().API); err == nil {
		ofSettings = wiki.Ref{Site: api.Host}.Language()
	}
	ref, _ := record.Ref()
	return cmp.Or(ofArticle, ref.Language(), ofText, ofSettings)
}

// rulesLanguage returns the code of the language whose rules were applied to a row's document. It is
// empty for English, and for a row from a scores topic, which has no observation.
func rulesLanguage(row store.Row) string {
	if row.Observation == nil || row.Observation.Facts.Document == nil {
		return ""
	}
	return row.Observation.Facts.Document.Language
}

// LanguageNote says what a row's language keeps the desk from knowing. It is empty if there is nothing.
func (d *Desk) LanguageNote(row store.Row) string {
	if row.Observation == nil {
		return ""
	}
	var notes []string
	if row.Kind == "" && !row.Observation.Facts.Outdated() && row.Observation.Foreign() {
		notes = append(notes, "The desk cannot read what happened in this language.")
		if d.CanLearn() && d.Learner.Base[filter.Central].Info().Vital {
			notes = append(notes, "The score says only how prominent the name is.")
		}
	}
	switch code := rulesLanguage(row); {
	case language.Of(code) == &language.Fallback:
		notes = append(notes, "There are only general rules for this language: "+language.FallbackLimits+".")
	case code == "" && d.IsForeign(row):
		notes = append(notes, "This was read as English and does not seem to be, so its score is unreliable.")
	}
	return strings.Join(notes, " ")
}

// IsForeign reports whether a row is not in English, and the models are for English.
func (d *Desk) IsForeign(row store.Row) bool {
	return d.CanLearn() && d.Learner.Base[filter.Central].Info().English && row.Observation.Foreign()
}

// Language returns the language of the desk's wiki: by its address, or else by the first article that it gave.
func (d *Desk) Language() string {
	code, roster := d.WikiLanguage(""), d.Roster()
	for _, id := range roster.IDs() {
		if record, _ := roster.Record(id); code == "" && record.Article != nil {
			return record.Article.Language
		}
	}
	return code
}
