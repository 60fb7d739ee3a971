package web

import (
	"net/http"
	"slices"
	"strings"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/cite"
	"github.com/citestream/citestream/internal/names"
	"github.com/citestream/citestream/internal/text/words"
	"github.com/citestream/citestream/stream"
)

// storyPages serve a story's own page.
type storyPages struct{ rowViewer }

type storyPage struct {
	frame
	Row rowView
	// Scoring says whose score is shown, if it is not the desk's usual one.
	Scoring     string
	Paragraphs  [][]span
	Comparisons []sideBySide
	Write       *writeForm
	// Fields fill the citation's form, and Refusal says why they were not saved.
	Fields  cite.Fields
	Refusal string
}

// story shows one row with its citation and its document's text.
func (s storyPages) story(w http.ResponseWriter, r *http.Request) error {
	s.desk.AwaitPageScores(r.Context())
	return s.renderStory(w, r, storyPage{})
}

func (s storyPages) renderStory(w http.ResponseWriter, r *http.Request, page storyPage) (err error) {
	page.Row, err = s.requestedRow(r)
	if err != nil {
		return err
	}
	page.Scoring, err = s.scoreAsLinked(&page.Row, r.URL.Query())
	if err != nil {
		return err
	}
	page.frame, err = s.frame(r, "", page.Row.Heading(), "")
	if err != nil {
		return err
	}
	doc, err := s.desk.Store.Document(r.Context(), page.Row.StreamID)
	if err != nil {
		return err
	}
	if doc != nil && doc.Text != "" {
		page.Paragraphs = markNames(doc, s.entitiesOf(page.Row))
	}
	page.Write = s.writeFormOf(page.Row)
	page.Comparisons, err = s.compareStory(r.Context(), page.Row)
	if err != nil {
		return err
	}
	if page.Refusal != "" {
		return s.render(w, http.StatusBadRequest, "story.html", page)
	}
	page.Fields = desk.CitationFields(page.Row.Row)
	return s.render(w, http.StatusOK, "story.html", page)
}

// entitiesOf returns the row's entity, and then the others that its document names.
func (s storyPages) entitiesOf(row rowView) []entities.Entity {
	roster := s.desk.Roster()
	own, _ := roster.Record(row.Entity)
	list := []entities.Entity{own.Profile()}
	for _, other := range row.AlsoNames {
		if entity, watched := roster.Entity(other.Entity); watched {
			list = append(list, entity)
		}
	}
	return list
}

// A span is a piece of a paragraph. If it is a name, Entity says whose.
type span struct {
	Text, Entity string
	// Other means that the entity is not the row's own.
	Other bool
}

// markNames splits a document into paragraphs, and marks the names of some entities in them. The first entity is the row's own.
func markNames(doc *stream.Document, list []entities.Entity) [][]span {
	type name struct{ start, end, entity int }
	var text words.Text
	var found []name
	note := func(match names.Match) {
		for _, mention := range match.Mentions {
			isCommonWord := mention.First == mention.Last && mention.Doubt&names.Lowercase != 0
			if mention.First >= text.TitleWords && mention.Doubt&(names.Inside|names.Namesake) == 0 && !isCommonWord {
				found = append(found, name{int(text.Words[mention.First].Start), int(text.Words[mention.Last].End), match.Entity})
			}
		}
	}
	names.NewMatcher(list).Read(&text, doc.Language, doc.Title, doc.Text, func(matches []names.Match) {
		for _, match := range matches {
			note(match)
		}
	})
	slices.SortStableFunc(found, func(a, b name) int { return a.start - b.start })
	paragraphs, done := [][]span{nil}, 0
	add := func(piece span) { paragraphs[len(paragraphs)-1] = append(paragraphs[len(paragraphs)-1], piece) }
	addPlain := func(end int) {
		for i, piece := range strings.Split(doc.Text[done:end], "\n\n") {
			if i > 0 {
				paragraphs = append(paragraphs, nil)
			}
			add(span{Text: piece})
		}
	}
	for _, n := range found {
		if n.start >= done { // of two that overlap, the first is marked
			addPlain(n.start)
			add(span{doc.Text[n.start:n.end], list[n.entity].Name, n.entity > 0})
			done = n.end
		}
	}
	addPlain(len(doc.Text))
	return paragraphs
}

// correctCitation saves the citation form. With the "reset" button, it discards the editor's corrections instead.
func (s storyPages) correctCitation(w http.ResponseWriter, r *http.Request) error {
	row, err := s.desk.Store.Row(r.Context(), pathID(r))
	if err != nil {
		return err
	}
	var corrected *cite.Fields
	if form := r.PostForm; !form.Has("reset") {
		typed := cite.Fields{
			Authors: strings.FieldsFunc(form.Get("authors"), func(r rune) bool { return r == ';' || r == '\n' }),
			Title:   form.Get("title"), URL: form.Get("url"), Work: form.Get("work"), Agency: form.Get("agency"),
			Date: form.Get("date"), Language: form.Get("language"), Access: strings.ToLower(strings.TrimSpace(form.Get("url_access"))),
		}
		checked, err := typed.Checked()
		if err != nil && wantsJSON(r) {
			return desk.Refusef("%w", err)
		} else if err != nil {
			return s.renderStory(w, r, storyPage{Fields: typed, Refusal: err.Error()})
		}
		corrected = &checked
	}
	if err := s.desk.Store.CorrectCitation(r.Context(), row.StreamID, corrected); err != nil {
		return err
	}
	if row, err = s.desk.Store.Row(r.Context(), row.ID); err != nil { // another address may have another standing
		return err
	}
	return answer(w, r, s.citationOf(row))
}

// citation gives a row's citation as it is now, since it may have been corrected on another row or in another tab.
func (s storyPages) citation(w http.ResponseWriter, r *http.Request) error {
	row, err := s.desk.Store.Row(r.Context(), pathID(r))
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, s.citationOf(row))
}
