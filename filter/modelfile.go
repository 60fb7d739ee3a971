package filter

// A model file is two lines of JSON. The first is modelHeader, which people can read too, and the second
// holds the weights. The header's checksum is the first 8 bytes of the second line's SHA-256, in hex. The
// model's id is a hash of the checksum, the scenario and the cutoff, so that editing the cutoff changes the
// id.
//
// In version 1 the id itself is the checksum, and the weights have no identity
// model and no corrections. Version 3 adds the event features, the screen, the trust in a refinement, and the fallback.

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/citestream/citestream/features"
	"github.com/citestream/citestream/internal/plumbing/atomicfile"
	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/internal/plumbing/strictjson"
	"github.com/citestream/citestream/psvm"
	"github.com/citestream/citestream/trec"
)

const (
	modelFormat  = "citestream-model"
	modelVersion = 3
	// maxModelBytes limits a line of the file. It is a hundred times the size of a model trained on 7,000
	// judgments.
	maxModelBytes = 1 << 30
)

type modelHeader struct {
	Format   string `json:"format"`
	Version  int    `json:"version"`
	Checksum string `json:"checksum,omitempty"`
	Info
}

// Info says what a model is for and how it was made.
type Info struct {
	// ID differs between models that score differently.
	ID       string   `json:"id"`
	Scenario Scenario `json:"scenario"`
	// Cutoff is the confidence above which a document is recommended.
	Cutoff int `json:"cutoff"`
	// Portable models suit any stream and entity: they use no bursts and no per-entity weights, and multiply
	// their probability by identity. The built-in models are portable.
	Portable bool `json:"portable,omitempty"`
	// Vital means that the model recommends lasting developments, as the built-in Central model and its refinements do.
	Vital bool `json:"vital,omitempty"`
	// Refines is the id of the model that this one corrects.
	Refines string `json:"refines,omitempty"`
	// English means that the model is, or refines, a built-in model, which was trained on English text only.
	English  bool              `json:"english,omitempty"`
	Learner  Learner           `json:"learner"`
	Families []features.Family `json:"families"`
	// OwnFeatures names the values that the model reads from Facts.Own.
	OwnFeatures []string `json:"own_features,omitempty"`
	// TrainUntil is the end of the training period for entities that have no end of their own. OwnPeriods
	// means that some entities had their own.
	TrainUntil time.Time `json:"train_until,omitzero"`
	OwnPeriods bool      `json:"own_periods,omitempty"`
	Training   Training  `json:"training"`
	// Params are the chosen hyperparameters. Trials lists every setting that validation tried, with its
	// average precision; it is empty if there were too few judgments to validate.
	Params psvm.Params  `json:"params"`
	Solver psvm.Report  `json:"solver"`
	Trials []psvm.Trial `json:"trials,omitempty"`
}

// Encode writes the model file. Equal models give equal bytes.
func (m *Model) Encode(w io.Writer) error {
	weights, weightsErr := json.Marshal(&m.modelParts)
	fields := modelHeader{Format: modelFormat, Version: m.version, Info: m.Info()}
	if m.version > 1 {
		fields.Checksum = checksumOf(weights)
	}
	header, headerErr := json.Marshal(fields)
	if err := errors.Join(headerErr, weightsErr); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, "%s\n%s\n", header, weights)
	return err
}

// Save writes the model file, which appears whole or not at all.
func (m *Model) Save(path string) error { return atomicfile.Write(path, m.Encode) }

// LoadModel reads a model file, which may be compressed.
func LoadModel(path string) (*Model, error) {
	file, err := input.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	model, err := DecodeModel(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", input.Name(path), err)
	}
	return model, nil
}

// The errors of DecodeModel and LoadModel.
var (
	ErrNotModel     = errors.New("this is not a citestream model")
	ErrDamagedModel = errors.New("the model file is cut short or damaged: copy it again, or train it anew")
)

// DecodeModel reads what Encode wrote.
func DecodeModel(r io.Reader) (*Model, error) {
	const signature = `{"format":"` + modelFormat + `"`
	buffered := bufio.NewReader(r)
	if start, _ := buffered.Peek(len(signature)); string(start) != signature[:len(start)] {
		return nil, ErrNotModel
	}
	lines := input.NewLines(buffered, maxModelBytes)
	line, err := lines.Next()
	headerLine := slices.Clone(line)
	var header modelHeader
	if err == nil {
		// A header from a newer release may fail to decode, but its version is still read.
		err = json.Unmarshal(line, &header)
	}
	if header.Version > modelVersion {
		return nil, fmt.Errorf("the model has format version %d and this program reads up to %d: "+
			"upgrade citestream, or train the model again", header.Version, modelVersion)
	}
	if err == nil {
		line, err = lines.Next()
	}
	if header.Version == 1 {
		header.Checksum = header.ID
	} else {
		header.ID = header.idFor(header.Checksum)
	}
	validCutoff := header.Cutoff >= 0 && header.Cutoff < trec.MaxConfidence
	validHeader := header.Version >= 1 && slices.Contains(Scenarios(), header.Scenario) && validCutoff
	if err != nil || checksumOf(line) != header.Checksum || !validHeader {
		return nil, ErrDamagedModel
	}
	model := &Model{info: header.Info, version: header.Version}
	if err := cmp.Or(strictjson.Unmarshal(headerLine, &header), strictjson.Unmarshal(line, &model.modelParts)); err != nil {
		return nil, fmt.Errorf("cannot read the model: %w", err)
	}
	if !model.isWhole() {
		return nil, ErrDamagedModel
	}
	return model, nil
}

// isWhole reports whether the parts of the model, and of the models inside it, fit together.
func (m *modelParts) isWhole() bool {
	if m.Features == nil || m.Machine == nil || m.Machine.Features() != m.Features.Width() {
		return false
	}
	return (m.Curve == nil || rises(*m.Curve)) && (m.Base == nil || m.Base.isWhole()) && (m.Fallback == nil || m.Fallback.isWhole())
}
