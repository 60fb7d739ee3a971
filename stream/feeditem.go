package stream

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/mmcdole/gofeed"
	"github.com/mmcdole/gofeed/atom"
	ext "github.com/mmcdole/gofeed/extensions"
	jsonfeed "github.com/mmcdole/gofeed/json"
	"github.com/mmcdole/gofeed/rss"

	"github.com/citestream/citestream/internal/article"
)

// draft reads the item at an index. It leaves the metadata's date to the caller.
func (f *parsedFeed) draft(index int, feedURL string) (*draft, Metadata) {
	item := f.Items[index]
	link := item.Link
	if link == "" && (strings.HasPrefix(item.GUID, "http://") || strings.HasPrefix(item.GUID, "https://")) {
		link = item.GUID
	}
	link = resolveLink(cmp.Or(feedURL, f.Link), link)
	metadata := Metadata{GUID: item.GUID, Canonical: extensionText(item.Extensions["feedburner"], "origLink")}
	title, text, language := itemText(item.Title), longestText(item), f.Language
	var bylines []string
	switch original := f.OriginalFeed().(type) {
	case *rss.Feed:
		if source := original.Items[index].Source; source != nil {
			metadata.Publication, metadata.Home = source.Title, source.URL
		}
		// gofeed keeps one author, and none whose name has brackets.
		if item.DublinCoreExt != nil {
			bylines = item.DublinCoreExt.Creator
		}
		if author := original.Items[index].Author; len(bylines) == 0 && !strings.Contains(author, "@") {
			bylines = []string{author}
		}
	case *atom.Feed:
		if source := original.Entries[index].Source; source != nil {
			metadata.Publication = source.Title
			if len(source.Links) > 0 {
				metadata.Home = source.Links[0].Href
			}
		}
	case *jsonfeed.Feed:
		entry := original.Items[index]
		title, language = entry.Title, cmp.Or(entry.Language, language)
		if entry.ContentHTML == "" {
			text = cmp.Or(entry.ContentText, entry.Summary) // plain text, whatever it looks like
		}
	}
	// Bing's searches name the publication in a name space of their own.
	publication := cmp.Or(metadata.Publication, extensionText(item.Extensions["News"], "Source"))
	metadata.Publication = strings.TrimSpace(article.FragmentText(publication))
	d := &draft{fromFeed: true}
	for field, value := range map[field]string{
		fieldID: cmp.Or(item.GUID, link), fieldURL: link, fieldTime: cmp.Or(item.Published, item.Updated),
		fieldAuthor: itemAuthors(item, bylines), fieldPublisher: cmp.Or(metadata.Publication, f.title), fieldLanguage: language,
		fieldTitle: cmp.Or(title, itemText(mediaText(item, "title"))), fieldText: text,
	} {
		d.fields[field] = []byte(value)
	}
	return d, metadata
}

// itemAuthors takes the bylines, or else the names that gofeed found.
func itemAuthors(item *gofeed.Item, bylines []string) string {
	var names []string
	add := func(name string) {
		name = strings.TrimSpace(name)
		if name != "" && !strings.Contains(name, "@") && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, byline := range bylines {
		add(article.FragmentText(byline))
	}
	if len(names) == 0 {
		for _, author := range item.Authors {
			if author != nil {
				add(author.Name)
			}
		}
	}
	return article.JoinAuthors(names)
}

// longestText takes the content or the summary, since either may be only a picture
// or a line. Feeds of videos and podcasts keep their text in an extension, which
// in other feeds is a picture's caption.
func longestText(item *gofeed.Item) string {
	text := strings.TrimSpace(itemText(item.Content))
	if len(item.Description) > len(text) {
		if summary := strings.TrimSpace(itemText(item.Description)); len(summary) > len(text) {
			text = summary
		}
	}
	others := []string{mediaText(item, "description"), mediaText(item, "text"), extensionText(item.Extensions["yandex"], "full-text")}
	if item.ITunesExt != nil {
		others = append(others, item.ITunesExt.Summary, item.ITunesExt.Subtitle)
	}
	for _, other := range others {
		other = strings.TrimSpace(itemText(other))
		if len(other) > len(text) && strings.HasPrefix(other, strings.TrimRight(text, ".… ")) {
			text = other
		}
	}
	return text
}

// mediaText finds an element of Media RSS at any of the depths where it may stand.
func mediaText(item *gofeed.Item, name string) string {
	var find func(map[string][]ext.Extension) string
	find = func(elements map[string][]ext.Extension) string {
		text := extensionText(elements, name)
		for _, parent := range slices.Concat(elements["group"], elements["content"]) {
			text = cmp.Or(text, find(parent.Children))
		}
		return text
	}
	return find(item.Extensions["media"])
}

func extensionText(elements map[string][]ext.Extension, name string) string {
	if found := elements[name]; len(found) > 0 {
		return strings.TrimSpace(found[0].Value)
	}
	return ""
}

var prefixedTag = regexp.MustCompile(`<(/?)[A-Za-z][\w.-]*:([A-Za-z][A-Za-z0-9]*[\s/>])`)

// itemText also reads Atom's XHTML whose tags have a prefix, as in <xhtml:p>.
func itemText(fragment string) string {
	if strings.Contains(fragment, ":div>") {
		fragment = prefixedTag.ReplaceAllString(fragment, "<$1$2")
	}
	return article.FragmentText(fragment)
}
