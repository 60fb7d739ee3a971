package table

// A model file is one JSON object, a modelFile. Its "scaler" and "function" are
// the binary forms of psvm.Scaler and psvm.Model, in base64. Version 2 ends with a checksum.

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/citestream/citestream/internal/plumbing/checksum"
	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/psvm"
)

// Model labels the rows of tables.
type Model struct {
	Classes Classes `json:"classes"`
	// Columns and Label are those of the training table.
	Columns []string    `json:"columns,omitempty"`
	Label   string      `json:"label,omitempty"`
	Params  psvm.Params `json:"params"`

	scaler   *psvm.Scaler // nil for rows that stay as they are
	function *psvm.Model
}

var errUnfitted = errors.New("the model has not been fitted: take one from Training.Fit or ReadModel")

// Fit trains a model. A nil learner is psvm.Fit.
func (tr *Training) Fit(ctx context.Context, learner psvm.Learner, params psvm.Params, scaling psvm.Scaling) (*Model, psvm.Report, error) {
	if learner == nil {
		learner = psvm.Fit
	}
	m, data := &Model{Classes: tr.Classes, Columns: tr.table.Columns, Label: tr.table.Label}, tr.Data
	var (
		report psvm.Report
		err    error
	)
	m.Params, err = tr.complete(params).Complete(len(data.X[0]))
	if err != nil {
		return nil, report, err
	}
	if scaling != psvm.Unscaled {
		m.scaler, err = psvm.FitScaler(data.X, scaling)
		if err != nil {
			return nil, report, err
		}
		data.X = m.scaler.Rows(data.X)
	}
	m.function, report, err = learner(ctx, data, m.Params)
	if err != nil {
		return nil, report, err
	}
	return m, report, nil
}

// Tune runs the search, with the table's default γ, levels and groups.
func (tr *Training) Tune(ctx context.Context, search psvm.Search) (*psvm.Tuning, error) {
	rows := map[bool]int{}
	for _, row := range tr.Data.Rows(psvm.Labelled) {
		rows[tr.Data.Y[row]]++
	}
	if min(rows[true], rows[false]) < 2 {
		return nil, fmt.Errorf("cross-validation needs two rows of each class, but %q has %d and %q has %d",
			tr.Classes.Positive, rows[true], tr.Classes.Negative, rows[false])
	}
	if unit := tr.Gamma(); len(search.Gamma) == 0 {
		search.Gamma = []float64{unit / 16, unit / 4, unit, unit * 4}
	}
	search.Pairs = slices.Clone(search.Pairs)
	for k, setting := range search.Pairs {
		search.Pairs[k].Sampling = tr.sampling(setting.Sampling)
	}
	return psvm.Tune(ctx, tr.Data, search)
}

// OnlyClass reports whether a model from Fit gives all labelled and unlabelled
// rows one label, which it returns. It stops early at a model that does not.
func (tr *Training) OnlyClass(m *Model) (label string, only bool) {
	const rowsAtOnce = 64
	rows := slices.Concat(tr.Data.Rows(psvm.Labelled), tr.Data.Rows(psvm.Unlabelled))
	for part := range slices.Chunk(rows, rowsAtOnce) {
		x := make([][]float64, len(part))
		for i, row := range part {
			x[i] = tr.Data.X[row]
		}
		if m.scaler != nil {
			x = m.scaler.Rows(x)
		}
		for _, decision := range m.function.Decisions(x) {
			if label != "" && label != m.Classes.Label(decision) {
				return "", false
			}
			label = m.Classes.Label(decision)
		}
	}
	return label, true
}

// Vectors returns the number of support vectors.
func (m *Model) Vectors() int { return m.function.Vectors() }

// Bias returns b, which is minus LIBSVM's rho.
func (m *Model) Bias() float64 { return m.function.Bias() }

// Prediction is a model's answer for a table.
type Prediction struct {
	// Decisions holds each row's decision value; see [Classes.Label].
	Decisions []float64
	// Labelled counts the rows that have a label, and Correct those of them
	// that the model agrees with.
	Labelled, Correct int
	// Foreign counts the labelled rows whose label is of neither class.
	Foreign int
}

// Predict scores a table, which was read with the model's Columns and Label.
func (m *Model) Predict(t *Table) (Prediction, error) {
	var p Prediction
	if m.function == nil {
		return p, errUnfitted
	}
	if !slices.Equal(t.Columns, m.Columns) && (t.Columns == nil || m.Columns == nil) {
		return p, fmt.Errorf("%s is not in the format, LIBSVM or CSV, that the model was trained on", t.name)
	} else if !slices.Equal(t.Columns, m.Columns) {
		return p, fmt.Errorf("%s has the features %q, and the model %q", t.name, t.Columns, m.Columns)
	}
	const rowsAtOnce = 4096 // bounds the copies that widening and scaling make
	for x := range slices.Chunk(t.X, rowsAtOnce) {
		x = fitWidth(x, m.function.Features())
		if m.scaler != nil {
			x = m.scaler.Rows(x)
		}
		p.Decisions = append(p.Decisions, m.function.Decisions(x)...)
	}
	for row, decision := range p.Decisions {
		if math.IsNaN(decision) {
			return p, t.errorAt(row, errors.New("the row's values are too large for the model"))
		}
		if !t.hasLabel(row, m.Classes) {
			continue
		}
		// Files to be predicted often carry a dummy label, which counts as wrong.
		p.Labelled++
		if positive, err := t.classOf(row, m.Classes); err != nil {
			p.Foreign++
		} else if positive == (decision > 0) {
			p.Correct++
		}
	}
	return p, nil
}

const (
	modelFormat  = "citestream table model"
	modelVersion = 2
)

type modelHead struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

type modelFile struct {
	modelHead
	Model
	Scaler   []byte `json:"scaler,omitempty"`
	Function []byte `json:"function"`
}

// Write writes the model file.
func (m *Model) Write(w io.Writer) (err error) {
	if m.function == nil {
		return errUnfitted
	}
	file := modelFile{modelHead: modelHead{modelFormat, modelVersion}, Model: *m}
	if m.scaler != nil {
		file.Scaler, err = m.scaler.MarshalBinary()
		if err != nil {
			return err
		}
	}
	file.Function, err = m.function.MarshalBinary()
	if err != nil {
		return err
	}
	text, err := checksum.Marshal(file)
	if err != nil {
		return err
	}
	var indented bytes.Buffer
	if err := json.Indent(&indented, append(text, '\n'), "", " "); err != nil {
		return err
	}
	_, err = indented.WriteTo(w)
	return err
}

// ReadModel reads a model file.
func ReadModel(path string) (*Model, error) {
	file, err := input.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	m, err := decodeModel(input.Text(file))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", input.Name(path), err)
	}
	return m, nil
}

func decodeModel(r io.Reader) (*Model, error) {
	var (
		text json.RawMessage
		head modelHead
		file modelFile
	)
	switch err := json.NewDecoder(r).Decode(&text); {
	case errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF):
		return nil, errors.New("the model is cut short: copy or train it again")
	case err != nil || json.Unmarshal(text, &head) != nil || head.Format != modelFormat:
		return nil, errors.New("this is not a model from trainer table")
	case !checksum.Valid(text, head.Version == modelVersion):
		return nil, errors.New("the model is damaged, or was edited: copy or train it again")
	case head.Version > modelVersion:
		return nil, fmt.Errorf("the model has format version %d, and this program reads up to %d: use a newer program",
			head.Version, modelVersion)
	}
	if err := json.Unmarshal(text, &file); err != nil {
		return nil, fmt.Errorf("the model is damaged: %w", err)
	}
	m := &file.Model
	m.function = new(psvm.Model)
	if file.Scaler != nil {
		m.scaler = new(psvm.Scaler)
		if err := m.scaler.UnmarshalBinary(file.Scaler); err != nil {
			return nil, err
		}
	}
	if err := m.function.UnmarshalBinary(file.Function); err != nil {
		return nil, err
	}
	if m.Columns != nil && len(m.Columns) != m.function.Features() {
		return nil, errors.New("the model is damaged: its columns do not match its features")
	}
	return m, nil
}
