package entities

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/citestream/citestream/internal/text/orgname"
	"github.com/citestream/citestream/internal/text/words"
)

// textList is a field with several values: a JSON array of strings, or one string or cell that holds a list.
type textList struct {
	values []string
	// typed means that it was one text with no separator but perhaps commas, which may then part its values.
	typed bool
}

func listInCell(cell string) textList {
	values := splitCell(cell)
	return textList{values, len(values) == 1 && values[0] == cell}
}

func (list *textList) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, &list.values)
	}
	var cell string
	err := json.Unmarshal(data, &cell)
	*list = listInCell(cell)
	return err
}

// listComma matches a comma that is not inside a number.
var listComma = regexp.MustCompile(`[,，、]\s+|,(?:\pL|$)|[，、]`)

// splitAtCommas parts a text at its commas. A suffix such as "Jr." or "Inc." stays with its name.
func splitAtCommas(text string) (parts []string) {
	text = listComma.ReplaceAllStringFunc(text, func(comma string) string { return "\n" + strings.TrimLeft(comma, ",，、") })
	for part := range strings.SplitSeq(text, "\n") {
		part = strings.TrimSpace(part)
		parsed := words.Parsed(part).Words
		isSuffix := len(parsed) == 1 && parsed[0].Capitalised() && (parsed[0].Class&words.Suffix != 0 || orgname.IsLegalForm(part))
		if isSuffix && len(parts) > 0 {
			parts[len(parts)-1] += ", " + part
		} else if part != "" {
			parts = append(parts, part)
		}
	}
	return parts
}

// split returns the values, with a typed list parted at its commas.
func (list textList) split() []string {
	if list.typed {
		return splitAtCommas(list.values[0])
	}
	return list.values
}

// people is split for people's names, which keeps "Lee, Ann" whole.
func (list textList) people() []string {
	if parts := list.split(); len(parts) != 2 || strings.Contains(parts[0], " ") {
		return parts
	}
	return list.values
}

// phrases is split for excluded phrases. It also parts an item of an array that is plainly a list, such as "boxer, boxing".
func (list textList) phrases() (phrases []string) {
	for _, value := range list.split() {
		if value == strings.ToLower(value) {
			phrases = append(phrases, splitAtCommas(value)...)
		} else {
			phrases = append(phrases, value)
		}
	}
	return phrases
}

// aliases is split for aliases, and reports whether the commas are ambiguous: "Cartel, Oil Club" is two names, but
// "Bottou, Léon" and "Tripoli, Lebanon" are one. They are a list only if there is an acronym among the parts.
func (list textList) aliases() (aliases []string, ambiguous bool) {
	parts := list.split()
	isAcronym := func(part string) bool {
		return len(part) > 2 && part == strings.ToUpper(part) && part != strings.ToLower(part)
	}
	if len(parts) == len(list.values) || slices.ContainsFunc(parts, isAcronym) {
		return parts, false
	}
	return list.values, true
}

// entity checks a record, and remembers the first alias whose commas are ambiguous.
func (l *loader) entity(r record) (Entity, error) {
	if _, ambiguous := r.Aliases.aliases(); ambiguous {
		l.ambiguousAlias = cmp.Or(l.ambiguousAlias, r.Aliases.values[0])
	}
	return r.entity()
}
