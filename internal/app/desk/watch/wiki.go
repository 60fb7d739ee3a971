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
// The stored password stays if none is given, and the user and the wiki's host are the same.
func (w *Watcher) connectWiki(ctx context.Context) error {
	if !w.MayUseWiki() {
		return nil
	}
	settings := w.WikiSettings()
	given := w.config.Wiki
	moved := given.API != "" && !sameHost(given.API, cmp.Or(settings.API, desk.DefaultAPI))
	if moved || given.User != "" && (given.User != settings.User || given.Password != "") {
		settings.User, settings.Password = given.User, given.Password
	}
	settings.API, settings.Contact = cmp.Or(w.config.Wiki.API, settings.API), cmp.Or(w.config.Wiki.Contact, settings.Contact)
	settings.Off = settings.Off && w.config.Wiki.API == ""
	state, err := w.newWikiState(settings)
	if err != nil {
		return err
	}
	// Links are made from the API's address. If it cannot be found now, the client tries again when it fetches.
	limited, cancel := context.WithTimeout(ctx, searchTimeout)
	defer cancel()
	if found, err := w.withAPI(limited, state); err == nil {
		state = found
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
		config.User, config.Password = settings.User, settings.Password
		config.OnProgress = func(done, total int) { w.fetching.Store(int64(total - done)) }
		state.client, err = wiki.NewClient(config)
	}
	return state, err
}

// withAPI returns a state whose address is that of api.php, if it was another page's.
func (w *Watcher) withAPI(ctx context.Context, state *wikiState) (*wikiState, error) {
	if state.client == nil || state.API == "" {
		return state, nil
	}
	settings := state.WikiSettings
	var err error
	if settings.API, err = state.client.API(ctx); err != nil {
		return nil, err
	}
	return w.newWikiState(settings)
}

// sameHost reports whether a password for the wiki at one address may go to the other.
func sameHost(a, b string) bool {
	first, errA := url.Parse(a)
	second, errB := url.Parse(b)
	return errA == nil && errB == nil && first.Scheme == second.Scheme && first.Host == second.Host
}

// Fetching returns how many articles the wiki is being asked for.
func (w *Watcher) Fetching() int { return int(w.fetching.Load() + w.listed.Load()) }

// SectionNumber asks the wiki which number edits a section of a fetched article now. It reports false if that is not known.
func (w *Watcher) SectionNumber(ctx context.Context, article *wiki.Article, section wiki.Section) (int, bool) {
	client := w.wiki.Load().client
	if client == nil {
		return 0, false
	}
	limited, cancel := context.WithTimeout(ctx, searchTimeout)
	defer cancel()
	number, found, err := client.SectionNumber(limited, article, section)
	return number, found && err == nil
}

func (w *Watcher) useWiki(ctx context.Context, state *wikiState) error {
	err := w.SaveWikiSettings(ctx, state.WikiSettings)
	if err == nil {
		w.wiki.Store(state)
	}
	return err
}

var languageCode = regexp.MustCompile(`^(?:[a-z]{2,3}(?:-[a-z]+)*|simple)$`)

// addressOf returns a wiki's address from a language code, its host, or any of its pages. For Wikipedia that is the API's.
func addressOf(typed string) (string, error) {
	typed = strings.TrimSpace(typed)
	if languageCode.MatchString(typed) {
		typed += ".wikipedia.org"
	}
	address, err := feeds.TypedAddress(cmp.Or(typed, desk.DefaultAPI))
	if err != nil {
		return "", desk.Refusef("%.80q is not a wiki: write one as en.wikipedia.org, or give the address of any of its pages",
			secret.Redact(typed))
	}
	parsed, _ := url.Parse(address) // TypedAddress has parsed it
	parsed.Host = strings.Replace(strings.ToLower(parsed.Host), ".m.wikipedia.", ".wikipedia.", 1)
	if (wiki.Ref{Site: parsed.Host}).OnWikipedia() {
		return "https://" + parsed.Host + "/w/api.php", nil
	}
	parsed.Fragment = ""
	if strings.HasSuffix(parsed.Path, "api.php") {
		parsed.RawQuery = ""
	}
	return parsed.String(), nil
}

// SetWiki changes the wiki settings. A new wiki or password is accepted only if the wiki answers, and all profiles are
// then fetched from it. An empty password keeps the stored one, if the user and the wiki's host are the same.
func (w *Watcher) SetWiki(ctx context.Context, typed desk.WikiSettings) (err error) {
	old := w.wiki.Load()
	if typed.API, err = addressOf(typed.API); err != nil {
		return err
	}
	typed.API, typed.Contact, typed.User = secret.Restore(typed.API, old.API), strings.TrimSpace(typed.Contact), strings.TrimSpace(typed.User)
	isContact := strings.ContainsAny(typed.Contact, "@:.") && !strings.ContainsFunc(typed.Contact, unicode.IsControl)
	if typed.Contact != "" && !isContact || len(typed.Contact) > maxContactBytes {
		return desk.Refusef("the contact is an e-mail address, or the address of your user page, of up to %d bytes", maxContactBytes)
	}
	switch {
	case typed.User == "":
		typed.Password = ""
	case typed.Password == "" && typed.User == old.User && sameHost(typed.API, old.API):
		typed.Password = old.Password
	}
	state, err := w.newWikiState(typed)
	if err != nil {
		return desk.Refuse(err)
	}
	staleBefore := old.staleBefore
	if state.client != nil && (state.Address() != old.Address() || state.User != old.User || state.Password != old.Password) {
		if state, err = w.checked(ctx, state); err != nil {
			return desk.Refusef("no wiki answers at %s: %s", secret.Redact(typed.API), secret.Hide(err.Error(), typed.API))
		}
		staleBefore = time.Now()
	}
	state.staleBefore = staleBefore
	defer w.profilesDue.Raise()
	return w.useWiki(ctx, state)
}

// checked returns a state with the address of its API, if the wiki answers there.
func (w *Watcher) checked(ctx context.Context, state *wikiState) (*wikiState, error) {
	ctx, cancel := context.WithTimeout(ctx, addTimeout)
	defer cancel()
	state, err := w.withAPI(ctx, state)
	if err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, searchTimeout)
	defer cancel()
	_, err = state.client.Search(limited, "A", 1)
	return state, cmp.Or(errors.Unwrap(err), err)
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
