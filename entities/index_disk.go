package entities

// An index folder holds three things:
//
//	citestream-index.json   the manifest, with a checksum of its own
//	names.bin               the entities' ids and the hashes of their names; see index_names.go
//	bleve/                  a bleve index with one document for each entity
//
// Version 1 has no names.bin and no stored terms, and its manifest has only "version" and "entities".

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/blevesearch/bleve/v2"

	"github.com/citestream/citestream/internal/plumbing/checksum"
	"github.com/citestream/citestream/internal/text/language"
)

const (
	indexVersion = 2
	manifestName = "citestream-index.json"
	namesName    = "names.bin"
	bleveName    = "bleve"
	openTimeout  = "5s" // without one, bleve waits for ever for a writer's lock
)

type manifest struct {
	Version      int      `json:"version"`
	Entities     int      `json:"entities"`
	NamesVersion int      `json:"names_version"`
	Summary      *Summary `json:"summary"`
	// Files holds the CRC-32 of each other file.
	Files map[string]uint32 `json:"files"`
	// AddedLanguages is the result of addedLanguages in the program that wrote the index.
	AddedLanguages []string `json:"added_languages,omitempty"`
}

// baseLanguages had rules of their own when version 2 of the index was defined. The list must not change.
var baseLanguages = strings.Fields("ar de es fi fr ja pl ru tr zh")

// addedLanguages lists the other languages that have rules. An index's names and profile terms depend on those
// rules, so it records the list, and a new language needs no new format version.
func addedLanguages() []string {
	return slices.DeleteFunc(language.Codes(), func(code string) bool { return slices.Contains(baseLanguages, code) })
}

// IsIndex reports whether a path is an index folder.
func IsIndex(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, manifestName))
	return err == nil
}

// WriteIndex merges the entities that share an id, and indexes them in a folder that appears whole or not at all. It
// replaces an earlier index, and refuses a folder that holds anything else.
func WriteIndex(ctx context.Context, dir string, list []Entity) error {
	return IndexOptions{}.Write(ctx, dir, list)
}

// IndexOptions say what else an index stores.
type IndexOptions struct {
	// Terms, if set, analyses an entity's text in advance. The index stores the result, and Catalog.Entity returns it.
	// It is usually features.ProfileTerms.
	Terms func(Entity) []byte
}

// Write is WriteIndex with these options.
func (o IndexOptions) Write(ctx context.Context, dir string, list []Entity) error {
	if err := o.write(ctx, dir, Merge(list)); err != nil {
		return fmt.Errorf("cannot write the index %s: %w", dir, err)
	}
	return nil
}

func (o IndexOptions) write(ctx context.Context, dir string, list []Entity) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		dir = target
	}
	if err := replaceable(dir); err != nil {
		return err
	}
	partial := filepath.Join(filepath.Dir(dir), ".partial-"+rand.Text())
	if err := os.MkdirAll(partial, 0o777); err != nil {
		return err
	}
	defer os.RemoveAll(partial)
	if err := o.fill(ctx, partial, list); err != nil {
		return err
	}
	return replace(dir, partial)
}

func (o IndexOptions) fill(ctx context.Context, dir string, list []Entity) error {
	index, err := build(ctx, filepath.Join(dir, bleveName), list, o)
	if err != nil {
		return err
	}
	summary, err := Summarise(list)
	if err := errors.Join(err, index.Close(), writeNames(ctx, filepath.Join(dir, namesName), list)); err != nil {
		return err
	}
	files, err := checksums(dir)
	if err != nil {
		return err
	}
	header, err := checksum.Marshal(manifest{indexVersion, len(list), namesVersion, &summary, files, addedLanguages()})
	return errors.Join(err, os.WriteFile(filepath.Join(dir, manifestName), header, 0o666))
}

// replaceable fails unless dir is absent, empty, or an index and nothing more.
func replaceable(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if name := entry.Name(); !IsIndex(dir) || name != manifestName && name != bleveName && name != namesName {
			return fmt.Errorf("the folder holds %q, which is no part of an index; name a new or empty folder", name)
		}
	}
	return err
}

// replace moves partial to dir, and puts the old dir back if that fails.
func replace(dir, partial string) error {
	if err := replaceable(dir); err != nil {
		return err
	}
	old := partial + "-old"
	if err := os.Rename(dir, old); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Rename(partial, dir); err != nil {
		return errors.Join(err, os.Rename(old, dir))
	}
	return os.RemoveAll(old)
}

// ErrBadIndex is wrapped by the error for a folder that is no index, or a damaged one.
var ErrBadIndex = errors.New("cannot read the index")

// OpenIndex opens a folder that WriteIndex wrote, for reading. Any number of
// programs can have it open, also while it is replaced.
func OpenIndex(dir string) (*Index, error) {
	m, index, err := openFolder(dir)
	if err != nil {
		return nil, err
	}
	list, err := storedProfiles(index, m.Entities)
	if err != nil {
		index.Close()
		return nil, damaged(dir, err)
	}
	x := wrap(list)
	x.bleve, x.close = func() (bleve.Index, error) { return index, nil }, index.Close
	return x, nil
}

// openFolder verifies an index's files, and opens its bleve index.
func openFolder(dir string) (m manifest, index bleve.Index, err error) {
	header, err := os.ReadFile(filepath.Join(dir, manifestName))
	if err != nil {
		return m, nil, fmt.Errorf("%w: %s is not an entity index: %w", ErrBadIndex, dir, err)
	}
	err = json.Unmarshal(header, &m)
	switch {
	case m.Version > indexVersion:
		return m, nil, fmt.Errorf("the index %s has format version %d, and this citestream reads up to %d: "+
			"upgrade, or build the index again", dir, m.Version, indexVersion)
	case err != nil:
	case m.Version < 1 || !checksum.Valid(header, m.Version > 1 || m.Files != nil):
		err = fmt.Errorf("%s is damaged", manifestName)
	default:
		err = m.verify(dir)
	}
	if err == nil {
		index, err = openBleve(filepath.Join(dir, bleveName))
	}
	if err != nil {
		return m, nil, damaged(dir, err)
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

func damaged(dir string, err error) error {
	return fmt.Errorf("%w %s: %w", ErrBadIndex, dir, err)
}

func storedProfiles(index bleve.Index, want int) ([]Entity, error) {
	if count, err := index.DocCount(); err != nil || count != uint64(want) {
		return nil, errors.Join(err, fmt.Errorf("it has %d of its %d entities", count, want))
	}
	request := bleve.NewSearchRequestOptions(bleve.NewMatchAllQuery(), want, 0, false)
	request.Fields = []string{profileField}
	request.SortBy([]string{"_id"})
	result, err := index.Search(request)
	if err != nil {
		return nil, err
	}
	list := make([]Entity, len(result.Hits))
	for i, hit := range result.Hits {
		profile, _ := hit.Fields[profileField].(string)
		if err := json.Unmarshal([]byte(profile), &list[i]); err != nil {
			return nil, fmt.Errorf("entity %q: %w", hit.ID, err)
		}
	}
	return list, nil
}

func readIndex(dir string) ([]Entity, error) {
	index, err := OpenIndex(dir)
	if err != nil {
		return nil, err
	}
	return index.All(), index.Close()
}
