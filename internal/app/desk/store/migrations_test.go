package store

import (
	"database/sql"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/trec"
)

// unpack returns the path of a copy of a fixture.
func unpack(t *testing.T, name string) string {
	t.Helper()
	fixture, err := input.Open(filepath.Join("testdata", name))
	check(t, err)
	defer fixture.Close()
	content, err := io.ReadAll(fixture)
	check(t, err)
	path := filepath.Join(t.TempDir(), "desk.db")
	check(t, os.WriteFile(path, content, 0o600))
	return path
}

func schemaOf(t *testing.T, s *Store) []string {
	t.Helper()
	schema, err := collect[string](t.Context(), s, `SELECT s.name || ' ' || coalesce(c.name, '')
		FROM sqlite_schema s LEFT JOIN pragma_table_xinfo(s.name) c ORDER BY 1`)
	check(t, err)
	return schema
}

// The fixture was written by pipeline watch: two documents of the built-in sample, one of them judged.
func TestVersion1Opens(t *testing.T) {
	s := open(t, unpack(t, "version1.db.gz"))
	rows, err := s.Judged(t.Context())
	check(t, err)
	if len(rows) != 1 || *rows[0].Level != trec.Central || !strings.Contains(rows[0].Title, "Velden") {
		t.Fatalf("got %+v", rows)
	}
	if len(rows[0].Observation.Facts.Mentions) == 0 {
		t.Error("the judged row lost its observation")
	}
	if list, err := s.Entities(t.Context()); err != nil || len(list) != 4 {
		t.Errorf("got %v, %v", list, err)
	}
	if got, want := schemaOf(t, s), schemaOf(t, open(t, "")); !slices.Equal(got, want) {
		t.Errorf("the upgraded file has %v, but a new one has %v", got, want)
	}
}

func TestVersion1FeedsAreKeptUntilFlagsNameThem(t *testing.T) {
	path := unpack(t, "version1.db.gz")
	old, err := sql.Open("sqlite", path)
	check(t, err)
	_, err = old.Exec(`DELETE FROM feeds;
		INSERT INTO feeds VALUES ('https://a.example/', x'7b7d'), ('https://b.example/', x'7b7d'), ('news/', x'7b7d')`)
	check(t, errors.Join(err, old.Close()))
	s := open(t, path)
	for _, step := range []struct {
		flags []string
		want  string
	}{
		{nil, "https://a.example/ https://b.example/"},
		{[]string{"https://b.example/"}, "https://b.example/"},
		{[]string{"https://c.example/"}, "https://b.example/ https://c.example/"},
	} {
		update(t, s, func(tx *Tx) { tx.SubscribeToFlags(step.flags) })
		list, err := s.Subscriptions(t.Context())
		check(t, err)
		var got []string
		for _, feed := range list {
			got = append(got, feed.Address)
		}
		if strings.Join(got, " ") != step.want {
			t.Errorf("with %q got %q, want %s", step.flags, got, step.want)
		}
	}
}

func TestVersion2Opens(t *testing.T) {
	s := open(t, unpack(t, "version2.db.gz"))
	if !slices.Equal(schemaOf(t, s), schemaOf(t, open(t, ""))) {
		t.Fatal("the upgraded file differs from a new one: a released version must not change")
	}
	rows, err := s.Judged(t.Context())
	check(t, err)
	if len(rows) != 1 || *rows[0].Level != trec.Central || rows[0].Provenance.Day != "2024-12-21" || rows[0].Corrected.Title != "Corrected" {
		t.Errorf("got %+v", rows)
	}
	if feeds, err := s.Subscriptions(t.Context()); err != nil || feeds[len(feeds)-1].Address != "https://news.example/feed" {
		t.Errorf("got %v, %v", feeds, err)
	}
}

func TestFailedMigrationChangesNothing(t *testing.T) {
	s := open(t, unpack(t, "version1.db.gz"))
	before := schemaOf(t, s)
	if s.migrate(t.Context(), append(slices.Clone(migrations), []string{"CREATE TABLE later (x)", "NOT SQL"})) == nil {
		t.Error("a broken migration passed")
	}
	if after := schemaOf(t, s); !slices.Equal(after, before) {
		t.Errorf("got %v, want %v", after, before)
	}
}

func TestNewerVersionIsRefused(t *testing.T) {
	path := unpack(t, "version1.db.gz")
	s := open(t, path)
	check(t, s.migrate(t.Context(), append(slices.Clone(migrations), []string{"CREATE TABLE later (x)"})))
	check(t, s.Close())
	if _, err := Open(t.Context(), path); err == nil || !strings.Contains(err.Error(), "upgrade citestream") {
		t.Errorf("a newer file gives %v", err)
	}
}
