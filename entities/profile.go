package entities

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/internal/text/language"
	"github.com/citestream/citestream/internal/text/orgname"
	"github.com/citestream/citestream/internal/wiki"
)

// Page returns the wiki page that would hold the entity's profile: its Article,
// its id if that is a page's URL or the name with a qualifier, or else its name.
// An entity whose id is any other URL has none, since a page of its name may
// well be about a namesake.
func (e Entity) Page() (wiki.Ref, bool) {
	if ref, isPage := wiki.ParseRef(e.Article); isPage {
		return ref, true
	}
	ref, isPage := wiki.ParseRef(e.ID)
	unqualified, _ := SplitName(ref.Title)
	if strings.Contains(e.ID, "://") || isPage && (ref.Site != "" || e.Name == "" || e.Name == unqualified) {
		return ref, isPage
	}
	return wiki.ParseRef(e.Name)
}

// WithArticle returns the entity with an article's text, sections and links in place of
// its own, and with the article's names, people, namesakes and citations added. Its id stays.
func (e Entity) WithArticle(a *wiki.Article) Entity {
	surname, given, _ := strings.Cut(e.Name, ", ")
	carelessCase := e.Name == strings.ToLower(e.Name) || e.Name == strings.ToUpper(e.Name)
	if e.Name == "" || given+" "+surname == a.Title || carelessCase && strings.EqualFold(e.Name, a.Title) || e.needsTitleOf(a) {
		e.Name = a.Title
	}
	aliases := slices.Concat(e.Aliases, a.Aliases)
	title, _ := SplitName(a.Title)
	if name, _ := SplitName(e.Name); name != title {
		aliases = append(aliases, title)
	}
	e.Aliases = tidyList(aliases, e.Name)
	e.Nicknames, e.People = tidyList(slices.Concat(e.Nicknames, a.Nicknames), e.Name), tidyList(slices.Concat(e.People, a.People), "")
	e.Namesakes = tidyNamesakes(slices.Concat(e.Namesakes, a.Namesakes))
	e.Type = cmp.Or(e.Type, Type(a.Type))
	if e.Language != "" || language.UnlessEnglish(a.Language) != "" { // English is the default, so it is not recorded
		e.Language = cmp.Or(a.Language, e.Language)
	}
	e.Names = joinNames(e.Names, a.Names)
	e.Text, e.Links = a.Text, a.Links
	e.Sections, e.CitationNeeded = a.Sections, a.CitationNeeded
	e.Citations = tidyList(slices.Concat(e.Citations, a.Citations), "")
	return e
}

// needsTitleOf reports whether the entity should take the article's title as its name. That is so if it was
// looked up by an alias, such as "Man Utd", and the title has an everyday form, because those forms are
// derived only from the name.
func (e Entity) needsTitleOf(a *wiki.Article) bool {
	page, hasPage := e.Page()
	title, _ := SplitName(a.Title)
	everyday, _ := orgname.Shorten(title)
	return hasPage && len(everyday) > 0 && strings.EqualFold(page.Title, e.Name) &&
		slices.ContainsFunc(a.Aliases, func(alias string) bool { return strings.EqualFold(alias, e.Name) })
}

// addProfiles completes the entities that have no text, from dumps and then from the API.
func (l *loader) addProfiles(ctx context.Context, list []Entity) ([]Entity, error) {
	if len(list) == 0 {
		return l.allArticles(ctx)
	}
	var lacking []*Entity
	var pages []wiki.Ref
	for i := range list {
		if ref, hasPage := list[i].Page(); hasPage && list[i].Text == "" {
			lacking, pages = append(lacking, &list[i]), append(pages, ref)
		} else if list[i].Text == "" && l.FetchAll != nil && !twitterURL.MatchString(list[i].ID) {
			zerolog.Ctx(ctx).Warn().Str("entity", list[i].ID).Msg(`its id is no wiki page's address, so it gets no profile; give it an "article"`)
		}
	}
	if len(pages) == 0 || len(l.dumps) == 0 && l.FetchAll == nil {
		if len(l.dumps) > 0 {
			zerolog.Ctx(ctx).Warn().Msg("the dump was not read: it gives profiles to the other files' entities, and none of them lacks one")
		}
		return list, nil
	}
	dump, err := l.readDumps(ctx, pages)
	if err != nil {
		return nil, err
	}
	var results []wiki.Result
	for i, entity := range lacking {
		l.OnProgress("making profiles", i, len(pages))
		if i%profileBatch == 0 {
			results = l.findArticles(ctx, dump, pages[i:min(i+profileBatch, len(pages))])
		}
		article, err := results[i%profileBatch].Article, results[i%profileBatch].Err
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case errors.Is(err, wiki.ErrNoArticle):
			zerolog.Ctx(ctx).Warn().Err(err).Str("entity", entity.ID).Msg("the entity has no profile and is matched by name alone")
		case err != nil:
			return nil, err
		default:
			if l.Language != "" { // with another default language, English must be recorded too
				entity.Language = cmp.Or(entity.Language, article.Language)
			}
			*entity = entity.WithArticle(article)
			if article.Warning != "" {
				zerolog.Ctx(ctx).Warn().Str("entity", entity.ID).Msg(article.Warning)
			} else if entity.Name != article.Title {
				noteRedirect(ctx, pages[i], article)
			}
		}
	}
	return list, nil
}

// profileBatch is how many pages a wiki gives in one request.
const profileBatch = 50

// findArticles looks for pages in the dump, and fetches those that it lacks.
func (l *loader) findArticles(ctx context.Context, dump *wiki.Dump, pages []wiki.Ref) []wiki.Result {
	results := make([]wiki.Result, len(pages))
	var positions []int
	var wanted []wiki.Ref
	for i, ref := range pages {
		results[i].Article, results[i].Err = dump.Article(ref)
		if err := results[i].Err; err != nil && !errors.As(err, new(*wiki.AmbiguousError)) {
			positions, wanted = append(positions, i), append(wanted, ref)
		}
	}
	if l.FetchAll != nil {
		for k, result := range l.FetchAll(ctx, wanted) {
			results[positions[k]] = result
		}
	}
	return results
}

// noteRedirect warns of a title that led to an article which does not use that
// name: a person's page may redirect to their band, or to their spouse.
func noteRedirect(ctx context.Context, asked wiki.Ref, a *wiki.Article) {
	name, _ := SplitName(asked.Title)
	title, _ := SplitName(a.Title)
	if !slices.ContainsFunc(append([]string{title}, a.Aliases...), func(known string) bool { return strings.EqualFold(known, name) }) {
		zerolog.Ctx(ctx).Warn().Str("title", asked.Title).Str("target", a.Title).
			Msg("the title redirects to another, whose profile it gets; check that they are the same")
	}
}

func (l *loader) allArticles(ctx context.Context) ([]Entity, error) {
	dump, err := l.readDumps(ctx, nil)
	if err != nil {
		return nil, err
	}
	var list []Entity
	pages := dump.Pages()
	for i, ref := range pages {
		l.OnProgress("making profiles", i, len(pages))
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		article, err := dump.Article(ref)
		if err != nil {
			zerolog.Ctx(ctx).Debug().Err(err).Msg("left out a page of the dump")
			continue
		}
		id := strings.ReplaceAll(ref.Title, " ", "_")
		if ref.OnWikipedia() {
			id = "https://" + ref.Site + "/wiki/" + strings.ReplaceAll(id, "?", "%3F")
		}
		list = append(list, Entity{ID: id}.WithArticle(article))
	}
	zerolog.Ctx(ctx).Info().Int("articles", len(list)).Int("left_out", len(pages)-len(list)).
		Msg("no other file names entities, so the dump's articles are taken, except disambiguation pages and pages without text")
	return Merge(list), nil
}

func (l *loader) readDumps(ctx context.Context, wanted []wiki.Ref) (*wiki.Dump, error) {
	dump := wiki.NewDump(wanted, l.AsOf)
	for _, file := range l.dumps {
		zerolog.Ctx(ctx).Info().Str("file", input.Name(file.path)).Msg("reading the dump")
		if err := l.readDump(ctx, dump, file); err != nil {
			return nil, err
		}
	}
	for dump.Widen() {
		for _, file := range l.dumps {
			if err := l.readAgain(ctx, dump, file.path); err != nil {
				return nil, err
			}
		}
	}
	return dump, nil
}

func (l *loader) readAgain(ctx context.Context, dump *wiki.Dump, path string) error {
	if info, _ := os.Stat(path); path == input.Stdin || info != nil && !info.Mode().IsRegular() {
		zerolog.Ctx(ctx).Warn().Str("file", input.Name(path)).
			Msg("some wanted titles are redirects, and the dump cannot be read again for their targets; give the dump as a file")
		return nil
	}
	zerolog.Ctx(ctx).Info().Str("file", path).Msg("reading the dump again, because some wanted titles are redirects")
	file, err := l.open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return l.readDump(ctx, dump, file)
}

func (l *loader) readDump(ctx context.Context, dump *wiki.Dump, file *entityFile) error {
	if err := dump.Read(ctx, &dumpProgress{Reader: file, report: l.OnProgress}); err != nil {
		return file.wrap(err)
	}
	return nil
}

type dumpProgress struct {
	io.Reader
	report func(step string, done, total int)
	size   int64
}

func (p *dumpProgress) Read(buffer []byte) (int, error) {
	n, err := p.Reader.Read(buffer)
	p.size += int64(n)
	p.report("reading the dump, MB of XML", int(p.size/1e6), 0)
	return n, err
}
