package trec

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Ranked is one document in an entity's ranking.
type Ranked struct {
	StreamID string
	// Score is the highest of the document's rows.
	Score float64

	rows []int // indexes into the run's rows, by descending score and level
}

// Ranking is an entity's documents in trec_eval's order.
type Ranking struct {
	// Entity is the id as the entity's first row spells it.
	Entity    string
	Documents []Ranked
}

// Rankings returns a ranking for each entity, in the order of their keys. As in
// trec_eval, scores are compared in single precision, and of documents with
// equal scores the greater id comes first. The rows' levels play no part.
func (r *Run) Rankings() []Ranking {
	keys, byKey := keyCache{}, map[string][]int{}
	for i, row := range r.Rows {
		key := keys.of(row.Entity)
		byKey[key] = append(byKey[key], i)
	}
	var rankings []Ranking
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		rankings = append(rankings, r.rank(byKey[key]))
	}
	return rankings
}

// rank orders the rows with the given indexes, which must all belong to one entity.
func (r *Run) rank(rows []int) Ranking {
	ranking := Ranking{Entity: r.Rows[rows[0]].Entity}
	slices.SortFunc(rows, func(a, b int) int {
		if order := strings.Compare(r.Rows[b].StreamID, r.Rows[a].StreamID); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(r.score(b), r.score(a)), cmp.Compare(r.Rows[b].Level, r.Rows[a].Level))
	})
	for len(rows) > 0 {
		id, n := r.Rows[rows[0]].StreamID, 1
		for n < len(rows) && r.Rows[rows[n]].StreamID == id {
			n++
		}
		ranking.Documents = append(ranking.Documents, Ranked{id, r.score(rows[0]), rows[:n]})
		rows = rows[n:]
	}
	slices.SortFunc(ranking.Documents, func(a, b Ranked) int {
		if order := cmp.Compare(float32(b.Score), float32(a.Score)); order != 0 {
			return order
		}
		return strings.Compare(b.StreamID, a.StreamID)
	})
	return ranking
}

func (r *Run) score(row int) float64 {
	if len(r.Scores) == len(r.Rows) {
		return r.Scores[row]
	}
	return float64(r.Rows[row].Confidence)
}

// keyCache remembers the Key of each id, because ids repeat and Key is slow.
type keyCache map[string]string

func (c keyCache) of(id string) string {
	key, ok := c[id]
	if !ok {
		key = Key(id)
		c[id] = key
	}
	return key
}

// WriteStandardRun writes a run in the six columns that trec_eval reads, with
// one line for each pair of entity and document. Reading it back gives the same
// cutoff sweep in every scenario: a claimed level below central goes into the
// tag, as in "system;level=1".
func WriteStandardRun(w io.Writer, run *Run) error {
	out := bufio.NewWriter(w)
	system := strings.ReplaceAll(column(run.Header.withDefaults().SystemID), levelMark, "_")
	for _, ranking := range run.Rankings() {
		entity := firstColumn(ranking.Entity)
		for i, doc := range ranking.Documents {
			score := strconv.FormatFloat(doc.Score, 'g', -1, 64)
			fmt.Fprintf(out, "%s Q0 %s %d %s %s%s\n", entity, doc.StreamID, i+1, score, system, run.levelMarks(doc))
		}
	}
	return out.Flush()
}

// levelMarks returns the ";level=" suffixes of a document's tag. They encode its highest-scoring
// row, and each row that claims a higher level than all rows above it. No other row can affect an evaluation.
func (r *Run) levelMarks(doc Ranked) string {
	best := r.Rows[doc.rows[0]]
	// A confidence of 0 is marked too. Otherwise a reader would see a score outside 1 to 1000 and rescale the run.
	if best.Level == Central && best.Confidence > 0 {
		return ""
	}
	marks, level := levelMark+strconv.Itoa(int(best.Level)), best.Level
	for _, i := range doc.rows[1:] {
		if row := r.Rows[i]; row.Level > level {
			marks += fmt.Sprintf("%s%d:%d", levelMark, row.Level, row.Confidence)
			level = row.Level
		}
	}
	return marks
}

// firstColumn escapes a leading #, which would make the row a comment. The id's Key stays the same.
func firstColumn(id string) string {
	id = column(id)
	if rest, isComment := strings.CutPrefix(id, "#"); isComment {
		return "%23" + rest
	}
	return id
}

// WriteQrels writes judgments in the four columns that trec_eval reads, by
// entity and document. It allows a pair only one line, so a pair that was
// judged several times gets its lowest grade or, with anyUp, its highest.
func WriteQrels(w io.Writer, judgments []Judgment, anyUp bool) error {
	type pair struct{ key, document string }
	keys, spelling, grades := keyCache{}, map[string]string{}, map[pair]int{}
	for _, j := range judgments {
		p := pair{keys.of(j.Entity), j.StreamID}
		spelling[p.key] = cmp.Or(spelling[p.key], j.Entity)
		if old, seen := grades[p]; !seen || anyUp == (j.Grade() > old) {
			grades[p] = j.Grade()
		}
	}
	out := bufio.NewWriter(w)
	byEntity := func(a, b pair) int {
		return cmp.Or(strings.Compare(a.key, b.key), strings.Compare(a.document, b.document))
	}
	for _, p := range slices.SortedFunc(maps.Keys(grades), byEntity) {
		fmt.Fprintf(out, "%s 0 %s %d\n", firstColumn(spelling[p.key]), column(p.document), grades[p])
	}
	return out.Flush()
}

// WriteRun writes a run in the eleven columns of 2013. Unlike a [RunWriter], it
// keeps repeated pairs and a confidence of 0, so that the sweep stays the same.
func WriteRun(w io.Writer, run *Run) error {
	header := run.Header
	if run.Scaling != nil {
		header.Extra = map[string]any{"score_scaling": run.Scaling}
		maps.Copy(header.Extra, run.Header.Extra)
	}
	out := bufio.NewWriter(w)
	writer, err := NewRunWriter(out, header, Layout2013)
	if err != nil {
		return err
	}
	for _, row := range run.Rows {
		if err := writer.writeLine(row, ""); err != nil {
			return err
		}
	}
	return out.Flush()
}

// WriteJudgments writes judgments in the layout of 2013, with the text's length
// where they have it. They must name their documents by stream id.
func WriteJudgments(w io.Writer, judgments []Judgment) error {
	out := bufio.NewWriter(w)
	writer, err := NewRunWriter(out, Header{SystemID: "judgments", RunType: "manual"}, Layout2013)
	if err != nil {
		return err
	}
	for _, j := range judgments {
		length := ""
		if j.HasTextLength {
			length = "\t" + strconv.Itoa(j.TextLength)
		}
		if err := writer.writeLine(Row{j.StreamID, j.Entity, MaxConfidence, j.Level}, length); err != nil {
			return err
		}
	}
	return out.Flush()
}

// Recognise tells from the start of a file's text what it can hold. The eleven columns of 2013 can be either.
func Recognise(head []byte) (run, judgments bool) {
	const columns2012 = 7
	var splitter rowReader
	for line := range strings.Lines(string(head)) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		columns := splitter.split(line)
		_, judgmentErr := parseJudgment(columns)
		isRunRow := isStandardRunRow(columns) || new(runParser).row(columns) == nil
		switch {
		case judgmentErr == nil && (!isRunRow || len(columns) == columns2012 || len(columns) == columnsWithLength):
			return false, true
		case judgmentErr == nil && !isEarlyRunRow(columns):
			return true, true
		case isRunRow:
			return true, false
		}
	}
	if hasTableHeader(head) {
		return false, true
	}
	return true, true
}
