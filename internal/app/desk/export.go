package desk

import (
	"archive/zip"
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/app/job"
	"github.com/citestream/citestream/trec"
)

// WriteJudgments writes the judgments in the TREC layout of 2013.
func (d *Desk) WriteJudgments(ctx context.Context, w io.Writer) error {
	rows, err := d.Store.Judged(ctx)
	if err != nil {
		return err
	}
	return writeJudgments(w, rows)
}

func writeJudgments(w io.Writer, rows []store.Row) error {
	writer, err := trec.NewRunWriter(w, trec.Header{TeamID: "citestream", SystemID: "curator", RunType: "manual"}, trec.Layout2013)
	for i := 0; i < len(rows) && err == nil; i++ {
		entity := notAFormula(rows[i].Entity)
		err = writer.Write(trec.Row{StreamID: rows[i].StreamID, Entity: entity, Confidence: trec.MaxConfidence, Level: *rows[i].Level})
	}
	return err
}

// formulaStart matches what makes a spreadsheet run a cell. It also runs one that is in quotation marks.
var formulaStart = regexp.MustCompile(`^["\s]*[=+@-]`)

// notAFormula percent-encodes the start of an id that a spreadsheet would run. That is another spelling of the same id, which
// the usual apostrophe would not be.
func notAFormula(id string) string {
	if formulaStart.MatchString(id) {
		return fmt.Sprintf("%%%02X%s", id[0], id[1:])
	}
	return id
}

// WriteTraining writes the training archive, whose commands read the documents that inputs names.
// If writeDocuments is set, it writes that file into the archive.
func (d *Desk) WriteTraining(ctx context.Context, w io.Writer, inputs job.Inputs, writeDocuments func(io.Writer) error) error {
	rows, err := d.Store.Judged(ctx)
	if err != nil {
		return err
	}
	if len(rows) == 0 {
		return Refusef("there are no judgments to export yet")
	}
	list := d.Roster().judgedIn(rows)
	archive := zip.NewWriter(w)
	add := func(name string, write func(io.Writer) error) {
		var file io.Writer
		if err == nil {
			file, err = archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Now()})
		}
		if err == nil {
			err = write(file)
		}
	}
	add("judgments.tsv", func(w io.Writer) error { return writeJudgments(w, rows) })
	add("entities.jsonl", func(w io.Writer) error { return entities.WriteJSONLines(w, list) })
	if writeDocuments != nil {
		add(inputs.Docs[0], writeDocuments)
	}
	if len(inputs.Docs) == 0 {
		inputs.Docs = []string{unknownDocuments}
	}
	readme := "To correct the models with these judgments:\n\n"
	for _, scenario := range filter.Scenarios() {
		start := []string{"--refine"}
		if d.CanLearn() && !isBuiltin(d.Learner.Base[scenario]) {
			start = []string{"--base", "base-" + string(scenario) + ".model"}
			add(start[1], d.Learner.Base[scenario].Encode)
		}
		readme += trainingCommand(inputs, rows[len(rows)-1].Time.AddDate(0, 0, 1), scenario, start) + "\n"
	}
	if slices.Contains(inputs.Docs, unknownDocuments) {
		readme += "\n" + unknownDocuments + " stands for the documents that the stream was read from.\n"
	}
	add("README.txt", func(w io.Writer) error {
		_, err := io.WriteString(w, readme)
		return err
	})
	if err != nil {
		return err
	}
	return archive.Close()
}

// unknownDocuments is the placeholder in an exported command when the desk does not know where the documents are.
const unknownDocuments = "DOCS"

func isBuiltin(model *filter.Model) bool {
	builtin, err := filter.Builtin(model.Info().Scenario)
	return err == nil && builtin.Info().ID == model.Info().ID
}

// plainWord matches an argument that needs no quotes in a POSIX shell.
var plainWord = regexp.MustCompile(`^[\w./:=+-]+$`)

func trainingCommand(inputs job.Inputs, until time.Time, scenario filter.Scenario, start []string) string {
	words := []string{"trainer", "fit"}
	for _, path := range inputs.Docs {
		words = append(words, "--docs", path)
	}
	words = slices.Concat(words, inputs.Flags, []string{
		"--entities", "entities.jsonl", "--judgments", "judgments.tsv", "--train-until", until.Format(time.DateOnly),
		"--scenario", string(scenario),
	}, start, []string{"--out", "corrected-" + string(scenario) + ".model"})
	for i, word := range words {
		if !plainWord.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// WriteEarlier writes the judgments from earlier runs, in the same layout as WriteJudgments.
func WriteEarlier(w io.Writer, list []store.Shelved) error {
	var rows []store.Row
	for _, e := range list {
		if e.Level != nil {
			rows = append(rows, store.Row{StreamID: e.StreamID, Entity: e.Entity, Verdict: e.Verdict})
		}
	}
	return writeJudgments(w, rows)
}
