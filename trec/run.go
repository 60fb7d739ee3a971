package trec

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/citestream/citestream/internal/plumbing/input"
)

// MaxConfidence is the top of the confidence scale.
const MaxConfidence = 1000

// Row is a system's claim that a document is worth citing for an entity.
type Row struct {
	StreamID string
	// Entity is the id as it was given; compare ids by their [Key].
	Entity string
	// Confidence is from 0 to [MaxConfidence].
	Confidence int
	// Level is the level claimed. The 2012 layouts have none; their rows are
	// read as Central, which counts in every scenario.
	Level Level
}

// Run is the content of a run file.
type Run struct {
	// Header has at least the team and the system, if the run has a row.
	Header Header
	Rows   []Row
	// Scores has each row's own score, if the run is in trec_eval's layout. They
	// order the rows more finely than the confidences do.
	Scores []float64
	// Scaling is set if those scores were not all from 1 to 1000.
	Scaling *Scaling
}

// ReadRun reads a run file of any KBA layout or trec_eval's. It may be
// compressed; "-" is standard input. A run without rows is valid.
//
// bad is called for each row that cannot be used, which is skipped if it returns nil. A nil bad stops at the first.
func ReadRun(path string, bad func(*Problem) error) (*Run, error) {
	file, err := input.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return DecodeRun(file, path, bad)
}

// DecodeRun reads the text of a run file. Messages refer to it by name.
func DecodeRun(r io.Reader, name string, bad func(*Problem) error) (*Run, error) {
	var p runParser
	reader := rowReader{name: name, reason: "malformed run row", comment: p.comment, row: p.row}
	var first error
	reader.bad = func(problem *Problem) error {
		first = cmp.Or(first, problem.Err)
		return input.Handler(bad).Report(problem.File, problem.Line, problem.Reason, problem.Err)
	}
	if err := reader.read(input.Text(r)); err != nil {
		return nil, err
	}
	if len(p.run.Rows) == 0 && first != nil {
		return nil, fmt.Errorf("%s is not a run file, as no line is usable. Of the first: %w", input.Name(name), first)
	}
	p.setConfidences()
	return &p.run, nil
}

const runColumns = "team, system, stream id, entity and confidence"

type runParser struct {
	run       Run
	commented bool
	hasLevels bool
	// needsScaling is set once a score cannot be used as a confidence as it stands.
	needsScaling bool
}

func (p *runParser) comment(text string) {
	if !p.commented && len(p.run.Rows) == 0 {
		_ = json.Unmarshal([]byte(text), &p.run.Header) // a line that is not JSON is an ordinary comment
	}
	p.commented = true
}

func (p *runParser) row(columns []string) error {
	switch isStandard := isStandardRunRow(columns); {
	case isQrelsRow(columns) && len(p.run.Rows) == 0:
		return errors.New("it has the four columns of qrels, which are judgments")
	case len(columns) < 5:
		return fmt.Errorf("it has %d columns, and needs %s, or %s", len(columns), runColumns, standardRunColumns)
	case len(p.run.Rows) > 0 && isStandard != (p.run.Scores != nil):
		return errMixedLayouts
	case isStandard:
		return p.standardRow(columns)
	}
	rest := columns[2:]
	if isEarlyRunRow(columns) {
		rest = rest[1:]
	}
	id, ok := cleanStreamID(rest[0])
	if !ok {
		return notStreamID(id)
	}
	if rest[1] == "" {
		return errNoEntity
	}
	confidence, ok := parseNumber(rest[2])
	inRange := confidence >= 0 && confidence < MaxConfidence+1
	if !ok || !inRange {
		return fmt.Errorf("%.40q is not a confidence from 0 to %d", rest[2], MaxConfidence)
	}
	row := Row{StreamID: id, Entity: rest[1], Confidence: int(confidence), Level: Central}
	if len(rest) > 3 {
		var err error
		row.Level, err = ParseLevel(rest[3])
		if err != nil {
			return err
		}
		p.hasLevels = true
	} else if p.hasLevels {
		return errors.New("it has no level, unlike the rows before it; is the file cut short?")
	}
	if header := &p.run.Header; header.TeamID == "" && header.SystemID == "" {
		header.TeamID, header.SystemID = columns[0], columns[1]
	}
	p.run.Rows = append(p.run.Rows, row)
	return nil
}

// isEarlyRunRow recognises the layout of early 2012, which has the date and hour before the stream id.
func isEarlyRunRow(columns []string) bool {
	if len(columns) != 6 {
		return false
	}
	_, err := time.Parse(dateHour, columns[2])
	return err == nil
}

var errNoEntity = errors.New("the entity's column is empty")

func notStreamID(id string) error {
	return fmt.Errorf("%.60q is not a stream id, which is <epoch seconds>-<32 hex digits>", id)
}
