package store

import (
	"bytes"
	"io"
	"testing"
	"time"

	"github.com/citestream/citestream/internal/app/desk/desktest"
)

func TestAnUpgradeAndABackupTakeOnlyKeysFromAStory(t *testing.T) {
	const (
		key  = "9f8e7d6c5b4a3f2e"
		feed = "https://a.example/rss?series=premier-league&password=letmein&feed=" + key
		link = "https://a.example/premier-league/1?series=premier-league&password=letmeinside"
	)
	s, doc := open(t, ""), desktest.Story(1, "premier-league", true)
	doc.URL = link + "&feed=" + key
	update(t, s, func(tx *Tx) {
		tx.Subscribe(feed)
		copies := []string{"https://a.example/amp?password=letmein&feed=" + key}
		tx.AddDocument(Item{Document: doc, Provenance: Provenance{Feed: feed, Copies: copies}}, time.Now())
		tx.Set(uncleanSetting, true)
	})
	check(t, s.Backup(t.Context(), func(content io.Reader, _ int64) error {
		data, err := io.ReadAll(content)
		if bytes.Contains(data, []byte(key)) {
			t.Error("the backup has the key")
		}
		return err
	}))
	check(t, s.cleanLinks(t.Context()))
	item, err := s.Item(t.Context(), doc.StreamID)
	check(t, err)
	if item.URL != link || item.Text != doc.Text || item.Provenance.Copies[0] != "https://a.example/amp" {
		t.Errorf("got %+v with %+v", item.Document, item.Provenance)
	}
}
