package wiki

import (
	"context"
	"errors"
	"net/url"

	"github.com/citestream/citestream/internal/plumbing/input"
)

const userOption = "wiki.Config.User"

// getLoggedIn sends a request. If the wiki is private, it logs in and sends the request again. That also renews a
// session that has run out.
func (s site) getLoggedIn(ctx context.Context, request url.Values, reply any) error {
	err := s.getOnce(ctx, request, reply)
	if refused, ok := errors.AsType[*refusedError](err); !ok || refused.code != "readapidenied" {
		return err
	}
	if s.config.User == "" || s.config.Password == "" || s.api != s.config.API {
		return input.OptionErrorf(userOption, "", "the wiki is private, and needs a bot password from its Special:BotPasswords (%w)", err)
	}
	if err := s.logIn(ctx, s.getOnce); err != nil {
		return err
	}
	return s.getOnce(ctx, request, reply)
}

// logIn starts a session with the bot password, and sends its requests with get.
func (s site) logIn(ctx context.Context, get func(context.Context, url.Values, any) error) error {
	var tokens struct {
		Query struct{ Tokens struct{ LoginToken string } }
	}
	if err := get(ctx, url.Values{"action": {"query"}, "meta": {"tokens"}, "type": {"login"}}, &tokens); err != nil {
		return err
	}
	var answer struct{ Login struct{ Result string } }
	if err := get(ctx, url.Values{
		"action": {"login"}, "lgname": {s.config.User}, "lgpassword": {s.config.Password}, "lgtoken": {tokens.Query.Tokens.LoginToken},
	}, &answer); err != nil {
		return err
	}
	if answer.Login.Result != "Success" {
		return input.OptionErrorf(userOption, "", "the wiki refuses the bot password of %q", s.config.User)
	}
	return nil
}
