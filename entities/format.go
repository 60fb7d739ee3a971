package entities

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/citestream/citestream/internal/plumbing/input"
)

// Format is a kind of entity file. The zero value means that the format is detected from the content.
type Format string

// The formats, which docs/entities.md describes.
const (
	JSONLines Format = "jsonl"
	JSON      Format = "json" // an array of objects, or objects over several lines
	Topics    Format = "topics"
	List      Format = "list"
	CSV       Format = "csv" // with any separator
	MediaWiki Format = "mediawiki"
)

func (f Format) validate() error {
	if known := []Format{"", JSONLines, JSON, Topics, List, CSV, MediaWiki}; !slices.Contains(known, f) {
		return fmt.Errorf("%q is not a format of entities: use one of %s", f, strings.Trim(fmt.Sprint(known), "[ ]"))
	}
	return nil
}

// OptionError is an error that another value of one of the Options would avoid.
type OptionError = input.OptionError

const (
	encodingOption = "entities.Options.Encoding"
	columnsOption  = "entities.Options.Columns"
)

var errEncoding = input.OptionErrorf(encodingOption, "windows-1252", "the text is not UTF-8")

var (
	topicsKey    = regexp.MustCompile(`"(?:topic_names|targets)"\s*:\s*\[`)
	jsonLine     = regexp.MustCompile(`(?m)^\{\s*".*\}\s*$`)
	spreadObject = regexp.MustCompile(`^\{(?:.*[,\[{])?\s*\n\s*["}]`)
	loneBracket  = regexp.MustCompile(`(?m)^[{\[]\s*$`)
	thousands    = regexp.MustCompile(`\d,\d{3}\b`)
	jsonArray    = regexp.MustCompile(`^\[\s*[{"\]]`)
	tableName    = regexp.MustCompile(`(?i)\.[ct]sv(?:\.\w+)?$`)
	secondCell   = regexp.MustCompile(`(?m)^(?:"[^"\n]*"|[^"#\n][^"\n]*?)(?:[,;\t][^\s_,;]|\t *\S)`)
)

// formatOf returns the format that the options name, or else detects it from the start of the file.
func (l *loader) formatOf(file *entityFile) (Format, error) {
	head, err := file.Peek(input.HeadBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return "", err
	}
	if l.Format != "" {
		return l.Format, nil
	}
	text := bytes.TrimSpace(head)
	switch {
	case bytes.IndexByte(head, 0) >= 0:
		return "", input.OptionErrorf(encodingOption, "utf-16le", "the file is UTF-16 or not text; a workbook must be saved as CSV")
	case bytes.HasPrefix(text, []byte("<")):
		return MediaWiki, nil
	case jsonArray.Match(text):
		return JSON, nil
	case bytes.HasPrefix(text, []byte("{")):
		return l.objectFormat(text), nil
	case hasEntityHeader(head, l.columns):
		return CSV, nil
	case loneBracket.Match(text):
		return "", errors.New("the file has JSON below lines that are not JSON; remove those")
	case jsonLine.Match(text):
		return JSONLines, nil
	case len(l.Columns) > 0 && tableName.MatchString(file.path), looksTabular(text):
		return "", input.OptionErrorf("entities.Options.Format", string(List), `a table needs a header with a "name" or an "id" column`)
	}
	return List, nil
}

// objectFormat tells apart the formats that start with a brace.
func (l *loader) objectFormat(text []byte) Format {
	first, _, _ := bytes.Cut(text, []byte("\n"))
	_, notEntity := l.parseJSON(first)
	switch {
	case notEntity != nil && topicsKey.Match(text):
		return Topics
	case spreadObject.Match(text):
		return JSON
	}
	return JSONLines
}

// looksTabular reports whether most lines have a second cell. A comma in a
// title, as in "Fargo, North Dakota", has a space or an underscore after it.
func looksTabular(text []byte) bool {
	lines := 0
	for line := range bytes.Lines(text) {
		if len(bytes.TrimSpace(line)) > 0 {
			lines++
		}
	}
	return 2*len(secondCell.FindAllIndex(thousands.ReplaceAll(text, nil), -1)) > lines
}
