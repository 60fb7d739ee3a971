package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/alerts"
	"github.com/citestream/citestream/internal/app/desk/secret"
	"github.com/citestream/citestream/internal/app/desk/store"
)

// settingsPages show and save the settings of the wiki, the alerts and the storage.
type settingsPages struct{ *site }

type wikiForm struct {
	Address, Contact, User, Refusal string
	Off, KeepsAPassword             bool
	// Forbidden means that the desk was started with --no-wiki.
	Forbidden bool
}

func (s settingsPages) wikiForm() wikiForm {
	settings := s.desk.WikiSettings()
	return wikiForm{
		Address: settings.Address(), Contact: settings.Contact, User: settings.User, KeepsAPassword: settings.Password != "",
		Off: settings.Off, Forbidden: !s.watcher.MayUseWiki(),
	}
}

// setWiki saves the wiki form. It returns the form as it was typed, with the reason if it was refused.
func (s settingsPages) setWiki(r *http.Request) (wikiForm, error) {
	form := s.wikiForm()
	if !r.PostForm.Has("wiki") {
		return form, nil
	}
	form.Address = s.typed.restore(secret.Restore(r.PostForm.Get("wiki"), s.desk.WikiSettings().API))
	form.Contact, form.Off = r.PostForm.Get("contact"), r.PostForm.Has("no_wiki")
	if r.PostForm.Has("wiki_user") {
		form.User = r.PostForm.Get("wiki_user")
	}
	err := s.watcher.SetWiki(r.Context(), desk.WikiSettings{
		API: form.Address, Contact: form.Contact, User: form.User, Password: r.PostForm.Get("wiki_password"), Off: form.Off,
	})
	if isRefusal(err) {
		form.Refusal, err = err.Error(), nil
	}
	return form, err
}

// alertForm is an alert channel's form, with the result of its last submission.
type alertForm struct {
	alerts.State
	Channel       alerts.Channel
	Refusal, Done string
	// KeepsAPassword and WebhookHost tell of the secrets, which the form lacks. Unsaved means that they are those of the last submission.
	KeepsAPassword, Unsaved bool
	WebhookHost             string
}

// show puts settings into the form, without their secrets.
func (f *alertForm) show(settings alerts.Settings) {
	f.Settings, f.KeepsAPassword, f.WebhookHost = settings, settings.Password != "", store.Card{URL: settings.URL}.Domain()
	f.Password, f.URL = "", ""
}

type settingsPage struct {
	frame
	Wiki      wikiForm
	WikiSaved bool
	Alerts    []alertForm
	Storage   storageForm
	Zone      string
}

func (s settingsPages) settingsPage(r *http.Request) settingsPage {
	saved := r.URL.Query().Get("saved")
	page := settingsPage{Wiki: s.wikiForm(), WikiSaved: saved == "wiki", Zone: time.Now().Format("MST")}
	for _, channel := range alerts.Channels {
		form := alertForm{State: s.watcher.Alerts.State(channel), Channel: channel}
		form.show(form.Settings)
		if saved == string(channel) {
			form.Done = "Saved."
		}
		page.Alerts = append(page.Alerts, form)
	}
	return page
}

func (s settingsPages) renderSettings(w http.ResponseWriter, r *http.Request, status int, page settingsPage) (err error) {
	page.frame, err = s.frame(r, "settings", "Settings", "")
	if err != nil {
		return err
	}
	if err := s.fillStorageForm(r, &page.Storage); err != nil {
		return err
	}
	return s.render(w, status, "settings.html", page)
}

func (s settingsPages) settings(w http.ResponseWriter, r *http.Request) error {
	return s.renderSettings(w, r, http.StatusOK, s.settingsPage(r))
}

func (s settingsPages) saveWiki(w http.ResponseWriter, r *http.Request) (err error) {
	page := s.settingsPage(r)
	page.Wiki, err = s.setWiki(r)
	switch {
	case err != nil:
		return err
	case wantsJSON(r): // the first-run page saves the wiki before it asks for suggestions
		return writeJSON(w, http.StatusOK, map[string]string{"problem": page.Wiki.Refusal})
	case page.Wiki.Refusal != "":
		return s.renderSettings(w, r, http.StatusBadRequest, page)
	}
	return redirect(w, r, "/settings?saved=wiki")
}

// typedAlerts reads a channel's form. The page never shows a password or a webhook's address, so an empty field keeps it.
func typedAlerts(form url.Values, stored alerts.Settings) (alerts.Settings, error) {
	field := func(name string) string { return strings.TrimSpace(form.Get(name)) }
	settings := alerts.Settings{
		On: form.Has("on"), Daily: field("when") == "daily", At: field("at"), URL: cmp.Or(field("url"), stored.URL), Host: field("host"),
		Security: alerts.Security(field("security")), User: field("user"), Password: form.Get("password"), From: field("from"), To: field("to"),
	}
	settings.Form = alerts.Form(field("form"))
	settings.Port, _ = strconv.Atoi(field("port")) // a malformed port becomes 0, which Check refuses
	// The stored password is reused only for the same user and server, so that it cannot be sent to another one.
	if settings.Password == "" && settings.User == stored.User && settings.Host == stored.Host && settings.Port == stored.Port {
		settings.Password = stored.Password
	}
	score, err := strconv.Atoi(cmp.Or(field("min_score"), "0"))
	settings.MinScore, settings.Recommended = score*pointsPerPercent, field("min_score") == ""
	switch {
	case err != nil:
		return settings, errors.New("the least score is a whole number from 0 to 100, or empty for what the model recommends")
	case settings.User != "" && settings.Password == "":
		return settings, errors.New("give the password for this server and user")
	}
	return settings, nil
}

// saveAlerts saves a channel's settings. With the "test" button, it sends a test message with them instead.
func (s settingsPages) saveAlerts(w http.ResponseWriter, r *http.Request) error {
	channel := alerts.Channel(r.PathValue("channel"))
	at := slices.Index(alerts.Channels, channel)
	if at < 0 {
		return fmt.Errorf("%w: the alerts go by email or webhook", errNoPage)
	}
	isTest := r.PostForm.Has("test")
	known := s.watcher.Alerts.State(channel).Settings
	if kept, found := s.typed.keptAlerts(channel); found && r.PostForm.Has("unsaved") {
		known = kept
	}
	settings, err := typedAlerts(r.PostForm, known)
	if err == nil && (settings.On || isTest) {
		err = settings.Check(channel)
	}
	if err == nil && !isTest {
		if err := s.watcher.Alerts.Configure(r.Context(), channel, settings); err != nil {
			return err
		}
		return redirect(w, r, fmt.Sprintf("/settings?saved=%s#%[1]s", channel))
	}
	if err == nil {
		err = alerts.Test(r.Context(), channel, settings)
		if err != nil {
			err = fmt.Errorf("the test failed: %w", err)
		}
	}
	page := s.settingsPage(r)
	form := &page.Alerts[at]
	form.show(settings)
	form.Unsaved = true
	s.typed.keepAlerts(channel, settings)
	if err != nil {
		form.Refusal = err.Error()
		return s.renderSettings(w, r, http.StatusBadRequest, page)
	}
	form.Done = "The test was sent. Press Save to keep these settings."
	return s.renderSettings(w, r, http.StatusOK, page)
}
