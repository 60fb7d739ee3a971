package wiki

// An XML dump, like the file that Special:Export saves, has this shape:
//
//	<mediawiki xml:lang="de">
//	  <siteinfo> <base>URL of the main page</base> <namespaces>...</namespaces> </siteinfo>
//	  <page>
//	    <title>...</title> <ns>0</ns> <redirect title="..."/>
//	    <revision> <timestamp>...</timestamp> <text>wikitext</text> </revision> ...
//	  </page> ...
//	</mediawiki>
//
// Old dumps, up to schema 0.5, have no <ns>, and no title in <redirect/>.

import (
	"bufio"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"time"
)

// maxElement bounds the memory for one element: wikitext with all its escapes.
const maxElement = 8 * maxWikitext

// An exportPage is a page of the main namespace.
type exportPage struct {
	site, title string
	wiki        siteInfo
	isRedirect  bool
	target      string // of a redirect, if the dump names it
	// wikitext is that of the last revision that is early enough, if there is one.
	wikitext string
	dated    time.Time
	hasText  bool
}

type exportReader struct {
	asOf time.Time
	// wants decides from a page's title and redirect whether its text is needed. If so, take gets the complete page.
	wants func(exportPage) bool
	take  func(exportPage) error

	source     *boundedReader
	decoder    *xml.Decoder
	site       string
	wiki       siteInfo
	namespaces []string
	lastTitle  string
}

func (x *exportReader) read(ctx context.Context, r io.Reader) error {
	const bufferBytes = 256 << 10
	x.source = &boundedReader{Reader: bufio.NewReaderSize(r, bufferBytes)}
	tokens := xml.NewDecoder(x.source)
	// The caller has decoded any UTF-16, whatever the declaration still says.
	tokens.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	x.decoder = xml.NewTokenDecoder(&shallowTokens{decoder: tokens})
	root, err := x.child()
	if err != nil && !errors.Is(err, io.EOF) {
		return x.explain(err)
	}
	if root.Name.Local != "mediawiki" {
		return errors.New("not a MediaWiki XML dump: it does not start with <mediawiki>")
	}
	for _, attribute := range root.Attr {
		if attribute.Name.Local == "lang" {
			x.wiki.Language = attribute.Value
		}
	}
	return x.explain(x.children(func(element xml.StartElement) error {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case element.Name.Local == "siteinfo":
			return x.readSite(element)
		case element.Name.Local == "page":
			return x.readPage()
		}
		return x.decoder.Skip()
	}))
}

func (x *exportReader) explain(err error) error {
	var syntax *xml.SyntaxError
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF),
		errors.As(err, &syntax) && strings.HasPrefix(syntax.Msg, "unexpected EOF"):
		return fmt.Errorf("the dump is cut short at the page %q; download it again", x.lastTitle)
	case syntax != nil: // its line number is not shown, because it does not count the skipped text
		return fmt.Errorf("the dump is not well-formed XML at the page %q: %s", x.lastTitle, syntax.Msg)
	}
	return err
}

// child returns the next child element. At the parent's end tag, it returns an element without a name.
func (x *exportReader) child() (xml.StartElement, error) {
	for {
		x.source.left = maxElement
		token, err := x.decoder.Token()
		if start, ok := token.(xml.StartElement); ok || err != nil {
			return start, err
		}
		if _, ok := token.(xml.EndElement); ok {
			return xml.StartElement{}, nil
		}
	}
}

func (x *exportReader) children(read func(xml.StartElement) error) error {
	for {
		element, err := x.child()
		if err != nil || element.Name.Local == "" {
			return err
		}
		if err := read(element); err != nil {
			return err
		}
	}
}

func (x *exportReader) readSite(element xml.StartElement) error {
	var info struct {
		Base       string `xml:"base"`
		Namespaces []struct {
			Key  string `xml:"key,attr"`
			Name string `xml:",chardata"`
		} `xml:"namespaces>namespace"`
	}
	if err := x.decoder.DecodeElement(&info, &element); err != nil {
		return err
	}
	if base, err := url.Parse(strings.TrimSpace(info.Base)); err == nil {
		x.site = base.Host
	}
	for _, namespace := range info.Namespaces {
		x.namespaces = append(x.namespaces, namespace.Name)
		if namespace.Key == categoryNamespace {
			x.wiki.Category = namespace.Name
		}
	}
	return nil
}

func (x *exportReader) readPage() error {
	p, namespace := exportPage{site: x.site, wiki: x.wiki}, "0"
	wanted := func() bool {
		prefix, _, found := strings.Cut(p.title, ":")
		return strings.TrimSpace(namespace) == "0" && (!found || !slices.Contains(x.namespaces, prefix)) && validTitle(p.title) && x.wants(p)
	}
	err := x.children(func(element xml.StartElement) error {
		switch element.Name.Local {
		case "title":
			err := x.decoder.DecodeElement(&p.title, &element)
			p.title = spaced(p.title)
			if validTitle(p.title) {
				x.lastTitle = p.title
			}
			return err
		case "ns":
			return x.decoder.DecodeElement(&namespace, &element)
		case "redirect":
			p.isRedirect = true
			if at := slices.IndexFunc(element.Attr, func(a xml.Attr) bool { return a.Name.Local == "title" }); at >= 0 {
				p.target = element.Attr[at].Value
			}
		case "revision":
			if wanted() {
				return x.readRevision(&p, element)
			}
			if err := x.source.skipTo("</revision"); err != nil {
				return err
			}
		}
		return x.decoder.Skip()
	})
	if err != nil || !wanted() {
		return err
	}
	return x.take(p)
}

func (x *exportReader) readRevision(p *exportPage, element xml.StartElement) error {
	var revision struct {
		Timestamp string `xml:"timestamp"`
		Text      string `xml:"text"`
	}
	if err := x.decoder.DecodeElement(&revision, &element); err != nil {
		return err
	}
	dated, err := time.Parse(time.RFC3339, strings.TrimSpace(revision.Timestamp))
	earlyEnough := x.asOf.IsZero() || err == nil && !dated.After(x.asOf)
	if earlyEnough && !dated.Before(p.dated) {
		p.wikitext, p.dated, p.hasText = revision.Text, dated, true
	}
	return nil
}

// shallowTokens passes XML tokens on, but refuses deep nesting, which would grow the decoder's stack without limit.
type shallowTokens struct {
	decoder *xml.Decoder
	depth   int
}

func (s *shallowTokens) Token() (xml.Token, error) {
	token, err := s.decoder.RawToken()
	switch token.(type) {
	case xml.StartElement:
		s.depth++
		if s.depth > maxDepth {
			return nil, fmt.Errorf("XML elements are nested deeper than the limit of %d", maxDepth)
		}
	case xml.EndElement:
		s.depth--
	}
	return token, err
}

// boundedReader feeds the XML decoder, and limits the size of an element. The decoder reads one byte at a time and
// buffers none, so unwanted revisions can be skipped here without being parsed.
type boundedReader struct {
	*bufio.Reader
	left       int
	last, prev byte
}

func (r *boundedReader) ReadByte() (byte, error) {
	r.left--
	if r.left < 0 {
		return 0, fmt.Errorf("an XML element is larger than the limit of %d bytes", maxElement)
	}
	b, err := r.Reader.ReadByte()
	r.prev, r.last = r.last, b
	return b, err
}

// skipTo moves from the end of a start tag to the element's end tag. A plain search is safe, because "<" is
// escaped in the element's text.
func (r *boundedReader) skipTo(endTag string) error {
	if r.prev == '/' { // <revision/>
		return nil
	}
	for {
		if _, err := r.Peek(len(endTag)); err != nil {
			return err
		}
		window, _ := r.Peek(r.Buffered())
		if at := bytes.Index(window, []byte(endTag)); at >= 0 {
			_, err := r.Discard(at)
			return err
		}
		if _, err := r.Discard(len(window) - len(endTag) + 1); err != nil {
			return err
		}
	}
}
