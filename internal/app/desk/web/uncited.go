package web

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/citestream/citestream/claims"
	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/app/desk/watch"
	"github.com/citestream/citestream/internal/standing"
)

// uncitedPages list the sentences that need a citation.
type uncitedPages struct{ rowViewer }

const (
	uncitedPath = "/citation-needed"
	// articlesPerPage is small, because showing an article for the first time searches all of its stories.
	articlesPerPage = 10
)

type uncitedPage struct {
	frame
	Entity   string
	Articles []uncitedArticle
	Next     string
	// Sectioned is whether any watched entity's article came from a wiki or has sections.
	Sectioned bool
	// CanSearch is whether the desk has a news search.
	CanSearch bool
}

// Searching reports whether the news search is at work for one of the page's articles.
func (p uncitedPage) Searching() bool {
	return slices.ContainsFunc(p.Articles, func(a uncitedArticle) bool { return a.Search.Busy() })
}

type uncitedArticle struct {
	ID      string `json:"entity"`
	Name    string `json:"name"`
	Stories int    `json:"stories_searched"`
	// Claims are sorted by the confidence of their best lead, which is a story that may support the claim.
	Claims []uncitedClaim `json:"claims"`

	Article articleView      `json:"-"`
	EditURL string           `json:"-"`
	Search  watch.FlagSearch `json:"-"`
}

// WithLeads returns the claims that some story may support.
func (a uncitedArticle) WithLeads() []uncitedClaim {
	return a.Claims[:len(a.Claims)-len(a.WithoutLeads())]
}

// WithoutLeads returns the claims for which no story was found.
func (a uncitedArticle) WithoutLeads() []uncitedClaim {
	if at := slices.IndexFunc(a.Claims, func(c uncitedClaim) bool { return len(c.Sources) == 0 }); at >= 0 {
		return a.Claims[at:]
	}
	return nil
}

type uncitedClaim struct {
	Text    string      `json:"text"`
	Section []string    `json:"section"`
	EditURL string      `json:"edit_url,omitempty"`
	Sources []leadView  `json:"sources"`
	In      sectionView `json:"-"`
}

func (c uncitedClaim) confidence() int {
	if len(c.Sources) == 0 {
		return 0
	}
	return c.Sources[0].Confidence
}

type leadView struct {
	ID int64 `json:"id"`
	claims.Source
	citationView
	Standing standing.Standing `json:"standing,omitempty"`
	Caution  standing.Caution  `json:"caution,omitempty"`
	// Verbatim warns of a story that may have copied the article.
	Verbatim bool    `json:"verbatim"`
	Row      rowView `json:"-"`
}

// uncitedArticles returns one page of the articles that have sentences tagged "citation needed". The articles with the
// most stories are on the first page. Within a page, those with the best leads come first.
func (s uncitedPages) uncitedArticles(r *http.Request) (articles []uncitedArticle, next int, err error) {
	const lastPage = 1_000_000
	only, entityErr := s.entityID(r.URL.Query().Get("entity"))
	page, pageErr := number(r.URL.Query(), "page", 1, 1, lastPage)
	_, each, err := s.counts(r.Context())
	if err := cmp.Or(entityErr, pageErr, err); err != nil {
		return nil, 0, err
	}
	roster := s.desk.Roster()
	each = slices.DeleteFunc(each, func(c count) bool {
		entity, _ := roster.Entity(c.ID)
		return len(entity.CitationNeeded) == 0 || only != "" && c.ID != only
	})
	slices.SortStableFunc(each, func(a, b count) int { return cmp.Or(b.Stories()-a.Stories(), byName(a, b)) })
	if len(each) > page*articlesPerPage {
		next = page + 1
	}
	articles = []uncitedArticle{}
	for _, c := range each[min(len(each), (page-1)*articlesPerPage):min(len(each), page*articlesPerPage)] {
		entity, _ := roster.Entity(c.ID)
		article, err := s.uncitedArticle(r.Context(), entity)
		if err != nil {
			return nil, 0, err
		}
		if len(article.Claims) > 0 { // the article may have changed meanwhile
			articles = append(articles, article)
		}
	}
	slices.SortStableFunc(articles, func(a, b uncitedArticle) int { return b.Claims[0].confidence() - a.Claims[0].confidence() })
	return articles, next, nil
}

func (s uncitedPages) uncitedArticle(ctx context.Context, entity entities.Entity) (uncitedArticle, error) {
	list, stories, err := s.desk.Uncited(ctx, entity.ID)
	article, links := uncitedArticle{ID: entity.ID, Name: entity.Name, Stories: stories}, s.desk.Links(entity.ID)
	article.Article, article.EditURL = s.articleOf(entity.ID), links.Edit
	if s.watcher != nil {
		article.Search = s.watcher.FlagSearch(entity.ID)
	}
	for _, uncited := range list {
		claim := uncitedClaim{Text: uncited.Claim, Section: []string{}, Sources: []leadView{}, In: sectionView{Links: links}}
		if at := slices.IndexFunc(entity.Sections, func(s entities.Section) bool { return strings.Contains(s.Text, claim.Text) }); at >= 0 {
			claim.Section = append(claim.Section, entity.Sections[at].Heading...)
			claim.In = findSection(entity, links, claim.Section, claim.Text)
		}
		claim.EditURL = claim.In.Links.Edit
		for _, lead := range uncited.Leads {
			row, err := s.desk.Store.Row(ctx, lead.RowID)
			if errors.Is(err, store.ErrNotFound) { // a rescan has dropped it meanwhile
				continue
			} else if err != nil {
				return article, err
			}
			view := rowView{Row: row, citationView: s.citationOf(row), articleView: article.Article, Rating: row.Rating(s.desk.Store.Ratings())}
			lead.URL = row.Link()
			verbatim := strings.Contains(lead.Sentence, claim.Text)
			claim.Sources = append(claim.Sources, leadView{row.ID, lead.Source, view.citationView, row.Standing, row.Caution, verbatim, view})
		}
		article.Claims = append(article.Claims, claim)
	}
	slices.SortStableFunc(article.Claims, func(a, b uncitedClaim) int { return b.confidence() - a.confidence() })
	return article, err
}

func (s uncitedPages) uncited(w http.ResponseWriter, r *http.Request) error {
	articles, next, err := s.uncitedArticles(r)
	if err != nil {
		return err
	}
	page := uncitedPage{Entity: r.URL.Query().Get("entity"), Articles: articles, CanSearch: s.watcher != nil && s.watcher.Poller.HasSearch()}
	if next > 0 {
		page.Next = uncitedPath + "?page=" + strconv.Itoa(next)
	}
	page.Sectioned = slices.ContainsFunc(s.desk.Roster().Entities(), func(e entities.Entity) bool { return len(e.Sections) > 0 })
	page.frame, err = s.frame(r, "uncited", "Citation needed", "")
	if err != nil {
		return err
	}
	return s.render(w, http.StatusOK, "uncited.html", page)
}

func (s uncitedPages) apiUncited(w http.ResponseWriter, r *http.Request) error {
	articles, next, err := s.uncitedArticles(r)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, struct {
		Articles []uncitedArticle `json:"articles"`
		NextPage int              `json:"next_page,omitempty"`
	}{articles, next})
}
