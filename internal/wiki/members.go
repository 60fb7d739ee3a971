package wiki

// This file lists the articles of a category, of a page's links, or of a user's watchlist.

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// ListKind says what makes an article a member of a List.
type ListKind string

// The kinds of list.
const (
	// InCategory has the articles that are in a category, or whose talk pages are, as a WikiProject's.
	InCategory  ListKind = "category"
	LinkedFrom  ListKind = "links"
	OnWatchlist ListKind = "watchlist"
)

// List names a set of articles that the wiki keeps.
type List struct {
	Kind ListKind `json:"kind"`
	// Title is that of the category or the page, or the name of the watchlist's user.
	Title string `json:"title"`
	// Depth is how many levels of subcategories count.
	Depth int `json:"depth,omitempty"`
	// Token is the secret with which a watchlist is read.
	Token string `json:"token,omitempty"`
}

// Member is an article of a list.
type Member struct {
	Ref
	// Revision is 0 for an article that was found by its talk page. Such a one may yet prove to be a redirect.
	ID, Revision int64
}

// ErrTooLong is wrapped by the error for a list that has more articles or categories than are allowed.
var ErrTooLong = errors.New("the list is too long")

const (
	articleSpace, talkSpace, categorySpace = 0, 1, 14
	maxCategories                          = 2000
	// maxListRequests ends a listing whose replies go on without adding articles.
	maxListRequests = 3000
)

type listedPage struct {
	Title                               string
	NS                                  int
	PageID, LastRevID, SubjectID        int64
	Missing, Invalid, Redirect, Special bool
	PageProps                           map[string]any
	CategoryInfo                        struct{ Size, Pages int }
}

type listReply struct {
	Continue map[string]any
	Query    struct {
		Normalized []struct{ From, To string }
		Pages      []listedPage
	}
}

func (c *Client) homeSite() site { return site{c, c.config.API, c.home.Site} }

// OutsideArticles returns those of the titles that the wiki has in another namespace than that of articles.
func (c *Client) OutsideArticles(ctx context.Context, titles []string) (outside []string, err error) {
	for _, batch := range batches(titles) {
		var reply listReply
		if err := c.homeSite().get(ctx, url.Values{"action": {"query"}, "titles": {strings.Join(batch, "|")}}, &reply); err != nil {
			return nil, err
		}
		for _, title := range batch {
			spelled := title
			for _, n := range reply.Query.Normalized {
				if n.From == title {
					spelled = n.To
				}
			}
			if slices.ContainsFunc(reply.Query.Pages, func(p listedPage) bool { return p.Title == spelled && p.NS != articleSpace }) {
				outside = append(outside, title)
			}
		}
	}
	return outside, nil
}

var wikiProject = regexp.MustCompile(`^[^:]+:(WikiProject [^/]+)$`)

// FindList returns the list that a title stands for. For a WikiProject's page, that is the category of its articles if it has one
// of the usual names. A category that has far more than limit pages is refused at once.
func (c *Client) FindList(ctx context.Context, ref Ref, limit int) (List, error) {
	if s, err := c.site(ref); err != nil || s != c.homeSite() {
		return List{}, fmt.Errorf("%q is not a page of the desk's wiki, %s", ref.Title, c.home.Site)
	}
	titles := []string{ref.Title}
	if match := wikiProject.FindStringSubmatch(ref.Title); match != nil && !strings.HasPrefix(canonical(ref.Title), "Category:") {
		for _, form := range []string{"Category:%s articles", "Category:All %s articles", "Category:%s pages", "Category:All %s pages"} {
			titles = append(titles, fmt.Sprintf(form, match[1]))
		}
	}
	var reply listReply
	request := url.Values{"action": {"query"}, "titles": {strings.Join(titles, "|")}, "redirects": {"1"}, "prop": {"categoryinfo"}}
	if err := c.homeSite().get(ctx, request, &reply); err != nil {
		return List{}, err
	}
	// A category may have members without having a page.
	found := slices.DeleteFunc(reply.Query.Pages, func(p listedPage) bool { return p.Invalid || p.Missing && p.CategoryInfo.Size == 0 })
	if len(found) == 0 {
		return List{}, fmt.Errorf("the wiki has no category or page %q", ref.Title)
	}
	switch p := slices.MaxFunc(found, func(a, b listedPage) int { return a.CategoryInfo.Pages - b.CategoryInfo.Pages }); {
	case p.Special:
		return List{}, fmt.Errorf("%q is a special page; for a watchlist, give your user name and its token", p.Title)
	case p.CategoryInfo.Pages > 2*limit: // the count includes templates, drafts and the like
		return List{}, fmt.Errorf("%w: %q has %d pages", ErrTooLong, p.Title, p.CategoryInfo.Pages)
	case p.NS == categorySpace:
		return List{Kind: InCategory, Title: p.Title}, nil
	default:
		return List{Kind: LinkedFrom, Title: p.Title}, nil
	}
}

// A listing gathers the members of one list.
type listing struct {
	site
	limit, requests int
	members         map[string]Member
	// categories holds those that were met, since categories may contain each other, and next those that are yet to be read.
	categories map[string]bool
	next       []string
}

// Members returns all of a list's articles by title, or an error. It leaves out the redirects and the disambiguation pages
// that the wiki marks, and asks for 500 in one request.
func (c *Client) Members(ctx context.Context, list List, limit int) ([]Member, error) {
	l := &listing{site: c.homeSite(), limit: limit, members: map[string]Member{}, categories: map[string]bool{list.Title: true}}
	var err error
	switch list.Kind {
	case InCategory:
		err = l.readCategory(ctx, list)
	case LinkedFrom:
		err = l.read(ctx, url.Values{
			"generator": {"links"}, "titles": {list.Title}, "gplnamespace": {"0"}, "gpllimit": {"max"}, "redirects": {"1"},
		})
	case OnWatchlist:
		err = l.read(ctx, url.Values{
			"generator": {"watchlistraw"}, "gwrowner": {list.Title}, watchlistToken: {list.Token}, "gwrnamespace": {"0"}, "gwrlimit": {"max"},
		})
	default:
		err = fmt.Errorf("%q is not a kind of list", list.Kind)
	}
	if err != nil {
		return nil, err
	}
	return slices.SortedFunc(maps.Values(l.members), func(a, b Member) int { return strings.Compare(a.Title, b.Title) }), nil
}

const watchlistToken = "gwrtoken"

func (l *listing) readCategory(ctx context.Context, list List) error {
	l.next = []string{list.Title}
	for depth := range list.Depth + 1 {
		level, spaces := l.next, fmt.Sprint(articleSpace, "|", talkSpace)
		if l.next = nil; depth < list.Depth {
			spaces += "|" + strconv.Itoa(categorySpace)
		}
		for _, title := range level {
			err := l.read(ctx, url.Values{"generator": {"categorymembers"}, "gcmtitle": {title}, "gcmnamespace": {spaces}, "gcmlimit": {"max"}})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// read adds the pages of a generator, to the end of its continuations.
func (l *listing) read(ctx context.Context, request url.Values) error {
	maps.Copy(request, url.Values{"action": {"query"}, "prop": {"info|pageprops"}, "inprop": {"subjectid"}, "ppprop": {"disambiguation"}})
	for next := request; ; {
		var reply struct {
			listReply
			BatchComplete bool
		}
		if err := l.get(ctx, next, &reply); err != nil {
			return err
		}
		for _, p := range reply.Query.Pages {
			l.add(p)
		}
		switch l.requests++; {
		case len(l.members) > l.limit:
			return fmt.Errorf("%w: it has more than %d articles", ErrTooLong, l.limit)
		case len(l.categories) > maxCategories || l.requests > maxListRequests:
			return fmt.Errorf("%w: it has more than %d subcategories, or too many other pages", ErrTooLong, maxCategories)
		case len(reply.Continue) == 0 && !reply.BatchComplete:
			return errNotAPI // a list that breaks off must not pass for a whole one
		case len(reply.Continue) == 0:
			return nil
		}
		next = continued(request, reply.Continue)
	}
}

func (l *listing) add(p listedPage) {
	_, isAmbiguous := p.PageProps["disambiguation"]
	switch {
	case p.NS == categorySpace && !l.categories[p.Title]:
		l.categories[p.Title], l.next = true, append(l.next, p.Title)
	case p.Missing || p.Redirect || isAmbiguous:
	case p.NS == articleSpace && p.LastRevID != 0:
		l.members[p.Title] = Member{Ref{l.host, p.Title}, p.PageID, p.LastRevID}
	case p.NS == talkSpace && p.SubjectID != 0:
		if _, title, _ := strings.Cut(p.Title, ":"); l.members[title].ID == 0 {
			l.members[title] = Member{Ref: Ref{l.host, title}, ID: p.SubjectID}
		}
	}
}
