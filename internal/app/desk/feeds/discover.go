package feeds

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Preview is a feed that was found, with its first items.
type Preview struct {
	Address, Title string
	Items          []PreviewItem
	// Count is the total number of items in the feed.
	Count int
	// Name is the entity's name with which a search feed was previewed.
	Name string
}

// PreviewItem is what a preview shows of an item.
type PreviewItem struct {
	Title     string
	Published time.Time
}

// ErrNotAFeed is wrapped by the errors of Discover for an address that answered, but with something else.
var ErrNotAFeed = errors.New("no feed found")

const (
	previewItems  = 5
	maxCandidates = 8
)

// usualPaths are tried when a site's page links to no feed.
var usualPaths = []string{"/feed", "/rss", "/feed.xml", "/rss.xml", "/atom.xml", "/index.xml", "/feed.json"}

// Discover returns the feed at an address, or the feeds of the web page there. The address has passed CheckAddress.
func (p *Poller) Discover(ctx context.Context, address string) ([]Preview, error) {
	preview, page, err := p.preview(ctx, address, address)
	switch {
	case err == nil:
		return []Preview{preview}, nil
	case page == nil:
		return nil, err
	case !errors.Is(err, errWebPage) || IsSearch(address):
		return nil, fmt.Errorf("%w: %w", ErrNotAFeed, err)
	}
	var usual []string
	for _, path := range usualPaths {
		usual = append(usual, page.url.ResolveReference(&url.URL{Path: path}).String())
	}
	announced, linked := feedLinks(page)
	for _, candidates := range [][]string{announced, linked, usual} {
		if found := p.previewAll(ctx, candidates[:min(len(candidates), maxCandidates)], address); len(found) > 0 {
			return found, nil
		}
	}
	return nil, fmt.Errorf("%w: %w, and it links to none", ErrNotAFeed, err)
}

// preview fetches and summarises a feed. If the address answers with something else, it returns that response with the error.
func (p *Poller) preview(ctx context.Context, address, trusted string) (Preview, *response, error) {
	preview := Preview{Address: address}
	if IsSearch(address) {
		preview.Name = append(p.sink.Names(), "Wikipedia")[0]
		address = fillIn(address, preview.Name)
	}
	lease := p.memory.lease()
	defer lease.release()
	header := http.Header{"Accept": {acceptFeeds}}
	answer, err := p.articles.get(ctx, request{address: address, header: header, limit: maxFeedBytes, lease: lease, trusted: trusted})
	if err != nil {
		return preview, nil, err
	}
	feed, err := p.parse(ctx, answer)
	if err != nil {
		return preview, answer, err
	}
	preview.Title, preview.Count = feed.Title, len(feed.Items)
	for i, doc := range feed.Items[:min(len(feed.Items), previewItems)] {
		preview.Items = append(preview.Items, PreviewItem{doc.Title, feed.Metadata[i].Published})
	}
	return preview, nil, nil
}

// previewAll returns the candidates that are feeds, in order, and each feed once.
func (p *Poller) previewAll(ctx context.Context, candidates []string, trusted string) (found []Preview) {
	previews, errs := make([]Preview, len(candidates)), make([]error, len(candidates))
	var requests sync.WaitGroup
	for i, address := range candidates {
		requests.Go(func() { previews[i], _, errs[i] = p.preview(ctx, address, trusted) })
	}
	requests.Wait()
	sameItem := func(a, b PreviewItem) bool { return a.Title == b.Title }
	for i, preview := range previews {
		isSame := func(other Preview) bool {
			return other.Title == preview.Title && slices.EqualFunc(other.Items, preview.Items, sameItem)
		}
		if errs[i] == nil && !slices.ContainsFunc(found, isSame) {
			found = append(found, preview)
		}
	}
	return found
}

var (
	feedType = regexp.MustCompile(`(?i)^application/(?:rss\+xml|atom\+xml|rdf\+xml|feed\+json|json|xml)|^text/xml`)
	feedPath = regexp.MustCompile(`(?i)(?:\.(?:rss|atom)|\b(?:rss|atom|feed)(?:\.\w+|/)?)$`)
)

// feedLinks returns the feeds that a page announces, and its ordinary links that look like feeds.
func feedLinks(page *response) (announced, linked []string) {
	base := page.url
	for tokens := html.NewTokenizer(bytes.NewReader(page.body)); tokens.Next() != html.ErrorToken; {
		tag, attributes := tokens.Token(), map[string]string{}
		for _, attribute := range tag.Attr {
			attributes[attribute.Key] = strings.TrimSpace(attribute.Val)
		}
		target, err := base.Parse(attributes["href"])
		if err != nil || attributes["href"] == "" {
			continue
		}
		address, err := CheckAddress(target.String())
		isAlternate := slices.Contains(strings.Fields(strings.ToLower(attributes["rel"])), "alternate")
		switch {
		case err != nil || len(announced) == maxCandidates || slices.Contains(announced, address):
		case tag.DataAtom == atom.Base:
			base = target
		case tag.DataAtom == atom.Link && isAlternate && feedType.MatchString(attributes["type"]):
			announced = append(announced, address)
		case tag.DataAtom == atom.A && len(linked) < maxCandidates && feedPath.MatchString(target.Path) && !slices.Contains(linked, address):
			linked = append(linked, address)
		}
	}
	return announced, linked
}
