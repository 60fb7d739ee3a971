package store

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/stream"
	"github.com/citestream/citestream/trec"
)

// addStories adds documents of 20 kB that name the entities "a" and "b", and returns the id of the first row.
func addStories(t *testing.T, s *Store, count int) int64 {
	last, err := s.LastRowID(t.Context())
	check(t, err)
	update(t, s, func(tx *Tx) {
		for i := range count {
			id := fmt.Sprint("story-", i)
			tx.AddDocument(Item{Document: &stream.Document{StreamID: id, Text: strings.Repeat("Some news. ", 2000)}}, time.Now())
			tx.PutRow(Row{StreamID: id, Entity: "a", Story: id})
			tx.PutRow(Row{StreamID: id, Entity: "b", Story: id})
		}
	})
	return last + 1
}

func filesSize(t *testing.T, path string) (size int64) {
	files, err := filepath.Glob(path + "*")
	check(t, err)
	for _, file := range files {
		info, err := os.Stat(file)
		check(t, err)
		size += info.Size()
	}
	return size
}

func TestExpiryKeepsTheEditorsWorkAndReturnsSpace(t *testing.T) {
	for name, path := range map[string]string{"new": filepath.Join(t.TempDir(), "desk.db"), "upgraded": unpack(t, "version1.db.gz")} {
		s, days := open(t, path), 0
		check(t, s.Get(t.Context(), ExpirySetting, &days))
		if (days > 0) != (name == "new") {
			t.Errorf("%s: rows expire after %d days", name, days)
		}
		first := addStories(t, s, 600)
		for i, verdict := range []Verdict{{Level: new(trec.Garbage)}, {Mark: MarkCited}, {Mark: MarkDismissed}} {
			_, _, err := s.DecideAs(t.Context(), owner, first+int64(2*i), func(v *Verdict) { *v = verdict })
			check(t, err)
		}
		update(t, s, func(tx *Tx) {
			tx.exec("INSERT INTO citations VALUES ('story-3', '{}')")
			if count := tx.ExpireRows(time.Now().Add(-time.Hour*24*365*50), 10); count > 0 {
				t.Errorf("%s: %d rows expired early", name, count)
			}
		})
		before := filesSize(t, path)
		update(t, s, func(tx *Tx) { tx.ExpireRows(time.Now().AddDate(50, 0, 0), 5000) })
		check(t, s.Shrink(t.Context()))
		if after := filesSize(t, path); after > before/10 {
			t.Errorf("%s: %d bytes became %d", name, before, after)
		}
		left, err := collect[string](t.Context(), s, `SELECT stream_id || entity FROM rows JOIN details USING (id)
		JOIN documents USING (stream_id)
			WHERE stream_id LIKE 'story-%' ORDER BY id`)
		if want := []string{"story-0a", "story-1a", "story-2a", "story-3a", "story-3b"}; err != nil || !slices.Equal(left, want) {
			t.Errorf("%s: left are %v, %v", name, left, err)
		}
	}
}

func TestBackupIsWholeAndHasNoPassword(t *testing.T) {
	s, path := open(t, ""), filepath.Join(t.TempDir(), "desk.db")
	addStories(t, s, 5)
	update(t, s, func(tx *Tx) { tx.Set("alerts/email", map[string]string{"user": "ann", "password": "open sesame"}) })
	check(t, s.Backup(t.Context(), func(content io.Reader, size int64) error {
		addStories(t, s, 6) // the download holds up no writer
		data, err := io.ReadAll(content)
		if int64(len(data)) != size || strings.Contains(string(data), "sesame") {
			t.Errorf("the backup has the password, or %d bytes and not %d", len(data), size)
		}
		return errors.Join(err, os.WriteFile(path, data, 0o600))
	}))
	restored, mail := open(t, path), map[string]string{}
	count, err := restored.CountDocuments(t.Context())
	if check(t, restored.Get(t.Context(), "alerts/email", &mail)); err != nil || count != 5 || mail["user"] != "ann" {
		t.Errorf("the backup has %d documents and the setting %v: %v", count, mail, err)
	}
}

func TestDamagedFileIsRefused(t *testing.T) {
	path := unpack(t, "version1.db.gz")
	check(t, open(t, path).Close())
	sound, err := os.ReadFile(path)
	check(t, err)
	sum, err := os.ReadFile(path + checksumSuffix)
	check(t, err)
	opens := func(content []byte) error {
		check(t, errors.Join(os.WriteFile(path, content, 0o600), os.WriteFile(path+checksumSuffix, sum, 0o600)))
		s, err := Open(t.Context(), path)
		if err == nil {
			err = s.Close()
		}
		return err
	}
	for change, content := range testbed.Damaged(sound) {
		// The header's change counter is not part of the content.
		if err := opens(content); !errors.Is(err, errDamaged) && slices.Equal(content[counterStart:counterEnd], sound[counterStart:counterEnd]) {
			t.Fatalf("%s: %v", change, err)
		}
	}
	for _, content := range [][]byte{sound[:len(sound)/2], []byte("This is some other file, of more than a few bytes.")} {
		if err := opens(content); !errors.Is(err, errDamaged) {
			t.Errorf("%d bytes: %v", len(content), err)
		}
	}
	check(t, opens(sound))
	// A change made through SQLite does not count as damage.
	check(t, execOn(t.Context(), path, "UPDATE rows SET central = central + 1"))
	open(t, path)
}
