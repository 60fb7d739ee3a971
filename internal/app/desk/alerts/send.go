package alerts

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	netmail "net/mail"

	"github.com/wneessen/go-mail"
)

func send(ctx context.Context, channel Channel, settings Settings, m message) error {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	if channel == Webhook {
		return settings.hideSecrets(post(ctx, settings.URL, m))
	}
	return settings.hideSecrets(sendMail(ctx, settings, m))
}

// webhookClient follows no redirect, which would turn the request into a GET without its stories.
var webhookClient = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

func post(ctx context.Context, address string, m message) error {
	body, err := json.Marshal(m)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "User-Agent": {"citestream/1 (alerts)"}}
	response, err := webhookClient.Do(request)
	if err != nil {
		return cmp.Or(errors.Unwrap(err), err) // without the address, which is often a secret
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("the receiver answered %s", response.Status)
	}
	return nil
}

func sendMail(ctx context.Context, s Settings, m message) error {
	recipients, err := netmail.ParseAddressList(s.To)
	if err != nil {
		return err
	}
	letter := mail.NewMsg(mail.WithNoDefaultUserAgent())
	errs := []error{letter.From(cmp.Or(s.From, recipients[0].String()))}
	for _, recipient := range recipients {
		errs = append(errs, letter.AddTo(recipient.String()))
	}
	letter.Subject(m.Text)
	letter.SetMessageIDWithValue(m.ID + "@citestream.invalid")
	letter.SetGenHeader("Auto-Submitted", "auto-generated")
	letter.SetBodyString(mail.TypeTextPlain, m.body())

	options := []mail.Option{mail.WithPort(s.Port), mail.WithTimeout(sendTimeout), mail.WithoutRset()}
	auth := mail.SMTPAuthAutoDiscover
	switch s.Security {
	case TLS:
		options = append(options, mail.WithSSL())
	case Unencrypted:
		// PLAIN refuses to send a password in the clear, except to this machine.
		options, auth = append(options, mail.WithTLSPolicy(mail.NoTLS)), mail.SMTPAuthPlain
	}
	if s.User != "" {
		options = append(options, mail.WithSMTPAuth(auth), mail.WithUsername(s.User), mail.WithPassword(s.Password))
	}
	client, err := mail.NewClient(s.Host, options...)
	if err := errors.Join(append(errs, err)...); err != nil {
		return err
	}
	err = client.DialAndSendWithContext(ctx, letter)
	if letter.IsDelivered() {
		return nil // an error while closing the connection must not cause a second message
	}
	return err
}
