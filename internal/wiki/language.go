package wiki

// This file reads the wikis that are not in English.

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/citestream/citestream/internal/text/language"
	textwords "github.com/citestream/citestream/internal/text/words"
)

// siteInfo holds the settings that a wiki reports in its API or its dump.
type siteInfo struct {
	Language string `json:"language,omitempty"`
	// Category is the wiki's own name for the namespace of categories.
	Category string `json:"category,omitempty"`
	// Capitalises means that a title's first letter is known to be a capital, however it is typed.
	Capitalises bool `json:"capitalises,omitempty"`
	// MarksDisambiguation means that the wiki says itself which pages are disambiguation pages.
	MarksDisambiguation bool `json:"marks_disambiguation,omitempty"`
}

// categoryNamespace is MediaWiki's number for the namespace of categories.
const categoryNamespace = "14"

// language returns the code of the wiki's language, or "" if nothing tells.
func (p page) language() string {
	return cmp.Or(language.Code(p.Wiki.Language), Ref{Site: p.Site}.Language())
}

// conventions returns the names that the page's wiki has for its templates, headings and categories.
func (p page) conventions() language.Wiki {
	var local language.Wiki
	if l := language.Of(p.language()); l != nil {
		local = l.Wiki
	}
	local.Category += "|" + strings.ToLower(p.Wiki.Category)
	return local
}

// isListed reports whether a name is in a list with "|" between its items, such as a field of language.Wiki.
func isListed(list, name string) bool {
	return name != "" && strings.Contains("|"+list+"|", "|"+strings.ToLower(strings.TrimSpace(name))+"|")
}

// The code that renders templates does not know a page's language, so every language's "citation needed" templates
// are recognised everywhere.
func init() {
	wikis := []language.Wiki{language.OtherWikis}
	for _, code := range language.Codes() {
		wikis = append(wikis, language.Of(code).Wiki)
	}
	for _, local := range wikis {
		for encloses, list := range map[bool]string{false: local.CitationNeeded, true: local.CitationNeededSpans} {
			for name := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == '|' }) {
				citationRequests[name] = encloses
			}
		}
	}
}

// localType returns the type that a wiki's own templates or categories give an article, or "".
func localType(nodes []node, categories []string, local language.Wiki) string {
	var templates []string
	for _, n := range nodes {
		if n.kind == templateNode {
			templates = append(templates, templateName(n))
		}
	}
	has := func(names []string, patterns string) bool {
		return slices.ContainsFunc(strings.Split(patterns, "|"), func(pattern string) bool {
			return pattern != "" && slices.ContainsFunc(names, func(name string) bool {
				return strings.Contains("^"+strings.ToLower(name)+"$", pattern)
			})
		})
	}
	switch {
	case has(templates, local.People) || has(categories, local.People):
		return person
	// The infobox is among the first templates. Later ones link to related articles.
	case has(templates[:min(len(templates), leadingTemplates)], local.Places):
		return location
	case has(templates[:min(len(templates), leadingTemplates)], local.Organisations):
		return organisation
	case has(categories, local.Places):
		return location
	}
	return ""
}

const leadingTemplates = 5

// startsCapitalised reports whether a name's first word has a capital. Many languages
// capitalise no other word of a name.
func startsCapitalised(name string) bool {
	first, _, _ := strings.Cut(name, " ")
	return capitalised(first)
}

// isHanVariant reports whether a redirect is a Chinese or Japanese title's short form, or its simplified or traditional
// spelling. It must share most of its characters with the title.
func isHanVariant(name, title string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	shared, length := 0, utf8.RuneCountInString(name)
	for _, r := range name {
		if strings.ContainsRune(title, r) {
			shared++
		}
	}
	isPart := strings.Contains(title, name) // 北京 is not 北京大学
	return unicode.Is(unicode.Han, first) && !isPart && length <= utf8.RuneCountInString(title) && 2*shared > length
}

// irregularForms returns the link texts that are inflected forms of the title which the language's rules would miss.
func (p page) irregularForms() (forms []string) {
	title := unqualified(p.Title)
	if surname, given, inverted := strings.Cut(title, ", "); inverted {
		title = given + " " + surname
	}
	name := textwords.Parsed(title)
	for _, text := range p.LinkTexts {
		form := textwords.ParsedIn(p.language(), text)
		if len(form.Words) != len(name.Words) || !startsCapitalised(text) || len(forms) == maxNames {
			continue
		}
		resembles, explained := true, true
		for i, word := range name.Words {
			isBase := func(base textwords.Base) bool { return base.Hash == word.Hash && base.Change != textwords.Extended }
			explained = explained && slices.ContainsFunc(form.Bases(i), isBase)
			resembles = resembles && differsInEnding(form.Span(i, i), name.Span(i, i))
		}
		if resembles && !explained {
			forms = append(forms, text)
		}
	}
	return forms
}

// differsInEnding reports whether form could be an inflection of word: it starts with at least half of it, and is at
// most a few letters longer.
func differsInEnding(form, word string) bool {
	const mostAdded = 4
	letters := utf8.RuneCountInString
	kept := letters(strings.ToValidUTF8(word[:sharedStart(form, word)], ""))
	return 2*kept >= letters(word) && letters(form)-letters(word) <= mostAdded
}

func (c Config) languages() []string {
	return strings.FieldsFunc(strings.ToLower(c.Languages), func(r rune) bool { return r == ',' || r == ' ' })
}

// languageLinks returns the title of each page's counterpart in a language, if it has one.
func (s site) languageLinks(ctx context.Context, titles []string, code string) (map[string]string, error) {
	translated := map[string]string{}
	for _, batch := range batches(titles) {
		replies, err := s.queryAll(ctx, url.Values{
			"action": {"query"}, "titles": {strings.Join(batch, "|")}, "prop": {"langlinks"}, "lllang": {code}, "lllimit": {"max"},
		})
		if err != nil {
			return nil, err
		}
		for _, reply := range replies {
			for _, p := range reply.Query.Pages {
				for _, link := range p.LangLinks {
					if link.Lang == code && validTitle(link.Title) { // a link to a section is to something wider
						translated[p.Title] = link.Title
					}
				}
			}
		}
	}
	return translated, nil
}

// translated returns a cached page with only the wanted languages' titles, or false if it was fetched without one of them.
func (s site) translated(p page) (page, bool) {
	known := p.Translations
	p.Translations = map[string]string{}
	for _, code := range s.config.languages() {
		title, asked := known[code]
		if !asked && p.Absent == "" {
			return p, false
		}
		p.Translations[code] = title
	}
	return p, true
}

// names returns the page's titles in other languages, or nil.
func (p page) names() map[string]string {
	var names map[string]string
	for code, title := range p.Translations {
		if title == "" {
			continue
		}
		if names == nil {
			names = map[string]string{}
		}
		names[language.Code(code)] = title
	}
	return names
}

// linkingPages returns up to a request's worth of articles that are likely to link to the pages, shared out among them.
func (s site) linkingPages(ctx context.Context, pages []*page) ([]string, error) {
	const mostForOne = 10
	var titles []string
	for _, p := range pages {
		titles = append(titles, p.Title)
	}
	reply, err := s.query(ctx, url.Values{
		"action": {"query"}, "titles": {strings.Join(batches(titles)[0], "|")}, "prop": {"linkshere"}, "lhprop": {"title"},
		"lhnamespace": {"0"}, "lhshow": {"!redirect"}, "lhlimit": {"max"},
	})
	if err != nil {
		return nil, err
	}
	linking := map[string][]string{}
	for _, p := range reply.Query.Pages {
		for _, from := range p.LinksHere {
			linking[p.Title] = append(linking[p.Title], from.Title)
		}
	}
	var chosen []string
	for _, p := range pages {
		from := linking[p.Title]
		// One well-known page can fill the reply. The articles to which another page links mostly link back.
		if len(from) == 0 && len(reply.Continue) > 0 && len(p.Wikitext) <= maxWikitext {
			from = links(parse(withoutControls(p.Wikitext)))
		}
		chosen = append(chosen, from[:min(len(from), mostForOne, max(1, maxBatch/len(pages)))]...)
	}
	return distinct(chosen), nil
}

// addLinkTexts finds the words with which other articles link to the pages, such as "России" in [[Россия|России]].
// It takes two requests for all of them.
func (s site) addLinkTexts(ctx context.Context, pages []*page) error {
	if len(pages) == 0 {
		return nil
	}
	titles, err := s.linkingPages(ctx, pages)
	if err != nil {
		return err
	}
	found, err := s.lookUp(ctx, titles, withText)
	texts := map[string][]string{}
	for _, title := range titles {
		wikitext := found[title].Wikitext
		walk(parse(withoutControls(wikitext[:min(len(wikitext), maxWikitext)])), func(n node) bool {
			if n.kind == linkNode && len(n.parts) > 1 {
				to := linkTitle(source(n.parts[0]))
				texts[to] = append(texts[to], plain(label(n)))
			}
			return true
		})
	}
	for _, p := range pages {
		p.LinkTexts = slices.DeleteFunc(distinct(texts[p.Title]), func(text string) bool { return !wellFormed(text) })
	}
	return err
}

// addLanguageFacts adds the link texts and the titles in other languages to pages that were just fetched.
func (s site) addLanguageFacts(ctx context.Context, pages []page) error {
	var titles []string
	var unread []*page
	for i, p := range pages {
		if p.Absent != "" || p.Disambiguation {
			continue
		}
		titles = append(titles, p.Title)
		// With AsOf set, link texts are not fetched, because today's links would leak later knowledge.
		if l := language.Of(p.language()); l == nil || l.Endings == nil || !s.config.AsOf.IsZero() {
			continue
		}
		// They seldom change, so they are asked for once.
		if kept, _, _ := s.cached(p.asked); kept.Wiki.Language != "" && kept.Title == p.Title {
			pages[i].LinkTexts = kept.LinkTexts
		} else {
			unread = append(unread, &pages[i])
		}
	}
	for _, code := range s.config.languages() {
		translated, err := s.languageLinks(ctx, titles, code)
		if err != nil {
			return err
		}
		for i, p := range pages {
			if p.Translations == nil {
				pages[i].Translations = map[string]string{}
			}
			pages[i].Translations[code] = translated[p.Title]
		}
	}
	return s.addLinkTexts(ctx, unread)
}
