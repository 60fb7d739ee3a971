package alerts

import "context"

// send delivers a message. An e-mail counts as delivered if any recipient took it, and the others are returned.
func send(ctx context.Context, channel Channel, settings Settings, m message) ([]Refusal, error) {
	if channel == Email {
		return sendMail(ctx, settings, m, nil)
	}
	return nil, settings.hideSecrets(post(ctx, settings, m))
}
