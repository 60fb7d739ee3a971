package entities

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/citestream/citestream/internal/wiki"
)

// Section is the prose under one heading of an article.
type Section = wiki.Section

// Outline returns the article's sections. Without any, its text is one section
// that has no heading.
func (e Entity) Outline() []Section {
	if len(e.Sections) == 0 && e.Text != "" {
		return []Section{{Heading: []string{}, Text: e.Text}}
	}
	return e.Sections
}

// joinSections returns the text of an article that was given only as sections.
func joinSections(sections []Section) string {
	var texts []string
	for _, section := range sections {
		if section.Text != "" {
			texts = append(texts, section.Text)
		}
	}
	return strings.Join(texts, "\n\n")
}

var errSections = errors.New(`"sections" must be a list such as [{"heading": ["Career", "Return"], "text": "..."}]`)

// parseSections reads a JSON array of sections. A heading may be one string.
func parseSections(data string) ([]Section, error) {
	if strings.TrimSpace(data) == "" {
		return nil, nil
	}
	var given []struct {
		Heading oneOrMany
		Text    *string
		Number  int
	}
	if json.Unmarshal([]byte(data), &given) != nil {
		return nil, errSections
	}
	var sections []Section
	for _, section := range given {
		if section.Text == nil {
			return nil, errSections
		}
		heading := []string{}
		for _, title := range section.Heading {
			title = tidy(title)
			if title != "" {
				heading = append(heading, title)
			}
		}
		sections = append(sections, Section{Heading: heading, Text: *section.Text, Number: max(0, section.Number)})
	}
	return sections, nil
}

// oneOrMany is a JSON array of strings, or a single string, which is never split.
type oneOrMany []string

func (list *oneOrMany) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]string)(list))
}

// splitSentences reads a table's cell: a JSON array, or one sentence a line.
func splitSentences(cell string) []string {
	var sentences []string
	if json.Unmarshal([]byte(cell), &sentences) == nil {
		return sentences
	}
	return strings.Split(cell, "\n")
}
