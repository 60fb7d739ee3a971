package stream

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"mime"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/mmcdole/gofeed"

	"github.com/citestream/citestream/internal/article"
	"github.com/citestream/citestream/internal/dates"
	"github.com/citestream/citestream/internal/plumbing/input"
)

// MaxFeedBytes limits a feed, which is parsed as a whole.
const MaxFeedBytes = 64 << 20

const (
	maxFeedDepth    = 256
	maxFeedElements = 1_000_000
	// maxFeedAttributes limits the attributes of an element and its ancestors together,
	// because gofeed copies their namespace declarations for each element.
	maxFeedAttributes = 256
	// maxClockError is how far after the fetch an item's date can be and still be its day of publication.
	maxClockError = 24 * time.Hour
)

var errFeedTooLarge = faultf(reasonTooLarge, "the limit for a feed is %d MiB and %d elements", MaxFeedBytes>>20, maxFeedElements)

// FetchedFeed is what ParseFeed finds in a feed.
type FetchedFeed struct {
	Title string
	// Items are in the feed's order. An item's ID is its GUID, or else its URL.
	Items []*Document
	// Metadata has an element for each item.
	Metadata []Metadata
	// Problems has the items that could not be used, and where the feed broke off.
	Problems []*Problem
	// Warnings tell of the items that are kept though their date cannot be read.
	Warnings []*Problem
	// Encoding is the one in which the feed was read. Misencoded means that some of its bytes are not in that
	// encoding, and have become U+FFFD.
	Encoding   string
	Misencoded bool
}

// ParseFeed reads a fetched feed in RSS, Atom or JSON Feed. The contentType is the
// response's header, and may be empty. Relative links are resolved against feedURL.
// An item that is undated, or dated after the fetch, gets the time of the fetch.
// So does one whose date cannot be read, with a warning.
func ParseFeed(body []byte, contentType, feedURL string, fetched time.Time) (*FetchedFeed, error) {
	_, parameters, _ := mime.ParseMediaType(contentType) // bad parameters only lose the charset
	feed, err := defaultSettings.parseFeed(body, parameters["charset"])
	if err != nil {
		return nil, err
	}
	result := &FetchedFeed{Title: feed.title, Encoding: string(feed.encoding), Misencoded: feed.badByteLine > 0}
	problem := func(line int, err error) *Problem {
		f := asFault(err)
		return &Problem{File: feedURL, Line: line, Reason: f.reason, Err: f.err}
	}
	for i := range feed.Items {
		d, metadata := feed.draft(i, feedURL)
		published, dateErr := dates.Parse(d.fields[fieldTime], "")
		if dateErr != nil && len(d.fields[fieldTime]) > 0 {
			unread := faultf(reasonTime, "the date %.60q cannot be read", d.fields[fieldTime])
			result.Warnings = append(result.Warnings, problem(feed.line(i), unread))
		}
		if dateErr != nil || published.After(fetched) {
			d.fields[fieldTime] = fetched.AppendFormat(nil, time.RFC3339)
		}
		if published.Before(fetched.Add(maxClockError)) {
			metadata.Published = published
		}
		if doc, err := defaultSettings.finish(d); err != nil {
			result.Problems = append(result.Problems, problem(feed.line(i), err))
		} else {
			result.Items, result.Metadata = append(result.Items, doc), append(result.Metadata, metadata)
		}
	}
	for _, lost := range feed.damage {
		result.Problems = append(result.Problems, problem(lost.line, lost.err))
	}
	return result, nil
}

// splitFeed reads a saved feed. The time of the fetch is taken to be the feed's own date, or else the file's.
func (s *fileReader) splitFeed(text io.Reader) error {
	body, readErr := readAtMost(text, MaxFeedBytes)
	if errors.Is(readErr, errTooLarge) {
		return errFeedTooLarge
	}
	feed, err := s.parseFeed(body, "")
	if err != nil {
		return cmp.Or(readErr, err)
	}
	saved, now := s.saved, time.Now()
	if t, err := dates.Parse([]byte(cmp.Or(feed.Updated, feed.Published)), s.dateOrder); err == nil && t.Before(now) {
		saved = t.UTC()
	}
	for i := range feed.Items {
		d, _ := feed.draft(i, feed.FeedLink)
		if t, _ := dates.Parse(d.fields[fieldTime], s.dateOrder); len(d.fields[fieldTime]) == 0 || t.After(now) {
			d.fields[fieldTime] = saved.AppendFormat(nil, time.RFC3339)
		}
		s.addDraft(feed.line(i), d)
	}
	if feed.badByteLine > 0 {
		s.reject(feed.badByteLine, faultf(reasonEncoding,
			"the items are kept, with U+FFFD for the bytes that are not %s", feed.encoding).suggest("Encoding", "windows-1252"))
	}
	if readErr != nil {
		return readErr
	}
	for _, lost := range feed.damage {
		s.reject(lost.line, lost.err)
	}
	return nil
}

type parsedFeed struct {
	*gofeed.Feed
	outline
	title    string
	encoding input.Encoding
	// badByteLine is the number of the first line with a byte that could not be decoded, or 0.
	badByteLine int
}

var jsonFeedVersion = regexp.MustCompile(`"version"\s*:\s*"https?:\\?/\\?/jsonfeed\.org\\?/version`)

// isJSONFeed looks for JSON Feed's version key, which the specification asks to come first.
func isJSONFeed(start []byte) bool {
	const reach = 2048
	return jsonFeedVersion.Match(start[:min(len(start), reach)])
}

func (s *settings) parseFeed(data []byte, charset string) (*parsedFeed, error) {
	if len(data) > MaxFeedBytes {
		return nil, errFeedTooLarge
	}
	feed := parsedFeed{encoding: s.encodingOf(data, charset, utf8Encoding)}
	body, err := feed.encoding.Decode(data)
	if err != nil {
		return nil, err
	}
	if at := bytes.IndexRune(body, utf8.RuneError); at >= 0 && !utf8.Valid(data) {
		feed.badByteLine = 1 + bytes.Count(body[:at], []byte("\n"))
	}
	switch {
	case !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")):
		body, err = feed.scan(repairXML(body))
		if err != nil {
			return nil, err
		}
	case !jsonFeedVersion.Match(body):
		return nil, faultf(reasonFormat, "this JSON has no version of JSON Feed")
	case bytes.Count(body, []byte("{")) > maxFeedElements:
		return nil, errFeedTooLarge
	}
	parser := gofeed.NewParser()
	parser.KeepOriginalFeed, parser.RSSTranslator = true, &gofeed.DefaultRSSTranslator{DisableContentImageScan: true}
	feed.Feed, err = parser.Parse(bytes.NewReader(body))
	if err != nil {
		return nil, faultf(reasonMalformed, "bad feed: %w", err)
	}
	feed.title = strings.TrimSpace(article.FragmentText(feed.Title))
	return &feed, nil
}
