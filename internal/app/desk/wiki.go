package desk

import (
	"cmp"
	"context"
	"strings"

	"github.com/citestream/citestream/internal/app/desk/secret"
	"github.com/citestream/citestream/internal/wiki"
)

const wikiSetting = "wiki"

// DefaultAPI is the address of the English Wikipedia's API.
const DefaultAPI = "https://en.wikipedia.org/w/api.php"

// WikiSettings say which wiki gives the profiles. They are kept in the store.
type WikiSettings struct {
	// API is the address of the wiki's api.php. Empty means the English Wikipedia.
	API     string `json:"api,omitempty"`
	Contact string `json:"contact,omitempty"`
	// User and Password are a bot password. A backup has the user alone.
	User     string `json:"user,omitempty"`
	Password string `json:"password,omitempty"`
	Off      bool   `json:"off,omitempty"`
}

// Address returns the wiki as the form shows it: a Wikipedia's host name, or else the API's address without its secrets.
func (s WikiSettings) Address() string {
	api := cmp.Or(s.API, DefaultAPI)
	if site := (wiki.Ref{Site: strings.TrimSuffix(strings.TrimPrefix(api, "https://"), "/w/api.php")}); site.OnWikipedia() {
		return site.Site
	}
	return secret.Redact(api)
}

// WikiSettings returns the current wiki settings.
func (d *Desk) WikiSettings() WikiSettings { return *d.wiki.Load() }

// SaveWikiSettings stores new settings, and makes them the current ones.
func (d *Desk) SaveWikiSettings(ctx context.Context, settings WikiSettings) error {
	err := d.Store.Put(ctx, wikiSetting, settings)
	if err == nil {
		d.wiki.Store(&settings)
	}
	return err
}
