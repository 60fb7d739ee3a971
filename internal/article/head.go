package article

// This file reads what a page tells machines: its <meta> and <link> elements, and its JSON-LD.

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

type head struct {
	title, language, canonical string
	copies                     []string
	// meta has the values of the <meta> elements, by their names in lower case.
	meta map[string][]string
	data linkedData
	// markedDates are the first distinct dates of publication in microdata and in scripts, whichever story they are of.
	markedDates []string
}

func readHead(root *html.Node) *head {
	h := &head{meta: map[string][]string{}}
	for node := range root.Descendants() {
		if attribute(node, "itemprop") == "datePublished" {
			h.addMarkedDate(cmp.Or(attribute(node, "content"), attribute(node, "datetime")))
		}
		switch node.DataAtom {
		case atom.Html:
			h.language = cmp.Or(h.language, attribute(node, "lang"), attribute(node, "xml:lang"))
		case atom.Title:
			if node.Namespace == "" && h.title == "" && node.FirstChild != nil {
				h.title = oneLine(node.FirstChild.Data)
			}
		case atom.Link:
			h.addLink(node)
		case atom.Meta:
			h.addMeta(node)
		case atom.Script:
			if strings.Contains(attribute(node, "type"), "ld+json") && node.FirstChild != nil {
				h.data.add(node.FirstChild.Data)
				// One unescaped quote makes the whole script unreadable as JSON.
				if _, rest, found := strings.Cut(node.FirstChild.Data, `"datePublished"`); found {
					date, _, _ := strings.Cut(strings.TrimLeft(rest, `: "`), `"`)
					h.addMarkedDate(date)
				}
			}
		}
	}
	h.data.chooseStory(append(h.meta["og:title"], h.title))
	return h
}

func (h *head) addMarkedDate(date string) {
	if date != "" && len(h.markedDates) < 2 && !slices.Contains(h.markedDates, date) {
		h.markedDates = append(h.markedDates, date)
	}
}

func (h *head) addLink(node *html.Node) {
	const maxCopies = 4
	rel, address := strings.ToLower(attribute(node, "rel")), strings.TrimSpace(attribute(node, "href"))
	switch {
	case address == "":
	case rel == "canonical":
		h.canonical = cmp.Or(h.canonical, address)
	case len(h.copies) == maxCopies:
	case rel == "amphtml", rel == "shortlink", rel == "alternate" && attribute(node, "media") != "":
		h.copies = append(h.copies, address)
	}
}

func (h *head) addMeta(node *html.Node) {
	const maxValues = 100
	content := oneLine(html.UnescapeString(attribute(node, "content")))
	keys := attribute(node, "property") + " " + attribute(node, "name")
	// Microdata in the body belongs to the element around it, which may be another story.
	if node.Parent.DataAtom == atom.Head {
		keys += " " + attribute(node, "itemprop")
	}
	for key := range strings.FieldsSeq(strings.ToLower(keys)) {
		if values := h.meta[key]; content != "" && len(values) < maxValues && !slices.Contains(values, content) {
			h.meta[key] = append(values, content)
		}
	}
}

// first returns the value of the first of some <meta> elements that the page has.
func (h *head) first(keys ...string) string {
	for _, key := range keys {
		if values := h.meta[key]; len(values) > 0 {
			return values[0]
		}
	}
	return ""
}

func (h *head) titles() []string {
	return []string{h.title, h.first("og:title"), h.data.text("headline")}
}

// An object is a thing that JSON-LD describes, in the vocabulary of schema.org.
type object = map[string]any

// linkedData is a page's JSON-LD.
type linkedData struct {
	objects []object
	byID    map[string]object
	// story is the object that describes the page's story, or nil.
	story object
}

func (d *linkedData) add(script string) {
	// Many pages have line breaks inside strings, which JSON forbids, or wrap the script in a comment.
	script = strings.Map(func(r rune) rune { return max(r, ' ') }, script)
	var value any
	if start := strings.IndexAny(strings.Replace(script, "<![CDATA[", "         ", 1), "{["); start >= 0 {
		_ = json.NewDecoder(strings.NewReader(script[start:])).Decode(&value) // bad data describes nothing
	}
	d.collect(value, true)
}

// collect notes the objects that have an id, at any depth, and lists those that stand at the top.
func (d *linkedData) collect(value any, isTop bool) {
	for _, item := range listOf(value) {
		thing, _ := item.(object)
		if id, _ := thing["@id"].(string); id != "" && thing["name"] != nil {
			if d.byID == nil {
				d.byID = map[string]object{}
			}
			d.byID[id] = thing
		}
		if isTop && thing != nil {
			d.objects = append(d.objects, thing)
		}
		for _, key := range []string{"@graph", "mainEntity", "author", "publisher"} {
			d.collect(thing[key], isTop && (key == "@graph" || key == "mainEntity"))
		}
	}
}

func listOf(value any) []any {
	if list, isList := value.([]any); isList || value == nil {
		return list
	}
	return []any{value}
}

// isA reports whether one of an object's types ends in one of some words.
func isA(thing object, endings ...string) bool {
	return slices.ContainsFunc(listOf(thing["@type"]), func(value any) bool {
		name, _ := value.(string)
		return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(strings.ToLower(name), ending) })
	})
}

// chooseStory takes the article whose headline is most like the page's titles, since teasers may be described too.
// Without any article, the description of the page stands in.
func (d *linkedData) chooseStory(titles []string) {
	const maxTitleBytes = 1000
	all := strings.Join(titles, " ")
	words, best := wordSet(strings.Join(lowerWords(all[:min(len(all), maxTitleBytes)]), " ")), 0
	for _, thing := range d.objects {
		score := 0
		if isA(thing, "article", "posting", "report", "review") {
			headline, _ := thing["headline"].(string)
			score = 2 + len(slices.DeleteFunc(lowerWords(headline), func(word string) bool { return !words[word] }))
		} else if isA(thing, "webpage") {
			score = 1
		}
		if score > best {
			d.story, best = thing, score
		}
	}
}

func (d *linkedData) text(key string) string {
	text, _ := d.story[key].(string)
	return strings.TrimSpace(FragmentText(text))
}

// names returns the names of the people or organisations under a key. They may be described elsewhere, and given by their ids.
func (d *linkedData) names(key string) (names []string) {
	for _, value := range listOf(d.story[key]) {
		thing, isObject := value.(object)
		name, _ := value.(string)
		if isObject {
			name, _ = thing["@id"].(string)
		}
		if known := d.byID[name]; known != nil && thing["name"] == nil {
			thing = known
		}
		if thing == nil {
			names = append(names, name)
			continue
		}
		given, _ := thing["givenName"].(string)
		family, _ := thing["familyName"].(string)
		if thing["name"] == nil {
			names = append(names, given+" "+family)
		}
		for _, item := range listOf(thing["name"]) {
			name, _ := item.(string)
			names = append(names, name)
		}
	}
	for i, name := range names {
		names[i] = oneLine(FragmentText(name))
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

func (d *linkedData) publisher() string {
	return append(slices.DeleteFunc(d.names("publisher"), isAddress), "")[0]
}

func isAddress(text string) bool {
	return strings.Contains(text, "://") || strings.HasPrefix(text, "#")
}
