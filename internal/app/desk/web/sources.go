package web

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/feeds"
	"github.com/citestream/citestream/internal/app/desk/secret"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/plumbing/input"
)

// sourcePages show and edit the feeds and the blocked domains.
type sourcePages struct{ *site }

type sourcesPage struct {
	frame
	Sources  []sourceView
	Blocked  []string
	Searches []feeds.Search
	Checking bool
	// Query reports the result of the last change, and Form holds what was typed.
	Query, Form url.Values
	Found       []foundFeed
	// Refusals maps a form's name to its error. Saveable means that the refused address did not answer, and may be added anyway.
	Refusals map[string]string
	Saveable bool
}

type foundFeed struct {
	feeds.Preview
	Subscribed bool
}

func (s sourcePages) sources(w http.ResponseWriter, r *http.Request) error {
	return s.renderSources(w, r, sourcesPage{})
}

func (s sourcePages) renderSources(w http.ResponseWriter, r *http.Request, page sourcesPage) (err error) {
	page.Sources, page.Query, page.Form = s.sourceViews(), r.URL.Query(), r.PostForm
	page.Checking = slices.ContainsFunc(page.Sources, func(view sourceView) bool { return view.Checking })
	slices.SortStableFunc(page.Sources, func(a, b sourceView) int { return min(b.Fails, 1) - min(a.Fails, 1) })
	page.Searches = slices.DeleteFunc(feeds.Searches(s.desk.Language()), func(search feeds.Search) bool {
		return slices.ContainsFunc(page.Sources, func(view sourceView) bool { return view.URL == search.Address })
	})
	page.Blocked, err = s.desk.Store.Blocked(r.Context())
	if err != nil {
		return err
	}
	page.frame, err = s.frame(r, "sources", "Sources", "")
	if err != nil {
		return err
	}
	if len(page.Refusals) > 0 {
		return s.render(w, http.StatusBadRequest, "sources.html", page)
	}
	return s.render(w, http.StatusOK, "sources.html", page)
}

// refuseSources shows an error on one of the page's forms.
func (s sourcePages) refuseSources(w http.ResponseWriter, r *http.Request, form string, err error) error {
	if wantsJSON(r) {
		return desk.Refusef("%w", err)
	}
	return s.renderSources(w, r, sourcesPage{Refusals: map[string]string{form: err.Error()}})
}

// findFeeds shows the feeds at an address with their first items, and saves nothing.
func (s sourcePages) findFeeds(w http.ResponseWriter, r *http.Request) error {
	address, err := s.typed.feedAddress(r.PostForm.Get("url"), "")
	if err != nil {
		return s.refuseSources(w, r, "find", err)
	}
	var page sourcesPage
	previews, err := s.watcher.Poller.Discover(r.Context(), address)
	if err != nil {
		page.Refusals, page.Saveable = map[string]string{"find": secret.Hide(err.Error(), address)}, !errors.Is(err, feeds.ErrNotAFeed)
	}
	for _, preview := range previews {
		_, err := s.watcher.Poller.SubscriptionAt(preview.Address)
		preview.Title = secret.Hide(preview.Title, address)
		page.Found = append(page.Found, foundFeed{preview, err == nil})
	}
	return s.renderSources(w, r, page)
}

func (s sourcePages) addFeed(w http.ResponseWriter, r *http.Request) error {
	var addresses []string
	for _, typed := range r.PostForm["url"] {
		address, err := s.typed.feedAddress(typed, "")
		if err != nil {
			return s.refuseSources(w, r, "find", err)
		}
		addresses = append(addresses, address)
	}
	if len(addresses) == 0 {
		return s.refuseSources(w, r, "find", errors.New("choose at least one feed"))
	}
	added, err := s.watcher.Poller.Subscribe(r.Context(), addresses...)
	if err != nil {
		return err
	}
	return redirect(w, r, link("/sources", url.Values{"added": {strconv.Itoa(added)}}))
}

// changeFeed does what the pressed button says.
func (s sourcePages) changeFeed(w http.ResponseWriter, r *http.Request) error {
	poller, id, done := s.watcher.Poller, pathID(r), url.Values{}
	var err error
	switch action := r.PostForm.Get("action"); action {
	case "check":
		poller.CheckFeed(id)
	case "remove":
		err = poller.Unsubscribe(r.Context(), id)
		done.Set("removed", r.PathValue("id"))
	case "restore":
		err = poller.Resubscribe(r.Context(), id)
	case "pause", "resume":
		err = s.editFeed(r, feedChange{Paused: new(action == "pause")})
	default:
		err = s.editFeed(r, feedChangeOf(r.PostForm))
	}
	if isRefusal(err) {
		return s.refuseSources(w, r, fmt.Sprint("feed", id), err)
	} else if err != nil {
		return err
	}
	return redirect(w, r, link("/sources", done))
}

func (s sourcePages) checkSources(w http.ResponseWriter, r *http.Request) error {
	s.watcher.Poller.CheckNow()
	return redirect(w, r, "/sources")
}

func (s sourcePages) importFeeds(w http.ResponseWriter, r *http.Request) error {
	file, header, err := r.FormFile("opml")
	if errors.As(err, new(*http.MaxBytesError)) {
		return s.refuseSources(w, r, "import", fmt.Errorf("the file is larger than the limit of %d MiB", feeds.MaxOPMLBytes>>20))
	} else if err != nil {
		return s.refuseSources(w, r, "import", errors.New("choose the OPML file that your feed reader exported"))
	}
	defer file.Close()
	skipped, done := 0, url.Values{}
	addresses, err := feeds.ParseOPML(header.Filename, file, func(problem *input.Problem) error {
		if errors.Is(problem, feeds.ErrCutShort) {
			done.Set("cut", "1")
		} else {
			skipped++
		}
		return nil
	})
	if err != nil {
		return s.refuseSources(w, r, "import", err)
	}
	added, err := s.watcher.Poller.Subscribe(r.Context(), addresses...)
	if err != nil {
		return err
	}
	done.Set("added", strconv.Itoa(added))
	if skipped > 0 {
		done.Set("skipped", strconv.Itoa(skipped))
	}
	return redirect(w, r, link("/sources", done))
}

func (s sourcePages) exportFeeds(w http.ResponseWriter, _ *http.Request) error {
	content, err := s.watcher.Poller.OPML()
	if err == nil {
		w.Header().Set("Content-Disposition", `attachment; filename="feeds.opml"`)
		send(w, http.StatusOK, "text/x-opml; charset=utf-8", content)
	}
	return err
}

// feedChange is a requested change to a subscription. A nil field leaves that part unchanged.
type feedChange struct {
	URL         *string `json:"url"`
	Publication *string `json:"publication"`
	Encoding    *string `json:"encoding"`
	Paused      *bool   `json:"paused"`
	// These, if set, are what the form showed. The change is refused if they are out of date.
	wasURL, wasPublication, wasEncoding *string
}

// feedChangeOf reads a feed's form. Only the fields that the editor has changed count, so a stale tab reverts nothing.
func feedChangeOf(form url.Values) feedChange {
	changed := func(name string) (typed, was *string) {
		switch {
		case !form.Has("was_" + name):
			return new(form.Get(name)), nil
		case form.Get(name) == form.Get("was_"+name):
			return nil, nil
		}
		return new(form.Get(name)), new(form.Get("was_" + name))
	}
	var change feedChange
	change.URL, change.wasURL = changed("address")
	change.Publication, change.wasPublication = changed("publication")
	if form.Has("encoding") {
		change.Encoding, change.wasEncoding = changed("encoding")
	}
	return change
}

func (s sourcePages) editFeed(r *http.Request, change feedChange) error {
	const maxPublicationBytes = 255
	const stale = "nothing was saved, because its %s has become %.200q since you opened this page; save again to replace that"
	err := s.watcher.Poller.Change(r.Context(), pathID(r), func(feed *store.Subscription) (err error) {
		shown := secret.Redact(feed.Address)
		switch {
		case change.wasURL != nil && *change.wasURL != shown:
			return desk.Refusef(stale, "address", shown)
		case change.wasPublication != nil && *change.wasPublication != feed.Publication:
			return desk.Refusef(stale, "publication", feed.Publication)
		case change.wasEncoding != nil && *change.wasEncoding != feed.Encoding:
			return desk.Refusef(stale, "encoding", feed.Encoding)
		}
		if change.Encoding != nil {
			typed := strings.TrimSpace(*change.Encoding)
			if err := input.Encoding(typed).Validate(); err != nil {
				return desk.Refuse(err)
			}
			feed.Encoding = string(input.EncodingNamed(typed))
		}
		if change.URL != nil && *change.URL != shown {
			feed.Address, err = s.typed.feedAddress(*change.URL, feed.Address)
		}
		if change.Publication != nil {
			feed.Publication = strings.Join(strings.Fields(*change.Publication), " ")
		}
		if change.Paused != nil {
			feed.Paused = *change.Paused
		}
		if len(feed.Publication) > maxPublicationBytes {
			return desk.Refusef("a publication's name can have up to %d bytes", maxPublicationBytes)
		}
		return err
	})
	if errors.Is(err, feeds.ErrDuplicate) {
		return desk.Refuse(err)
	}
	return err
}

func (s sourcePages) block(w http.ResponseWriter, r *http.Request) error {
	typed := r.PostForm.Get("domain")
	address := strings.TrimPrefix(strings.TrimSpace(typed), "*.")
	if strings.Count(address, ":") > 1 && !strings.Contains(address, "/") {
		address = "[" + address + "]"
	}
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	domain := store.Card{URL: address}.Domain()
	if domain == "" {
		return s.refuseSources(w, r, "block", desk.Refusef("%.80q is not a domain such as example.org", typed))
	}
	if err := s.desk.Store.Block(r.Context(), domain, !r.PostForm.Has("unblock")); err != nil {
		return err
	}
	if !wantsJSON(r) && r.PostForm.Has("on_sources") {
		return redirect(w, r, "/sources#blocked") // the referring page may have come from a POST, and cannot be reloaded
	}
	return answer(w, r, map[string]string{"domain": domain})
}

// Typed returns a field of a feed's refused form. A field that the editor left alone shows the stored value.
func (p sourcesPage) Typed(name, stored string) string {
	if p.Form.Get(name) == p.Form.Get("was_"+name) {
		return stored
	}
	return p.Form.Get(name)
}
