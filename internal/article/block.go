package article

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A block is a run of text that a browser starts on a new line: a paragraph, a heading, a list item or a table's row.
type block struct {
	text string
	// element is the block-level element that holds the text, and node the smallest element that does.
	element, node *html.Node
	// length counts the characters, and linked those inside links. An ideograph counts as several, as it says more.
	length, linked int
	// linkStart and linkEnd are the offsets in text at which the first link starts and the last one ends.
	linkStart, linkEnd int
	// afterImage means that nothing stands between a picture and this text.
	afterImage bool
	index      int
}

const (
	ideographLength = 3
	// A block is prose if it has minSentence characters and ends as a sentence does, or if it has minProse.
	minSentence, minProse = 50, 150
)

func (b *block) endsSentence() bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(b.text, `"'”“’»«)]」』） `))
	return strings.ContainsRune(".!?。！？।؟…:", last)
}

func (b *block) isProse() bool {
	return !b.isLinks() && (b.length >= minProse || b.length >= minSentence && b.endsSentence())
}

// isLinks reports whether the block is mostly links, as a menu is, and not a sentence with long links in it.
func (b *block) isLinks() bool {
	const fewestOwn = 12
	return 2*b.linked > b.length && (!b.endsSentence() || b.length-b.linked < fewestOwn)
}

// minHeadlineWords is the fewest words in a link to another story. A shorter link is taken for a name or a source.
const minHeadlineWords = 4

var (
	promoLabel = regexp.MustCompile(`^(?i)[^\pL]*(?:(?:also |must[ -])?read(?: more| also| next| this)?|` +
		`see (?:also|more)|more(?: on this)?|also|` +
		`related(?: \pL+)?|recommended|don['’]t miss|you (?:may|might) also like|watch|icymi|trending|` +
		`advertisement|anzeige|werbung|publicité|publicidad|` +
		`lesen sie auch|auch interessant|mehr zum thema|(?:à )?lire aussi|lee también|leggi anche|lees ook|leia também)[^\pL]*$`)
	// anyLabel is a few words and a colon, in any language.
	anyLabel = regexp.MustCompile(`^[^\pL]*\pL+(?:[ '’]\pL+){0,3}\s*[:>»|]+\s*$`)
)

// isLabelledPromo finds a line such as "READ MORE: Another story's headline".
func (b *block) isLabelledPromo() bool {
	if b.linked == 0 || strings.ContainsFunc(b.text[b.linkEnd:], unicode.IsLetter) {
		return false
	}
	before, linked := b.text[:b.linkStart], b.text[b.linkStart:b.linkEnd]
	if label, _, found := strings.Cut(linked, ":"); found && !strings.ContainsFunc(before, unicode.IsLetter) {
		return promoLabel.MatchString(label)
	}
	return promoLabel.MatchString(before) || anyLabel.MatchString(before) && len(strings.Fields(linked)) >= minHeadlineWords
}

// joinBlocks puts an empty line between paragraphs, and a line break between the items of a list or a table.
func joinBlocks(blocks []*block) string {
	var text strings.Builder
	for i, b := range blocks {
		if i > 0 {
			text.WriteByte('\n')
			if tag := b.element.DataAtom; tag != atom.Tr && tag != atom.Li || tag != blocks[i-1].element.DataAtom {
				text.WriteByte('\n')
			}
		}
		text.WriteString(b.text)
	}
	return text.String()
}

// A splitter cuts a tree into blocks.
type splitter struct {
	blocks []*block
	// current is the block that is being filled, text its text, and gap the white space that is owed before more text.
	current    block
	text       []byte
	gap        string
	afterImage bool
}

func splitBlocks(root *html.Node) []*block {
	var s splitter
	s.walk(root, root, false)
	s.flush()
	return s.blocks
}

func (s *splitter) walk(parent, element *html.Node, inLink bool) {
	for node := range parent.ChildNodes() {
		switch {
		case node.Type == html.TextNode:
			s.add(node, element, inLink)
		case node.Type != html.ElementNode || isUnread(node):
		case node.DataAtom == atom.Br && s.gap == "\n":
			s.flush()
		case node.DataAtom == atom.Br:
			s.gap = "\n"
		case node.DataAtom == atom.Img:
			s.afterImage = len(s.text) == 0
		case (node.DataAtom == atom.Td || node.DataAtom == atom.Th) && !hasBlocks(node):
			s.gap = " "
			s.walk(node, element, inLink)
		case !isInline(node):
			s.flush()
			s.walk(node, node, inLink)
			s.flush()
		case !isAside(node):
			s.walk(node, element, inLink || node.DataAtom == atom.A && attribute(node, "href") != "")
		}
	}
}

func hasBlocks(node *html.Node) bool {
	for inner := range node.Descendants() {
		if inner.Type == html.ElementNode && !isInline(inner) && !isUnread(inner) {
			return true
		}
	}
	return false
}

var (
	unseenNames = wordSet("hidden visuallyhidden sr screenreader reader offscreen editsection")
	popupNames  = wordSet("tooltip popup popover rollover hovercard")
)

// isAside finds a part of a line that is not seen until it is asked for. A pop-up's trigger is often named like the
// pop-up and encloses it, so only the innermost long one counts.
func isAside(node *html.Node) bool {
	if len(node.Attr) == 0 || node.FirstChild == nil {
		return false
	}
	words := names(node)
	if !isHidden(node) && !hasAny(words, unseenNames) && !hasAny(words, popupNames) || hasBlocks(node) {
		return false
	}
	isPopup := func(n *html.Node) bool {
		return hasAny(names(n), popupNames) && len(strings.Join(textPieces(n), " ")) > minSentence
	}
	if !hasAny(words, popupNames) || isHidden(node) {
		const initial = 2 // a decorated first letter may be hidden from screen readers
		return len(strings.Join(textPieces(node), "")) > initial
	}
	for child := range node.ChildNodes() {
		if isPopup(child) {
			return false
		}
	}
	return isPopup(node)
}

func (s *splitter) add(node, element *html.Node, inLink bool) {
	b, before := &s.current, len(s.text)
	for _, r := range node.Data {
		if unicode.IsSpace(r) {
			if r == '\n' && element.DataAtom == atom.Pre {
				s.gap = "\n"
			} else if s.gap == "" {
				s.gap = " "
			}
			continue
		}
		length := 1
		if r >= '\u3040' && r <= '\ud7af' {
			length = ideographLength
		}
		if len(s.text) > 0 && s.gap != "" {
			s.text, length = append(s.text, s.gap...), length+1
		}
		if inLink && b.linked == 0 {
			b.linkStart = len(s.text)
		}
		s.text, s.gap, b.length = utf8.AppendRune(s.text, r), "", b.length+length
		if inLink {
			b.linked, b.linkEnd = b.linked+length, len(s.text)
		}
	}
	switch {
	case len(s.text) == before:
	case before == 0:
		b.element, b.node, b.afterImage, s.afterImage = element, node.Parent, s.afterImage, false
	case b.node != element:
		b.node = commonAncestor(b.node, node.Parent)
	}
}

func (s *splitter) flush() {
	if len(s.text) > 0 {
		b := s.current
		b.text, b.index = string(s.text), len(s.blocks)
		s.blocks = append(s.blocks, &b)
	}
	s.current, s.text, s.gap = block{}, s.text[:0], ""
}
