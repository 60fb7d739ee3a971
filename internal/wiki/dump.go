package wiki

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"
)

// Limits on a dump that is read whole, which is meant for exports of chosen pages.
const (
	maxArticles  = 50_000
	maxRedirects = 1_000_000
)

const maxHops = 3 // from redirect to redirect

// Dump gathers pages from the files of an XML dump. It streams them and keeps
// only the wanted pages and the redirects to those.
//
// Read each file, and read them all again for as long as Widen says so. Then
// ask for the articles.
type Dump struct {
	asOf time.Time
	// The maps' keys are titles in lower case. wanted is nil for all pages.
	wanted map[string]bool
	// namesakes are the titles that may list a wanted page's namesakes. They are kept if they are met, but the dump
	// is not read again for them.
	namesakes map[string]bool
	pages     map[string][]exportPage
	redirects map[Ref]redirect // by origin
	incoming  map[Ref][]string // by target
	articles  int
	passes    int
}

// NewDump prepares to read the wanted pages, or every article if none is named.
// It takes each page's last revision, or the last up to asOf if that is set.
func NewDump(wanted []Ref, asOf time.Time) *Dump {
	d := &Dump{asOf: asOf, pages: map[string][]exportPage{}, redirects: map[Ref]redirect{}, incoming: map[Ref][]string{}}
	if len(wanted) > 0 {
		d.wanted, d.namesakes = map[string]bool{}, map[string]bool{}
	}
	for _, ref := range wanted {
		d.wanted[fold(ref.Title)] = true
		bare := fold(unqualified(ref.Title))
		d.namesakes[bare], d.namesakes[bare+disambiguation] = true, true
	}
	return d
}

func fold(title string) string { return strings.ToLower(title) }

// Read reads one file of the dump, which must be decompressed already.
func (d *Dump) Read(ctx context.Context, r io.Reader) error {
	reader := exportReader{asOf: d.asOf, take: d.take, wants: func(p exportPage) bool {
		return d.wants(p.title) || d.namesakes[fold(p.title)] || p.isRedirect && (p.target == "" || d.wants(p.target))
	}}
	return reader.read(ctx, r)
}

func (d *Dump) wants(title string) bool { return d.wanted == nil || d.wanted[fold(title)] }

func (d *Dump) take(p exportPage) error {
	from := Ref{p.site, p.title}
	r, isRedirect := parseRedirect(p.title, p.wikitext)
	if !isRedirect && p.target != "" && p.hasText && d.asOf.IsZero() {
		r, isRedirect = redirect{From: p.title, To: p.target}, true
	}
	if _, seen := d.redirects[from]; isRedirect && !seen && (d.wants(p.title) || d.wants(r.To)) {
		d.redirects[from] = r
		if to := (Ref{p.site, r.To}); r.Section == "" {
			d.incoming[to] = append(d.incoming[to], r.From)
		}
	}
	key := fold(p.title)
	if !d.wants(p.title) && (isRedirect || !d.namesakes[key]) ||
		slices.ContainsFunc(d.pages[key], func(kept exportPage) bool { return kept.ref() == from }) {
		return nil
	}
	p.isRedirect = isRedirect
	if isRedirect {
		p.wikitext = ""
	} else {
		d.articles++
	}
	d.pages[key] = append(d.pages[key], p)
	if d.wanted == nil && (d.articles > maxArticles || len(d.redirects) > maxRedirects) {
		return fmt.Errorf("the dump has more than %d articles or %d redirects; give a list of the wanted titles with it",
			maxArticles, maxRedirects)
	}
	return nil
}

func (p exportPage) ref() Ref { return Ref{p.site, p.title} }

// Widen adds the targets of the wanted titles that turned out to be redirects, and reports whether there were any.
// Those pages, or redirects to them, may already have been skipped, so the files must then be read again.
func (d *Dump) Widen() bool {
	var targets []string
	for from, r := range d.redirects {
		if d.wants(from.Title) && r.Section == "" && !d.wants(r.To) {
			targets = append(targets, fold(r.To))
		}
	}
	d.passes++
	if d.passes > maxHops {
		return false
	}
	for _, title := range targets {
		d.wanted[title] = true
	}
	return len(targets) > 0
}

// find looks up a page, ignoring letter case. It prefers the exact title, and then an article to a redirect.
func (d *Dump) find(ref Ref) (exportPage, bool) {
	var best exportPage
	for _, p := range d.pages[fold(ref.Title)] {
		switch {
		case ref.OnWikipedia() && p.ref().OnWikipedia() && p.site != ref.Site:
		case p.title == ref.Title:
			return p, true
		case best.title == canonical(ref.Title):
		case p.title == canonical(ref.Title) || best.title == "" || best.isRedirect && !p.isRedirect:
			best = p
		}
	}
	return best, best.title != ""
}

// Article returns a wanted page, following redirects. See ErrNoArticle.
func (d *Dump) Article(ref Ref) (*Article, error) {
	p := d.page(ref)
	return p.withNamesakePages(func(title string) page { return d.page(Ref{p.Site, title}) }).article()
}

func (d *Dump) page(ref Ref) page {
	asked := ref.Title
	for range maxHops + 1 {
		p, found := d.find(ref)
		r := d.redirects[p.ref()]
		switch {
		case !found && ref.Title == asked:
			return page{Title: asked, Absent: "the dump has no such page"}
		case !found:
			return page{Title: asked, Absent: fmt.Sprintf("it redirects to %q, which was not found; ask for that title", ref.Title)}
		case !p.hasText && !d.asOf.IsZero():
			return tooNew(asked, d.asOf)
		case !p.isRedirect && p.wikitext == "":
			return page{Title: asked, Absent: "the dump has no text for it; use a pages-articles dump"}
		case !p.isRedirect:
			return page{Site: p.site, Title: p.title, Wikitext: p.wikitext, Redirects: d.incoming[p.ref()], Wiki: p.wiki}
		case r.Section != "":
			return onlySection(r)
		}
		ref = Ref{p.site, r.To}
	}
	return circular(asked)
}

func tooNew(title string, asOf time.Time) page {
	return page{Title: title, Absent: "it has no revision as early as " + asOf.UTC().Format(time.RFC3339)}
}

func circular(title string) page { return page{Title: title, Absent: "its redirects never reach one"} }

// Pages returns the pages that were kept, without the redirects, sorted by title.
func (d *Dump) Pages() []Ref {
	var refs []Ref
	for _, key := range slices.Sorted(maps.Keys(d.pages)) {
		for _, p := range d.pages[key] {
			if !p.isRedirect {
				refs = append(refs, p.ref())
			}
		}
	}
	return refs
}
