package feeds

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"github.com/citestream/citestream/internal/plumbing/input"
)

// MaxOPMLBytes limits a list of feeds.
const MaxOPMLBytes = 16 << 20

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
	decoder := xml.NewDecoder(bytes.NewReader(content))
	// Parsing is lenient: feed readers leave "&" unescaped in addresses, and text editors save UTF-8 whatever the file declares.
	decoder.Strict, decoder.CharsetReader = false, charset.NewReaderLabel
	if utf8.Valid(content) {
		decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil }
	}
	var addresses []string
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("%s is not sound OPML; export it again: %w", path, err)
		}
		element, _ := token.(xml.StartElement)
		for _, attribute := range element.Attr {
			if !strings.EqualFold(attribute.Name.Local, "xmlUrl") || attribute.Value == "" {
				continue
			}
			line, _ := decoder.InputPos()
			if address, err := CheckAddress(attribute.Value); err == nil {
				addresses = append(addresses, address)
			} else if err := onProblem.Report(path, line, "bad feed address", err); err != nil {
				return nil, err
			}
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

// OPML returns the subscriptions as a feed reader imports them, without passwords.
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
		address := cmp.Or(state.MovedTo, feed.Address)
		if parsed, err := url.Parse(address); err == nil && parsed.User != nil {
			parsed.User = nil
			address = parsed.String()
		}
		list.Outlines = append(list.Outlines, opmlOutline{"rss", cmp.Or(feed.Publication, state.Title, address), address})
	}
	content, err := xml.MarshalIndent(list, "", "  ")
	return append([]byte(xml.Header), append(content, '\n')...), err
}
