package article

// Readability takes the block with the most prose for the article. That may be
// the next story on the page, or the article without its first paragraphs. This
// file ties the choice to the page's headline. go-trafilatura and go-domdistiller
// are no cure: each misreads three of the five pages in testdata/pages.

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	// minStoryBytes is how much prose an element around a headline must hold to count as its story.
	minStoryBytes = 150
	// maxOpening is the most opening paragraphs that are restored if Readability dropped them.
	maxOpening = 6
)

// prepareArticle removes what would mislead Readability, and returns the paragraphs after the headline.
func prepareArticle(root *html.Node, titles []string) storyText {
	keepInlineText(root)
	headline := findHeadline(root, titles)
	if headline == nil {
		removeAll(root, func(node *html.Node) bool { return isBoilerplate(node) || isPromo(node) })
		return nil
	}
	around := map[*html.Node]bool{headline: true}
	for node := range headline.Ancestors() {
		around[node] = true
	}
	removeAll(root, func(node *html.Node) bool { return !around[node] && (isBoilerplate(node) || isPromo(node)) })
	story := storyOf(headline)
	if story == nil {
		return nil
	}
	for node := story; node.DataAtom != atom.Body && node.Parent != nil; node = node.Parent {
		// Readability drops an <aside> and a "sidebar", even with the story in it.
		if node.DataAtom == atom.Aside {
			node.DataAtom, node.Data = atom.Div, "div"
		}
		dropAttributes(node, "role")
		if misleadingName.MatchString(attribute(node, "class") + " " + attribute(node, "id")) {
			dropAttributes(node, "class", "id")
		}
	}
	removeAll(root, func(node *html.Node) bool {
		return !around[node] && !isInside(node, story) && (isOtherStory(node, story, headline) || isConsentText(node))
	})
	var text storyText
	for _, node := range proseAfter(headline) {
		text = append(text, paragraph{textOf(node), node.Parent, isInside(node, story)})
	}
	return text
}

var misleadingName = regexp.MustCompile(`(?i)sidebar|aside|widget|promo|related`)

func dropAttributes(node *html.Node, keys ...string) {
	node.Attr = slices.DeleteFunc(node.Attr, func(a html.Attribute) bool { return slices.Contains(keys, a.Key) })
}

func isInside(node, outer *html.Node) bool {
	for ; node != nil; node = node.Parent {
		if node == outer {
			return true
		}
	}
	return false
}

var notInSentence = regexp.MustCompile(`(?i)hidden|sr-only|screen-?reader|tooltip|pop(?:up|over)|rollover|byline|caption|credit`)

// keepInlineText takes the class and id from the parts of a sentence. Readability
// judges them as it does blocks, and drops a first letter of the class "header-font".
func keepInlineText(root *html.Node) {
	for node := range root.Descendants() {
		if proseOf(node) == "" {
			continue
		}
		for inner := range node.Descendants() {
			names := attribute(inner, "class") + " " + attribute(inner, "id")
			if names != " " && !notInSentence.MatchString(names) && len(textOf(inner)) < minProseBytes {
				dropAttributes(inner, "class", "id")
			}
		}
	}
}

func lowerWords(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

var titleSeparator = regexp.MustCompile(` [|–—»·:-]+ `)

// findHeadline returns the heading that the page's title repeats, or nil. The
// site's name is in the title too, but is seldom its first or its longest part.
func findHeadline(root *html.Node, titles []string) *html.Node {
	const maxLevel, maxTitles, maxTitleBytes = 3, 4, 1000
	var wanted [][]string
	for _, title := range titles[:min(len(titles), maxTitles)] {
		parts := titleSeparator.Split(title[:min(len(title), maxTitleBytes)], -1)
		longest := slices.MaxFunc(parts, func(a, b string) int { return len(a) - len(b) })
		wanted = append(wanted, lowerWords(parts[0]), lowerWords(longest))
	}
	var best *html.Node
	bestScore := 0
	var firstLevel []*html.Node
	for node := range root.Descendants() {
		level := headingLevel(node)
		if level == 0 || level > maxLevel || inBoilerplate(node) {
			continue
		}
		if level == 1 {
			firstLevel = append(firstLevel, node)
		}
		heading := lowerWords(textOf(node))
		for _, title := range wanted {
			shared := len(slices.DeleteFunc(slices.Clone(title), func(word string) bool { return !slices.Contains(heading, word) }))
			// More words in common win, and then the higher heading.
			if score := shared*maxLevel - level + 1; 3*shared >= 2*max(len(title), len(heading)) && score > bestScore {
				best, bestScore = node, score
			}
		}
	}
	// A title may be worded for search engines. Then the first <h1> that opens a story stands in.
	if best == nil && len(firstLevel) > 0 && len(lowerWords(textOf(firstLevel[0]))) >= maxLevel {
		return firstLevel[0]
	}
	return best
}

func inBoilerplate(node *html.Node) bool {
	for outer := range node.Ancestors() {
		if outer.DataAtom == atom.Nav || outer.DataAtom == atom.Footer || isHidden(outer) {
			return true
		}
	}
	return isHidden(node)
}

var hiddenStyle = regexp.MustCompile(`(?i)display\s*:\s*none|visibility\s*:\s*hidden`)

func isHidden(node *html.Node) bool {
	return slices.ContainsFunc(node.Attr, func(a html.Attribute) bool {
		return a.Key == "hidden" || a.Key == "aria-hidden" && a.Val == "true" || a.Key == "style" && hiddenStyle.MatchString(a.Val)
	})
}

// storyOf returns the smallest element around the headline that holds some prose, or nil.
// A <header> holds only a summary.
func storyOf(headline *html.Node) *html.Node {
	size, inner := 0, headline
	for outer := range headline.Ancestors() {
		for sibling := inner.NextSibling; sibling != nil; sibling = sibling.NextSibling {
			size += len(proseOf(sibling))
			for node := range sibling.Descendants() {
				size += len(proseOf(node))
			}
		}
		if size >= minStoryBytes && outer.DataAtom != atom.Header {
			return outer
		}
		inner = outer
	}
	return nil
}

// isOtherStory finds an <article> beside the story's, or a block that is built like the story and has its own headline.
func isOtherStory(node, story, headline *html.Node) bool {
	if node.DataAtom != story.DataAtom && node.DataAtom != atom.Article {
		return false
	}
	isTwin := node.DataAtom == story.DataAtom && attribute(node, "class") == attribute(story, "class")
	for inner := range node.Descendants() {
		if proseOf(inner) != "" {
			return false
		}
		if level := headingLevel(inner); level > 0 {
			own := enclosing(headline, atom.Article)
			isNextArticle := node.DataAtom == atom.Article && own != nil && !isInside(node, own)
			return isNextArticle || level == headingLevel(headline) && (isTwin || node.DataAtom == atom.Article)
		}
	}
	return false
}

func enclosing(node *html.Node, tag atom.Atom) *html.Node {
	for outer := range node.Ancestors() {
		if outer.DataAtom == tag {
			return outer
		}
	}
	return nil
}

var besideText = regexp.MustCompile(`(?i)caption|credit|byline|author|bio\b|comment|related|promo|newsletter|subscri|` +
	`share|social|teaser|disclaimer|disclosure|advert|sidebar|cookie|consent|modal|popup|paywall|gallery|slide|widget`)

// proseAfter returns the paragraphs that follow a headline, up to the next headline or the end of its <article>.
func proseAfter(headline *html.Node) (paragraphs []*html.Node) {
	ended := false
	var visit func(*html.Node)
	visit = func(node *html.Node) {
		switch {
		case ended || node.Type != html.ElementNode || isHidden(node):
		case node.DataAtom == atom.H1:
			ended = true
		case node.DataAtom == atom.Figure || node.DataAtom == atom.Aside:
		case besideText.MatchString(attribute(node, "class") + " " + attribute(node, "id")):
		case proseOf(node) != "" && !isConsentText(node):
			paragraphs = append(paragraphs, node)
		default:
			for child := range node.ChildNodes() {
				visit(child)
			}
		}
	}
	for node := headline; node.Parent != nil && (node.DataAtom != atom.Article || len(paragraphs) == 0); node = node.Parent {
		for sibling := node.NextSibling; sibling != nil; sibling = sibling.NextSibling {
			visit(sibling)
		}
	}
	return paragraphs
}

// areTwins reports whether two elements have the same tags and classes up to their common ancestor, and some class.
func areTwins(a, b *html.Node) bool {
	named := false
	for ; a != b; a, b = a.Parent, b.Parent {
		if a == nil || b == nil || a.Data != b.Data || a.DataAtom == atom.Article || attribute(a, "class") != attribute(b, "class") {
			return false
		}
		named = named || attribute(a, "class") != ""
	}
	return named
}

// storyText is the prose after a headline.
type storyText []paragraph

type paragraph struct {
	text  string
	block *html.Node
	// own means that the paragraph is inside the element that storyOf found.
	own bool
}

// complete gives Readability's text the paragraphs that it missed: those at the
// start, and those that an advertisement split off into a block of the same kind.
// If the text has none of the paragraphs, Readability chose the wrong block, and the story's own paragraphs replace it.
func (s storyText) complete(text string) string {
	const comparedBytes, maxCompared, minOwn = 40, 200, 2
	if len(s) == 0 {
		return text
	}
	flat := strings.Join(strings.Fields(text), " ")
	isKept := func(p paragraph) bool {
		return strings.Contains(flat, p.text[:comparedBytes]) || strings.Contains(flat, p.text[len(p.text)-comparedBytes:])
	}
	compared := s[:min(len(s), maxCompared)]
	first := slices.IndexFunc(compared, isKept)
	var parts []string
	if first < 0 {
		for _, p := range s {
			if p.own {
				parts = append(parts, p.text)
			}
		}
		if len(parts) < minOwn {
			return text
		}
		return strings.Join(parts, "\n\n")
	}
	keptBlock := s[first].block
	for i, p := range compared {
		switch {
		case i == first:
			parts = append(parts, strings.TrimSpace(text))
		case i < first && first <= maxOpening:
			parts = append(parts, p.text)
		case areTwins(p.block, keptBlock) && !isKept(p):
			parts = append(parts, p.text)
		}
	}
	return strings.Join(parts, "\n\n")
}
