package wikitest

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Speak sets the language that the wiki reports, and its name for the namespace of categories.
func (s *Server) Speak(language, category string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.language, s.category = language, category
}

func (s *Server) addSiteInfo(query url.Values, result object) {
	if query.Get("meta") == "siteinfo" && s.language != "" {
		result["general"] = object{"lang": s.language}
		result["namespaces"] = object{"14": object{"id": 14, "name": s.category, "canonical": "Category"}}
	}
}

var languageLink = regexp.MustCompile(`\[\[([a-z]{2}):([^\]]+)\]\]`)

// languageLinks answers prop=langlinks from links such as [[de:Wien]].
func (s *Server) languageLinks(query url.Values) object {
	pages := []object{}
	for _, r := range s.revisions {
		for _, link := range languageLink.FindAllStringSubmatch(r.Wikitext, -1) {
			if link[1] == query.Get("lllang") && slices.Contains(strings.Split(query.Get("titles"), "|"), r.Title) {
				pages = append(pages, object{"title": r.Title, "langlinks": []object{{"lang": link[1], "title": link[2]}}})
			}
		}
	}
	return object{"batchcomplete": true, "query": object{"pages": pages}}
}

// linkingPages answers prop=linkshere.
func (s *Server) linkingPages(query url.Values) object {
	pages := []object{}
	for title := range strings.SplitSeq(query.Get("titles"), "|") {
		from := []object{}
		for _, r := range s.revisions {
			if strings.Contains(r.Wikitext, "[["+title+"|") {
				from = append(from, object{"title": r.Title})
			}
		}
		pages = append(pages, object{"title": title, "linkshere": from})
	}
	return object{"batchcomplete": true, "query": object{"pages": pages}}
}
