package article

// This file finds who wrote the story, and when it was published.

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/citestream/citestream/internal/dates"
)

// JoinAuthors joins names in such a way that one with a comma, such as "Doe, Jane", stays distinct from the next.
func JoinAuthors(names []string) string {
	if slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, ",") || !strings.Contains(name, " ") }) {
		return strings.Join(names, "; ")
	}
	return strings.Join(names, ", ")
}

// surroundings yields the elements in which the story's own byline and date may stand: those after the headline, and
// then those just before it. It passes over other stories, comments and pictures.
func (p *page) surroundings() iter.Seq[*html.Node] {
	anchor := p.body
	if p.headline != nil {
		anchor = p.headline
	}
	return func(yield func(*html.Node) bool) {
		if anchor == nil || p.body == nil {
			return
		}
		scope := commonAncestor(anchor.element, p.body.element)
		if own := enclosing(scope, atom.Article); own != nil {
			scope = own
		} else if scope == anchor.element && scope.Parent != nil {
			scope = scope.Parent
		}
		var before, after []*html.Node
		passed := false
		var walk func(*html.Node)
		walk = func(parent *html.Node) {
			for node := range parent.ChildNodes() {
				passed = passed || node == anchor.element
				if node.Type != html.ElementNode || isUnread(node) || p.isAboutOther(node) {
					continue
				}
				if passed {
					after = append(after, node)
				} else if scope.DataAtom == atom.Article || isInside(node, anchor.element.Parent) && anchor.element.Parent.DataAtom != atom.Body {
					before = append(before, node)
				}
				walk(node)
			}
		}
		walk(scope)
		for _, node := range slices.Concat(after, before) {
			if !yield(node) {
				return
			}
		}
	}
}

func (p *page) holdsStory(node *html.Node) bool {
	return p.holders[node] || p.headline != nil && isInside(p.headline.node, node)
}

var pictureNames = wordSet("caption figcaption photographer photo gallery slideshow video")

// isAboutOther reports whether an element is about something other than the story: a teaser, a comment or a picture.
func (p *page) isAboutOther(node *html.Node) bool {
	if p.holdsStory(node) {
		return false
	}
	switch node.DataAtom {
	case atom.Article, atom.Figure, atom.Nav, atom.Blockquote:
		return true
	case atom.Footer, atom.Button:
		return false
	}
	words := names(node)
	isByline := hasAny(words, authorNames)
	return p.rate(node) < furnitureRating || hasAny(words, pictureNames) || !isByline && hasAny(words, asideNames) || isTeaser(node)
}

// isTeaser finds a box that starts with a link to another story.
func isTeaser(node *html.Node) bool {
	if isInline(node) || node.DataAtom == atom.P || hasAny(names(node), authorNames) {
		return false
	}
	for inner := range node.Descendants() {
		if inner.Type == html.TextNode && strings.TrimSpace(inner.Data) != "" && !isUnread(inner.Parent) {
			link := enclosing(inner, atom.A)
			return link != nil && isInside(link, node) && len(strings.Fields(inner.Data)) >= minHeadlineWords && !isAuthorLink(link) &&
				enclosing(inner, atom.Time) == nil
		}
	}
	return false
}

var (
	authorNames = wordSet("author authors authorname byline bylines autor autoren auteur auteurs autore firma signature writer")
	// notNameNames are those of the other parts of a byline.
	notNameNames = wordSet(`title role job position date time published updated bio description avatar image img twitter social email follow
		location label prefix affiliation`)
	authorLink    = regexp.MustCompile(`(?i)/(?:authors?|autor(?:en|es|i)?|auteurs?|by|people|profiles?|staff|writers?|journalists?)/[^/]`)
	abbreviation  = regexp.MustCompile(`^\p{Lu}{2,5}$`)
	ideographName = regexp.MustCompile(`^[\p{Han}\p{Hangul}]{2,5}$`)
	joining       = regexp.MustCompile(`^\s*,?\s*(?:and|&|und|et|y)\s*$`)
	byPrefix      = regexp.MustCompile(`^(?i:(?:written |story |posted )?by|von|par|por|di|door|av|af|text|tekst|autor|автор):?\s+`)
)

func isAuthorLink(node *html.Node) bool {
	return node.DataAtom == atom.A && (strings.Contains(attribute(node, "rel"), "author") || authorLink.MatchString(attribute(node, "href")))
}

// authors returns the names in the first place that gives any: the structured data, the <meta> elements, or the byline.
// A name that is only the publication's, or an abbreviation, is the last resort.
func (p *page) authors(h *head, publication string) []string {
	var fallback []string
	for _, source := range []func() []string{
		func() []string { return h.data.names("author") },
		func() []string { return h.meta["citation_author"] },
		func() []string { return h.meta["author"] },
		func() []string { return h.meta["article:author"] },
		func() []string { return h.meta["dc.creator"] },
		func() []string { return h.meta["dcterms.creator"] },
		p.byline,
	} {
		var found []string
		for _, name := range source() {
			if !isAddress(name) && strings.ContainsFunc(name, unicode.IsLetter) && !slices.Contains(found, name) && len(found) < maxAuthors {
				found = append(found, name)
			}
		}
		isPerson := func(name string) bool {
			own, site := strings.Join(lowerWords(name), ""), strings.Join(lowerWords(publication), "")
			return !abbreviation.MatchString(name) && (site == "" || !strings.Contains(own, site) && !strings.Contains(site, own))
		}
		if slices.ContainsFunc(found, isPerson) {
			return found
		}
		if fallback == nil {
			fallback = found
		}
	}
	return fallback
}

const maxAuthors, maxBylineBytes = 50, 200

// byline returns the names in the first element that the markup calls a byline, or in a line such as "By Jane Doe".
func (p *page) byline() []string {
	for node := range p.surroundings() {
		words := names(node)
		if !hasAny(words, authorNames) && !strings.Contains(attribute(node, "rel"), "author") && !isLinkedAuthor(node) {
			continue
		}
		if p.holdsStory(node) { // a blog names the whole post after its author
			continue
		}
		// Each of several authors may have an element of their own.
		found := bylineNames(node)
		for next := node.NextSibling; next != nil && len(found) > 0 && len(found) < maxAuthors; next = next.NextSibling {
			if next.Data == node.Data && slices.Equal(names(next), words) && attribute(next, "rel") == attribute(node, "rel") {
				found = append(found, bylineNames(next)...)
			}
		}
		if len(found) > 0 {
			return found
		}
	}
	if p.headline != nil && p.body != nil && p.headline.index < p.body.index {
		for _, b := range p.blocks[p.headline.index+1 : p.body.index+1] {
			rest := byPrefix.ReplaceAllString(b.text, "")
			if rest != b.text && b.length < maxBylineBytes/2 && !b.endsSentence() && unicode.IsUpper([]rune(rest)[0]) && p.trust(b.node) == 1 {
				return []string{oneLine(rest)}
			}
		}
	}
	return nil
}

// isLinkedAuthor finds a link to a writer's page that follows a word such as "by".
func isLinkedAuthor(node *html.Node) bool {
	return isAuthorLink(node) && byPrefix.MatchString(strings.Join(textPieces(node.Parent), " "))
}

// bylineNames returns the names in a byline. Those that are marked as names win. Otherwise each element's text is kept
// apart from the next, which may be a job title or a date, unless a conjunction joins them.
func bylineNames(byline *html.Node) []string {
	var marked, others []string
	isJoined := false
	var walk func(*html.Node)
	walk = func(node *html.Node) {
		words := names(node)
		isName := slices.Contains(words, "name") || isAuthorLink(node)
		switch {
		case node.Type == html.TextNode:
			text := strings.Trim(byPrefix.ReplaceAllString(oneLine(node.Data)+" ", ""), " ,|•·-–—")
			// A single word that nothing marks as a name is as likely a label or a section.
			first, isSingle := []rune(text + " ")[0], !strings.Contains(text, " ")
			isLabel := isSingle && !byPrefix.MatchString(strings.Join(textPieces(byline), " ")) && !ideographName.MatchString(text)
			if unicode.IsLetter(first) && !unicode.IsLower(first) && len(text) <= maxBylineBytes && !isLabel {
				if len(others) == 0 || isJoined {
					others = append(others, text)
				}
			}
			if text != "" || strings.Contains(node.Data, ",") {
				isJoined = len(others) > 0 && joining.MatchString(node.Data)
			}
		case isUnread(node) || node.DataAtom == atom.Time || node.DataAtom == atom.Button:
		case isName && attribute(node, "content") != "":
			marked = append(marked, oneLine(attribute(node, "content")))
		case isName && len(textPieces(node)) == 1:
			marked = append(marked, byPrefix.ReplaceAllString(textPieces(node)[0], ""))
		case node == byline || !hasAny(words, notNameNames):
			for child := range node.ChildNodes() {
				walk(child)
			}
		}
	}
	walk(byline)
	if len(marked) > 0 {
		return marked
	}
	return others
}

// dateKeys name the <meta> elements that hold the date of publication, the most reliable first.
var dateKeys = strings.Fields(`article:published_time og:article:published_time og:published_time datepublished citation_publication_date
	citation_date dc.date.issued dcterms.issued dcterms.created dc.date.created parsely-pub-date sailthru.date pubdate publishdate
	publish-date publish_date published_time publication_date article:published article.published cxenseparse:recs:publishtime
	cxenseparse:publishtime dc.date dcterms.date date`)

var (
	dateInAddress = regexp.MustCompile(`/((?:19|20)\d\d)[/-](\d\d)[/-](\d\d)\b`)
	dateInText    = regexp.MustCompile(`\b(?:\d{4}[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[./]\d\d?[./]\d{4}|\d\d\.\d\d\.\d\d\b|` +
		`\d\d?(?:st|nd|rd|th|\.)? \pL{3,}\.?,? \d{4}|` +
		`\pL{3,}\.? \d\d?(?:st|nd|rd|th)?,? \d{4})`)
	updateWording = regexp.MustCompile(`(?i)updat|modif|aktualis|mis à jour|actualiz`)
)

// published returns the first date that can be read without a guess. It never takes the date of an update.
func (p *page) published(h *head, address string) time.Time {
	var found time.Time
	for text := range p.dates(h, address) {
		when, err := dates.Parse([]byte(text), dateOrder(text, h.language))
		_, offset := when.Zone()
		switch {
		case err != nil || when.Unix() == 0:
		case found.IsZero() && offset != 0, offset != 0 && when.Equal(found):
			return when
		case found.IsZero():
			found = when // in UTC, so another place may still give the publisher's zone
		}
	}
	return found
}

// dateOrder says what a date such as 04/03/2024 means. English is written both ways, so then it is not read.
func dateOrder(text, language string) dates.Order {
	language = strings.ToLower(language)
	const dayAndMonth = len("04.03.")
	if strings.Count(text[:min(len(text), dayAndMonth)], ".") == 2 || language != "" && !strings.HasPrefix(language, "en") {
		return dates.DayFirst
	}
	return ""
}

// dates yields the texts that may be the date of publication, the most reliable first.
func (p *page) dates(h *head, address string) iter.Seq[string] {
	texts := []string{h.data.text("datePublished")}
	for _, key := range dateKeys {
		texts = append(texts, h.first(key))
	}
	texts = append(texts, h.data.text("dateCreated"))
	var times []string
	for node := range p.surroundings() {
		isMarked := strings.Contains(attribute(node, "itemprop"), "datePublished")
		if !isMarked && (node.DataAtom != atom.Time || updateWording.MatchString(strings.Join(names(node), " "))) {
			continue
		}
		text := cmp.Or(attribute(node, "datetime"), attribute(node, "content"), strings.Join(textPieces(node), " "))
		if isMarked {
			texts = append(texts, text)
		} else if len(times) == 0 && !isAfterUpdate(node) {
			times = append(times, text)
		}
	}
	texts = append(texts, times...)
	// A date that is marked anywhere else is the story's if the page has no other.
	if len(h.markedDates) == 1 {
		texts = append(texts, h.markedDates[0])
	}
	if parts := dateInAddress.FindStringSubmatch(address); parts != nil {
		texts = append(texts, strings.Join(parts[1:], "-"))
	}
	if p.headline != nil && p.body != nil && p.headline.index < p.body.index {
		for _, b := range p.blocks[p.headline.index+1 : p.body.index] {
			if at := dateInText.FindStringIndex(b.text); at != nil && !b.isProse() && !updateWording.MatchString(b.text[:at[0]]) &&
				closest(b.node, p.isAboutOther) == nil {
				texts = append(texts, b.text[at[0]:at[1]])
				break
			}
		}
	}
	return slices.Values(slices.DeleteFunc(texts, func(text string) bool { return text == "" }))
}

// isAfterUpdate reports whether the words in or just before an element say that it is the time of an update.
func isAfterUpdate(node *html.Node) bool {
	words := textPieces(node)
	if before := node.PrevSibling; before != nil && before.Type == html.TextNode {
		words = append(words, before.Data)
	}
	return updateWording.MatchString(strings.Join(words, " "))
}
