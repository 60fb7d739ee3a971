package article

// This file chooses the blocks that are the story's text.

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A kind is a place in the markup. Blocks of one kind come from the same part of a template.
type kind struct {
	tag, parentTag atom.Atom
	depth          int
	// wrapper is the first class of the nearest ancestor that has one, without its digits.
	wrapper string
}

func kindOf(b *block) kind {
	k := kind{tag: b.element.DataAtom, depth: depth(b.element)}
	from := b.element
	if b.element.Parent != nil {
		k.parentTag = b.element.Parent.DataAtom
		if k.tag != atom.Div {
			from = b.element.Parent
		}
	}
	if wrapper := closest(from, func(n *html.Node) bool { return attribute(n, "class") != "" }); wrapper != nil {
		class, _, _ := strings.Cut(strings.TrimSpace(attribute(wrapper, "class")), " ")
		k.wrapper = strings.Join(appendWords(nil, class), "-")
	}
	return k
}

// weight is how much a block speaks for its place being the story's.
func (p *page) weight(b *block) float64 {
	const notProse, beforeHeadline, namedStory = 0.1, 0.2, 3
	if b.isLinks() || b == p.headline {
		return 0
	}
	weight := float64(b.length-b.linked) * p.trust(b.node)
	if !b.isProse() {
		weight *= notProse
	}
	if p.headline != nil && b.index < p.headline.index {
		weight *= beforeHeadline
	}
	if p.isInNamedStory(b.element) {
		weight *= namedStory
	}
	if b.isConsentText() {
		weight *= otherRating
	}
	return weight
}

func (p *page) isInNamedStory(node *html.Node) bool {
	inside, known := p.inNamedStory[node]
	if !known && node != nil {
		inside = p.isInNamedStory(node.Parent) || isNamedStory(node)
		p.inNamedStory[node] = inside
	}
	return inside
}

// paragraphs returns the blocks of the kind that weighs the most, without those in a part of the page that is trusted less.
func (p *page) paragraphs() []*block {
	kinds, weights := map[kind][]*block{}, map[kind]float64{}
	var best kind
	for _, b := range p.blocks {
		if weight := p.weight(b); weight > 0 {
			k := kindOf(b)
			kinds[k], weights[k] = append(kinds[k], b), weights[k]+weight
			if weights[k] > weights[best] {
				best = k
			}
		}
	}
	most := 0.0
	for _, b := range kinds[best] {
		most = max(most, p.trust(b.node))
	}
	found := slices.DeleteFunc(kinds[best], func(b *block) bool { return p.trust(b.node) < most })
	if p.headline != nil && len(found) > 0 && found[len(found)-1].index > p.headline.index {
		found = slices.DeleteFunc(found, func(b *block) bool { return b.index < p.headline.index })
	}
	return found
}

// story returns the blocks of the story's text. The description is the summary that the page gives to search engines.
func (p *page) story(description string) []*block {
	paragraphs := p.paragraphs()
	if len(paragraphs) == 0 { // a post may be nothing but a link
		return slices.DeleteFunc(slices.Clone(p.blocks), func(b *block) bool { return p.trust(b.node) < 1 })
	}
	first, last := paragraphs[0], paragraphs[len(paragraphs)-1]
	p.body = first
	isParagraph := map[*block]bool{}
	for _, b := range paragraphs {
		isParagraph[b] = true
		p.acquit(b.node)
		for node := b.element; node != nil && !p.holders[node]; node = node.Parent {
			p.holders[node] = true
		}
	}
	container := p.widen(containerOf(commonAncestor(first.element, last.element)))
	var story []*block
	told := map[string]bool{} // a page may have its summary twice, for wide and for narrow screens
	for _, b := range p.blocks {
		if n := len(story); n > 0 && story[n-1].isProse() {
			told[story[n-1].text] = true
		}
		switch {
		case b == p.headline || b.isLabelledPromo() || told[b.text] && !isParagraph[b]:
		case isParagraph[b]:
			if b.length >= minSentence || !promoLabel.MatchString(b.text) {
				story = append(story, b)
			}
		case p.headline != nil && b.index < p.headline.index && p.headline.index < first.index:
		case b.index < first.index && p.isOpening(b, container, description), b.index > first.index && p.belongs(b, container):
			story = append(story, b)
		}
	}
	// A heading or a label at the end introduces something that was left out.
	for len(story) > 1 {
		b := story[len(story)-1]
		if isParagraph[b] || b.isProse() || enclosing(b.node, atom.Li, atom.Blockquote, atom.Pre) != nil || b.element.DataAtom == atom.Tr {
			break
		}
		story = story[:len(story)-1]
	}
	return story
}

// containerOf returns the element that holds the story, given the smallest one that holds its paragraphs.
func containerOf(node *html.Node) *html.Node {
	const reach = 2
	parts := []atom.Atom{atom.P, atom.Li, atom.Ul, atom.Ol, atom.Blockquote, atom.Pre, atom.Tr, atom.Tbody, atom.Table}
	for slices.Contains(parts, node.DataAtom) || headingLevel(node) > 0 {
		node = node.Parent
	}
	for outer, level := node, 0; outer != nil && level <= reach; outer, level = outer.Parent, level+1 {
		if isNamedStory(outer) {
			return outer
		}
	}
	return node
}

// widen returns a larger container if that holds much more prose, as when the story is cut into parts that are built differently.
func (p *page) widen(container *html.Node) *html.Node {
	const levels, gain = 3, 1.4
	outer := []*html.Node{container}
	for node := container.Parent; node != nil && len(outer) <= levels; node = node.Parent {
		outer = append(outer, node)
	}
	weights := make([]float64, len(outer))
	for _, b := range p.blocks {
		if from := slices.IndexFunc(outer, func(n *html.Node) bool { return isInside(b.node, n) }); from >= 0 {
			weight := p.weight(b)
			if b.isLinks() {
				weight = -float64(b.length) * p.trust(b.node)
			}
			for i := from; i < len(outer); i++ {
				weights[i] += weight
			}
		}
	}
	best := 0
	for i, weight := range weights {
		if weight > gain*max(weights[best], 0) {
			best = i
		}
	}
	return outer[best]
}

// belongs reports whether a block that is not of the paragraphs' kind is part of the story, as a subheading or a list is.
func (p *page) belongs(b *block, container *html.Node) bool {
	if !isInside(b.node, container) || b.isConsentText() || promoLabel.MatchString(b.text) {
		return false
	}
	// A quotation or a table is text, even if it is set as a figure or a social embed.
	if quote := enclosing(b.node, atom.Blockquote, atom.Table); quote != nil && quote != container && isInside(quote, container) {
		isAway := func(n *html.Node) bool {
			return p.rate(n) < furnitureRating || p.rate(n) < 1 && hasAny(names(n), asideNames)
		}
		if quote.DataAtom == atom.Blockquote || b.element.DataAtom == atom.Tr {
			return closest(b.node, isAway) == nil && enclosing(b.node, atom.Aside) == enclosing(container, atom.Aside) &&
				(quote.DataAtom == atom.Blockquote || !b.isLinks())
		}
	}
	if b.isLinks() || p.trust(b.node) < 1 {
		return false
	}
	// Text in a box of its own is a caption or a teaser if the box starts with a picture or a link.
	box := b.element
	for box != container && box.Parent != container && !p.holders[box.Parent] {
		box = box.Parent
	}
	switch box.DataAtom {
	case atom.P, atom.Ul, atom.Ol, atom.Dl, atom.Pre:
		return true
	}
	return headingLevel(box) > 0 || box == container || !p.isInset(b, box)
}

// isInset reports whether the box around a block is something set into the story: it is short, and has a picture, a link
// to another story or a button.
func (p *page) isInset(b *block, box *html.Node) bool {
	const longestInset = 600
	inset, known := p.insets[box]
	if known {
		return inset
	}
	from := b.index
	for from > 0 && isInside(p.blocks[from-1].node, box) {
		from--
	}
	length := 0
	for _, inner := range p.blocks[from:] {
		if !isInside(inner.node, box) {
			break
		}
		if inner.isProse() {
			length += inner.length
		}
		inset = inset || inner.isLinks()
	}
	for node := range box.Descendants() {
		switch node.DataAtom {
		case atom.Img, atom.Picture, atom.Video, atom.Iframe, atom.Button, atom.Input:
			inset = true
		}
	}
	p.insets[box] = inset && length < longestInset
	return p.insets[box]
}

var standfirstNames = wordSet(`standfirst lead lede leadtext dek deck subtitle subhead subheadline subheading subline summary intro abstract
	excerpt description ingress chapo perex vorspann entradilla bajada`)

// isOpening reports whether a block before the first paragraph is the story's summary, or an opening that is set apart.
func (p *page) isOpening(b *block, container *html.Node, description string) bool {
	const shortestSummary, comparedBytes = 40, 40
	if p.headline == nil || p.headline.index > p.body.index {
		return b.isProse() && p.belongs(b, container)
	}
	if b.length < shortestSummary || b.isLinks() || b.isConsentText() {
		return isInside(b.node, container) && headingLevel(b.element) > 1 && b.index == p.body.index-1 && p.belongs(b, container)
	}
	if len(description) >= comparedBytes && strings.HasPrefix(b.text, description[:comparedBytes]) && !isInsideHidden(b.node) {
		return !strings.HasPrefix(p.body.text, description[:comparedBytes]) && b.text != p.headline.text
	}
	if p.trust(b.node) < 1 {
		return false
	}
	isNamed := hasAny(names(b.node), standfirstNames) || hasAny(names(b.element), standfirstNames) ||
		b.element.Parent != nil && hasAny(names(b.element.Parent), standfirstNames)
	// A line right under the headline, without a figure that would make it a date, needs no name.
	follows := b.index == p.headline.index+1 && b.length >= minSentence && b.linked == 0 && !strings.ContainsAny(b.text, "0123456789|")
	isSentence := b.isProse() && b.endsSentence()
	if b.afterImage { // it may be the picture's caption
		return isNamed || isSentence && p.belongs(b, container)
	}
	return isNamed || follows || isSentence
}
