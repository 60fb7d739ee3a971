package wiki

// The cache has one JSON file for each wiki, title and date that was asked for:
//
//	{"version": 2, "page": {"title": "OPEC", "revision": 1234, "wikitext": "...", "redirects": ["..."]}, "crc32": "..."}
//
// It keeps wikitext rather than profiles, so that a better parser needs no new fetch.
// Version 1 has no checksum. It also has no revision and no namesake pages, so its text is fetched again at the first refresh.

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/citestream/citestream/internal/plumbing/atomicfile"
	"github.com/citestream/citestream/internal/plumbing/checksum"
)

const cacheVersion = 2

type cacheEntry struct {
	Version int  `json:"version"`
	Page    page `json:"page"`
}

func (s site) cachePath(title string) string {
	sum := sha256.Sum256([]byte(s.api + "\n" + canonical(title) + "\n" + s.config.AsOf.UTC().Format(time.RFC3339)))
	return filepath.Join(s.config.CacheDir, fmt.Sprintf("%x.json", sum[:16]))
}

// cached reads a title's page from the cache. An entry that is damaged or unreadable counts as
// absent, so it is fetched again.
func (s site) cached(title string) (p page, found bool, err error) {
	if s.config.CacheDir == "" {
		return page{}, false, nil
	}
	var entry cacheEntry
	content, _ := os.ReadFile(s.cachePath(title))
	found = json.Unmarshal(content, &entry) == nil && entry.Page.Title != ""
	if !checksum.Valid(content, entry.Version == cacheVersion) {
		return page{}, false, nil
	}
	if entry.Version > cacheVersion {
		return page{}, false, fmt.Errorf("the wiki cache %s has format version %d, and this citestream reads up to %d: "+
			"upgrade, or use another folder", s.config.CacheDir, entry.Version, cacheVersion)
	}
	return entry.Page, found, nil
}

func (s site) keep(title string, p page) error {
	if s.config.CacheDir == "" {
		return nil
	}
	return atomicfile.Write(s.cachePath(title), func(w io.Writer) error {
		content, err := checksum.Marshal(cacheEntry{Version: cacheVersion, Page: p})
		if err == nil {
			_, err = w.Write(append(content, '\n'))
		}
		return err
	})
}
