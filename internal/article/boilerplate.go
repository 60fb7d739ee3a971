package article

// This file recognises a page's boilerplate: menus, footers, promotions and cookie notices.

import (
	"regexp"
	"slices"
	"strings"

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

func isCode(node *html.Node) bool {
	return node.DataAtom == atom.Script || node.DataAtom == atom.Style || node.DataAtom == atom.Noscript
}

// textOf returns a node's text with single spaces.
func textOf(node *html.Node) string {
	var text strings.Builder
	for inner := range node.Descendants() {
		if inner.Type == html.TextNode && !isCode(inner.Parent) {
			text.WriteString(inner.Data)
		} else if inner.DataAtom == atom.Br {
			text.WriteByte(' ')
		}
	}
	return strings.Join(strings.Fields(text.String()), " ")
}

// removeAll removes the outermost elements that match.
func removeAll(parent *html.Node, matches func(*html.Node) bool) {
	for node := parent.FirstChild; node != nil; {
		next := node.NextSibling
		if node.Type == html.ElementNode && matches(node) {
			parent.RemoveChild(node)
		} else {
			removeAll(node, matches)
		}
		node = next
	}
}

var boilerplateNames = []string{"nav", "navbar", "navigation", "menu", "menubar", "footer", "contentinfo", "sidebar"}

// isBoilerplate finds what a page itself calls a menu or a footer. Readability
// keeps those when the article is short.
func isBoilerplate(node *html.Node) bool {
	switch node.DataAtom {
	case atom.Nav, atom.Footer:
		return true
	case atom.Html, atom.Body, atom.Main, atom.Article:
		return false
	}
	return slices.ContainsFunc(node.Attr, func(a html.Attribute) bool {
		return (a.Key == "id" || a.Key == "class" || a.Key == "role") && slices.Contains(boilerplateNames, strings.ToLower(a.Val))
	})
}

func isInline(node *html.Node) bool {
	switch node.DataAtom {
	case atom.A, atom.Span, atom.Abbr, atom.Cite, atom.Mark, atom.Q, atom.Time, atom.Sub, atom.Sup, atom.Br, atom.Img, atom.Wbr:
		return true
	}
	return node.Type == html.TextNode || node.Type == html.CommentNode || isFormatting(node.DataAtom)
}

// isParagraph reports whether a node is a paragraph. A <div> or a list item with nothing but text in it counts as one.
func isParagraph(node *html.Node) bool {
	if node.DataAtom != atom.Div && node.DataAtom != atom.Li {
		return node.DataAtom == atom.P
	}
	for child := range node.ChildNodes() {
		if !isInline(child) {
			return false
		}
	}
	return true
}

func headingLevel(node *html.Node) int {
	return 1 + slices.Index([]atom.Atom{atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6}, node.DataAtom)
}

// splitLinks returns a node's text before its first link, inside links, and elsewhere.
func splitLinks(node *html.Node) (before, linked, after string) {
	var parts [3]strings.Builder
	var walk func(*html.Node)
	walk = func(parent *html.Node) {
		for child := range parent.ChildNodes() {
			switch {
			case child.DataAtom == atom.A && attribute(child, "href") != "":
				parts[1].WriteString(textOf(child) + " ")
			case child.Type == html.TextNode && parts[1].Len() == 0:
				parts[0].WriteString(child.Data)
			case child.Type == html.TextNode:
				parts[2].WriteString(child.Data)
			case !isCode(child):
				walk(child)
			}
		}
	}
	walk(node)
	return strings.TrimSpace(parts[0].String()), strings.TrimSpace(parts[1].String()), strings.TrimSpace(parts[2].String())
}

// minHeadlineWords is the fewest words in a link to another story. A shorter link is taken for a name or a source.
const minHeadlineWords = 4

var (
	promoLabel = regexp.MustCompile(`^(?i)[^\pL]*(?:(?:also |must[ -])?read(?: more| also| next| this)?|` +
		`see (?:also|more)|more(?: on this)?|also|` +
		`related(?: \pL+)?|recommended|don['’]t miss|you (?:may|might) also like|watch|icymi|trending|` +
		`lesen sie auch|auch interessant|mehr zum thema|(?:à )?lire aussi|lee también|leggi anche|lees ook|leia também)[^\pL]*$`)
	// anyLabel is a few words and a colon, in any language.
	anyLabel   = regexp.MustCompile(`^[^\pL]*\pL+(?:[ '’]\pL+){0,3}[\s\x{a0}]*[:>»|]+$`)
	hasLetters = regexp.MustCompile(`\pL`)
)

// isLabelledPromo finds a line such as "READ MORE: Another story's headline".
func isLabelledPromo(node *html.Node) bool {
	if !isParagraph(node) && headingLevel(node) < 2 {
		return false
	}
	before, linked, after := splitLinks(node)
	if linked == "" || hasLetters.MatchString(after) {
		return false
	}
	if label, _, found := strings.Cut(linked, ":"); found && !hasLetters.MatchString(before) {
		return promoLabel.MatchString(label)
	}
	return promoLabel.MatchString(before) || anyLabel.MatchString(before) && len(strings.Fields(linked)) >= minHeadlineWords
}

// isPromo also finds, between an article's paragraphs, a label on a line of its
// own, and a paragraph or a list that is nothing but links to headlines.
func isPromo(node *html.Node) bool {
	if isLabelledPromo(node) {
		return true
	}
	if node.DataAtom != atom.P && node.DataAtom != atom.Ul && headingLevel(node) < 2 {
		return false
	}
	before, linked, after := splitLinks(node)
	if linked == "" {
		return promoLabel.MatchString(before)
	}
	lines := 0
	for child := range node.ChildNodes() {
		if child.DataAtom == atom.Li {
			lines++
		}
	}
	isHeadline := len(strings.Fields(linked)) >= minHeadlineWords*max(lines, 1) && !strings.HasSuffix(linked, ".")
	return headingLevel(node) == 0 && isHeadline && !hasLetters.MatchString(before+after) && followsProse(node)
}

// followsProse looks past a label, and a little more, for a paragraph of the article.
func followsProse(node *html.Node) bool {
	const reach = 6
	for range reach {
		node = node.PrevSibling
		if node == nil {
			return false
		}
		if proseOf(node) != "" {
			return true
		}
	}
	return false
}

const minProseBytes = 80

var sentenceEnd = regexp.MustCompile(`[.!?。！？।؟…]["'”’»)\]]*$`)

// proseOf returns the text of a paragraph that is whole sentences and few links, or else "".
func proseOf(node *html.Node) string {
	const longestEnd = 12
	if !isParagraph(node) {
		return ""
	}
	text := textOf(node)
	if len(text) < minProseBytes || !sentenceEnd.MatchString(text[len(text)-longestEnd:]) {
		return ""
	}
	if _, linked, _ := splitLinks(node); 2*len(linked) > len(text) {
		return ""
	}
	return text
}

var consentWording = regexp.MustCompile(`(?i)\b(?:we|our|site|website|wir|nous|utilizamos|usamos)\b.{0,80}\bcookies\b`)

// isConsentText finds a paragraph in which the site speaks of its own cookies.
func isConsentText(node *html.Node) bool {
	if !isParagraph(node) {
		return false
	}
	text := textOf(node)
	return strings.Contains(text, "ookies") && consentWording.MatchString(text)
}
