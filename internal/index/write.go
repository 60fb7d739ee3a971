package index

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/index/folder"
	"github.com/citestream/citestream/internal/names"
	"github.com/citestream/citestream/internal/plumbing/checksum"
	"github.com/citestream/citestream/internal/text/language"
)

// baseLanguages had rules of their own when version 2 of the index was defined. The list must not change.
var baseLanguages = strings.Fields("ar de es fi fr ja pl ru tr zh")

// addedLanguages lists the other languages that have rules. An index's names and profile terms depend on those
// rules, so it records the list, and a new language needs no new format version.
func addedLanguages() []string {
	return slices.DeleteFunc(language.Codes(), func(code string) bool { return slices.Contains(baseLanguages, code) })
}

// Terms analyses an entity's text in advance, so that the index can store the result. It is usually extract.ProfileTerms.
type Terms func(entities.Entity) []byte

// Write merges the entities that share an id, and indexes them in a folder that appears whole or not at all. It
// replaces an earlier index, and refuses a folder that holds anything else. Terms may be nil.
func Write(ctx context.Context, dir string, list []entities.Entity, terms Terms) error {
	if err := write(ctx, dir, entities.Merge(list), terms); err != nil {
		return fmt.Errorf("cannot write the index %s: %w", dir, err)
	}
	return nil
}

func write(ctx context.Context, dir string, list []entities.Entity, terms Terms) error {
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
	if err := fill(ctx, partial, list, terms); err != nil {
		return err
	}
	return replace(dir, partial)
}

func fill(ctx context.Context, dir string, list []entities.Entity, terms Terms) error {
	index, err := build(ctx, filepath.Join(dir, folder.BleveName), list, terms)
	if err != nil {
		return err
	}
	summary, err := Summarise(list)
	if err := errors.Join(err, index.Close(), names.WriteCompiled(ctx, filepath.Join(dir, folder.NamesName), list)); err != nil {
		return err
	}
	files, err := folder.Checksums(dir)
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(summary)
	if err != nil {
		return err
	}
	header, err := checksum.Marshal(folder.Manifest{
		Version: folder.Version, Entities: len(list), NamesVersion: names.Version, Summary: encoded,
		Files: files, AddedLanguages: addedLanguages(),
	})
	return errors.Join(err, os.WriteFile(filepath.Join(dir, folder.ManifestName), header, 0o666))
}

// replaceable fails unless dir is absent, empty, or an index and nothing more.
func replaceable(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if name := entry.Name(); !folder.IsIndex(dir) || !folder.IsPart(name) {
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
