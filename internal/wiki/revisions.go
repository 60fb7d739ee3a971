package wiki

// This file asks which articles have been edited, and by which revision.

import (
	"context"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// Revisions returns the id of each page's latest revision, or 0 for a page that is gone. It asks for 50 in one request.
func (c *Client) Revisions(ctx context.Context, refs []Ref) (map[Ref]int64, error) {
	titles := map[site][]string{}
	for _, ref := range refs {
		if s, err := c.site(ref); err == nil { // a page that cannot be asked for has no revision
			titles[s] = append(titles[s], ref.Title)
		}
	}
	found := map[site]map[string]int64{}
	for s, list := range titles {
		found[s] = map[string]int64{}
		for _, batch := range batches(distinct(list)) {
			reply, err := s.query(ctx, url.Values{
				"action": {"query"}, "titles": {strings.Join(batch, "|")}, "redirects": {"1"}, "prop": {"revisions"}, "rvprop": {"ids"},
			})
			if err != nil {
				return nil, fmt.Errorf("cannot ask %s for revisions: %w", s.host, err)
			}
			answer := mergeReplies([]queryReply{reply})
			for _, title := range batch {
				found[s][title] = answer.find(title).Revision
			}
		}
	}
	latest := map[Ref]int64{}
	for _, ref := range refs {
		s, _ := c.site(ref)
		latest[ref] = found[s][ref.Title]
	}
	return latest, nil
}

// Batches returns how many requests Revisions needs for a number of pages with titles of usual length.
func Batches(pages int) int { return (pages + maxBatch - 1) / maxBatch }

// Changes are the titles of the articles that a wiki's recent changes list.
type Changes struct {
	site   string
	titles map[string]bool
}

// RulesOut reports whether an article is known not to have changed.
func (c Changes) RulesOut(ref Ref) bool {
	return c.titles != nil && ref.Site == c.site && !c.titles[ref.Title]
}

// RecentChanges lists the articles of the client's own wiki that were edited, moved or deleted since a time. If that would take
// more than a number of requests, the result rules nothing out.
func (c *Client) RecentChanges(ctx context.Context, since time.Time, maxRequests int) (Changes, error) {
	s, titles := site{c, c.config.API, c.home.Site}, map[string]bool{}
	request := url.Values{
		"action": {"query"}, "list": {"recentchanges"}, "rcnamespace": {"0"}, "rcprop": {"title"}, "rctype": {"edit|new|log"},
		"rcend": {since.UTC().Format(time.RFC3339)}, "rclimit": {"max"},
	}
	for range maxRequests {
		var reply struct {
			Continue map[string]string
			Query    struct{ RecentChanges []struct{ Title string } }
		}
		if err := s.get(ctx, request, &reply); err != nil || reply.Query.RecentChanges == nil {
			return Changes{}, err
		}
		for _, change := range reply.Query.RecentChanges {
			titles[change.Title] = true
		}
		if len(reply.Continue) == 0 {
			return Changes{s.host, titles}, nil
		}
		for key, value := range reply.Continue {
			request.Set(key, value)
		}
	}
	return Changes{}, nil
}

// Edit is a saved revision of an article.
type Edit struct {
	Revision int64
	User     string
	// Article is nil if the revision's text is hidden, or is no article.
	Article *Article
}

// history is the reply to a request for one page's revisions.
type history struct {
	CurTimestamp time.Time
	Query        struct {
		Pages []struct {
			PageID    int64
			Title     string
			Revisions []struct {
				revisionReply
				User string
			}
		}
	}
}

// history asks for a page's revisions with their texts. The reply has one page, with at least one revision.
func (s site) history(ctx context.Context, title string, request url.Values) (reply history, err error) {
	for key, value := range map[string]string{
		"action": "query", "titles": title, "redirects": "1", "prop": "revisions", "rvprop": "ids|user|content", "rvslots": "main",
		"curtimestamp": "1",
	} {
		request.Set(key, value)
	}
	if err := s.get(ctx, request, &reply); err != nil {
		return reply, fmt.Errorf("cannot fetch %q from %s: %w", title, s.host, err)
	}
	if len(reply.Query.Pages) != 1 || len(reply.Query.Pages[0].Revisions) == 0 {
		return reply, fmt.Errorf("%w for %q: the wiki has no such page", ErrNoArticle, title)
	}
	return reply, nil
}

// maxEdits is how many revisions EditsSince reads.
const maxEdits = 20

// EditsSince returns the first few edits that followed a revision of an article, in order.
func (c *Client) EditsSince(ctx context.Context, ref Ref, revision int64) (edits []Edit, err error) {
	s, err := c.site(ref)
	if err != nil {
		return nil, err
	}
	reply, err := s.history(ctx, ref.Title, url.Values{
		"rvstartid": {strconv.FormatInt(revision, 10)}, "rvdir": {"newer"}, "rvlimit": {strconv.Itoa(maxEdits + 1)},
	})
	if err != nil {
		return nil, err
	}
	for _, r := range reply.Query.Pages[0].Revisions {
		if r.RevID == revision {
			continue
		}
		edit := Edit{Revision: r.RevID, User: r.User}
		if text, given := r.text(); given {
			edit.Article, _ = page{Site: s.host, Title: ref.Title, Wikitext: text}.article()
		}
		edits = append(edits, edit)
	}
	return edits, nil
}
