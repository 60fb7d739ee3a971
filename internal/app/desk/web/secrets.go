package web

import (
	"cmp"
	"fmt"
	"strings"
	"sync"

	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/alerts"
	"github.com/citestream/citestream/internal/app/desk/feeds"
	"github.com/citestream/citestream/internal/app/desk/secret"
)

// typedSecrets keeps the secrets that were typed into a form which is shown again, such as a feed's preview. The page
// gets only redacted addresses, and the secrets are put back when it posts them. They are lost at a restart.
type typedSecrets struct {
	sync.Mutex
	// addresses maps a redacted address to the last one that gave it.
	addresses map[string]string
	// alerts holds each channel's last settings that were tested or refused.
	alerts map[alerts.Channel]alerts.Settings
}

const maxTypedSecrets = 1000

// redact returns an address for a form.
func (t *typedSecrets) redact(address string) string {
	address = strings.TrimSpace(address)
	redacted := secret.Redact(address)
	t.Lock()
	defer t.Unlock()
	if t.addresses == nil || len(t.addresses) >= maxTypedSecrets {
		t.addresses = map[string]string{}
	}
	if redacted != address {
		t.addresses[redacted] = address
	}
	return redacted
}

// restore returns the address that a form stands for.
func (t *typedSecrets) restore(typed string) string {
	t.Lock()
	defer t.Unlock()
	return cmp.Or(t.addresses[strings.TrimSpace(typed)], typed)
}

// feedAddress reads a feed's address from a form. Stored is the address that it replaces, if any.
func (t *typedSecrets) feedAddress(typed, stored string) (string, error) {
	address, err := feeds.TypedAddress(t.restore(secret.Restore(strings.TrimSpace(typed), stored)))
	switch {
	case err != nil:
		return "", desk.Refuse(err)
	case secret.IsRedacted(address):
		return "", desk.Refusef("type the password or key again, in place of %s", secret.Placeholder)
	}
	return address, nil
}

func (t *typedSecrets) keepAlerts(channel alerts.Channel, settings alerts.Settings) {
	t.Lock()
	defer t.Unlock()
	if t.alerts == nil {
		t.alerts = map[alerts.Channel]alerts.Settings{}
	}
	t.alerts[channel] = settings
}

func (t *typedSecrets) keptAlerts(channel alerts.Channel) (alerts.Settings, bool) {
	t.Lock()
	defer t.Unlock()
	settings, found := t.alerts[channel]
	return settings, found
}

// missingSecret is something that must be entered again, because a backup or an export left it out.
type missingSecret struct{ What, Path string }

func (s *site) missingSecrets(sources []sourceView) (list []missingSecret) {
	if s.watcher == nil {
		return nil
	}
	for _, source := range sources {
		if source.LacksSecret && !source.Paused {
			list = append(list, missingSecret{"the password or key of " + source.Label(), fmt.Sprint("/sources#source-", source.ID)})
		}
	}
	if s.watcher.Alerts.State(alerts.Email).LacksSecret(alerts.Email) {
		list = append(list, missingSecret{"the mail server's password", "/settings#email"})
	}
	if s.watcher.Alerts.State(alerts.Webhook).LacksSecret(alerts.Webhook) {
		list = append(list, missingSecret{"the webhook's address", "/settings#webhook"})
	}
	if wiki := s.desk.WikiSettings(); !wiki.Off && s.watcher.MayUseWiki() &&
		(secret.IsRedacted(wiki.API) || wiki.User != "" && wiki.Password == "") {
		list = append(list, missingSecret{"the wiki's password", "/settings#wiki"})
	}
	return list
}
