package feeds

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/citestream/citestream/internal/app/desk/desktest"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/stream"
)

// age deletes every document, and then forgets keys as on a day that many days from now.
func (r *rig) age(t *testing.T, days int) {
	t.Helper()
	now := time.Now().AddDate(0, 0, days)
	err := r.store.Update(t.Context(), func(tx *store.Tx) error {
		tx.Expire(now)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	if err := r.store.ForgetKeys(t.Context(), now); err != nil {
		t.Fatal(err)
	}
}

func (r *rig) wantSeen(t *testing.T, when string, want ...bool) {
	t.Helper()
	for i, item := range r.items[:len(want)] {
		if earlier, err := r.store.Earlier(t.Context(), item); err != nil || earlier[0].Seen != want[i] {
			t.Errorf("%s: item %d is seen: %v, %v", when, i, earlier[0].Seen, err)
		}
	}
}

func TestAKeyIsForgottenOnlyLongAfterEveryFeedDroppedIt(t *testing.T) {
	site, docs := desktest.NewSite(t), []*stream.Document{desktest.Story(0, "X", true), desktest.Story(1, "X", true), desktest.Story(2, "X", true)}
	r := newRig(t, Config{Feeds: []string{site.URL + "/busy", site.URL + "/quiet"}, Network: Network{AllowPrivate: true}})
	site.Set("/busy", desktest.RSS(docs...))
	site.Set("/quiet", desktest.RSS(docs[1]))
	r.pollAll(t)
	r.age(t, 400)
	r.wantSeen(t, "while all are listed", true, true, true)

	site.Set("/busy", desktest.RSS(docs[0]))
	site.Set("/quiet", desktest.RSS())
	r.pollAll(t)
	r.age(t, 400+170)
	r.wantSeen(t, "soon after one was dropped", true, true, true)
	r.age(t, 400+250)
	r.wantSeen(t, "long after", true, true, false)

	site.Set("/quiet", desktest.RSS(docs[1], docs[0]))
	if r.pollAll(t); len(r.items) != len(docs) {
		t.Errorf("%d items came back", len(r.items)-len(docs))
	}
}

func writeStories(t *testing.T, folder string) {
	t.Helper()
	for i, name := range []string{"a.jsonl", "b.jsonl"} {
		if err := os.WriteFile(filepath.Join(folder, name), desktest.Story(i, "X", true).AppendJSON(nil), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAFilesKeysLastAsLongAsTheFile(t *testing.T) {
	folder := t.TempDir()
	r := newRig(t, Config{Paths: []string{folder}})
	writeStories(t, folder)
	r.pollAll(t) // a file that has just changed is postponed once
	r.pollAll(t)
	if err := os.Remove(filepath.Join(folder, "b.jsonl")); err != nil {
		t.Fatal(err)
	}
	r.pollAll(t)
	r.age(t, 400)
	r.pollAll(t)
	r.pollAll(t)
	if r.wantSeen(t, "after b was deleted", true, false); len(r.items) != 2 {
		t.Errorf("the files gave %d items", len(r.items))
	}
}

func TestAFileThatLeavesAndReturnsIsListedAgain(t *testing.T) {
	folder, away := t.TempDir(), filepath.Join(t.TempDir(), "b.jsonl")
	r := newRig(t, Config{Paths: []string{folder}})
	writeStories(t, folder)
	for _, move := range [][2]string{{filepath.Join(folder, "b.jsonl"), away}, {away, filepath.Join(folder, "b.jsonl")}} {
		r.pollAll(t)
		r.pollAll(t)
		if err := os.Rename(move[0], move[1]); err != nil {
			t.Fatal(err)
		}
	}
	r.pollAll(t)
	r.pollAll(t)
	r.age(t, 400)
	r.wantSeen(t, "long after b came back", true, true)
}
