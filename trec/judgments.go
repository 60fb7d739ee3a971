package trec

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/citestream/citestream/internal/plumbing/input"
)

// Judgment is one assessor's level for a document and an entity. A pair may
// have several.
type Judgment struct {
	// StreamID may instead hold the user's own id for the document; see [Resolver].
	StreamID string
	// Entity is the id as it was given; compare ids by their [Key].
	Entity string
	Level  Level
	// TextLength is the length of the document's clean text, if HasTextLength.
	TextLength    int
	HasTextLength bool
	// AboveCentral is how far a grade in qrels exceeds 2. Its Level is Central.
	AboveCentral int
}

// Grade is the judgment's number in qrels, which is its gain in nDCG if it is positive.
func (j Judgment) Grade() int { return int(j.Level) + j.AboveCentral }

// JudgmentReader reads judgments in a KBA layout, as trec_eval's qrels, or as
// CSV or TSV with a header that names the columns document, entity and level.
type JudgmentReader struct {
	// Encoding is a name such as "windows-1252". Empty means UTF-8, or the
	// UTF-16 that a byte order mark announces.
	Encoding  string
	OnProblem func(*Problem) error
}

// Read reads files, and the files in folders. They may be compressed; "-" is
// standard input. A file without any judgment is an error.
func (r JudgmentReader) Read(paths []string) ([]Judgment, error) {
	files, err := input.Files(paths)
	if err != nil {
		return nil, err
	}
	var all []Judgment
	for _, path := range files {
		file, err := input.Open(path)
		if err != nil {
			return nil, err
		}
		judgments, err := r.Decode(file, path)
		file.Close()
		if err != nil {
			return nil, err
		}
		all = append(all, judgments...)
	}
	return all, nil
}

// Decode reads one file's content. Messages refer to it by name.
func (r JudgmentReader) Decode(content io.Reader, name string) ([]Judgment, error) {
	encoding := input.Encoding(r.Encoding)
	if err := encoding.Validate(); err != nil {
		return nil, err
	}
	text := bufio.NewReaderSize(encoding.Text(content), input.HeadBytes)
	head, err := text.Peek(input.HeadBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, damaged(name, err)
	}
	read := r.readTable
	_, canBeJudgments := Recognise(head)
	switch {
	case hasTableHeader(head):
	case hasTRECRow(head):
		read = r.readRows
	case !canBeJudgments:
		return nil, fmt.Errorf("%s has the columns of a run, not of judgments", input.Name(name))
	}
	judgments, err := read(text, name)
	switch {
	case errors.Is(err, input.ErrNoHeader):
		return nil, fmt.Errorf("%w (nor is it a TREC file of judgments, whose rows have %s, or %s)", err, qrelsColumns, judgmentColumns)
	case err == nil && len(judgments) == 0:
		return nil, fmt.Errorf("%s has no usable judgment: each row needs a document, an entity and a level", input.Name(name))
	}
	return judgments, err
}

func hasTableHeader(head []byte) bool { return input.HasHeader(head, tableColumns) }

// hasTRECRow reports whether head has a row in a TREC layout. That distinguishes a TREC file from a table without a header.
func hasTRECRow(head []byte) bool {
	var splitter rowReader
	for line := range strings.Lines(string(head)) {
		if _, err := parseJudgment(splitter.split(strings.TrimSpace(line))); err == nil {
			return true
		}
	}
	return false
}

func (r JudgmentReader) readRows(text io.Reader, name string) (judgments []Judgment, err error) {
	reader := rowReader{name: name, reason: malformedJudgment, bad: r.OnProblem, row: func(columns []string) error {
		judgment, err := parseJudgment(columns)
		if err == nil {
			judgments = append(judgments, judgment)
		}
		return err
	}}
	err = reader.read(text)
	return judgments, err
}

var tableColumns = []input.Column{
	{Required: true, Names: []string{
		"document", "stream_id", "document_id", "doc_id", "doc", "docno", "article_id", "id", "article", "url", "link",
	}},
	{Required: true, Names: []string{"entity", "entity_id", "target_id", "target", "topic", "entity_name", "name", "query_id", "qid"}},
	{Required: true, Names: []string{"level", "relevance", "rating", "judgment", "judgement", "label", "grade"}},
}

func (r JudgmentReader) readTable(text io.Reader, name string) (judgments []Judgment, err error) {
	table, err := input.NewTable(text, input.TableOptions{
		File: name, Columns: tableColumns, OnProblem: r.OnProblem, MaxRowBytes: maxLine, EncodingOption: "trec.JudgmentReader.Encoding",
	})
	if err != nil {
		return nil, err
	}
	for {
		cells, err := table.Next()
		if errors.Is(err, io.EOF) {
			return judgments, nil
		}
		if err != nil {
			return nil, err
		}
		judgment, err := newJudgment(cells[0], cells[1], cells[2])
		if err == nil {
			judgments = append(judgments, judgment)
		} else if err := input.Handler(r.OnProblem).Report(name, table.Line(), malformedJudgment, err); err != nil {
			return nil, err
		}
	}
}

const (
	malformedJudgment = "malformed judgment"
	judgmentColumns   = "team, assessor, stream id, entity, confidence and level"
)

// columnsWithLength is the number of columns in a judgment that ends with the length of the document's text.
const columnsWithLength = 12

func parseJudgment(columns []string) (Judgment, error) {
	switch {
	case isQrelsRow(columns):
		return parseQrel(columns)
	case isStandardRunRow(columns) && strings.EqualFold(columns[1], "Q0"):
		return Judgment{}, errors.New("it is a row of a run")
	case len(columns) == 4:
		return Judgment{}, fmt.Errorf("it has 4 columns, but the second is %.40q, where qrels have 0", columns[1])
	case len(columns) < 6:
		return Judgment{}, fmt.Errorf("it has %d columns, and needs %s, or %s", len(columns), qrelsColumns, judgmentColumns)
	}
	j, err := newJudgment(columns[2], columns[3], columns[5])
	if err == nil && len(columns) == columnsWithLength {
		length := columns[columnsWithLength-1]
		j.HasTextLength = true
		j.TextLength, err = strconv.Atoi(length)
		if err != nil {
			err = fmt.Errorf("%.40q in column %d is not the length of a text", length, columnsWithLength)
		}
	}
	return j, err
}

func newJudgment(document, entity, level string) (j Judgment, err error) {
	switch {
	case document == "":
		return j, errors.New("it names no document")
	case entity == "":
		return j, errors.New("it names no entity")
	}
	j.StreamID, _ = cleanStreamID(document)
	j.Entity = entity
	j.Level, err = ParseLevel(level)
	return j, err
}
