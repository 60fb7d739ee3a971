package article

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A pageHead holds the values of a page's <meta> and <link> elements that Readability does not return.
type pageHead struct {
	titles, authors     []string
	siteName, canonical string
}

func readHead(root *html.Node) pageHead {
	var head pageHead
	var sharedAs string
	for node := range root.Descendants() {
		switch node.DataAtom {
		case atom.Title:
			if node.Namespace == "" {
				head.titles = append(head.titles, textOf(node))
			}
		case atom.Link:
			if strings.EqualFold(attribute(node, "rel"), "canonical") {
				head.canonical = cmp.Or(head.canonical, strings.TrimSpace(attribute(node, "href")))
			}
		case atom.Meta:
			content := strings.TrimSpace(attribute(node, "content"))
			switch strings.ToLower(cmp.Or(attribute(node, "property"), attribute(node, "name"))) {
			case "og:title":
				head.titles = append(head.titles, content)
			case "og:site_name":
				head.siteName = content
			case "og:url":
				sharedAs = content
			case "author":
				if content != "" && !slices.Contains(head.authors, content) {
					head.authors = append(head.authors, content)
				}
			}
		}
	}
	head.canonical = cmp.Or(head.canonical, sharedAs)
	return head
}

// JoinAuthors joins names in such a way that one with a comma, such as "Doe, Jane", stays distinct from the next.
func JoinAuthors(names []string) string {
	if slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, ",") }) {
		return strings.Join(names, "; ")
	}
	return strings.Join(names, ", ")
}
