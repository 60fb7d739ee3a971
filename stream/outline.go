package stream

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// An outline is what gofeed does not tell: where the items are, and how many
// are whole in a feed that breaks off.
type outline struct {
	lines      []int
	broken     error
	brokenLine int
}

func (o *outline) line(item int) int {
	if item < len(o.lines) {
		return o.lines[item]
	}
	return 0
}

var tagName = regexp.MustCompile(`^<([^\s/>]+)`)

// scan checks the limits, and returns the feed closed after its last whole item
// if it breaks off.
func (o *outline) scan(body []byte) ([]byte, error) {
	decoder := xml.NewDecoder(bytes.NewReader(body))
	decoder.Strict = false
	type element struct {
		start      int64
		attributes int
	}
	var open, openAtWhole []element
	var whole int64
	attributes := 0
	for elements := 0; elements <= maxFeedElements; {
		start := decoder.InputOffset()
		token, err := decoder.Token()
		line, _ := decoder.InputPos()
		switch token := token.(type) {
		case xml.StartElement:
			if name := strings.ToLower(token.Name.Local); elements == 0 && name != "rss" && name != "feed" && name != "rdf" {
				return nil, faultf(reasonFormat, "<%.40s> does not start an RSS or Atom feed; put a web page in JSON Lines, as html with a time", name)
			}
			open, elements = append(open, element{start, len(token.Attr)}), elements+1
			if attributes += len(token.Attr); len(open) > maxFeedDepth || attributes > maxFeedAttributes {
				return nil, faultf(reasonMalformed, "the feed nests deeper than the limit of %d elements or %d attributes", maxFeedDepth, maxFeedAttributes)
			}
			if isItem(token.Name, len(open)) {
				o.lines = append(o.lines, line)
			}
		case xml.EndElement:
			item := isItem(token.Name, len(open))
			attributes -= open[len(open)-1].attributes
			if open = open[:len(open)-1]; len(open) == 0 {
				return body, nil
			}
			if item {
				whole, openAtWhole = decoder.InputOffset(), slices.Clone(open)
			}
		}
		if err == nil {
			continue
		}
		if o.brokenLine, o.broken = line, err; strings.Contains(err.Error(), "EOF") {
			o.broken = io.ErrUnexpectedEOF
		}
		if whole == 0 {
			return nil, asFault(o.broken)
		}
		closed := slices.Clone(body[:whole])
		for _, parent := range slices.Backward(openAtWhole) {
			if name := tagName.FindSubmatch(body[parent.start:]); name != nil {
				closed = fmt.Appendf(closed, "</%s>", name[1])
			}
		}
		return closed, nil
	}
	return nil, errFeedTooLarge
}

func isItem(name xml.Name, depth int) bool {
	return depth <= 3 && (strings.EqualFold(name.Local, "item") || strings.EqualFold(name.Local, "entry"))
}
