package entities

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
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

func parseJSON(text []byte) (Entity, error) {
	if !utf8.Valid(text) {
		return Entity{}, errEncoding
	}
	var r record
	var mismatch *json.UnmarshalTypeError
	switch err := json.Unmarshal(text, &r); {
	case errors.As(err, &mismatch) && mismatch.Field == "":
		return Entity{}, errors.New(`it must be a JSON object, such as {"name": "OPEC"}`)
	case mismatch != nil:
		return Entity{}, fmt.Errorf("%q must be text, not a JSON %s", mismatch.Field, mismatch.Value)
	case err != nil:
		return Entity{}, fmt.Errorf("not valid JSON: %w", err)
	}
	return r.entity()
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

// textList is a JSON array of strings, or one string that holds a list.
type textList []string

func (list *textList) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]string)(list))
	}
	var cell string
	err := json.Unmarshal(data, &cell)
	*list = splitCell(cell)
	return err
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
		if err = decoder.Decode(&item); err != nil {
			break
		}
		start := int(decoder.InputOffset()) - len(item)
		line, counted = line+bytes.Count(text[counted:start], []byte("\n")), start
		entity, problem := parseItem(item)
		if err := l.add(file, line, entity, problem); err != nil {
			return err
		}
	}
	if rest := strings.TrimSpace(string(text[decoder.InputOffset():])); err == nil && ctx.Err() == nil && (inArray && rest != "]" || !inArray && rest != "") {
		err = errors.New("the brackets do not match")
	}
	if err != nil {
		return file.wrap(fmt.Errorf("not valid JSON after the entity on line %d: %w", line, err))
	}
	return ctx.Err()
}

func parseItem(item []byte) (Entity, error) {
	var title string
	if item[0] == '"' && utf8.Valid(item) && json.Unmarshal(item, &title) == nil {
		return FromTitle(title)
	}
	return parseJSON(item)
}
