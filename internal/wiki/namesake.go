package wiki

// This file finds an article's namesakes. A hatnote, the note at the top of an article, either describes them
// or links to a disambiguation page that does. A title with a qualifier often has no hatnote, so the page of
// the bare name is read instead.

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
)

// Homonym describes a namesake: someone or something else that goes by an article's name.
type Homonym struct {
	// Name is the namesake's own title, such as "Paul Smith (boxer)".
	Name string `json:"name,omitempty"`
	// Text says in a line who or what it is.
	Text string `json:"text,omitempty"`
}

const (
	maxNamesakes     = 100
	maxNamesakeBytes = 300
	// maxNamesakePages is how many pages are read for one article's namesakes.
	maxNamesakePages = 3
	// namesakePageBytes is how much is kept of a page that lists namesakes.
	namesakePageBytes = 64 << 10
	disambiguation    = " (disambiguation)"
)

// hatnotes returns what an article's hatnotes point to. Text is "" where they do not describe it.
func hatnotes(title string, nodes []node) []Homonym {
	var notes []Homonym
	usual := unqualified(title) + disambiguation
	add := func(page, use string) {
		page, _, _ = strings.Cut(cmp.Or(page, usual), "|")
		notes = append(notes, Homonym{Name: linkTitle(page), Text: plain(use)})
	}
	addPairs := func(args []string) { // the arguments alternate between a description and a title
		for pair := range slices.Chunk(args, 2) {
			add(append(pair, "")[1], pair[0])
		}
		if len(args) == 0 {
			add("", "")
		}
	}
	for _, n := range nodes {
		if n.kind == textNode && strings.Contains(n.text, "\n==") {
			break // a section's hatnote is about that section
		}
		if n.kind != templateNode {
			continue
		}
		switch name := templateName(n); name {
		case "about", "redirect":
			args := newTemplate(n).all()
			if name == "redirect" && len(args) > 0 {
				usual = args[0] + disambiguation
			}
			addPairs(args[min(1, len(args)):])
			usual = unqualified(title) + disambiguation
		case "for", "for multi":
			addPairs(newTemplate(n).all())
		case "other uses", "otheruses", "distinguish", "similar names":
			add(newTemplate(n).arg("1"), "")
		case "other people", "otherpeople", "other persons", "other places":
			t := newTemplate(n)
			add(cmp.Or(t.arg("2"), cmp.Or(t.arg("1"), unqualified(title))+disambiguation), "")
		}
	}
	return slices.DeleteFunc(notes, func(note Homonym) bool { return !validTitle(note.Name) })
}

// namesakeTitles returns the pages that may list the namesakes of a page's subject.
func (p page) namesakeTitles() []string {
	if p.Absent != "" || p.Disambiguation || len(p.Wikitext) > maxWikitext {
		return nil
	}
	var titles []string
	if qualifier := p.conventions().DisambiguationQualifier; qualifier != "" { // other wikis' hatnotes are not parsed
		titles = append(titles, unqualified(p.Title)+" ("+qualifier+")")
	}
	if bare := unqualified(p.Title); bare != p.Title {
		titles = append(titles, bare, bare+disambiguation)
	}
	start, _, _ := strings.Cut(p.Wikitext[:min(len(p.Wikitext), namesakePageBytes)], "\n==")
	for _, note := range hatnotes(p.Title, parse(withoutControls(start))) {
		if strings.HasSuffix(note.Name, disambiguation) {
			titles = append(titles, note.Name)
		}
	}
	titles = distinct(titles)
	return titles[:min(len(titles), maxNamesakePages)]
}

// withNamesakePages returns the page with its NamesakePages filled in. Find looks up a page by its title.
func (p page) withNamesakePages(find func(title string) page) page {
	for _, title := range p.namesakeTitles() {
		other := find(title)
		isNew := !slices.ContainsFunc(p.NamesakePages, func(kept page) bool { return kept.Title == other.Title })
		if other.Wikitext != "" && other.Title != p.Title && isNew {
			text := strings.ToValidUTF8(other.Wikitext[:min(len(other.Wikitext), namesakePageBytes)], "")
			p.NamesakePages = append(p.NamesakePages, page{
				Title: other.Title, Wikitext: text, Disambiguation: other.Disambiguation, Wiki: other.Wiki,
			})
		}
	}
	return p
}

// listedNamesakes returns the entries of a disambiguation page. For any other page it returns that page's own subject.
func (p page) listedNamesakes() []Homonym {
	nodes := parse(withoutControls(p.Wikitext))
	if !p.isDisambiguation(readSubject(nodes, p.conventions())) {
		lead := append(readBody(nodes, p.language(), p.conventions()).paragraphs, "")[0]
		return []Homonym{{Name: p.Title, Text: lead}}
	}
	var listed []Homonym
	for line := range strings.Lines(withoutControls(p.Wikitext)) {
		if strings.HasPrefix(line, "==") && strings.Contains(strings.ToLower(line), "see also") {
			break
		}
		if !strings.HasPrefix(line, "*") && !strings.HasPrefix(line, "#") {
			continue
		}
		item := parse(strings.TrimLeft(line, "*#: "))
		text := plain(render(item))
		// The entry's own link comes first; one further on leads to a related article.
		name, rest, _ := strings.Cut(text, ", ")
		if at := slices.IndexFunc(item, func(n node) bool { return n.kind == linkNode }); at >= 0 && plain(render(item[:at])) == "" {
			name, _ = target(item[at])
			rest = strings.TrimLeft(plain(render(item[at+1:])), ",–—-: ")
		}
		listed = append(listed, Homonym{Name: name, Text: rest})
	}
	return listed
}

// namesakes returns the others who go by the article's name. It leaves out what
// merely relates to the subject, such as a club's stadium, since stories about
// the subject would resemble that.
func (p page) namesakes(a *Article, nodes []node) []Homonym {
	all := hatnotes(p.Title, nodes)
	for _, other := range p.NamesakePages {
		all = append(all, other.listedNamesakes()...)
	}
	own := append([]string{p.Title}, p.Redirects...)
	name := without(words(unqualified(p.Title)), designators)
	var kept []Homonym
	for _, namesake := range all {
		theirs := words(namesake.Name)
		switch {
		case len(kept) == maxNamesakes, len(name) == 0, slices.Contains(own, namesake.Name), strings.HasSuffix(namesake.Name, disambiguation):
		case slices.ContainsFunc(kept, func(known Homonym) bool { return known.Name == namesake.Name }):
		case a.Type == person && !slices.Contains(theirs, name[len(name)-1]):
		case a.Type != person && (!slices.Contains(theirs, name[0]) || slices.Contains(a.Links, namesake.Name) || mentions(namesake, p.Title)):
		default:
			namesake.Text = strings.TrimSpace(strings.ToValidUTF8(namesake.Text[:min(len(namesake.Text), maxNamesakeBytes)], ""))
			kept = append(kept, namesake)
		}
	}
	return kept
}

// mentions reports whether a title or its description refers to another title, as "Old Toronto, a part of Toronto" does.
func mentions(namesake Homonym, title string) bool {
	return strings.Contains(namesake.Name, " of "+title) || strings.Contains(namesake.Text, " of "+title)
}

// addNamesakePages fetches the namesake pages of several pages together.
func (s site) addNamesakePages(ctx context.Context, pages []page) error {
	var titles []string
	for _, p := range pages {
		titles = append(titles, p.namesakeTitles()...)
	}
	found, err := s.fetchNamesakePages(ctx, distinct(titles))
	for i, p := range pages {
		pages[i] = p.withNamesakePages(func(title string) page { return found[title] })
	}
	return err
}

// fetchNamesakePages is fetch. Where a bare name is a disambiguation page, the title with "(disambiguation)" only redirects
// to it. So if the titles need several requests anyway, those are asked for afterwards, and only where they may differ.
func (s site) fetchNamesakePages(ctx context.Context, titles []string) (map[string]page, error) {
	if len(titles) <= maxBatch {
		return s.fetch(ctx, titles)
	}
	wanted := map[string]bool{}
	for _, title := range titles {
		wanted[title] = true
	}
	var first, later []string
	for _, title := range titles {
		if bare, isQualified := strings.CutSuffix(title, disambiguation); isQualified && wanted[bare] {
			later = append(later, title)
		} else {
			first = append(first, title)
		}
	}
	found, err := s.fetch(ctx, first)
	if err != nil {
		return nil, err
	}
	rest, err := s.fetch(ctx, slices.DeleteFunc(later, func(title string) bool {
		bare := found[strings.TrimSuffix(title, disambiguation)]
		return bare.isDisambiguation(readSubject(parse(withoutControls(bare.Wikitext)), bare.conventions()))
	}))
	maps.Copy(found, rest)
	return found, err
}
