package wikitest

import (
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// maxListed is how many pages MediaWiki lists in one reply.
const maxListed = 500

var categoryLink = regexp.MustCompile(`\[\[(Category:[^\]|]+)`)

// Watch gives a user a watchlist, which the token opens.
func (s *Server) Watch(user, token string, titles ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.watchlists[user+"|"+token] = titles
}

// add stores a revision, and brings the indexes up to date.
func (s *Server) add(r Revision) {
	if at, found := s.current[r.Title]; found {
		for _, key := range s.revisions[at].lists() {
			s.members[key] = slices.DeleteFunc(s.members[key], func(title string) bool { return title == r.Title })
		}
	}
	for _, key := range r.lists() {
		s.members[key] = append(s.members[key], r.Title)
	}
	s.current[r.Title], s.revisions, s.saved = len(s.revisions), append(s.revisions, r), append(s.saved, time.Now())
}

// lists returns the keys of Server.members under which a page is found: its categories, and the page to which it redirects.
func (r Revision) lists() (keys []string) {
	if to, _ := r.target(); to != "" {
		return []string{redirectsTo + to}
	}
	for _, link := range categoryLink.FindAllStringSubmatch(r.Wikitext, -1) {
		keys = append(keys, link[1])
	}
	return keys
}

const redirectsTo = "#REDIRECT "

func (s *Server) categoryInfo(query url.Values) object {
	const categorySpace = 14
	title := query.Get("titles")
	size := object{"size": len(s.members[title]), "pages": len(s.members[title])}
	return object{"query": object{"pages": []object{{"title": title, "ns": categorySpace, "missing": true, "categoryinfo": size}}}}
}

// generate lists the articles of a category, without its subcategories, or of a watchlist.
func (s *Server) generate(query url.Values) object {
	titles := s.members[query.Get("gcmtitle")]
	if query.Has("gwrowner") {
		var found bool
		if titles, found = s.watchlists[query.Get("gwrowner")+"|"+query.Get("gwrtoken")]; !found {
			// MediaWiki does not quote the token, but a careless server might.
			return object{"error": object{"code": "bad_wltoken", "info": "Incorrect watchlist token " + query.Get("gwrtoken")}}
		}
	}
	from, _ := strconv.Atoi(query.Get("from"))
	pages := []object{}
	for _, title := range titles[min(from, len(titles)):min(from+maxListed, len(titles))] {
		pages = append(pages, object{"title": title, "lastrevid": s.current[title] + 1})
	}
	reply := object{"batchcomplete": true, "query": object{"pages": pages}}
	if from+maxListed < len(titles) {
		reply["continue"] = object{"from": strconv.Itoa(from + maxListed)}
	}
	return reply
}

// recentChanges lists the articles that were saved since a time, in one reply.
func (s *Server) recentChanges(query url.Values) object {
	since, _ := time.Parse(time.RFC3339, query.Get("rcend"))
	changes := []object{}
	for i, r := range s.revisions {
		if i >= s.first && !s.saved[i].Before(since) && !strings.HasPrefix(r.Title, "Category:") {
			changes = append(changes, object{"title": r.Title})
		}
	}
	return object{"batchcomplete": true, "query": object{"recentchanges": changes}}
}
