package store

import (
	"bytes"
	"compress/gzip"
	"database/sql"
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"reflect"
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

// The fixture was written by the release's pipeline watch: eight stories from a feed with a password and a key,
// and one verdict of each kind.
func TestVersion2Opens(t *testing.T) {
	s := open(t, unpack(t, "version2.db.gz"))
	if !slices.Equal(schemaOf(t, s), schemaOf(t, open(t, ""))) {
		t.Fatal("the upgraded file differs from a new one: a released version must not change")
	}
	for box, want := range map[Box][]int64{ToReview: {4, 3, 2}, Kept: {6, 5}, Cited: {1}, Dismissed: {8, 7}} {
		rows, err := s.List(t.Context(), Query{Boxes: []Box{box}, Order: ByArrival, Limit: 10})
		check(t, err)
		var got []int64
		for _, row := range rows {
			got = append(got, row.ID)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s has the rows %v, want %v", box, got, want)
		}
	}
	row, err := s.Row(t.Context(), 5)
	check(t, err)
	if *row.Level != trec.Central || row.Provenance.Day != "2024-12-21" || row.Corrected.Title != "Corrected" ||
		!strings.HasSuffix(row.URL, "/paper4") {
		t.Errorf("got %+v", row)
	}
	if feeds, err := s.Subscriptions(t.Context()); err != nil || len(feeds) != 1 || !strings.Contains(feeds[0].Address, "MARKERpassword") {
		t.Errorf("got %v, %v", feeds, err)
	}
	check(t, s.Backup(t.Context(), func(content io.Reader, _ int64) error {
		data, err := io.ReadAll(content)
		if at := bytes.Index(data, []byte("MARKER")); at >= 0 {
			t.Errorf("the backup has a secret: %q", data[at-80:at+20])
		}
		return err
	}))
}

var rewrite = flag.Bool("update", false, "write the fixture of version 3 again; only while that version is not released")

// writeVersion3 upgrades the fixture of version 2, and adds what only version 3 can hold: an event, a packed observation, and a Routine.
func writeVersion3(t *testing.T) {
	path := unpack(t, "version2.db.gz")
	s := open(t, path)
	for id := int64(1); id <= 3; id++ {
		row, err := s.Row(t.Context(), id)
		check(t, err)
		row.Kind, row.Event, row.Lasting = "death", "event", true
		update(t, s, func(tx *Tx) { tx.PutRow(row) })
	}
	_, _, err := s.DecideAs(t.Context(), owner, 4, func(v *Verdict) { *v = Verdict{Level: new(trec.Relevant), Decided: 1, OnEvent: true} })
	check(t, errors.Join(err, s.Close()))
	content, err := os.ReadFile(path)
	check(t, err)
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err = w.Write(content)
	check(t, errors.Join(err, w.Close()))
	check(t, os.WriteFile("testdata/version3.db.gz", packed.Bytes(), 0o644))
}

func TestVersion3Opens(t *testing.T) {
	if *rewrite {
		writeVersion3(t)
	}
	s := open(t, unpack(t, "version3.db.gz"))
	if !slices.Equal(schemaOf(t, s), schemaOf(t, open(t, ""))) {
		t.Fatal("version 3 has changed. If it is not released, run: go test ./internal/app/desk/store -run TestVersion3Opens -update")
	}
	for id, want := range map[int64]Box{1: Cited, 2: Cited, 4: Dismissed, 6: Kept} {
		if row, err := s.Row(t.Context(), id); err != nil || row.Placed != want {
			t.Errorf("row %d is in %q, want %s: %v", id, row.Placed, want, err)
		}
	}
	packed, err := s.Row(t.Context(), 1)
	check(t, err)
	if original := version2Row(t); !reflect.DeepEqual(packed.Observation, original.Observation) {
		t.Errorf("the packed observation is now read as %+v, want %+v", packed.Observation, original.Observation)
	}
}

func TestAnUpgradeKeepsTheFileFromOtherUsers(t *testing.T) {
	path := unpack(t, "version2.db.gz")
	check(t, os.Chmod(path, 0o644))
	open(t, path)
	for _, suffix := range []string{"", "-wal", "-shm"} {
		if info, err := os.Stat(path + suffix); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("desk.db%s: %v, %v", suffix, info, err)
		}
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
