package desk

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"regexp"
	"strings"
	"time"
	"unicode"

	"github.com/citestream/citestream/internal/app/desk/feeds"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/wiki"
)

const (
	wikiSetting = "wiki"
	defaultAPI  = "https://en.wikipedia.org/w/api.php"
	// searchTimeout limits the wiki requests for which the editor is waiting on a form.
	searchTimeout   = 5 * time.Second
	maxSuggestions  = 8
	maxContactBytes = 200
)

// WikiSettings say which wiki gives the profiles. They are kept in the store.
type WikiSettings struct {
	// API is the address of the wiki's api.php. Empty means the English Wikipedia.
	API     string `json:"api,omitempty"`
	Contact string `json:"contact,omitempty"`
	Off     bool   `json:"off,omitempty"`
}

// Address returns the wiki as the form shows it: a Wikipedia's host name, or else the API's address.
func (s WikiSettings) Address() string {
	api := cmp.Or(s.API, defaultAPI)
	if site := (wiki.Ref{Site: strings.TrimSuffix(strings.TrimPrefix(api, "https://"), "/w/api.php")}); site.OnWikipedia() {
		return site.Site
	}
	return api
}

// wikiState holds the current wiki settings and the client made from them.
type wikiState struct {
	WikiSettings
	// client is nil if profiles are not fetched.
	client *wiki.Client
	// A profile that was fetched before staleBefore is fetched again, whatever its age.
	staleBefore time.Time
}

// WikiSettings returns the current wiki settings.
func (d *Desk) WikiSettings() WikiSettings { return d.wiki.Load().WikiSettings }

// HasWiki reports whether profiles are fetched from a wiki.
func (w *Watcher) HasWiki() bool { return w.wiki.Load().client != nil }

// MayUseWiki is false if the desk was started with --no-wiki, which the page cannot overrule.
func (w *Watcher) MayUseWiki() bool { return w.config.Wiki != nil }

// connectWiki makes the wiki client. Settings from the command line replace the stored ones, and are saved.
func (w *Watcher) connectWiki(ctx context.Context) error {
	if !w.MayUseWiki() {
		return nil
	}
	settings := w.WikiSettings()
	settings.API, settings.Contact = cmp.Or(w.config.Wiki.API, settings.API), cmp.Or(w.config.Wiki.Contact, settings.Contact)
	settings.Off = settings.Off && w.config.Wiki.API == ""
	state, err := w.newWikiState(settings)
	if err != nil {
		return err
	}
	if w.config.RefreshProfiles {
		state.staleBefore = time.Now()
	}
	return w.useWiki(ctx, state)
}

func (w *Watcher) newWikiState(settings WikiSettings) (state *wikiState, err error) {
	state = &wikiState{WikiSettings: settings}
	if w.MayUseWiki() && !settings.Off {
		config := *w.config.Wiki
		config.API, config.Contact = settings.API, settings.Contact
		state.client, err = wiki.NewClient(config)
	}
	return state, err
}

func (w *Watcher) useWiki(ctx context.Context, state *wikiState) error {
	err := w.Store.Update(ctx, func(tx *store.Tx) error {
		tx.Set(wikiSetting, state.WikiSettings)
		return nil
	})
	if err == nil {
		w.wiki.Store(state)
	}
	return err
}

var languageCode = regexp.MustCompile(`^(?:[a-z]{2,3}(?:-[a-z]+)*|simple)$`)

// apiOf finds api.php from a language code, a wiki's host, or the address of any of its pages.
func apiOf(typed string) (string, error) {
	typed = strings.TrimSpace(typed)
	if languageCode.MatchString(typed) {
		typed += ".wikipedia.org"
	}
	address, err := feeds.TypedAddress(cmp.Or(typed, defaultAPI))
	if err != nil {
		return "", Refusef("%.80q is not a wiki: write one as en.wikipedia.org, or give the address of its api.php", typed)
	}
	parsed, _ := url.Parse(address) // TypedAddress has parsed it
	parsed.Host = strings.Replace(strings.ToLower(parsed.Host), ".m.wikipedia.", ".wikipedia.", 1)
	switch {
	case (wiki.Ref{Site: parsed.Host}).OnWikipedia():
		parsed.Scheme, parsed.Path = "https", "/w/api.php"
	case strings.HasSuffix(parsed.Path, "/index.php"):
		parsed.Path = strings.TrimSuffix(parsed.Path, "index.php") + "api.php"
	case !strings.HasSuffix(parsed.Path, ".php"):
		parsed.Path = "/w/api.php"
	}
	parsed.RawQuery, parsed.Fragment = "", ""
	return parsed.String(), nil
}

// SetWiki changes the wiki settings. A new wiki is accepted only if it answers, and all profiles are then fetched from it.
func (w *Watcher) SetWiki(ctx context.Context, address, contact string, off bool) error {
	api, err := apiOf(address)
	if err != nil {
		return err
	}
	contact = strings.TrimSpace(contact)
	isContact := strings.ContainsAny(contact, "@:.") && !strings.ContainsFunc(contact, unicode.IsControl)
	if contact != "" && !isContact || len(contact) > maxContactBytes {
		return Refusef("the contact is an e-mail address, or the address of your user page, of up to %d bytes", maxContactBytes)
	}
	old := w.wiki.Load()
	state, err := w.newWikiState(WikiSettings{api, contact, off})
	if err != nil {
		return Refusal{err}
	}
	state.staleBefore = old.staleBefore
	if state.client != nil && state.Address() != old.Address() {
		limited, cancel := context.WithTimeout(ctx, searchTimeout)
		defer cancel()
		if _, err := state.client.Refresh(limited, wiki.Ref{Title: "Main Page"}); err != nil && !errors.Is(err, wiki.ErrNoArticle) {
			return Refusef("no wiki answers at %s: %w", api, cmp.Or(errors.Unwrap(err), err))
		}
		state.staleBefore = time.Now()
	}
	defer w.profilesDue.raise()
	return w.useWiki(ctx, state)
}

// Suggest returns the titles that the wiki's search offers for what is being typed.
func (w *Watcher) Suggest(ctx context.Context, text string) ([]string, error) {
	const maxTitleBytes = 255
	client := w.wiki.Load().client
	text = strings.Trim(text, "[]*# \t")
	if client == nil || text == "" || len(text) > maxTitleBytes || strings.Contains(text, "://") {
		return nil, nil
	}
	limited, cancel := context.WithTimeout(ctx, searchTimeout)
	defer cancel()
	return client.Search(limited, text, maxSuggestions)
}
