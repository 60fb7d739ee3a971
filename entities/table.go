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

	"github.com/citestream/citestream/internal/plumbing/input"
)

// The columns of a table, as positions in columnNames.
const (
	idColumn = iota
	nameColumn
	articleColumn
	typeColumn
	aliasesColumn
	textColumn
	linksColumn
	citationsColumn
	trainUntilColumn
	sectionsColumn
	citationNeededColumn
	nicknamesColumn
	peopleColumn
	namesakesColumn
	excludeColumn
	topicSetColumn
	languageColumn
	namesColumn
)

// columnNames has each field's own name first, and then its usual synonyms.
var columnNames = [][]string{
	idColumn: {"id", "entity id", "target id"},
	nameColumn: {
		"name", "names", "entity", "entities", "entity name", "canonical name", "full name", "title", "titles", "label", "topic",
	},
	articleColumn:        {"article", "wikipedia", "wikipedia url", "wikipedia title", "wikipedia page", "wiki", "url", "link"},
	typeColumn:           {"type", "entity type", "kind"},
	aliasesColumn:        {"aliases", "alias", "aka", "also known as", "other names", "synonyms"},
	textColumn:           {"text", "profile", "description", "summary"},
	linksColumn:          {"links", "related"},
	citationsColumn:      {"citations", "references"},
	trainUntilColumn:     {"train_until"},
	sectionsColumn:       {"sections"},
	citationNeededColumn: {"citation_needed"},
	nicknamesColumn:      {"nicknames", "nickname"},
	peopleColumn:         {"key_people"},
	namesakesColumn:      {"namesakes"},
	excludeColumn:        {"exclude", "excludes", "excluded", "exclusions", "excluded words"},
	topicSetColumn:       {"topic_set_id"},
	languageColumn:       {"language", "lang"},
	namesColumn:          {"names_by_language"},
}

// tableColumns returns the header names that are accepted for each field. Own maps a field to a name that the user
// chose, which then replaces the usual ones.
func tableColumns(own map[string]string) ([]input.Column, error) {
	columns := make([]input.Column, len(columnNames))
	fields := make([]string, len(columnNames))
	for i, names := range columnNames {
		fields[i] = names[0]
		columns[i].Names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			return slices.ContainsFunc(slices.Collect(maps.Values(own)), func(taken string) bool {
				return input.FoldName(taken) == input.FoldName(name)
			})
		})
	}
	for _, field := range slices.Sorted(maps.Keys(own)) {
		i := slices.Index(fields, strings.ToLower(field))
		if i < 0 {
			return nil, fmt.Errorf("%q is not a field of an entity: use one of %s", field, strings.Join(fields, ", "))
		}
		columns[i] = input.Column{Names: []string{own[field]}, Required: true}
	}
	return columns, nil
}

// hasEntityHeader reports whether a file starts like a table rather than a list of titles. It allows for titles that
// look like a header: "Wikipedia", or "Title" below the first line.
func hasEntityHeader(head []byte, columns []input.Column) bool {
	table, err := input.NewTable(bytes.NewReader(head), input.TableOptions{Columns: columns})
	if err != nil {
		return input.HasHeader(head, columns) // reading will say what is wrong
	}
	header := table.Header()
	first, _, _ := bytes.Cut(bytes.TrimSpace(head), []byte("\n"))
	isFirst := input.HasHeader(first, columns) && !bytes.HasPrefix(first, []byte("#"))
	switch name := input.FoldName(header[0]); {
	case len(header) > 1:
		return (identifies(table) || isFirst) && !isTitleWithCommas(head, table, len(columns))
	case isFirst:
		return identifies(table) && name != "wikipedia" && name != "wiki"
	default:
		return !strings.HasPrefix(header[0], "#") && (name == "name" || name == "entity") && !followsTitles(head, header[0])
	}
}

// isTitleWithCommas reports whether a supposed header is a title such as "Name, Rank and Serial Number": it is
// punctuated as prose, names one known column, and the other lines are mostly not rows of its width.
func isTitleWithCommas(head []byte, table *input.Table, columns int) bool {
	header, known := table.Header(), 0
	for column := range columns {
		if table.Has(column) {
			known++
		}
	}
	for _, separator := range []string{", ", "; "} {
		if known > 1 || !bytes.Contains(head, []byte(strings.Join(header, separator))) {
			continue
		}
		lines, rows := 0, 0
		for line := range bytes.Lines(head) {
			if len(bytes.TrimSpace(line)) > 0 && line[0] != '#' {
				lines++
			}
			if bytes.Count(line, []byte(separator[:1])) >= len(header)-1 {
				rows++
			}
		}
		return rows < 2 || 3*rows < 2*lines
	}
	return false
}

// followsTitles reports whether a line stands directly below two or more others. It is then a title in a list, and
// not a header below a caption.
func followsTitles(head []byte, text string) bool {
	above := 0
	for line := range bytes.Lines(head) {
		switch line = bytes.Trim(line, "\" \t\r\n,;"); {
		case string(line) == text:
			return above > 1
		case len(line) == 0 || line[0] == '#':
			above = 0
		default:
			above++
		}
	}
	return false
}

// identifies reports whether a table has a column that can identify an entity.
func identifies(table *input.Table) bool {
	return table.Has(idColumn) || table.Has(nameColumn) || table.Has(articleColumn)
}

func (l *loader) readTable(ctx context.Context, file *entityFile) error {
	table, err := input.NewTable(file, input.TableOptions{
		File: file.path, Columns: l.columns, OnProblem: l.OnProblem, MaxRowBytes: maxRecord, EncodingOption: encodingOption,
	})
	if err != nil {
		return err
	}
	if !identifies(table) {
		return file.wrap(input.OptionErrorf(columnsOption, "name=Company", `the header has no "name" or "id" column`))
	}
	for ctx.Err() == nil {
		cells, err := table.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		entity, problem := l.entity(rowRecord(cells))
		if err := l.add(file, table.Line(), entity, problem); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func rowRecord(cells []string) record {
	namesakes, _ := json.Marshal(cells[namesakesColumn]) // a string always can be
	return record{
		Nicknames: listInCell(cells[nicknamesColumn]), People: listInCell(cells[peopleColumn]),
		Namesakes: namesakes, Exclude: listInCell(cells[excludeColumn]), TopicSet: cells[topicSetColumn],
		Language: cells[languageColumn], Names: []byte(cells[namesColumn]),
		ID: idText(cells[idColumn]), Name: cells[nameColumn], Article: cells[articleColumn], Type: cells[typeColumn],
		Aliases: listInCell(cells[aliasesColumn]), Text: cells[textColumn], Links: listInCell(cells[linksColumn]),
		Citations: textList{values: splitURLs(cells[citationsColumn])}, TrainUntil: cells[trainUntilColumn],
		Sections: []byte(cells[sectionsColumn]), CitationNeeded: splitSentences(cells[citationNeededColumn]),
	}
}

// splitCell reads a list from a table's cell: a JSON array, or values between bars, semicolons or line ends. It does
// not split at commas, because names contain them.
func splitCell(cell string) []string {
	var values []string
	if json.Unmarshal([]byte(cell), &values) == nil {
		return values
	}
	return strings.FieldsFunc(cell, func(r rune) bool { return r == '|' || r == ';' || r == '\n' })
}

// splitURLs reads a list of URLs from a table's cell. Unlike splitCell, it does not split at a semicolon inside a URL.
func splitURLs(cell string) []string {
	if strings.HasPrefix(cell, "[") {
		return splitCell(cell)
	}
	return strings.Fields(urlSeparators.Replace(cell))
}

var urlSeparators = strings.NewReplacer("|", " ", "; ", " ", ", ", " ", ";http", " http", ",http", " http")
