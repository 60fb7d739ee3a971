package wiki

// The cache has one JSON file for each wiki, title and date that was asked for:
//
//	{"version": 3, "page": {"title": "OPEC", "id": 7, "revision": 1234, "wikitext": "...", "redirects": ["..."]}, "crc32": "..."}
//
// It keeps wikitext rather than profiles, so that a better parser needs no new fetch.
// Before version 3 a page has no id and no renderings, and its file is named for the title with a capital first letter.
// Version 1 has no checksum. It also has no revision and no namesake pages, so its text is fetched again at the first refresh.

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/citestream/citestream/internal/plumbing/atomicfile"
	"github.com/citestream/citestream/internal/plumbing/checksum"
)

const cacheVersion = 3

type cacheEntry struct {
	Version int  `json:"version"`
	Page    page `json:"page"`
}

func (s site) cachePath(title string) string {
	sum := sha256.Sum256([]byte(s.api + "\n" + title + "\n" + s.config.AsOf.UTC().Format(time.RFC3339)))
	return filepath.Join(s.config.CacheDir, fmt.Sprintf("%x.json", sum[:16]))
}

// cached returns a title's page from the cache.
func (s site) cached(title string) (p page, found bool, err error) {
	title = spaced(title)
	p, found, err = s.entry(title)
	if !found && err == nil && canonical(title) != title {
		p, found, err = s.entry(canonical(title))
	}
	// On some wikis "iPod" and "IPod" are two pages.
	capitalises := p.Wiki.Capitalises || Ref{Site: s.host}.OnWikipedia()
	if !capitalises && p.Title != title && canonical(p.Title) == canonical(title) && p.asked != title {
		return page{}, false, err
	}
	p.asked = title
	return p, found, err
}

// entry reads one file of the cache. One that is damaged or unreadable counts as absent, so it is fetched again.
func (s site) entry(title string) (p page, found bool, err error) {
	if s.config.CacheDir == "" {
		return page{}, false, nil
	}
	var entry cacheEntry
	content, _ := os.ReadFile(s.cachePath(title))
	found = json.Unmarshal(content, &entry) == nil && entry.Page.Title != ""
	if !checksum.Valid(content, entry.Version > 1 && entry.Version <= cacheVersion) {
		return page{}, false, nil
	}
	if entry.Version > cacheVersion {
		return page{}, false, fmt.Errorf("the wiki cache %s has format version %d, and this citestream reads up to %d: "+
			"upgrade, or use another folder", s.config.CacheDir, entry.Version, cacheVersion)
	}
	if entry.Version == cacheVersion { // it is named for the title as that was typed
		entry.Page.asked = title
	}
	return entry.Page, found, nil
}

func (s site) keep(title string, p page) error {
	if s.config.CacheDir == "" {
		return nil
	}
	if s.config.User != "" { // a private wiki's pages are not for the machine's other users
		const ownerOnly = 0o700
		if err := errors.Join(os.MkdirAll(s.config.CacheDir, ownerOnly), os.Chmod(s.config.CacheDir, ownerOnly)); err != nil {
			return err
		}
	}
	return atomicfile.Write(s.cachePath(spaced(title)), func(w io.Writer) error {
		content, err := checksum.Marshal(cacheEntry{Version: cacheVersion, Page: p})
		if err == nil {
			_, err = w.Write(append(content, '\n'))
		}
		return err
	})
}
