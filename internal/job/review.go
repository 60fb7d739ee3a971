package job

// The review file holds what the review page needs of a run: a line of JSON
// with the header below, then a zstd stream of gob values, which are the
// entities and then chunks of the test period's observations. Scores and their
// reasons are left to the reader, which has the run's models. Gob takes a
// fraction of JSON's time, and every run pays for this file.

import (
	"bufio"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/zstd"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
)

const (
	reviewName    = "review.bin"
	reviewFormat  = "citestream-review"
	reviewVersion = 1
)

type reviewHeader struct {
	Format  string   `json:"format"`
	Version int      `json:"version"`
	Notes   []string `json:"notes,omitempty"`
}

type reviewWriter struct {
	*zstd.Encoder
	values *gob.Encoder
	wanted func(*filter.Observation) bool
}

func (p *Pipeline) startReview(w io.Writer) (*reviewWriter, error) {
	if err := json.NewEncoder(w).Encode(reviewHeader{reviewFormat, reviewVersion, p.Notes}); err != nil {
		return nil, err
	}
	compressed, err := zstd.NewWriter(w, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	review := &reviewWriter{compressed, gob.NewEncoder(compressed), func(o *filter.Observation) bool { return p.InTest(o.Entity, o.Time) }}
	return review, review.values.Encode(p.Watch.Entities())
}

func (r *reviewWriter) add(observations []filter.Observation) error {
	var chunk []*filter.Observation
	for i := range observations {
		if r.wanted(&observations[i]) {
			chunk = append(chunk, &observations[i])
		}
	}
	if len(chunk) == 0 {
		return nil
	}
	return r.values.Encode(chunk)
}

// Review is the folder of a finished pipeline, opened for the review page.
type Review struct {
	Notes    []string
	Entities []entities.Entity
	// Models are in the order of filter.Scenarios.
	Models []*filter.Model
	// Stamp changes when the pipeline writes the folder again.
	Stamp string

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
	if err := review.readStart(dir); err != nil {
		review.Close()
		return nil, err
	}
	return review, nil
}

func (r *Review) readStart(dir string) error {
	buffered := bufio.NewReaderSize(r.file, 64<<10)
	var header reviewHeader
	line, err := buffered.ReadSlice('\n')
	if err != nil || json.Unmarshal(line, &header) != nil || header.Format != reviewFormat {
		return r.damaged()
	}
	if header.Version > reviewVersion {
		return fmt.Errorf("%s has format version %d and this program reads up to %d: upgrade citestream", r.file.Name(), header.Version, reviewVersion)
	}
	if r.compressed, err = zstd.NewReader(buffered); err != nil {
		return err
	}
	if r.values = gob.NewDecoder(r.compressed); r.values.Decode(&r.Entities) != nil {
		return r.damaged()
	}
	info, err := r.file.Stat()
	if err != nil {
		return err
	}
	r.Notes, r.Stamp = header.Notes, fmt.Sprint(info.Size(), info.ModTime().UnixNano())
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

// Observations passes the test period's observations to emit, in chunks. Call it once.
func (r *Review) Observations(emit func([]filter.Observation) error) error {
	for {
		var chunk []filter.Observation
		if err := r.values.Decode(&chunk); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return r.damaged()
		}
		if err := emit(chunk); err != nil {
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
