package entities

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/citestream/citestream/internal/text/words"
	"github.com/citestream/citestream/internal/wiki"
)

// Homonym describes a namesake: someone or something else that goes by an entity's name.
type Homonym = wiki.Homonym

// Limits on what one entity may list.
const (
	maxNamesakes     = 200
	maxNamesakeBytes = 2000
	maxExclusions    = 200
)

var errNamesakes = errors.New(`"namesakes" must be a list such as [{"name": "Paul Smith (boxer)", "text": "English boxer"}]`)

// parseNamesakes reads a JSON array of objects or strings, or one string that holds a list.
func parseNamesakes(data []byte) ([]Homonym, error) {
	if len(data) == 0 {
		return nil, nil
	}
	var items []json.RawMessage
	var cell string
	if json.Unmarshal(data, &cell) == nil {
		return namesakesInCell(cell)
	}
	if json.Unmarshal(data, &items) != nil {
		return nil, errNamesakes
	}
	namesakes := make([]Homonym, len(items))
	for i, item := range items {
		if json.Unmarshal(item, &cell) == nil && item[0] == '"' {
			namesakes[i] = namesakeOfLine(cell)
			continue
		}
		decoder := json.NewDecoder(bytes.NewReader(item))
		decoder.DisallowUnknownFields()
		if decoder.Decode(&namesakes[i]) != nil {
			return nil, errNamesakes
		}
	}
	return namesakes, checkNamesakes(namesakes)
}

func namesakesInCell(cell string) ([]Homonym, error) {
	if strings.HasPrefix(strings.TrimSpace(cell), "[") {
		return parseNamesakes([]byte(cell))
	}
	var namesakes []Homonym
	for _, line := range tidyList(splitCell(cell), "") {
		namesakes = append(namesakes, namesakeOfLine(line))
	}
	return namesakes, checkNamesakes(namesakes)
}

// namesakeOfLine reads a line in the style of a disambiguation page: "Paul Smith (boxer), English boxer".
func namesakeOfLine(line string) Homonym {
	name, text, _ := strings.Cut(tidy(line), ", ")
	return Homonym{Name: name, Text: text}
}

func checkNamesakes(namesakes []Homonym) error {
	if len(namesakes) > maxNamesakes {
		return fmt.Errorf(`"namesakes" has %d entries, and the limit is %d`, len(namesakes), maxNamesakes)
	}
	for i, namesake := range namesakes {
		switch line := namesake.Name + namesake.Text; {
		case !strings.ContainsFunc(line, unicode.IsLetter):
			return fmt.Errorf(`entry %d of "namesakes" needs a "name" or a "text"`, i+1)
		case len(line) > maxNamesakeBytes:
			return fmt.Errorf(`entry %d of "namesakes" is longer than the limit of %d bytes; a line is enough`, i+1, maxNamesakeBytes)
		}
	}
	return nil
}

// tidyNamesakes normalises the spaces and accents in a list of namesakes, and drops repeats.
func tidyNamesakes(namesakes []Homonym) []Homonym {
	var kept []Homonym
	for _, namesake := range namesakes {
		namesake = Homonym{Name: tidy(namesake.Name), Text: tidy(namesake.Text)}
		if !slices.Contains(kept, namesake) {
			kept = append(kept, namesake)
		}
	}
	return kept
}

// CheckExclude returns an error if Exclude is too long, or has an entry that would match no document or every
// one that names the entity.
func (e Entity) CheckExclude() error {
	if len(e.Exclude) > maxExclusions {
		return fmt.Errorf(`"exclude" has %d entries, and the limit is %d`, len(e.Exclude), maxExclusions)
	}
	name, _ := SplitName(e.Name)
	for _, phrase := range e.Exclude {
		switch excluded := words.Hashes(phrase); {
		case len(phrase) > maxName:
			return fmt.Errorf(`%.40q in "exclude" is longer than the limit of %d bytes`, phrase, maxName)
		case len(excluded) == 0:
			return fmt.Errorf(`%.40q in "exclude" has no letter or digit, so it matches no story`, phrase)
		case words.IndexOfRun(words.Hashes(name), excluded) >= 0:
			return fmt.Errorf(`%.40q in "exclude" is part of the entity's own name, so it would veto every story`, phrase)
		}
	}
	return nil
}
