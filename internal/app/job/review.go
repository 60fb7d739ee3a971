package job

// The review file holds what the review page needs of a run: a line of JSON
// with the header below, then a zstd stream of gob values. The first is the
// entities. In version 2 each further value is a ReviewPart, and the last has
// the Truth. In version 1 each is a list of observations, there is no text,
// and the header has no checksum.
//
// Scores and their reasons are not stored, because the reader can compute them from the run's models.
// The file uses gob because every run writes it, and gob takes a fraction of JSON's time.

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/rs/zerolog"

	"github.com/citestream/citestream/cutoff"
	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/plumbing/checksum"
	"github.com/citestream/citestream/stream"
	"github.com/citestream/citestream/trec"
)

const (
	reviewName    = "review.bin"
	reviewFormat  = "citestream-review"
	reviewVersion = 2
	// maxReviewHeaderBytes is the longest first line that can be read.
	maxReviewHeaderBytes = 64 << 10
)

type reviewHeader struct {
	Format  string   `json:"format"`
	Version int      `json:"version"`
	Notes   []string `json:"notes,omitempty"`
	Inputs  Inputs   `json:"inputs,omitzero"`
}

// ReviewPart is one value in the review file. Any of its fields may be empty.
type ReviewPart struct {
	// Observations are of the test period.
	Observations []filter.Observation
	// TrainingPairs are the stream ids and entities of the training period's candidates.
	TrainingPairs [][2]string
	// Document is of the test period, and names a watched entity or is judged. It may come more than once.
	Document *stream.Document
	Truth    *Truth
}

// Truth holds the judgments and the runs, from which the review page can repeat the evaluation.
type Truth struct {
	// Judgments are of both periods, and have stream ids.
	Judgments []trec.Judgment
	Runs      []ReviewedRun
}

// ID is a digest of the runs, their settings and their judgments.
func (t *Truth) ID() string {
	digest := sha256.New()
	for _, judgment := range t.Judgments {
		fmt.Fprintln(digest, judgment.StreamID, judgment.Entity, int(judgment.Level))
	}
	for _, run := range t.Runs {
		fmt.Fprintln(digest, run.Scenario, run.Settings)
		for _, row := range run.Rows {
			fmt.Fprintln(digest, row.StreamID, row.Entity, row.Confidence)
		}
	}
	return fmt.Sprintf("%.6x", digest.Sum(nil))
}

// ReviewedRun is a scenario's run with the settings of its evaluation.
type ReviewedRun struct {
	Scenario filter.Scenario
	Settings cutoff.Settings
	Rows     []trec.Row
}

type reviewWriter struct {
	compressed *zstd.Encoder
	values     *gob.Encoder
	inTest     func(entity string, at time.Time) bool
	// testStart is the start of the earliest test period.
	testStart time.Time
	last      *stream.Document
	// err is the first failure of addDocument.
	err error
}

func (p *Pipeline) startReview(w io.Writer) (*reviewWriter, error) {
	header, err := checksum.Marshal(reviewHeader{reviewFormat, reviewVersion, p.Notes, p.Inputs})
	if err == nil {
		_, err = w.Write(append(header, '\n'))
	}
	if err != nil {
		return nil, err
	}
	compressed, err := zstd.NewWriter(w, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	review := &reviewWriter{compressed: compressed, values: gob.NewEncoder(compressed), inTest: p.InTest}
	for i, id := range p.Watch.IDs() {
		if start := p.Watch.TrainUntil(id, p.Options.Until); i == 0 || start.Before(review.testStart) {
			review.testStart = start
		}
	}
	return review, review.values.Encode(p.Watch.Entities())
}

// addDocument writes a document of the test period. One that is judged and also names an entity arrives twice in a row,
// and is written once.
func (r *reviewWriter) addDocument(doc *stream.Document) {
	if r.err == nil && doc != r.last && !doc.Time.Before(r.testStart) {
		r.last, r.err = doc, r.values.Encode(ReviewPart{Document: doc})
	}
}

func (r *reviewWriter) add(observations []filter.Observation) error {
	var part ReviewPart
	for i := range observations {
		if o := &observations[i]; r.inTest(o.Entity, o.Time) {
			part.Observations = append(part.Observations, *o)
		} else {
			part.TrainingPairs = append(part.TrainingPairs, [2]string{o.StreamID, o.Entity})
		}
	}
	if r.err != nil {
		return r.err
	}
	return r.values.Encode(part)
}

func (r *reviewWriter) finish(truth *Truth) error {
	return cmp.Or(r.err, r.values.Encode(ReviewPart{Truth: truth}), r.compressed.Close())
}

// Review is the folder of a finished pipeline, opened for the review page.
type Review struct {
	Notes    []string
	Inputs   Inputs
	Entities []entities.Entity
	// Models are in the order of filter.Scenarios.
	Models []*filter.Model
	// Stamp changes when the pipeline writes the folder again.
	Stamp string

	version    int
	file       *os.File
	compressed *zstd.Decoder
	values     *gob.Decoder
}

// OpenReview opens the folder that Pipeline.Run wrote. Call Close when done.
func OpenReview(dir string) (*Review, error) {
	file, err := os.Open(filepath.Join(dir, reviewName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s holds no results: make them with pipeline run --out %[1]s", dir)
	} else if err != nil {
		return nil, err
	}
	review := &Review{file: file}
	err = review.readStart()
	if err == nil {
		err = review.loadModels(dir)
	}
	if err != nil {
		review.Close()
		return nil, err
	}
	return review, nil
}

func (r *Review) readStart() error {
	buffered := bufio.NewReaderSize(r.file, maxReviewHeaderBytes)
	var header reviewHeader
	line, err := buffered.ReadSlice('\n')
	if err != nil || json.Unmarshal(line, &header) != nil || header.Format != reviewFormat ||
		!checksum.Valid(line, header.Version == reviewVersion) {
		return r.damaged()
	}
	if header.Version > reviewVersion {
		return fmt.Errorf("%s has format version %d and this program reads up to %d: upgrade citestream",
			r.file.Name(), header.Version, reviewVersion)
	}
	r.compressed, err = zstd.NewReader(buffered)
	if err != nil {
		return err
	}
	// zstd's checksum comes at the stream's end, so a first pass finds damage before any value is used.
	if _, err := r.compressed.WriteTo(io.Discard); err != nil {
		return r.damaged()
	}
	if _, err := r.file.Seek(int64(len(line)), io.SeekStart); err != nil {
		return err
	}
	buffered.Reset(r.file)
	if err := r.compressed.Reset(buffered); err != nil {
		return err
	}
	r.values = gob.NewDecoder(r.compressed)
	if r.values.Decode(&r.Entities) != nil {
		return r.damaged()
	}
	info, err := r.file.Stat()
	if err != nil {
		return err
	}
	r.version, r.Notes, r.Inputs = header.Version, header.Notes, header.Inputs
	r.Stamp = stampOf(info)
	return nil
}

func stampOf(info fs.FileInfo) string { return fmt.Sprint(info.Size(), info.ModTime().UnixNano()) }

// AwaitNext returns the run that replaces this one in its folder, or nil once the context ends. It passes over a run that
// cannot be opened, such as one that is still being copied.
func (r *Review) AwaitNext(ctx context.Context) *Review {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for reported := ""; ; {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return nil
		}
		info, err := os.Stat(r.file.Name())
		if err != nil || stampOf(info) == r.Stamp {
			continue
		}
		next, err := OpenReview(filepath.Dir(r.file.Name()))
		if err == nil {
			return next
		}
		if err.Error() != reported {
			reported = err.Error()
			zerolog.Ctx(ctx).Warn().Err(err).Msg("the folder has changed, but the page still shows the earlier run")
		}
	}
}

func (r *Review) loadModels(dir string) error {
	for _, scenario := range filter.Scenarios() {
		model, err := filter.LoadModel(filepath.Join(dir, modelName(scenario)))
		if err != nil {
			return err
		}
		r.Models = append(r.Models, model)
	}
	return nil
}

func (r *Review) damaged() error {
	return fmt.Errorf("%s is cut short or damaged: copy it again, or repeat pipeline run", r.file.Name())
}

// Parts passes the rest of the file to emit. Call it once.
func (r *Review) Parts(emit func(ReviewPart) error) error {
	for whole := r.version == 1; ; {
		var part ReviewPart
		var value any = &part
		if r.version == 1 {
			value = &part.Observations
		}
		if err := r.values.Decode(value); errors.Is(err, io.EOF) && whole {
			return nil
		} else if err != nil {
			return r.damaged()
		}
		whole = whole || part.Truth != nil
		if err := emit(part); err != nil {
			return err
		}
	}
}

// Close releases the file.
func (r *Review) Close() {
	if r.compressed != nil {
		r.compressed.Close()
	}
	r.file.Close()
}
