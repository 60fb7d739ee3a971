package wiki

// This file asks the Action API about many titles at once.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

const (
	// maxBatch is the API's limit on the titles of one request.
	maxBatch = 50
	// maxBatchBytes keeps a request's address under the 8 KiB that servers accept.
	maxBatchBytes    = 7000
	maxContinuations = 100 // of 500 redirects each
)

// batches splits titles, in order, into lists that fit one request each.
func batches(titles []string) [][]string {
	var all [][]string
	size := 0
	for _, title := range titles {
		length := len(url.QueryEscape(title + "|"))
		if len(all) == 0 || len(all[len(all)-1]) == maxBatch || size+length > maxBatchBytes {
			all, size = append(all, nil), 0
		}
		all[len(all)-1] = append(all[len(all)-1], title)
		size += length
	}
	return all
}

// fetch returns the page of each title. After an error it has those that were complete by then.
func (s site) fetch(ctx context.Context, titles []string) (map[string]page, error) {
	found, err := s.fetchToday(ctx, titles)
	if err != nil {
		return nil, err
	}
	// A missing title that is all in lower or upper case may have been typed carelessly, so it is
	// tried again in title case.
	usual := map[string]string{}
	for _, title := range titles {
		oneCase := title == strings.ToLower(title) || title == strings.ToUpper(title)
		if spelled := cases.Title(language.Und).String(title); found[title].missing && oneCase && spelled != canonical(title) {
			usual[title] = spelled
		}
	}
	respelled, err := s.fetchToday(ctx, slices.Sorted(maps.Values(usual)))
	if err != nil {
		return nil, err
	}
	pages := map[string]page{}
	for _, asked := range titles {
		title, today := asked, found[asked]
		if other, tried := respelled[usual[asked]]; tried && !other.missing {
			title, today = usual[asked], other
		}
		p, err := s.pageOf(ctx, title, today)
		if err != nil {
			return pages, err
		}
		pages[asked] = p
	}
	return pages, nil
}

// pageOf decides what a title's lookup means: an article, or a reason why there is none.
func (s site) pageOf(ctx context.Context, title string, today lookup) (page, error) {
	_, isRedirect := parseRedirect(today.Title, today.Wikitext)
	switch {
	case today.missing:
		return missing(title), nil
	case !s.config.AsOf.IsZero():
		return s.fetchPast(ctx, title, spaced(title), today)
	case today.via.Section != "":
		return onlySection(today.via), nil
	case isRedirect:
		return circular(title), nil
	}
	return today.page, nil
}

// fetchToday looks up today's pages. A text comes from the cache if that has the same revision.
func (s site) fetchToday(ctx context.Context, titles []string) (map[string]lookup, error) {
	if !s.config.AsOf.IsZero() {
		return s.lookUp(ctx, titles, withoutText)
	}
	kept := map[string]page{}
	for _, title := range titles {
		if p, _, _ := s.cached(title); p.Revision != 0 { // an entry that cannot be read is replaced
			kept[title] = p
		}
	}
	if len(kept) == 0 {
		return s.wikitexts(ctx, titles)
	}
	found, err := s.lookUp(ctx, titles, withoutText)
	if err != nil {
		return nil, err
	}
	var changed []string
	for _, title := range titles {
		today := found[title]
		switch {
		case !today.isPage():
		case today.Revision != 0 && today.Revision == kept[title].Revision:
			today.Wikitext, today.Renderings = kept[title].Wikitext, kept[title].Renderings
			found[title] = today
		default:
			changed = append(changed, title)
		}
	}
	fresh, err := s.wikitexts(ctx, changed)
	maps.Copy(found, fresh)
	return found, err
}

// wikitexts fetches today's pages with their wikitext, up to 50 titles in one
// request, and follows redirects. The result has an entry under each title as it
// was given. The cache plays no part.
func (s site) wikitexts(ctx context.Context, titles []string) (map[string]lookup, error) {
	found, err := s.lookUp(ctx, titles, withText)
	if err != nil {
		return nil, err
	}
	for _, title := range titles {
		// A wiki leaves a page's text out if the reply would be too large. That text is then fetched by itself.
		if today := found[title]; today.isPage() && !today.hasText {
			today.Wikitext, err = s.parseText(ctx, today.Title)
			if err != nil {
				return nil, err
			}
			found[title] = today
		}
	}
	return found, nil
}

func (s site) parseText(ctx context.Context, title string) (string, error) {
	var reply struct {
		Parse struct{ Wikitext *string }
	}
	if err := s.get(ctx, url.Values{"action": {"parse"}, "page": {title}, "prop": {"wikitext"}}, &reply); err != nil {
		return "", err
	}
	if reply.Parse.Wikitext == nil {
		return "", errNotAPI
	}
	return *reply.Parse.Wikitext, nil
}

// A lookup is the result of looking up a title in today's wiki.
type lookup struct {
	page
	via              redirect // the last redirect that was followed
	missing, hasText bool
}

// isPage reports whether the title leads to a whole page.
func (l lookup) isPage() bool { return !l.missing && l.via.Section == "" }

// revisionFields are what is asked about a page's latest revision.
type revisionFields string

const (
	withoutText revisionFields = "ids"
	withText    revisionFields = "ids|content"
)

// lookUp asks the wiki about today's pages. The result has an entry under each title as it was given.
func (s site) lookUp(ctx context.Context, titles []string, fields revisionFields) (map[string]lookup, error) {
	found := map[string]lookup{}
	for _, batch := range batches(titles) {
		request := url.Values{
			"action": {"query"}, "titles": {strings.Join(batch, "|")}, "redirects": {"1"}, "prop": {"revisions|pageprops|redirects"},
			"rvprop": {string(fields)}, "rvslots": {"main"}, "ppprop": {"disambiguation"},
			"rdprop": {"title|fragment"}, "rdnamespace": {"0"}, "rdlimit": {"max"}, "converttitles": {"1"},
		}
		info, known := s.sites.Load(s.api)
		if !known {
			request.Set("meta", "siteinfo")
			request.Set("siprop", "general|namespaces|extensions")
		}
		replies, err := s.queryAll(ctx, request)
		if err != nil {
			return nil, err
		}
		if !known {
			info = replies[0].siteInfo()
			s.sites.Store(s.api, info)
		}
		answer := mergeReplies(replies)
		if answer.omits(batch) {
			return nil, errors.New("the wiki's reply leaves out some of the titles")
		}
		for _, title := range batch {
			entry := answer.find(title)
			entry.Site, entry.Wiki = s.host, info.(siteInfo)
			found[title] = entry
		}
	}
	return found, nil
}

// An answer merges the reply to a query with its continuations.
type answer struct {
	// normalized maps a title to the wiki's spelling, and converted to the script or variant that the page has.
	normalized, converted map[string]string
	redirects             map[string]redirect
	pages                 map[string]lookup
	// elsewhere counts the titles that the wiki takes for those of other wikis.
	elsewhere int
}

// omits reports whether the answer says nothing of some title. That is no proof that its page is missing.
func (a answer) omits(titles []string) bool {
	unanswered, answered := map[string]bool{}, map[string]bool{}
	for _, title := range titles {
		if entry := a.find(title); entry.Title != "" {
			answered[entry.Title] = true
		} else if entry.via.To == "" {
			unanswered[canonical(title)] = true
		}
	}
	// The wiki may list an odd title under a spelling that find does not know.
	return len(unanswered) > len(a.pages)-len(answered)+a.elsewhere
}

func mergeReplies(replies []queryReply) answer {
	a := answer{map[string]string{}, map[string]string{}, map[string]redirect{}, map[string]lookup{}, 0}
	for _, reply := range replies {
		a.elsewhere = max(a.elsewhere, len(reply.Query.Interwiki))
		for _, n := range reply.Query.Normalized {
			a.normalized[n.From] = n.To
		}
		for _, c := range reply.Query.Converted {
			a.converted[c.From] = c.To
		}
		for _, r := range reply.Query.Redirects {
			a.redirects[r.From] = redirect{From: r.From, To: r.To, Section: r.ToFragment}
		}
		for _, p := range reply.Query.Pages {
			entry := a.pages[p.Title]
			_, disambiguation := p.PageProps["disambiguation"]
			entry.Title, entry.ID, entry.missing = p.Title, p.PageID, p.Missing || p.Invalid || p.Special
			entry.Disambiguation = entry.Disambiguation || disambiguation
			for _, r := range p.Redirects {
				if r.Fragment == "" {
					entry.Redirects = append(entry.Redirects, r.Title)
				}
			}
			if len(p.Revisions) > 0 {
				entry.Revision = p.Revisions[0].RevID
				entry.Wikitext, entry.hasText = p.Revisions[0].text()
			}
			a.pages[p.Title] = entry
		}
	}
	return a
}

// find follows a title through the wiki's spelling of it and through its redirects.
func (a answer) find(title string) lookup {
	if spelled, found := a.normalized[title]; found {
		title = spelled
	} else if _, isPage := a.pages[title]; !isPage && a.redirects[title].To == "" && a.converted[title] == "" {
		title = canonical(title)
	}
	title = cmp.Or(a.converted[title], title)
	var via redirect
	for hops := 0; hops < len(a.redirects) && a.redirects[title].To != ""; hops++ {
		via = a.redirects[title]
		title = cmp.Or(a.converted[via.To], via.To)
	}
	entry, found := a.pages[title]
	entry.via, entry.missing = via, entry.missing || !found
	return entry
}

type queryReply struct {
	BatchComplete bool
	Continue      map[string]any
	Query         *struct {
		Normalized, Converted []struct{ From, To string }
		Redirects             []struct{ From, To, ToFragment string }
		Interwiki             []struct{}
		General               struct{ Lang, Case string }
		Extensions            []struct{ Name string }
		LogEvents             []struct {
			Timestamp time.Time
			Params    struct {
				Target string `json:"target_title"`
			}
		}
		Namespaces map[string]struct{ Name string }
		Pages      []struct {
			LangLinks                 []struct{ Lang, Title string }
			LinksHere                 []struct{ Title string }
			PageID                    int64
			NS                        int
			Title                     string
			Missing, Invalid, Special bool
			PageProps                 map[string]any
			Redirects                 []struct{ Title, Fragment string }
			Revisions                 []revisionReply
		}
	}
}

func (r queryReply) siteInfo() siteInfo {
	return siteInfo{
		Language: r.Query.General.Lang, Category: r.Query.Namespaces[categoryNamespace].Name,
		Capitalises:         r.Query.General.Case == "first-letter",
		MarksDisambiguation: slices.ContainsFunc(r.Query.Extensions, func(e struct{ Name string }) bool { return e.Name == "Disambiguator" }),
	}
}

type revisionReply struct {
	RevID   int64
	Content *string // before MediaWiki 1.32, which brought slots
	Slots   struct{ Main struct{ Content *string } }
}

func (r revisionReply) text() (wikitext string, given bool) {
	for _, content := range []*string{r.Slots.Main.Content, r.Content} {
		if content != nil {
			return *content, true
		}
	}
	return "", false
}

// queryAll follows a query's continuations.
func (s site) queryAll(ctx context.Context, request url.Values) ([]queryReply, error) {
	var replies []queryReply
	next := request
	for range maxContinuations {
		reply, err := s.query(ctx, next)
		if err != nil {
			return nil, err
		}
		replies = append(replies, reply)
		if reply.BatchComplete || len(reply.Continue) == 0 {
			return replies, nil
		}
		next = continued(request, reply.Continue)
	}
	return nil, errors.New("the wiki's reply is continued without end")
}

// continued returns the request for the next part of a reply.
func continued(request url.Values, continuation map[string]any) url.Values {
	next := maps.Clone(request)
	for key, value := range continuation {
		if number, isNumber := value.(float64); isNumber {
			value = int64(number) // or a large one would be printed with an exponent
		}
		next.Set(key, fmt.Sprint(value))
	}
	return next
}

func (s site) query(ctx context.Context, request url.Values) (queryReply, error) {
	var reply queryReply
	if err := s.get(ctx, request, &reply); err != nil {
		return reply, err
	}
	if reply.Query == nil {
		return reply, errNotAPI
	}
	return reply, nil
}
