package entities

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/citestream/citestream/internal/input"
)

// Format is a kind of entity file. The zero value is recognised from the content.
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

const encodingFlag = "--entities-encoding"

var errEncoding = errors.New("the text is not UTF-8; save it as UTF-8, or name its encoding, as in " + encodingFlag + " windows-1252")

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
		return "", fmt.Errorf("the file is not text: save a workbook as CSV, and name the encoding of UTF-16 with %s utf-16le", encodingFlag)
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
		return "", errors.New(`a table needs a header with a "name" or an "id" column: add one, or name the column as in ` +
			`--entities-column name=Company; if each line is one title, say --entities-format list`)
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
