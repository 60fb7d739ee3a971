package watch

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"regexp"
	"strings"
	"time"
	"unicode"

	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/feeds"
	"github.com/citestream/citestream/internal/app/desk/secret"
	"github.com/citestream/citestream/internal/wiki"
)

const (
	// searchTimeout limits the wiki requests for which the editor is waiting on a form.
	searchTimeout   = 5 * time.Second
	maxSuggestions  = 8
	maxContactBytes = 200
)

// wikiState holds the current wiki settings and the client made from them.
type wikiState struct {
	desk.WikiSettings
	// client is nil if profiles are not fetched.
	client *wiki.Client
	// A profile that was fetched before staleBefore is fetched again, whatever its age.
	staleBefore time.Time
}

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

func (w *Watcher) newWikiState(settings desk.WikiSettings) (state *wikiState, err error) {
	state = &wikiState{WikiSettings: settings}
	if w.MayUseWiki() && !settings.Off && !secret.IsRedacted(settings.API) {
		config := *w.config.Wiki
		config.API, config.Contact = settings.API, settings.Contact
		state.client, err = wiki.NewClient(config)
	}
	return state, err
}

func (w *Watcher) useWiki(ctx context.Context, state *wikiState) error {
	err := w.SaveWikiSettings(ctx, state.WikiSettings)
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
	address, err := feeds.TypedAddress(cmp.Or(typed, desk.DefaultAPI))
	if err != nil {
		return "", desk.Refusef("%.80q is not a wiki: write one as en.wikipedia.org, or give the address of its api.php", secret.Redact(typed))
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
		return desk.Refusef("the contact is an e-mail address, or the address of your user page, of up to %d bytes", maxContactBytes)
	}
	old := w.wiki.Load()
	api = secret.Restore(api, old.API)
	state, err := w.newWikiState(desk.WikiSettings{API: api, Contact: contact, Off: off})
	if err != nil {
		return desk.Refuse(err)
	}
	state.staleBefore = old.staleBefore
	if state.client != nil && state.Address() != old.Address() {
		limited, cancel := context.WithTimeout(ctx, searchTimeout)
		defer cancel()
		if _, err := state.client.Refresh(limited, wiki.Ref{Title: "Main Page"}); err != nil && !errors.Is(err, wiki.ErrNoArticle) {
			return desk.Refusef("no wiki answers at %s: %w", secret.Redact(api), cmp.Or(errors.Unwrap(err), err))
		}
		state.staleBefore = time.Now()
	}
	defer w.profilesDue.Raise()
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
