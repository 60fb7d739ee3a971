package entities

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/citestream/citestream/internal/plumbing/input"
)

// WriteJSONLines writes entities in the format that Load reads, one a line.
func WriteJSONLines(w io.Writer, list []Entity) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for _, entity := range list {
		if err := encoder.Encode(entity); err != nil {
			return err
		}
	}
	return nil
}

// parseJSON reads an entity from a JSON object. Its keys may be any of the names that are
// accepted for a table's columns.
func (l *loader) parseJSON(text []byte) (Entity, error) {
	members, err := jsonMembers(text)
	if err != nil {
		return Entity{}, err
	}
	var r record
	fields := []any{
		idColumn: &r.ID, nameColumn: &r.Name, articleColumn: &r.Article, typeColumn: &r.Type, aliasesColumn: &r.Aliases,
		textColumn: &r.Text, linksColumn: &r.Links, citationsColumn: &r.Citations, trainUntilColumn: &r.TrainUntil,
		sectionsColumn: &r.Sections, citationNeededColumn: &r.CitationNeeded,
		nicknamesColumn: &r.Nicknames, peopleColumn: &r.People, namesakesColumn: &r.Namesakes, excludeColumn: &r.Exclude,
		topicSetColumn: &r.TopicSet, languageColumn: &r.Language, namesColumn: &r.Names,
	}
	for i, column := range l.columns {
		for rank, name := range column.Names {
			value, ok := members[input.FoldName(name)]
			if !ok {
				continue
			}
			mismatch, _ := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(value, fields[i]))
			if mismatch == nil {
				break
			}
			if rank == 0 { // only the field's own name is strict: under a synonym, a key may mean something else
				return Entity{}, fmt.Errorf("%q must be text, not a JSON %s", name, mismatch.Value)
			}
		}
	}
	return l.entity(r)
}

// jsonMembers returns an object's values, except nulls. Its keys are normalised by input.FoldName.
func jsonMembers(text []byte) (map[string]json.RawMessage, error) {
	if !utf8.Valid(text) {
		return nil, errEncoding
	}
	var object map[string]json.RawMessage
	err := json.Unmarshal(text, &object)
	if _, mismatch := errors.AsType[*json.UnmarshalTypeError](err); mismatch {
		return nil, errors.New(`it must be a JSON object, such as {"name": "OPEC"}`)
	} else if err != nil {
		return nil, fmt.Errorf("not valid JSON: %w", err)
	}
	members := map[string]json.RawMessage{}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if string(object[key]) != "null" {
			members[input.FoldName(key)] = object[key]
		}
	}
	return members, nil
}

// idText is an id, which databases often export as a number.
type idText string

func (id *idText) UnmarshalJSON(data []byte) error {
	if data[0] >= '0' && data[0] <= '9' {
		*id = idText(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(id))
}

// maxJSON bounds a JSON file, which unlike JSON Lines is read whole.
const maxJSON = 256 << 20

// readJSON reads arrays of objects or titles, and objects over several lines.
func (l *loader) readJSON(ctx context.Context, file *entityFile) error {
	text, err := io.ReadAll(io.LimitReader(file, maxJSON+1))
	if err == nil && len(text) > maxJSON {
		err = fmt.Errorf("larger than the limit of %d MiB for JSON; write one object a line", maxJSON>>20)
	}
	if err != nil {
		return file.wrap(err)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	inArray := bytes.HasPrefix(bytes.TrimSpace(text), []byte("["))
	if inArray {
		_, err = decoder.Token()
	}
	line, counted := 1, 0
	for err == nil && decoder.More() && ctx.Err() == nil {
		var item json.RawMessage
		err = decoder.Decode(&item)
		if err != nil {
			break
		}
		start := int(decoder.InputOffset()) - len(item)
		line, counted = line+bytes.Count(text[counted:start], []byte("\n")), start
		entity, problem := l.parseItem(item)
		if err := l.add(file, line, entity, problem); err != nil {
			return err
		}
	}
	rest := strings.TrimSpace(string(text[decoder.InputOffset():]))
	if err == nil && ctx.Err() == nil && (inArray && rest != "]" || !inArray && rest != "") {
		err = errors.New("the brackets do not match")
	}
	if err != nil {
		return file.wrap(fmt.Errorf("not valid JSON after the entity on line %d: %w", line, err))
	}
	return ctx.Err()
}

func (l *loader) parseItem(item []byte) (Entity, error) {
	var title string
	if item[0] == '"' && utf8.Valid(item) && json.Unmarshal(item, &title) == nil {
		return FromTitle(title)
	}
	return l.parseJSON(item)
}
