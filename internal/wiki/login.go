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
	var tokens struct {
		Query struct{ Tokens struct{ LoginToken string } }
	}
	if err := s.getOnce(ctx, url.Values{"action": {"query"}, "meta": {"tokens"}, "type": {"login"}}, &tokens); err != nil {
		return err
	}
	var answer struct{ Login struct{ Result string } }
	if err := s.getOnce(ctx, url.Values{
		"action": {"login"}, "lgname": {s.config.User}, "lgpassword": {s.config.Password}, "lgtoken": {tokens.Query.Tokens.LoginToken},
	}, &answer); err != nil {
		return err
	}
	if answer.Login.Result != "Success" {
		return input.OptionErrorf(userOption, "", "the wiki refuses the bot password of %q", s.config.User)
	}
	return s.getOnce(ctx, request, reply)
}
