package wiki

// This file keeps one page of a project up to date. It saves no article.

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Published is what the last call of Publish left on a page.
type Published struct {
	Revision int64 `json:"revision,omitempty"`
	// Digest is that of the text. It recognises the text after a revert, or if the wiki's reply was lost.
	Digest string `json:"digest,omitempty"`
}

// digestOf returns the digest of a text, as the wiki would store it.
func digestOf(text string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(norm.NFC.String(strings.TrimRightFunc(text, unicode.IsSpace)))))
}

// EditedError says that a page has someone else's text, which was left alone. Its Revision is 0 if the page was deleted.
type EditedError struct {
	Revision int64
	User     string
}

func (e *EditedError) Error() string {
	if e.Revision == 0 {
		return "the page has been deleted or moved"
	}
	return "the page has an edit by " + e.User
}

// projectPage is a page as Publish finds it. Its revision is 0 if it is missing.
type projectPage struct {
	revision          int64
	user, text, token string
}

// readProjectPage logs in, and reads a page together with the token for saving it.
func (s site) readProjectPage(ctx context.Context, title string) (p projectPage, err error) {
	if err := s.logIn(ctx, s.get); err != nil {
		return p, err
	}
	var reply struct {
		Query struct {
			Tokens struct{ CSRFToken string }
			Pages  []struct {
				NS           int
				ContentModel string
				Revisions    []struct {
					revisionReply
					User string
				}
			}
		}
	}
	err = s.get(ctx, url.Values{
		"action": {"query"}, "titles": {title}, "prop": {"info|revisions"}, "rvprop": {"ids|user|content"}, "rvslots": {"main"},
		"meta": {"tokens"},
	}, &reply)
	if err != nil {
		return p, err
	}
	// These are the namespaces of users, of the project, and of their talk pages. A wiki's own start at 100.
	const userSpace, projectTalkSpace, firstOwnSpace = 2, 5, 100
	pages := reply.Query.Pages
	if len(pages) != 1 || pages[0].NS < userSpace || pages[0].NS > projectTalkSpace && pages[0].NS < firstOwnSpace ||
		pages[0].ContentModel != "wikitext" {
		return p, fmt.Errorf("%q is not a page of wikitext in the project's or a user's namespace", title)
	}
	p.token = reply.Query.Tokens.CSRFToken
	for _, r := range pages[0].Revisions {
		var shown bool
		if p.text, shown = r.text(); !shown {
			return p, &EditedError{r.RevID, r.User}
		}
		p.revision, p.user = r.RevID, r.User
	}
	return p, nil
}

// Publish saves a text on a page, with the client's bot password, unless the page has that text already. The page must be as
// last says, or else new or empty the first time: otherwise the error is an EditedError. Before it saves, it calls beforeSaving
// with what the page may be afterwards, whether or not the wiki's reply arrives.
func (c *Client) Publish(ctx context.Context, title, text, summary string, last Published, beforeSaving func(Published) error,
) (Published, error) {
	s, next := c.homeSite(), Published{Digest: digestOf(text)}
	p, err := s.readProjectPage(ctx, title)
	switch isFirst := last.Revision == 0; {
	case err != nil:
		return last, err
	case digestOf(p.text) == next.Digest:
		return Published{p.revision, next.Digest}, nil
	case p.revision != last.Revision && digestOf(p.text) != last.Digest && (!isFirst || strings.TrimSpace(p.text) != ""):
		return last, &EditedError{p.revision, p.user}
	}
	if err := beforeSaving(Published{p.revision, next.Digest}); err != nil {
		return last, err
	}
	request := url.Values{
		"action": {"edit"}, "title": {title}, "text": {text}, "summary": {summary}, "token": {p.token}, "assert": {"user"}, "bot": {"1"},
		"watchlist": {"nochange"},
	}
	if p.revision == 0 {
		request.Set("createonly", "1")
	} else {
		request.Set("nocreate", "1")
		request.Set("baserevid", strconv.FormatInt(p.revision, 10))
	}
	var reply struct {
		Edit struct {
			Result             string
			NoChange           bool
			OldRevID, NewRevID int64
		}
	}
	switch err := s.get(ctx, request, &reply); {
	case err != nil:
		return last, err
	case reply.Edit.Result != "Success":
		return last, errors.New("the wiki did not take the edit, perhaps because of a captcha or a filter")
	case reply.Edit.NoChange:
		next.Revision = p.revision
	case reply.Edit.OldRevID != p.revision:
		// The wiki has merged the text with an edit of a moment ago, so the page is no longer the desk's alone.
		return last, &EditedError{reply.Edit.NewRevID, "someone who saved at the same time"}
	default:
		next.Revision = reply.Edit.NewRevID
	}
	return next, nil
}
