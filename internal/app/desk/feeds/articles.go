package feeds

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/citestream/citestream/internal/app/desk/cite"
	"github.com/citestream/citestream/internal/app/desk/dedupe"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/app/desk/teaser"
	"github.com/citestream/citestream/stream"
)

const (
	maxPageBytes   = 5 << 20
	pageBudget     = 4 * maxPageBytes
	articlesAtOnce = 4
	// A page that fails is tried again after a minute, and then at waits that grow fourfold, for about a day.
	maxFirstRetry   = time.Minute
	maxPageFailures = 7
)

var errWall = errors.New("the page is a consent form or a paywall")

// articles fetches the web pages that feed items link to, within each site's robots.txt and rate limits.
type articles struct {
	*client
	interval, firstRetry time.Duration
	memory               *budget

	mu    sync.Mutex
	sites map[string]*site
}

func newArticles(config Config) *articles {
	return &articles{
		client: newClient(config.Network), interval: config.Interval, firstRetry: min(config.Interval, maxFirstRetry),
		memory: newBudget(pageBudget), sites: map[string]*site{},
	}
}

// completeAll fetches the pages of some items. It starts no request after until, and leaves those pages for later.
func (a *articles) completeAll(ctx context.Context, items []*store.Item, until time.Time) {
	var group errgroup.Group
	group.SetLimit(articlesAtOnce)
	for _, item := range items {
		group.Go(func() error {
			a.noteOutcome(item, a.complete(ctx, item, until))
			return nil
		})
	}
	_ = group.Wait() // the items hold the errors
}

// noteOutcome records the result of fetching an item's page, and schedules another attempt if the failure may be temporary.
func (a *articles) noteOutcome(item *store.Item, err error) {
	page, later := &item.Provenance.Page, new(laterError)
	switch {
	case err == nil:
		*page = store.Page{}
		return
	case errors.As(err, &later):
		page.Due = later.turn
	case isTemporary(err) && page.Failures+1 < maxPageFailures:
		page.Due = time.Now().Add(max(a.firstRetry<<(2*page.Failures), requestedDelay(err, a.interval)))
		page.Failures++
	default:
		*page = store.Page{}
	}
	if teaser.Is(item.Document) {
		page.Problem = err.Error()
	}
}

// A pageError means that a page is unusable, so that fetching it again would not help.
type pageError struct{ error }

// isTemporary reports whether a failure is worth another attempt.
func isTemporary(err error) bool {
	if status := statusOf(err); status != 0 {
		return status >= http.StatusInternalServerError || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
	}
	final := []error{errRobots, errPrivate, errReserved, errTooLarge, errRedirects}
	return !errors.As(err, new(pageError)) && !slices.ContainsFunc(final, func(kind error) bool { return errors.Is(err, kind) })
}

// complete fetches an item's page, and adds its full text, final address and citation details to the item.
func (a *articles) complete(ctx context.Context, item *store.Item, until time.Time) error {
	address, err := url.Parse(item.URL)
	if err != nil {
		return pageError{err}
	}
	if err := a.await(ctx, address, until); err != nil {
		return err
	}
	lease := a.memory.lease()
	defer lease.release()
	// Even if the fetch fails, its redirects reveal the article's real address.
	reached := item.URL
	answer, err := a.get(ctx, request{address: item.URL, limit: maxPageBytes, lease: lease, allow: func(next *url.URL) error {
		if isStoryAddress(next, address) {
			reached = next.String()
		}
		return a.permitted(ctx, next)
	}})
	a.noteFailure(err)
	if status := statusOf(err); status != http.StatusNotFound && status != http.StatusGone && !errors.Is(err, errPrivate) {
		relink(item, reached)
	}
	if err != nil {
		return err
	}
	item.Provenance.Access = accessOf(answer.body)
	page, metadata, err := stream.ParseArticle(answer.body, answer.header.Get("Content-Type"), answer.url.String(), item.Time)
	if err != nil {
		return pageError{err}
	}
	return usePage(item, page, metadata)
}

// relink changes an item's address, and adds the keys by which the item is recognised at the new one.
func relink(item *store.Item, address string) {
	address = cite.CleanURL(address)
	if address == "" || address == item.URL {
		return
	}
	// After a redirect within an aggregator's site, the link is still the aggregator's, unless that site is also the publisher's.
	within := cite.Site(address) == cite.Site(item.URL) && cite.Site(address) != cite.Site(item.Provenance.Home)
	item.Provenance.Wrapper = cite.IsWrapper(address) || item.Provenance.Wrapper && within && samePort(address, item.URL)
	item.URL, item.Provenance.Link = address, cmp.Or(item.Provenance.Link, item.URL)
	item.Keys = append(item.Keys, dedupe.DocumentKeys(item.Document, false)...)
}

func samePort(a, b string) bool {
	first, _ := url.Parse(a) // both are web addresses
	second, _ := url.Parse(b)
	return first.Port() == second.Port()
}

// usePage copies a page's text and metadata into an item, if the page is the
// item's story. From a paywall it copies only the metadata.
func usePage(item *store.Item, page *stream.Document, metadata stream.Metadata) error {
	hasTitle, hasText := compare(item.Document, page)
	if !hasTitle && !hasText {
		return pageError{errWall}
	}
	link, _ := url.Parse(item.URL) // it was fetched
	if canonical, err := url.Parse(metadata.Canonical); err == nil && isStoryAddress(canonical, link) &&
		isSameStory(canonical, link, item.Title+" "+page.Title) {
		item.Provenance.Copies = append(item.Provenance.Copies, item.URL)
		relink(item, metadata.Canonical)
	}
	for _, address := range metadata.Copies {
		if other, err := url.Parse(address); err == nil && isStoryAddress(other, link) && len(address) <= stream.MaxFieldBytes {
			item.Provenance.Copies = append(item.Provenance.Copies, address)
		}
	}
	item.Provenance.Copies = slices.DeleteFunc(item.Provenance.Copies, func(address string) bool { return address == item.URL })
	if hasText && teaser.Is(item.Document) && len(page.Text) > len(item.Text) {
		item.Text = teaser.Join(item.Text, page.Text)
	}
	// A link that seemed to be an aggregator's may have led to the article itself.
	const minArticleBytes = 300
	if hasText && len(page.Text) >= minArticleBytes {
		item.Provenance.Wrapper = cite.IsWrapper(item.URL)
	}
	item.Title, item.Language = cmp.Or(item.Title, page.Title), cmp.Or(page.Language, item.Language)
	if !item.Provenance.Wrapper && !item.Provenance.Named && metadata.Publication != "" {
		item.Publisher, item.Provenance.Named = metadata.Publication, true
	}
	if byline := cite.FullerByline(item.Author, page.Author, item.Publisher); byline != item.Author {
		item.Provenance.Agency = cmp.Or(item.Provenance.Agency, cite.New(cite.Source{Byline: item.Author}).Agency)
		item.Author = byline
	}
	item.Provenance.Agency = cmp.Or(item.Provenance.Agency, cite.DatelineAgency(page.Text))
	// A citation needs the day of publication in the publisher's time zone. So the page's date replaces the feed's, unless
	// only the feed's has an offset from UTC.
	_, offset := metadata.Published.Zone()
	if plausible(metadata.Published) && (offset != 0 || !item.Provenance.Zoned) {
		item.Provenance.SetDay(metadata.Published)
	}
	if !hasText {
		return pageError{errWall}
	}
	return nil
}

func plausible(published time.Time) bool {
	return published.Unix() > 0 && published.Before(time.Now().AddDate(0, 0, 1))
}
