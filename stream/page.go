package stream

import (
	"bytes"
	"errors"
	"net/http"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/citestream/citestream/internal/article"
	"github.com/citestream/citestream/internal/plumbing/input"
)

// pageCharset is the charset that browsers assume for a page that declares none.
const pageCharset = "windows-1252"

// ParseArticle makes a document of the article on a fetched web page, without its menus and footers, and returns what
// the page says of its publication. The contentType is the response's header, and may be empty. The document's time is the fetch.
func ParseArticle(body []byte, contentType, pageURL string, fetched time.Time) (*Document, Metadata, error) {
	var metadata Metadata
	d, ok := pageDraft(contentType)
	switch {
	case !ok:
		return nil, metadata, faultf(reasonNoText, "%.60q is not a web page", contentType)
	case len(body) > MaxDocumentBytes:
		return nil, metadata, errTooLarge
	}
	d.page, d.metadata = body, &metadata
	d.fields[fieldURL] = escapeInvalid([]byte(pageURL))
	d.fields[fieldTime] = fetched.AppendFormat(nil, time.RFC3339)
	doc, err := defaultSettings.finish(d)
	metadata.Canonical = resolveLink(pageURL, metadata.Canonical)
	for i, address := range metadata.Copies {
		metadata.Copies[i] = resolveLink(pageURL, address)
	}
	return doc, metadata, err
}

// extract fills in a draft's missing text from its web page or its html field.
func (s *settings) extract(d *draft) (err error) {
	if d.padded {
		d.fields[fieldTitle] = squeeze(d.fields[fieldTitle])
		d.fields[fieldText] = squeeze(d.fields[fieldText])
	}
	s.readMarkupInText(d)
	page := d.fields[fieldHTML]
	switch {
	case len(page)+len(d.page) == 0, len(bytes.TrimSpace(d.fields[fieldText])) > 0:
		return nil
	case len(d.page) == 0 && !utf8.Valid(page):
		return notUTF8("the html")
	case len(d.page) == 0:
	case isBinary(d.page) && !strings.HasPrefix(string(input.EncodingNamed(d.charset)), "utf-16"):
		return nil
	default:
		page, err = s.encodingOf(d.page, d.charset, pageCharset).Decode(d.page)
		if err != nil {
			return err
		}
	}
	if d.plain {
		d.fields[fieldText] = page
		return nil
	}
	return d.readArticle(page)
}

var wholePage = regexp.MustCompile(`(?i)<(?:html|body)[\s>]`)

// readMarkupInText reads a text that is HTML as such, as a site's export has it. The text stays as it is if the user has
// named its column, or if the document has a stream id and so may be one that was read before.
func (s *settings) readMarkupInText(d *draft) {
	text := bytes.TrimSpace(d.fields[fieldText])
	if len(text) == 0 || text[0] != '<' || d.archived || d.fromFeed || len(d.fields[fieldStreamID]) > 0 || s.namesText ||
		!article.SeemsHTML(string(text)) || !utf8.Valid(text) {
		return
	}
	if wholePage.Match(text) {
		d.fields[fieldHTML], d.fields[fieldText] = text, nil
	} else {
		d.fields[fieldText] = []byte(article.FragmentText(string(text)))
	}
}

func isBinary(page []byte) bool { return !strings.HasPrefix(http.DetectContentType(page), "text/") }

func (d *draft) readArticle(page []byte) error {
	a, err := article.Read(page)
	if errors.As(err, new(article.LimitError)) {
		return faultf(reasonTooLarge, "%w", err)
	} else if err != nil {
		return faultf(reasonMalformed, "%w", err)
	}
	d.fields[fieldText] = []byte(a.Text)
	for f, value := range map[field]string{
		fieldTitle: a.Title, fieldAuthor: a.Byline, fieldPublisher: a.Publication, fieldLanguage: a.Language,
	} {
		if len(d.fields[f]) == 0 {
			d.fields[f] = squeeze([]byte(value))
		}
	}
	if d.metadata != nil {
		*d.metadata = Metadata{Publication: a.Publication, Canonical: a.Canonical, Copies: a.Copies, Published: a.Published}
	}
	return nil
}

// squeeze shortens each run of white space in place, to a space or up to two
// line ends, and replaces bytes that are not UTF-8.
func squeeze(text []byte) []byte {
	length, gap, lineEnds := 0, false, 0
	for _, c := range text {
		if c <= ' ' {
			gap = true
			if c == '\n' {
				lineEnds++
			}
			continue
		}
		if gap && length > 0 {
			length += copy(text[length:], [...]string{" ", "\n", "\n\n"}[min(lineEnds, 2)])
		}
		text[length] = c
		length, gap, lineEnds = length+1, false, 0
	}
	text = text[:length]
	if !utf8.Valid(text) {
		return bytes.ToValidUTF8(text, []byte("\ufffd"))
	}
	return text
}
