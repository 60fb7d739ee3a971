// Package folder opens an entity index on disk, and checks its files. Package index writes and searches it, and
// entities.Load reads its profiles.
//
// An index folder holds three things:
//
//	citestream-index.json   the manifest, with a checksum of its own
//	names.bin               the entities' ids and the hashes of their names; see internal/names/compiled.go
//	bleve/                  a bleve index with one document for each entity
//
// Version 1 has no names.bin and no stored terms, and its manifest has only "version" and "entities".
package folder

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"

	"github.com/blevesearch/bleve/v2"

	"github.com/citestream/citestream/internal/plumbing/checksum"
)

// Version is that of the format which this program writes.
const Version = 2

// These are the names of a folder's parts.
const (
	ManifestName = "citestream-index.json"
	NamesName    = "names.bin"
	BleveName    = "bleve"
)

// ProfileField is the stored field of a bleve document that holds the whole entity as JSON.
const ProfileField = "profile"

const openTimeout = "5s" // without one, bleve waits for ever for a writer's lock

// Manifest describes an index.
type Manifest struct {
	Version      int `json:"version"`
	Entities     int `json:"entities"`
	NamesVersion int `json:"names_version"`
	// Summary is the JSON of an index.Summary.
	Summary json.RawMessage `json:"summary"`
	// Files holds the CRC-32 of each other file.
	Files map[string]uint32 `json:"files"`
	// AddedLanguages lists the languages that had rules of their own, beyond the first ten, when the index was written.
	AddedLanguages []string `json:"added_languages,omitempty"`
}

// IsIndex reports whether a path is an index folder.
func IsIndex(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, ManifestName))
	return err == nil
}

// IsPart reports whether an index has a file or folder of that name.
func IsPart(name string) bool { return name == ManifestName || name == NamesName || name == BleveName }

// Enclosing returns the index folder of which file is a part, or "".
func Enclosing(file string) string {
	for path := file; path != filepath.Dir(path); path = filepath.Dir(path) {
		if IsPart(filepath.Base(path)) && IsIndex(filepath.Dir(path)) {
			return filepath.Dir(path)
		}
	}
	return ""
}

// ErrBadIndex is wrapped by the error for a folder that is no index, or a damaged one.
var ErrBadIndex = errors.New("cannot read the index")

// Open verifies an index's files, and opens its bleve index.
func Open(dir string) (m Manifest, index bleve.Index, err error) {
	header, err := os.ReadFile(filepath.Join(dir, ManifestName))
	if err != nil {
		return m, nil, fmt.Errorf("%w: %s is not an entity index: %w", ErrBadIndex, dir, err)
	}
	err = json.Unmarshal(header, &m)
	switch {
	case m.Version > Version:
		return m, nil, fmt.Errorf("the index %s has format version %d, and this citestream reads up to %d: "+
			"upgrade, or build the index again", dir, m.Version, Version)
	case err != nil:
	case m.Version < 1 || !checksum.Valid(header, m.Version > 1 || m.Files != nil):
		err = fmt.Errorf("%s is damaged", ManifestName)
	default:
		err = m.verify(dir)
	}
	if err == nil {
		index, err = openBleve(filepath.Join(dir, BleveName))
	}
	if err != nil {
		return m, nil, Damaged(dir, err)
	}
	return m, index, nil
}

// openBleve turns a crash into an error. Version 1 has no checksum for bleve's
// list of segments, and bleve panics on some damage to it.
func openBleve(dir string) (index bleve.Index, err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if crash := recover(); crash != nil {
			index, err = nil, fmt.Errorf("its list of segments is damaged (%v)", crash)
		}
	}()
	return bleve.OpenUsing(dir, map[string]any{"read_only": true, "bolt_timeout": openTimeout})
}

// Damaged returns the error for an index that cannot be read.
func Damaged(dir string, err error) error {
	return fmt.Errorf("%w %s: %w", ErrBadIndex, dir, err)
}

// Profiles decodes the stored entities, in the order of their ids. It is an error if there are not as many as wanted.
func Profiles[Entity any](index bleve.Index, want int) ([]Entity, error) {
	if count, err := index.DocCount(); err != nil || count != uint64(want) {
		return nil, errors.Join(err, fmt.Errorf("it has %d of its %d entities", count, want))
	}
	request := bleve.NewSearchRequestOptions(bleve.NewMatchAllQuery(), want, 0, false)
	request.Fields = []string{ProfileField}
	request.SortBy([]string{"_id"})
	result, err := index.Search(request)
	if err != nil {
		return nil, err
	}
	list := make([]Entity, len(result.Hits))
	for i, hit := range result.Hits {
		profile, _ := hit.Fields[ProfileField].(string)
		if err := json.Unmarshal([]byte(profile), &list[i]); err != nil {
			return nil, fmt.Errorf("entity %q: %w", hit.ID, err)
		}
	}
	return list, nil
}

// Read returns all the entities of an index.
func Read[Entity any](dir string) ([]Entity, error) {
	m, index, err := Open(dir)
	if err != nil {
		return nil, err
	}
	list, err := Profiles[Entity](index, m.Entities)
	if err != nil {
		index.Close()
		return nil, Damaged(dir, err)
	}
	return list, index.Close()
}
