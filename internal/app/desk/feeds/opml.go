package feeds

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"html"
	"io"
	"regexp"

	"github.com/citestream/citestream/internal/app/desk/secret"
	"github.com/citestream/citestream/internal/plumbing/input"
)

// MaxOPMLBytes limits a list of feeds.
const MaxOPMLBytes = 16 << 20

// ErrCutShort is the problem of a list of feeds that lacks its end.
var ErrCutShort = errors.New("the feeds before its end were read; export it again")

// Feed readers export titles and descriptions with unescaped quotes and tags, which an XML parser refuses. So only the
// attributes that hold a feed's address are looked for. Comments are matched too, in order to pass over them.
var (
	feedAttribute = regexp.MustCompile(`(?is)<!--.*?-->|\bxmlUrl\s*=\s*("[^"<>]+"|'[^'<>]+')`)
	// xmlReference needs the semicolon, because "&copy=1" is part of an address whose "&" was not escaped.
	xmlReference       = regexp.MustCompile(`&#?\w+;`)
	opmlStart, opmlEnd = regexp.MustCompile(`(?i)<opml\b`), regexp.MustCompile(`(?i)</opml\b`)
)

// ReadOPML returns the addresses of the feeds in an OPML file, at any depth.
func ReadOPML(path string, onProblem input.Handler) ([]string, error) {
	file, err := input.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ParseOPML(path, file, onProblem)
}

// ParseOPML reads OPML from a reader. The path is used only in messages.
func ParseOPML(path string, file io.Reader, onProblem input.Handler) ([]string, error) {
	content, err := io.ReadAll(io.LimitReader(input.Text(file), MaxOPMLBytes+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(content) > MaxOPMLBytes {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB for OPML", path, MaxOPMLBytes>>20)
	}
	if content, err = input.Declared(content).Decode(content); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var addresses []string
	line, counted := 1, 0
	for _, match := range feedAttribute.FindAllSubmatchIndex(content, -1) {
		if match[2] < 0 {
			continue
		}
		value := xmlReference.ReplaceAllStringFunc(string(content[match[2]+1:match[3]-1]), html.UnescapeString)
		line, counted = line+bytes.Count(content[counted:match[2]], []byte("\n")), match[2]
		if address, err := CheckAddress(value); err == nil {
			addresses = append(addresses, address)
		} else if err := onProblem.Report(path, line, "bad feed address", err); err != nil {
			return nil, err
		}
	}
	if len(addresses) > 0 && opmlStart.Match(content) && !opmlEnd.Match(content) {
		if err := onProblem.Report(path, line, "file cut short", ErrCutShort); err != nil {
			return nil, err
		}
	}
	if len(addresses) == 0 {
		return nil, fmt.Errorf(`%s lists no feed: OPML has one <outline xmlUrl="…"> for each; `+
			`give a single feed by its address, on the page or with --feed`, path)
	}
	return addresses, nil
}

type opmlOutline struct {
	Type    string `xml:"type,attr"`
	Text    string `xml:"text,attr"`
	Address string `xml:"xmlUrl,attr"`
}

// OPML returns the subscriptions as a feed reader imports them, without their secrets.
func (p *Poller) OPML() ([]byte, error) {
	list := struct {
		XMLName  xml.Name      `xml:"opml"`
		Version  string        `xml:"version,attr"`
		Title    string        `xml:"head>title"`
		Outlines []opmlOutline `xml:"body>outline"`
	}{Version: "2.0", Title: "citestream"}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, feed := range p.subscriptions {
		state := p.states[feed.Address]
		address := secret.Redact(secret.Hide(cmp.Or(state.MovedTo, feed.Address), feed.Address))
		list.Outlines = append(list.Outlines, opmlOutline{"rss", cmp.Or(feed.Publication, state.Title, address), address})
	}
	content, err := xml.MarshalIndent(list, "", "  ")
	return append([]byte(xml.Header), append(content, '\n')...), err
}
