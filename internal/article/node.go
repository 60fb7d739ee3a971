package article

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

func attribute(node *html.Node, key string) string {
	for _, a := range node.Attr {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}

// isUnread reports whether an element's content is not text that a reader sees.
func isUnread(node *html.Node) bool {
	switch node.DataAtom {
	case atom.Head, atom.Title, atom.Script, atom.Style, atom.Noscript, atom.Template, atom.Svg, atom.Iframe, atom.Object, atom.Video,
		atom.Audio, atom.Canvas, atom.Select, atom.Textarea, atom.Rt, atom.Rp, atom.Noframes, atom.Noembed:
		return true
	}
	return false
}

// isInline reports whether an element continues the line. One that HTML does not define is taken to do so.
func isInline(node *html.Node) bool {
	switch node.DataAtom {
	case 0, atom.A, atom.Span, atom.Abbr, atom.Acronym, atom.Cite, atom.Mark, atom.Q, atom.Time, atom.Sub, atom.Sup, atom.Img, atom.Wbr,
		atom.Ins, atom.Del, atom.Ruby, atom.Rb, atom.Bdi, atom.Bdo, atom.Dfn, atom.Kbd, atom.Var, atom.Samp, atom.Data, atom.Nobr,
		atom.Label, atom.Button, atom.Input, atom.Meta, atom.Link, atom.Picture, atom.Source:
		return true
	}
	return isFormatting(node.DataAtom) || node.Namespace == "math"
}

func headingLevel(node *html.Node) int {
	return 1 + slices.Index([]atom.Atom{atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6}, node.DataAtom)
}

var hiddenStyle = regexp.MustCompile(`(?i)display\s*:\s*none|visibility\s*:\s*hidden`)

func isHidden(node *html.Node) bool {
	return slices.ContainsFunc(node.Attr, func(a html.Attribute) bool {
		return a.Key == "hidden" || a.Key == "aria-hidden" && a.Val == "true" || a.Key == "style" && hiddenStyle.MatchString(a.Val)
	})
}

func isInsideHidden(node *html.Node) bool { return closest(node, isHidden) != nil }

// closest returns the node or its nearest ancestor that matches, or nil.
func closest(node *html.Node, matches func(*html.Node) bool) *html.Node {
	for node != nil && !matches(node) {
		node = node.Parent
	}
	return node
}

func enclosing(node *html.Node, tags ...atom.Atom) *html.Node {
	return closest(node, func(outer *html.Node) bool { return slices.Contains(tags, outer.DataAtom) })
}

func isInside(node, outer *html.Node) bool {
	return closest(node, func(n *html.Node) bool { return n == outer }) != nil
}

func depth(node *html.Node) (n int) {
	for range node.Ancestors() {
		n++
	}
	return n
}

// commonAncestor returns the smallest node that holds two nodes of one tree.
func commonAncestor(a, b *html.Node) *html.Node {
	if a == b {
		return a
	}
	for deeper := depth(a) - depth(b); a != b; {
		if deeper >= 0 {
			a, deeper = a.Parent, deeper-1
		} else {
			b, deeper = b.Parent, deeper+1
		}
	}
	return a
}

// textPieces returns the texts inside a small element that are not blank, each with single spaces. Of a large
// element it returns only the first.
func textPieces(element *html.Node) (pieces []string) {
	const maxNodes, maxBytes = 100, 1000
	visited := 0
	for node := range element.Descendants() {
		if visited++; visited > maxNodes {
			break
		}
		if node.Type != html.TextNode || isUnread(node.Parent) {
			continue
		}
		if text := strings.TrimSpace(node.Data); text != "" {
			pieces = append(pieces, oneLine(text[:min(len(text), maxBytes)]))
		}
	}
	return pieces
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func lowerWords(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// names returns the words, in lower case, by which a page's authors call an element: "photoCredit__text" gives
// "photo", "credit" and "text". It leaves out the classes that state a fact, such as "has-sidebar" and "tag-video".
func names(node *html.Node) (words []string) {
	for _, a := range node.Attr {
		switch a.Key {
		case "class", "id", "role", "itemprop", "data-testid", "data-component":
			for name := range strings.FieldsSeq(a.Val) {
				prefix, _, hasPrefix := strings.Cut(name, "-")
				isStatement := hasPrefix && statements[prefix] || strings.ContainsAny(name, ":[")
				if !isStatement {
					words = appendWords(words, name)
				}
			}
		}
	}
	if node.DataAtom == 0 && node.Type == html.ElementNode {
		words = appendWords(words, node.Data)
	}
	return words
}

var statements = wordSet("has no with without is tag category not overflow")

func appendWords(words []string, name string) []string {
	isLower := func(c byte) bool { return c >= 'a' && c <= 'z' }
	start := 0
	for i := 0; i <= len(name); i++ {
		isUpper := i < len(name) && name[i] >= 'A' && name[i] <= 'Z'
		if i < len(name) && (isLower(name[i]) || isUpper && (i == 0 || !isLower(name[i-1]))) {
			continue
		}
		if i > start {
			words = append(words, strings.ToLower(name[start:i]))
		}
		start = i + 1
		if isUpper {
			start = i
		}
	}
	return words
}

func wordSet(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

func hasAny(words []string, set map[string]bool) bool {
	return slices.ContainsFunc(words, func(word string) bool { return set[word] })
}
