package alerts

import (
	"errors"
	"fmt"
	"net/mail"
	"net/url"
	"strings"
	"time"

	"github.com/citestream/citestream/internal/app/desk/secret"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/trec"
)

// Channel is a way of sending alerts.
type Channel string

// The channels.
const (
	Email   Channel = "email"
	Webhook Channel = "webhook"
)

// Channels lists them all.
var Channels = []Channel{Email, Webhook}

// Security says how the connection to a mail server is encrypted.
type Security string

// The kinds of security.
const (
	StartTLS    Security = "starttls"
	TLS         Security = "tls"
	Unencrypted Security = "none"
)

// Settings configure one channel.
type Settings struct {
	On bool `json:"on"`
	// Daily sends one digest a day. At gives its time, such as "08:00", in the local time of the desk's machine.
	Daily bool   `json:"daily"`
	At    string `json:"at"`
	// MinScore is the least Central score, from 0 to 1000. With Recommended, the model's cutoff applies instead.
	MinScore    int  `json:"min_score"`
	Recommended bool `json:"recommended,omitempty"`

	// URL is the webhook's address, and Form the shape of its requests. The other fields are for e-mail.
	URL      string   `json:"url,omitempty"`
	Form     Form     `json:"form,omitempty"`
	Host     string   `json:"host,omitempty"`
	Port     int      `json:"port,omitempty"`
	Security Security `json:"security,omitempty"`
	User     string   `json:"user,omitempty"`
	Password string   `json:"password,omitempty"`
	From     string   `json:"from,omitempty"`
	To       string   `json:"to,omitempty"`
}

const (
	clockLayout = "15:04"
	// submissionPort is the usual port for sending mail with STARTTLS.
	submissionPort = 587
	maxPort        = 65535
)

func defaults(channel Channel) Settings {
	settings := Settings{At: "08:00", Recommended: true}
	if channel == Email {
		settings.Daily, settings.Port, settings.Security = true, submissionPort, StartTLS
	}
	return settings
}

// Check returns an error if the settings cannot work for a channel.
func (s Settings) Check(channel Channel) error {
	_, badClock := time.Parse(clockLayout, s.At)
	switch {
	case badClock != nil:
		return fmt.Errorf("the time of day is written as 08:00, not %.20q", s.At)
	case s.MinScore < 0 || s.MinScore > trec.MaxConfidence:
		return errors.New("the least score is from 0 to 100")
	case channel == Webhook && store.Card{URL: s.URL}.Link() == "":
		return errors.New("the webhook's address starts with https:// or http://")
	case s.Form != "" && forms[s.Form].encode == nil:
		return errors.New("the webhook's form is json, slack, discord, google-chat or ntfy")
	case channel == Webhook:
		return nil
	}
	_, badFrom := mail.ParseAddress(s.From)
	_, badTo := mail.ParseAddressList(s.To)
	switch {
	case badTo != nil:
		return fmt.Errorf("%.80q is not an e-mail address, or several between commas", s.To)
	case badFrom != nil && s.From != "":
		return fmt.Errorf("the sender %.80q is not an e-mail address", s.From)
	case s.Host == "" || strings.ContainsAny(s.Host, " /@") || strings.Count(s.Host, ":") == 1:
		return errors.New("the mail server is a host name such as smtp.example.org, without the port")
	case s.Port < 1 || s.Port > maxPort:
		return fmt.Errorf("the port is from 1 to %d", maxPort)
	case s.Security != StartTLS && s.Security != TLS && s.Security != Unencrypted:
		return errors.New("the encryption is starttls, tls or none")
	}
	return nil
}

// nextDigest returns the time of the first daily digest after a moment.
func (s Settings) nextDigest(after time.Time) time.Time {
	clock, _ := time.Parse(clockLayout, s.At) // Check has parsed it
	after = after.Local()
	next := time.Date(after.Year(), after.Month(), after.Day(), clock.Hour(), clock.Minute(), 0, 0, time.Local)
	if !next.After(after) {
		next = next.AddDate(0, 0, 1)
	}
	return next
}

// LacksSecret reports whether the settings came from a backup, which has neither the webhook's address nor the mail password.
func (s Settings) LacksSecret(channel Channel) bool {
	return s.On && (channel == Webhook && s.URL == "" || channel == Email && s.User != "" && s.Password == "")
}

// hideSecrets returns an error without the password and the webhook's address, which a server's reply may quote.
func (s Settings) hideSecrets(err error) error {
	if err == nil {
		return nil
	}
	secrets := []string{s.Password}
	if address, err := url.Parse(s.URL); err == nil {
		secrets = append(secrets, strings.FieldsFunc(address.RequestURI(), func(r rune) bool { return strings.ContainsRune("/?&=", r) })...)
	}
	if hidden := secret.HideValues(secret.Hide(err.Error(), s.URL), secrets...); hidden != err.Error() {
		return errors.New(hidden)
	}
	return err
}
