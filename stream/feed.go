package stream

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"mime"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/mmcdole/gofeed"
)

// MaxFeedBytes limits an RSS or Atom feed, which is parsed as a whole.
const MaxFeedBytes = 64 << 20

const (
	maxFeedDepth    = 256
	maxFeedElements = 1_000_000
	// maxFeedAttributes is for an element and those around it together, as gofeed
	// copies the name spaces that they declare for each element.
	maxFeedAttributes = 256
)

var errFeedTooLarge = faultf(reasonTooLarge, "the limit for a feed is %d MiB and %d elements", MaxFeedBytes>>20, maxFeedElements)

// FetchedFeed is what ParseFeed finds in a feed.
type FetchedFeed struct {
	Title string
	// Items are in the feed's order. An item's ID is its GUID, or else its URL.
	Items []*Document
	// Problems has the items that could not be used, and where the feed broke off.
	Problems []*Problem
}

// ParseFeed reads a fetched RSS or Atom feed. The contentType is the response's
// header, and may be empty. Relative links are resolved against feedURL. An
// item that is undated, or dated after the fetch, gets the time of the fetch.
func ParseFeed(body []byte, contentType, feedURL string, fetched time.Time) (*FetchedFeed, error) {
	_, parameters, _ := mime.ParseMediaType(contentType) // bad parameters only lose the charset
	feed, err := defaultSettings.parseFeed(body, parameters["charset"])
	if err != nil {
		return nil, err
	}
	result := &FetchedFeed{Title: feed.title}
	report := func(line int, err error) {
		f := asFault(err)
		result.Problems = append(result.Problems, &Problem{File: feedURL, Line: line, Reason: f.reason, Err: f.err})
	}
	for i, item := range feed.Items {
		d := feed.draft(item, feedURL)
		if t, err := parseTime(d.fields[fieldTime], ""); err != nil || t.After(fetched) {
			d.fields[fieldTime] = fetched.AppendFormat(nil, time.RFC3339)
		}
		if doc, err := defaultSettings.finish(d); err != nil {
			report(feed.line(i), err)
		} else {
			result.Items = append(result.Items, doc)
		}
	}
	if feed.broken != nil {
		report(feed.brokenLine, feed.broken)
	}
	return result, nil
}

// splitFeed takes the feed's own date, or else the file's, for that of the fetch.
func (s *source) splitFeed(text io.Reader, saved time.Time) error {
	body, readErr := readAtMost(text, MaxFeedBytes)
	if errors.Is(readErr, errTooLarge) {
		return errFeedTooLarge
	}
	feed, err := s.parseFeed(body, "")
	if err != nil {
		return cmp.Or(readErr, err)
	}
	now := time.Now()
	if t, err := parseTime([]byte(cmp.Or(feed.Updated, feed.Published)), s.dateOrder); err == nil && t.Before(now) {
		saved = t
	}
	for i, item := range feed.Items {
		d := feed.draft(item, feed.FeedLink)
		if t, _ := parseTime(d.fields[fieldTime], s.dateOrder); len(d.fields[fieldTime]) == 0 || t.After(now) {
			d.fields[fieldTime] = saved.AppendFormat(nil, time.RFC3339)
		}
		s.addDraft(feed.line(i), d)
	}
	if err := cmp.Or(readErr, feed.broken); err != nil {
		s.reject(feed.brokenLine, err)
	}
	return nil
}

type parsedFeed struct {
	*gofeed.Feed
	outline
	title string
}

var xmlDeclaration = regexp.MustCompile(`^\s*<\?xml\s[^>]*>`)

func (s *settings) parseFeed(body []byte, charset string) (*parsedFeed, error) {
	if len(body) > MaxFeedBytes {
		return nil, errFeedTooLarge
	}
	body, err := s.toUTF8(body, charset)
	if err != nil {
		return nil, err
	}
	// XML forbids these, and feeds have them.
	body = bytes.Map(func(r rune) rune {
		if r < ' ' && r != '\n' && r != '\r' && r != '\t' || r == 0xfffe || r == 0xffff {
			return -1
		}
		return r
	}, body)
	// Its encoding no longer holds. Its line ends stay, for the line numbers.
	for i, c := range xmlDeclaration.Find(body) {
		if c != '\n' {
			body[i] = ' '
		}
	}

	var feed parsedFeed
	if body, err = feed.scan(body); err != nil {
		return nil, err
	}
	if feed.Feed, err = gofeed.NewParser().Parse(bytes.NewReader(body)); err != nil {
		return nil, faultf(reasonMalformed, "bad feed: %w", err)
	}
	feed.title = strings.TrimSpace(fragmentText(feed.Title))
	return &feed, nil
}

func (f *parsedFeed) draft(item *gofeed.Item, feedURL string) *draft {
	link := item.Link
	if link == "" && (strings.HasPrefix(item.GUID, "http://") || strings.HasPrefix(item.GUID, "https://")) {
		link = item.GUID
	}
	if reference, err := url.Parse(link); err == nil && link != "" && !reference.IsAbs() {
		if base, err := url.Parse(cmp.Or(feedURL, f.Link)); err == nil {
			link = base.ResolveReference(reference).String()
		}
	}
	var authors []string
	for _, author := range item.Authors {
		if author != nil && author.Name != "" {
			authors = append(authors, author.Name)
		}
	}
	d := &draft{}
	for field, value := range map[field]string{
		fieldID: cmp.Or(item.GUID, link), fieldURL: link, fieldTime: cmp.Or(item.Published, item.Updated),
		fieldAuthor: strings.Join(authors, ", "), fieldPublisher: f.title, fieldLanguage: f.Language,
		fieldTitle: fragmentText(item.Title), fieldText: cmp.Or(fragmentText(item.Content), fragmentText(item.Description)),
	} {
		d.fields[field] = []byte(value)
	}
	return d
}
