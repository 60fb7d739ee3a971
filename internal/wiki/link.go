package wiki

import (
	"html"
	"net/url"
	"regexp"
	"strings"
)

type linkKind int

const (
	articleLink  linkKind = iota
	outsideLink           // shows its label, and leads to no article of this wiki
	categoryLink          // shows nothing
	hiddenLink            // an image, or the article in another language
)

var (
	// namespaced matches a link into a namespace, whose name depends on the language. Unlike the titles "Star Trek:
	// Voyager" and "3:10 to Yuma", it starts with one word and a colon with no space after it.
	namespaced   = regexp.MustCompile(`^(?:(?i:file|image|category) ?: ?|[\p{L}\p{M}-]+:[^ ])`)
	mediaFile    = regexp.MustCompile(`(?i):.*\.(?:jpe?g|png|gif|svg|tiff?|webp|og[gav]|webm|pdf)$`)
	otherProject = regexp.MustCompile(`^(?i:wikt|wiktionary|w|wp|wikipedia|s|wikisource|q|wikiquote|` +
		`n|b|c|d|m|commons|help|portal|special|doi|media):`)
)

// target returns where a link leads: an article's title or a category's name.
func target(link node) (string, linkKind) {
	text, shown := strings.CutPrefix(source(link.parts[0]), ":")
	switch {
	case !strings.Contains(text, ":"):
		return linkTitle(text), articleLink
	case otherProject.MatchString(text):
		return "", outsideLink
	case !namespaced.MatchString(text) && !mediaFile.MatchString(text):
		return linkTitle(text), articleLink
	case shown:
		return "", outsideLink
	}
	if namespace, name, _ := strings.Cut(text, ":"); strings.EqualFold(strings.TrimSpace(namespace), "category") {
		return spaced(name), categoryLink
	}
	return "", hiddenLink
}

func linkTitle(text string) string {
	if decoded, err := url.PathUnescape(text); err == nil {
		text = decoded
	}
	title, _, _ := strings.Cut(html.UnescapeString(text), "#")
	return canonical(title)
}

func label(link node) string {
	if _, kind := target(link); kind == categoryLink || kind == hiddenLink {
		return ""
	}
	if len(link.parts) > 1 {
		return render(link.parts[len(link.parts)-1])
	}
	return strings.ReplaceAll(strings.TrimPrefix(source(link.parts[0]), ":"), "_", " ")
}

func isCitation(n node) bool {
	if n.kind != templateNode {
		return n.kind == refNode
	}
	return citationName.MatchString(templateName(n))
}

// citationName matches the templates that cite a source or make a footnote.
var citationName = regexp.MustCompile(`^(?:cite |sfn|efn|harv|#tag: ?ref$)|^(?:citation|webarchive|refn|notetag)$`)

// links returns the articles that are linked outside footnotes, where links
// lead mostly to newspapers and publishers.
func links(nodes []node) []string {
	var titles []string
	walk(nodes, func(n node) bool {
		if n.kind == linkNode {
			if title, kind := target(n); kind == articleLink && validTitle(title) {
				titles = append(titles, title)
			}
		}
		return !isCitation(n)
	})
	return distinct(titles)
}

var (
	webAddress = regexp.MustCompile(`(?i)(?:https?:|\[)//[^\s\x00-\x1f<>\[\]{}|"]+`)
	// htmlEntity requires the closing semicolon, because in a URL "&copy=1" is a parameter.
	htmlEntity = regexp.MustCompile(`&#?\w+;`)
)

// citations returns the URLs in footnotes and citation templates.
func citations(nodes []node) []string {
	var urls []string
	walk(nodes, func(n node) bool {
		if !isCitation(n) {
			return true
		}
		walk([]node{n}, func(inner node) bool {
			urls = append(urls, addresses(inner.text)...)
			if inner.kind == templateNode {
				if doi := source(newTemplate(inner).args["doi"]); strings.HasPrefix(doi, "10.") {
					urls = append(urls, addresses("https://doi.org/"+doi)...)
				}
			}
			return true
		})
		return false
	})
	return urls
}

func addresses(text string) []string {
	if !strings.Contains(text, "//") {
		return nil
	}
	var urls []string
	for _, address := range webAddress.FindAllString(htmlEntity.ReplaceAllStringFunc(text, html.UnescapeString), -1) {
		address, _, _ = strings.Cut(address, "''")
		address = strings.TrimRight(address, ".,;:!?")
		if !strings.Contains(address, "(") {
			address = strings.TrimRight(address, ")")
		}
		if rest, relative := strings.CutPrefix(address, "["); relative {
			address = "https:" + rest
		}
		urls = append(urls, address)
	}
	return urls
}

func distinct(values []string) []string {
	var kept []string
	seen := map[string]bool{}
	for _, value := range values {
		if !seen[value] {
			seen[value] = true
			kept = append(kept, value)
		}
	}
	return kept
}
