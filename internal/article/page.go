package article

// This file finds a page's headline, and rates each element by what the markup calls it.

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A page is the blocks of a web page, with what is known of their elements.
type page struct {
	root   *html.Node
	blocks []*block
	// headline is nil if none was found. matchesTitle means that the page's title repeats it.
	headline     *block
	matchesTitle bool
	// body is the first of the story's paragraphs, or nil.
	body *block
	// ratings has the elements that are known to hold the story, or something else. nameRatings caches the ratings of the rest.
	ratings, nameRatings map[*html.Node]float64
	// storyClasses are the class attributes of the elements that hold the story.
	storyClasses map[string]bool
	// holders are the elements around the story's paragraphs. The other two cache the results of isInset and isInNamedStory.
	holders, insets, inNamedStory map[*html.Node]bool
}

// minStoryLength is how much prose an element around a headline must hold to count as its story.
const minStoryLength = 150

func newPage(root *html.Node, titles []string) *page {
	p := &page{root: root, blocks: splitBlocks(root), ratings: map[*html.Node]float64{}}
	p.nameRatings, p.storyClasses = map[*html.Node]float64{}, map[string]bool{}
	p.holders, p.insets, p.inNamedStory = map[*html.Node]bool{}, map[*html.Node]bool{}, map[*html.Node]bool{}
	p.findHeadline(titles)
	if p.headline != nil {
		p.acquit(p.headline.node)
		p.rateOtherStories()
	}
	return p
}

var titleSeparator = regexp.MustCompile(` [|–—»·:-]+ `)

// findHeadline finds the heading that the page's title repeats. The site's name is in the title too, but is seldom
// its first or its longest part.
func (p *page) findHeadline(titles []string) {
	const maxLevel, maxTitleBytes, fewestWords = 3, 1000, 3
	var wanted [][]string
	for _, title := range titles {
		parts := titleSeparator.Split(title[:min(len(title), maxTitleBytes)], -1)
		longest := slices.MaxFunc(parts, func(a, b string) int { return len(a) - len(b) })
		wanted = append(wanted, lowerWords(parts[0]), lowerWords(longest))
	}
	var firstLevel *block
	best := 0.0
	for _, b := range p.blocks {
		heading := enclosing(b.element, atom.H1, atom.H2, atom.H3)
		if heading == nil || len(b.text) > maxTitleBytes || enclosing(heading, atom.Nav, atom.Footer) != nil {
			continue
		}
		words, level := lowerWords(b.text), headingLevel(heading)
		if level == 1 && firstLevel == nil && b.linked == 0 && (len(words) >= fewestWords || b.length > len([]rune(b.text))) {
			firstLevel = b
		}
		has := wordSet(strings.Join(words, " "))
		for _, title := range wanted {
			shared := len(slices.DeleteFunc(slices.Clone(title), func(word string) bool { return !has[word] }))
			// More words in common win, and then the higher heading. A link or a hidden heading is the last resort.
			score := float64(shared*maxLevel - level + 1)
			hasWhole := shared == len(title) && shared > fewestWords // after a kicker, say
			if !hasWhole && 3*shared < 2*max(len(title), len(words)) || score <= best {
				continue
			}
			if level > 1 && b.linked > 0 || isInsideHidden(heading) {
				score /= 2
			}
			if score > best {
				p.headline, p.matchesTitle, best = b, true, score
			}
		}
	}
	// A title may be worded for search engines. Then the first <h1> stands in.
	if p.headline == nil {
		p.headline = firstLevel
	}
}

// The ratings of elements that are not the story. None is 0, because a page may wrap its story in any of them.
const (
	furnitureRating = 0.2
	otherRating     = 0.05
	commentRating   = 0.01
)

var (
	commentNames = wordSet(`comment comments commentlist commenter respond replies disqus kommentar kommentare commentaires comentarios
		cookie cookies consent gdpr`)
	// asideNames are those of the parts of a page that have nothing to do with the story.
	asideNames = wordSet(`nav navbar navigation menu menubar footer contentinfo sidebar complementary breadcrumb breadcrumbs
		related relatedposts recommended recommendation recommendations recirculation recirc trending popular teaser teasers promo
		promotion newsletter signup subscribe subscription login ad ads advert advertisement advertising sponsored banner outbrain
		taboola modal popup dialog overlay pagination pager readmore`)
	// creditNames are those of pictures and their captions.
	creditNames = wordSet(`caption captions figcaption credit credits copyright photographer figure gallery slideshow carousel slider
		image img photo picture video player podcast`)
	// detailNames are those of the lines and buttons that go with a story.
	detailNames = wordSet(`byline author authors bio date dateline timestamp time published updated meta share sharing sharedaddy social tags
		toolbar print disclaimer disclosure poll cta feedback sr hidden toc infobox factbox`)
)

// rate returns how likely an element is to hold the story's text: 1, or one of the ratings above.
func (p *page) rate(node *html.Node) float64 {
	if rating, known := p.ratings[node]; known {
		return rating
	}
	rating, known := p.nameRatings[node]
	if !known {
		rating = rateByName(node)
		p.nameRatings[node] = rating
	}
	if rating < 1 && p.storyClasses[attribute(node, "class")] && !isHidden(node) {
		return 1
	}
	return rating
}

var storyName = regexp.MustCompile(`(?i)(?:^| )(?:article|entry|post|story)[-_]*(?:body|content|text)(?: |$)`)

func isNamedStory(node *html.Node) bool {
	return storyName.MatchString(attribute(node, "class") + " " + attribute(node, "itemprop"))
}

func rateByName(node *html.Node) float64 {
	switch node.DataAtom {
	case atom.Html, atom.Body, atom.Main:
		return 1
	case atom.Nav, atom.Footer, atom.Figcaption, atom.Dialog, atom.Button, atom.Label:
		return otherRating
	}
	switch words := names(node); {
	case hasAny(words, commentNames):
		return commentRating
	case isHidden(node), slices.Contains([]atom.Atom{atom.Aside, atom.Figure, atom.Form, atom.Time, atom.Address}, node.DataAtom):
		return furnitureRating
	case !hasAny(words, asideNames) && !hasAny(words, creditNames) && !hasAny(words, detailNames):
		return 1
	case isNamedStory(node):
		return 1
	}
	return furnitureRating
}

// trust multiplies the ratings of a node and its ancestors.
func (p *page) trust(node *html.Node) float64 {
	product := 1.0
	for ; node != nil; node = node.Parent {
		product *= p.rate(node)
	}
	return product
}

// acquit records that a node and its ancestors hold the story, whatever they are called.
func (p *page) acquit(node *html.Node) {
	for ; node != nil; node = node.Parent {
		p.ratings[node] = 1
		if class := attribute(node, "class"); class != "" {
			p.storyClasses[class] = true
		}
	}
}

var commentsHeading = regexp.MustCompile(`^(?i)[\d\s]*(?:(?:readers?['’]?s?|your|all) )?` +
	`(?:comments?|responses?|replies|kommentare?|commentaires?|comentarios?|commenti|reacties|` +
	`komentarze|комментари[ий])[\d\s():]*$`)

// rateOtherStories lowers the ratings of the readers' comments, and of the stories that follow the headline's own. Such
// a story is an <article> beside the story's, or is built like the story and has its own headline.
func (p *page) rateOtherStories() {
	var story *html.Node
	length, own := 0, enclosing(p.headline.node, atom.Article)
	for _, b := range p.blocks[p.headline.index+1:] {
		if length < minStoryLength {
			// A <header> holds only a summary.
			if b.isProse() && p.trust(b.node) == 1 && enclosing(b.node, atom.Header) == nil {
				length, story = length+b.length, commonAncestor(p.headline.node, b.node)
			}
			continue
		}
		level := headingLevel(b.element)
		if level > 0 && commentsHeading.MatchString(b.text) {
			p.rateFollowing(b)
		}
		if isInside(b.node, story) {
			continue
		}
		if other := enclosing(b.node, atom.Article); other != nil && own != nil && !isInside(other, own) && !isInside(own, other) {
			p.ratings[other] = min(p.rate(other), otherRating)
		} else if level == headingLevel(p.headline.element) && level > 0 {
			twin := closest(b.element, func(n *html.Node) bool {
				return n.Data == story.Data && attribute(n, "class") == attribute(story, "class")
			})
			if twin != nil && !isInside(story, twin) {
				p.ratings[twin] = min(p.rate(twin), otherRating)
			}
		}
	}
}

// rateFollowing takes the element that a heading starts, and those after it, for comments.
func (p *page) rateFollowing(b *block) {
	heading, shared := b.element, commonAncestor(b.element, p.blocks[b.index-1].element)
	for heading != shared && heading.Parent != shared {
		heading = heading.Parent
	}
	for node := heading; node != nil && p.rate(node) > commentRating; node = node.NextSibling {
		p.ratings[node] = commentRating
	}
}

var consentWording = regexp.MustCompile(`(?i)\b(?:we|our|site|website|wir|nous|utilizamos|usamos)\b.{0,80}\bcookies\b`)

// isConsentText finds a paragraph in which the site speaks of its own cookies.
func (b *block) isConsentText() bool {
	return strings.Contains(b.text, "ookies") && consentWording.MatchString(b.text)
}

// title prefers what the page tells other sites to its <title>, which is worded for a browser's tab.
func (p *page) title(h *head) string {
	if title := h.data.text("headline"); title != "" {
		return title
	}
	if title := h.first("og:title", "dc.title", "twitter:title"); title != "" {
		return title
	}
	if p.headline != nil && (p.matchesTitle || h.title == "") {
		return oneLine(p.headline.text)
	}
	return h.title
}
