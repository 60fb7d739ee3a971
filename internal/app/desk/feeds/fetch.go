package feeds

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/internal/app/desk/dedupe"
	"github.com/citestream/citestream/internal/app/desk/secret"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/app/desk/teaser"
	"github.com/citestream/citestream/stream"
)

const (
	maxFeedBytes = 16 << 20
	// feedBudget limits the total bytes of large feeds that have been downloaded but not yet stored.
	feedBudget = 2 * maxFeedBytes
	// articleTime is how long a poll keeps starting requests for its items' articles. The rest are fetched in the background.
	articleTime = 15 * time.Second
	// Feeds of largeFeedBytes or more are processed one at a time, and their articles are all fetched in the
	// background. A parsed feed of many short items takes about 15 times its size in memory.
	largeFeedBytes = 2 << 20
	// pagesAtOnce is how many pages the background task fetches as one batch.
	pagesAtOnce = 20
	acceptFeeds = "application/atom+xml, application/rss+xml, application/feed+json, application/xml;q=0.9, */*;q=0.5"
)

// fetchFeed polls a feed, and commits its new items with its new state. After an error it returns the old state.
func (p *Poller) fetchFeed(ctx context.Context, source Source) (store.Feed, error) {
	header := http.Header{"Accept": {acceptFeeds}}
	for name, value := range map[string]string{"If-None-Match": source.ETag, "If-Modified-Since": source.LastModified} {
		if value != "" && !source.reread && source.ReadAs == source.Encoding {
			header.Set(name, value)
		}
	}
	lease := p.memory.lease()
	defer lease.release()
	address := cmp.Or(source.MovedTo, source.Address)
	answer, err := p.articles.get(ctx, request{address: address, header: header, limit: maxFeedBytes, lease: lease, trusted: source.Address})
	if err != nil {
		return source.Feed, err
	}
	state := healthy(source.Feed)
	state.MovedTo = cmp.Or(answer.moved, state.MovedTo)
	var items []store.Item
	var listing store.Listing
	if len(answer.body) >= largeFeedBytes {
		if err := p.large.Acquire(ctx, 1); err != nil {
			return source.Feed, err
		}
		defer p.large.Release(1)
	}
	if answer.status != http.StatusNotModified {
		items, listing, err = p.newItems(ctx, source, answer, &state)
		if err != nil {
			return source.Feed, err
		}
	}
	// The new ETag is stored only with the last items, so that an interrupted poll downloads the feed again.
	state, err = p.ingest(ctx, items, state, func(tx *store.Tx) { tx.PutListing(source.Address, listing) })
	if err != nil {
		return source.Feed, err
	}
	return state, nil
}

// parse parses a response as a feed. If it is none, the error says what it is instead.
func (p *Poller) parse(ctx context.Context, answer *response) (*stream.FetchedFeed, error) {
	// Parsing needs much memory and is bound by the CPU, so at most one feed for each core is parsed at a time.
	if err := p.cores.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer p.cores.Release(1)
	base := *answer.url
	base.User = nil // or relative links would carry the password
	feed, err := stream.ParseFeed(answer.body, answer.header.Get("Content-Type"), base.String(), time.Now().UTC().Truncate(time.Second))
	if err != nil {
		return nil, notAFeed(answer, err)
	}
	return feed, nil
}

var (
	errWebPage  = errors.New("this is a web page, not a feed")
	rootElement = regexp.MustCompile(`<([A-Za-z][\w:.-]*)`)
)

// notAFeed explains what a response is instead of a feed. It inspects the
// content, since servers often send the wrong Content-Type.
func notAFeed(answer *response, cause error) error {
	const sniffed = 4096
	start := bytes.TrimSpace(bytes.TrimPrefix(answer.body[:min(len(answer.body), sniffed)], []byte("\ufeff")))
	kind, _, _ := strings.Cut(http.DetectContentType(start), ";")
	root := ""
	if match := rootElement.FindSubmatch(start); match != nil {
		root = strings.ToLower(string(match[1]))
	}
	switch {
	case len(start) == 0:
		return errors.New("this is an empty answer, not a feed")
	case root == "rss" || root == "feed" || root == "rdf:rdf" || bytes.Contains(start, []byte("jsonfeed.org")):
		return fmt.Errorf("the feed is damaged: %w", cmp.Or(errors.Unwrap(cause), cause))
	case start[0] == '{' || start[0] == '[':
		return errors.New("this is JSON, but not a JSON Feed")
	case root == "opml":
		return errors.New("this is a list of feeds (OPML), not a feed: save it, and import it")
	case root == "urlset" || root == "sitemapindex":
		return errors.New("this is a sitemap, not a feed")
	case !strings.HasPrefix(kind, "text/"):
		return fmt.Errorf("this is a file of the type %s, not a feed", kind)
	case root == "html" || kind == "text/html" || root != "" && strings.Contains(answer.header.Get("Content-Type"), "html"):
		return errWebPage
	case root != "":
		return fmt.Errorf("this is XML that starts with <%.40s>, not a feed", root)
	}
	return fmt.Errorf("this is plain text, not a feed: %.80q", start)
}

// newItems returns a feed's items that are new, or fuller than their stored copies, and the listing of all its items. It
// updates the feed's title, validators and warning in state.
func (p *Poller) newItems(ctx context.Context, source Source, answer *response, state *store.Feed,
) ([]store.Item, store.Listing, error) {
	if source.Encoding != "" {
		answer.header.Set("Content-Type", "application/xml; charset="+source.Encoding)
	}
	state.ReadAs = source.Encoding
	feed, err := p.parse(ctx, answer)
	if err != nil {
		return nil, store.Listing{}, err
	}
	until := time.Now().Add(articleTime)
	if len(answer.body) >= largeFeedBytes {
		until = time.Time{}
	}
	answer.body = nil
	items := feedItems(source, feed)
	listing := store.ListingOf(items)
	items, pages, err := dedupe.Unseen(ctx, p.store, items)
	if err != nil {
		return nil, store.Listing{}, err
	}
	var teasers []*store.Item
	for i, item := range items {
		if item.Provenance.Page.Unread && teaser.Is(item.Document) {
			teasers = append(teasers, &items[i])
		}
	}
	p.articles.completeAll(ctx, teasers, until)
	for _, item := range teasers {
		pages = append(pages, item.Provenance.Page)
	}
	for i := range items {
		stripSecrets(&items[i], source.Address)
	}
	state.Title = secret.Hide(feed.Title, source.Address)
	state.ETag, state.LastModified = answer.header.Get("ETag"), answer.header.Get("Last-Modified")
	state.Warning = secret.Hide(warningOf(feed, pages), source.Address)
	return items, listing, ctx.Err()
}

func warningOf(feed *stream.FetchedFeed, pages []store.Page) string {
	var unusable, flawed, waiting, teasers []string
	for _, problem := range feed.Problems {
		unusable = append(unusable, problem.Err.Error())
	}
	for _, problem := range feed.Warnings {
		flawed = append(flawed, problem.Err.Error())
	}
	for _, page := range pages {
		switch {
		case page.Problem == "":
		case page.Unread:
			waiting = append(waiting, page.Problem)
		default:
			teasers = append(teasers, page.Problem)
		}
	}
	var sentences []string
	add := func(what string, reasons []string) {
		if len(reasons) > 0 {
			sentences = append(sentences, fmt.Sprintf("%s: %d (%s).", what, len(reasons), reasons[0]))
		}
	}
	if feed.Misencoded {
		sentences = append(sentences, fmt.Sprintf("Some of this feed's letters are not in %s, so names with accents are missed. "+
			"Choose its encoding under Edit; windows-1252 is the most common.", feed.Encoding))
	}
	add("Unusable items", unusable)
	add("Faults in items that were kept", flawed)
	add("Items scored by their teaser alone", teasers)
	add("Articles that will be tried again", waiting)
	return strings.Join(sentences, " ")
}

// ingestBatch limits the items in one transaction, so that a long feed or file does not hold up the editor's changes.
const ingestBatch = 1000

// ingest commits items in batches, in order of time. The last batch's transaction also stores the feed's state and calls finish.
func (p *Poller) ingest(ctx context.Context, items []store.Item, state store.Feed, finish func(*store.Tx)) (store.Feed, error) {
	slices.SortStableFunc(items, func(a, b store.Item) int { return a.Time.Compare(b.Time) })
	for {
		batch, next := items[:min(len(items), ingestBatch)], state
		items = items[len(batch):]
		err := p.sink.Ingest(ctx, batch, func(tx *store.Tx, added int) {
			next.Documents += added
			if len(items) == 0 {
				tx.PutFeed(next)
				finish(tx)
			}
		})
		if err != nil {
			return state, err
		}
		if len(items) == 0 {
			return next, nil
		}
		state = next
	}
}

// readPages fetches article pages in the background, until the context ends. A page is due if an earlier attempt failed
// or was postponed, or if its item came with its full text and turned out to name an entity.
func (p *Poller) readPages(ctx context.Context) {
	for ctx.Err() == nil {
		count, err := p.readDuePages(ctx)
		if err != nil && ctx.Err() == nil {
			zerolog.Ctx(ctx).Warn().Err(err).Msg("cannot keep the fetched articles")
		}
		if err != nil || count < pagesAtOnce {
			select {
			case <-time.After(min(tick, p.config.Interval)):
			case <-ctx.Done():
			}
		}
	}
}

func (p *Poller) readDuePages(ctx context.Context) (int, error) {
	ids, err := p.store.DuePages(ctx, pagesAtOnce)
	if err != nil || len(ids) == 0 {
		return 0, err
	}
	var items []*store.Item
	var before []stream.Document
	for _, id := range ids {
		item, err := p.store.Item(ctx, id)
		if err != nil {
			return 0, err
		}
		if item.Document != nil { // it is nil if the document has just expired
			items, before = append(items, &item), append(before, *item.Document)
		}
	}
	p.articles.completeAll(ctx, items, time.Now().Add(pagesAtOnce*minSiteGap))
	if ctx.Err() != nil {
		return 0, ctx.Err()
	}
	private, err := p.store.SecretAddresses(ctx)
	if err != nil {
		return 0, err
	}
	var changed []store.Item
	for i, item := range items {
		for _, feed := range private[item.Provenance.Feed] {
			stripSecrets(item, feed)
		}
		item.Replaces = *item.Document != before[i]
		if item.Replaces {
			changed = append(changed, *item)
		}
	}
	err = p.sink.Ingest(ctx, changed, func(tx *store.Tx, _ int) {
		for _, item := range items {
			if !item.Replaces {
				tx.PutProvenance(*item)
			}
		}
	})
	p.mu.Lock()
	defer p.mu.Unlock()
	read := map[string]bool{}
	for _, item := range items {
		// The feed's warning still counts this page as waiting, so the next poll must read the whole feed and renew the warning.
		read[item.Provenance.Feed] = read[item.Provenance.Feed] || !item.Provenance.Page.Unread
	}
	for address, state := range p.states {
		if state.Warning != "" && read[secret.Redact(address)] {
			p.reread[address] = true
		}
	}
	return len(ids), err
}
