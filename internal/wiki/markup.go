package wiki

// Wikitext is parsed in one pass, into text and the three things that nest:
//
//	{{name|value|key=value}}   a template
//	[[Title|label]]            a link, an image or a category
//	<ref>...</ref>             a footnote
//
// Comments and HTML tags are dropped here. What depends on lines (headings, lists, tables, bold) is left in the text.
// As in MediaWiki, any text parses: a bracket that is never closed stands for itself.
//
// The parser is written by hand because a dump has only wikitext, and no wiki is at hand to render it.

import (
	"regexp"
	"strconv"
	"strings"
)

// maxDepth limits nesting. Brackets that are nested deeper are read as text.
const maxDepth = 40

type nodeKind int

const (
	textNode nodeKind = iota
	templateNode
	linkNode
	refNode
)

type node struct {
	kind nodeKind
	text string
	// call is the wikitext of a template or a footnote, and start the offset of any node but text in what was parsed.
	call  string
	start int
	parts [][]node // split at "|"; a footnote has one part
}

type parser struct {
	// whole is the wikitext, and source what is left of it.
	whole, source string
	// headings counts the headings so far, as MediaWiki does for its edit links.
	headings int
	// open[0] collects the result; the others wait for their closing brackets.
	open []openNode
	// unclosed holds the tags that are known not to be closed further on.
	unclosed map[string]bool
}

type openNode struct {
	node
	brackets int // the single brackets of external links that are still open
}

func newParser(wikitext string) parser {
	return parser{whole: wikitext, source: wikitext, open: []openNode{{node: node{parts: make([][]node, 1)}}}, unclosed: map[string]bool{}}
}

// offset is how many bytes have been parsed.
func (p *parser) offset() int { return len(p.whole) - len(p.source) }

func parse(wikitext string) []node {
	p := newParser(wikitext)
	for p.source != "" {
		p.source = p.source[p.step():]
	}
	for len(p.open) > 1 {
		p.abandon()
	}
	return p.open[0].parts[0]
}

// step parses the next token and returns its length.
func (p *parser) step() int {
	s, top := p.source, p.top()
	if s[0] == '=' && (len(s) == len(p.whole) || p.whole[len(p.whole)-len(s)-1] == '\n') {
		p.numberHeading(s)
	}
	switch {
	case s[0] == '<':
		return p.tag()
	case strings.HasPrefix(s, "{{") && len(p.open) < maxDepth:
		p.push(templateNode)
		return 2
	case strings.HasPrefix(s, "[[") && !strings.HasPrefix(s, "[[[") && len(p.open) < maxDepth:
		p.push(linkNode)
		return 2
	case strings.HasPrefix(s, "}}") && p.inTemplate():
		for p.top().kind != templateNode {
			p.abandon()
		}
		p.top().call = p.whole[p.top().start : len(p.whole)-len(s)+2]
		p.add(p.pop())
		return 2
	case strings.HasPrefix(s, "]]") && top.kind == linkNode && (top.brackets <= 0 || !strings.HasPrefix(s, "]]]")):
		p.add(p.pop())
		return 2
	case s[0] == '|' && len(p.open) > 1:
		top.parts = append(top.parts, nil)
		return 1
	case s[0] == '[':
		top.brackets++
	case s[0] == ']':
		top.brackets--
	}
	end := 1
	for end < len(s) && strings.IndexByte("<{}[]|", s[end]) < 0 && (s[end] != '=' || s[end-1] != '\n') {
		end++
	}
	p.add(node{text: s[:end]})
	return end
}

var closingComments = regexp.MustCompile(`(?:\s*<!--.*?-->)*\s*$`)

// numberHeading counts the line with which text starts if it is a heading, and marks it with its number. MediaWiki
// counts one inside a template too, but none that has a comment before it or a footnote after it.
func (p *parser) numberHeading(text string) {
	line, _, _ := strings.Cut(text, "\n")
	line = closingComments.ReplaceAllString(line, "")
	if len(line) < len("=a=") || !strings.HasSuffix(line, "=") || len(p.open) > 1 && !strings.HasPrefix(line, "==") {
		return
	}
	p.headings++
	if len(p.open) == 1 {
		p.add(node{text: numberMark + strconv.Itoa(p.headings) + numberMark})
	}
}

// addTable keeps the headings and the footnotes of an HTML table, whose other content is not prose.
func (p *parser) addTable(content string) {
	for line := range strings.Lines(content) {
		if strings.HasPrefix(line, "=") {
			p.add(node{text: "\n"})
			p.numberHeading(line)
			p.add(node{text: headingNumber.ReplaceAllString(render(parse(line)), "") + "\n"})
		}
	}
	walk(parse(content), func(n node) bool {
		if n.kind == refNode {
			p.add(n)
		}
		return n.kind != refNode
	})
}

func (p *parser) top() *openNode { return &p.open[len(p.open)-1] }

func (p *parser) push(kind nodeKind) {
	p.open = append(p.open, openNode{node: node{kind: kind, parts: make([][]node, 1), start: p.offset()}})
}

func (p *parser) pop() node {
	top := p.top().node
	p.open = p.open[:len(p.open)-1]
	return top
}

func (p *parser) add(nodes ...node) {
	parts := p.top().parts
	parts[len(parts)-1] = append(parts[len(parts)-1], nodes...)
}

func (p *parser) inTemplate() bool {
	for i := range p.open {
		if p.open[i].kind == templateNode {
			return true
		}
	}
	return false
}

// abandon turns the innermost open node back into text.
func (p *parser) abandon() {
	for i, part := range p.pop().parts {
		if i > 0 {
			p.add(node{text: "|"})
		}
		p.add(part...)
	}
}

var (
	tagStart = regexp.MustCompile(`^<(/?)([a-zA-Z][a-zA-Z0-9]*)(?:[\s/][^<>]*)?>`)
	// enclosing maps each tag whose content is not prose to a pattern for its end tag.
	enclosing = closingTags(`ref nowiki math chem ce gallery timeline imagemap score source syntaxhighlight pre
		graph mapframe hiero table includeonly templatedata inputbox categorytree script style`)
	literal = strings.NewReplacer("'", "&#39;", "[", "&#91;", "*", "&#42;", "=", "&#61;", "|", "&#124;")
)

func closingTags(names string) map[string]*regexp.Regexp {
	ends := map[string]*regexp.Regexp{}
	for name := range strings.FieldsSeq(names) {
		ends[name] = regexp.MustCompile(`</(?i:` + name + `)\s*>`)
	}
	return ends
}

// tag parses what starts with "<" and returns its length.
func (p *parser) tag() int {
	if strings.HasPrefix(p.source, "<!--") {
		_, rest, _ := strings.Cut(p.source[len("<!--"):], "-->")
		return len(p.source) - len(rest)
	}
	// A match is looked for only up to the next "<", which keeps parsing linear.
	window := p.source
	if next := strings.IndexByte(window[1:], '<'); next >= 0 {
		window = window[:next+1]
	}
	match := tagStart.FindStringSubmatch(window)
	if match == nil {
		p.add(node{text: "<"})
		return 1
	}
	name, size := strings.ToLower(match[2]), len(match[0])
	switch name {
	case "br", "p", "div", "li", "blockquote":
		p.add(node{text: lineBreak})
	}
	if enclosing[name] == nil || match[1] == "/" || strings.HasSuffix(match[0], "/>") || p.unclosed[name] {
		return size
	}
	end := enclosing[name].FindStringIndex(p.source[size:])
	if end == nil {
		p.unclosed[name] = true
		return size
	}
	switch content := p.source[size : size+end[0]]; name {
	case "ref":
		p.add(node{kind: refNode, parts: [][]node{parse(content)}, call: p.source[:size+end[1]], start: p.offset()})
	case "table":
		p.addTable(content)
	case "nowiki":
		p.add(node{text: literal.Replace(content)})
	}
	return size + end[1]
}

// walk calls visit for each node in order, and descends into those for which it returns true.
func walk(nodes []node, visit func(node) bool) {
	for _, n := range nodes {
		if visit(n) {
			for _, part := range n.parts {
				walk(part, visit)
			}
		}
	}
}

// source returns the plain text among nodes, without the templates, links and footnotes.
func source(nodes []node) string {
	var text strings.Builder
	for _, n := range nodes {
		text.WriteString(n.text)
	}
	return strings.TrimSpace(text.String())
}
