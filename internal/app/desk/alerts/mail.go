package alerts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	netmail "net/mail"
	"net/textproto"
	"slices"
	"strings"
	"time"

	"github.com/wneessen/go-mail"
	"github.com/wneessen/go-mail/smtp"
)

// Refusal is a recipient whom the mail server turned down.
type Refusal struct {
	Address string `json:"address"`
	Reply   string `json:"reply"`
	// Temporary means that the server asked to be tried again.
	Temporary bool `json:"temporary,omitempty"`
}

func (r Refusal) String() string { return fmt.Sprintf("%s (%s)", r.Address, r.Reply) }

func listRefusals(refused []Refusal) string {
	texts := make([]string, len(refused))
	for i, refusal := range refused {
		texts[i] = refusal.String()
	}
	return strings.Join(texts, ", ")
}

var errAllRefused = errors.New("the mail server refused")

// sendMail sends a message to the recipients that the server accepts, and returns the others. It fails if there are
// none. If only is set, it leaves out the recipients who are not in that list.
func sendMail(ctx context.Context, s Settings, m message, only []string) (refused []Refusal, err error) {
	defer func() {
		if !errors.Is(err, errAllRefused) {
			err = s.hideSecrets(err)
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	letter, err := newLetter(s, m)
	if err != nil {
		return nil, err
	}
	connection, err := dial(ctx, s)
	if err != nil {
		return nil, err
	}
	defer connection.Close()
	from, err := letter.GetSender(false)
	if err := cmp.Or(err, connection.UpdateDeadline(sendTimeout)); err != nil {
		return nil, err
	}
	if err := connection.Mail(from); err != nil {
		return nil, fmt.Errorf("the mail server refused the sender: %w", err)
	}
	accepted := 0
	for _, recipient := range letter.GetTo() {
		if only != nil && !slices.Contains(only, recipient.Address) {
			continue
		}
		const firstPermanentCode = 500
		err := connection.Rcpt((&netmail.Address{Address: recipient.Address}).String())
		if reply, isReply := errors.AsType[*textproto.Error](err); isReply {
			text := shorten(s.hideSecrets(fmt.Errorf("%d %s", reply.Code, reply.Msg)).Error(), evidenceBytes)
			refused = append(refused, Refusal{recipient.Address, text, reply.Code < firstPermanentCode})
		} else if err != nil {
			return nil, err
		} else {
			accepted++
		}
	}
	if accepted == 0 {
		return refused, fmt.Errorf("%w %s", errAllRefused, listRefusals(refused))
	}
	content, err := connection.Data()
	if err == nil {
		_, err = letter.WriteTo(content)
	}
	if err == nil {
		err = content.Close()
	}
	if err != nil {
		return nil, err
	}
	_ = connection.Quit() // an error now must not cause a second message
	return refused, nil
}

func newLetter(s Settings, m message) (*mail.Msg, error) {
	recipients, err := netmail.ParseAddressList(s.To)
	if err != nil {
		return nil, err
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
	return letter, errors.Join(errs...)
}

func dial(ctx context.Context, s Settings) (*smtp.Client, error) {
	options := []mail.Option{mail.WithPort(s.Port), mail.WithTimeout(sendTimeout)}
	switch s.Security {
	case TLS:
		options = append(options, mail.WithSSL())
	case Unencrypted:
		options = append(options, mail.WithTLSPolicy(mail.NoTLS))
	}
	// Many servers advertise NTLM or CRAM-MD5 and then refuse the right password, so those are used only if there is
	// nothing else. PLAIN and LOGIN refuse to send a password in the clear, except to this machine.
	if s.User != "" {
		options = append(options, mail.WithOpportunisticSMTPAuth(mail.SMTPAuthPlain, mail.SMTPAuthLogin),
			mail.WithUsername(s.User), mail.WithPassword(s.Password))
	}
	client, err := mail.NewClient(s.Host, options...)
	if err != nil {
		return nil, err
	}
	return client.DialToSMTPClientWithContext(ctx)
}

// A server that defers a recipient is asked again every deferredWait, for maxDeferral.
const deferredWait, maxDeferral = 10 * time.Minute, 24 * time.Hour

// A deferral is a message that some recipients still lack, because the server asked to be tried later for them.
type deferral struct {
	Message message   `json:"message"`
	To      []string  `json:"to"`
	Due     time.Time `json:"due"`
	Until   time.Time `json:"until"`
}

// noteRefusals records who did not get a message, and keeps it for those who may get it later.
func (s *State) noteRefusals(refused []Refusal, m message, now, until time.Time) {
	later := deferral{Message: m, Due: now.Add(deferredWait), Until: until}
	for _, refusal := range refused {
		if refusal.Temporary && later.Due.Before(until) {
			later.To = append(later.To, refusal.Address)
		}
	}
	s.Refused = append(slices.Clip(s.Refused), refused...)
	if len(later.To) > 0 {
		s.Deferred = append(slices.Clip(s.Deferred), later)
	}
}

// sendDeferred tries the oldest deferred message again.
func (a *Alerts) sendDeferred(ctx context.Context, c *channel, state State, now time.Time) error {
	ctx, first := context.WithoutCancel(ctx), state.Deferred[0]
	refused, err := sendMail(ctx, state.Settings, first.Message, first.To)
	if err != nil && !errors.Is(err, errAllRefused) {
		for _, address := range first.To {
			refused = append(refused, Refusal{address, err.Error(), true})
		}
	}
	state.Deferred = state.Deferred[1:]
	state.Refused = slices.DeleteFunc(slices.Clone(state.Refused), func(r Refusal) bool { return slices.Contains(first.To, r.Address) })
	state.noteRefusals(refused, first.Message, now, first.Until)
	return a.keep(ctx, c, state, nil)
}
