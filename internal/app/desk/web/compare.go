package web

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/citestream/citestream/claims"
	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/wiki"
)

// sectionView is a section of an article, with the addresses at which to read and to edit it.
type sectionView struct {
	entities.Section
	Links desk.Links
	// Exact means that the edit link opens only this section.
	Exact bool
	// Click is the edit link for a page. It leads through the desk, because a section's number may have changed.
	Click string
}

// Name returns the section's heading. It is empty for an article that has no sections.
func (v sectionView) Name() string {
	if len(v.Heading) == 0 && v.Exact {
		return "Lead"
	}
	return strings.Join(v.Heading, " › ")
}

// findSection returns the section with a heading. If several have that heading, it prefers the one that contains the sentence.
func findSection(entity entities.Entity, links desk.Links, heading []string, sentence string) sectionView {
	view := sectionView{Section: entities.Section{Heading: heading}, Links: links}
	for _, section := range entity.Outline() {
		if slices.Equal(section.Heading, heading) && (view.Text == "" || sentence != "" && strings.Contains(section.Text, sentence)) {
			view.Section = section
		}
	}
	// Sections have numbers only if the article came from a wiki. The lead section is number 0.
	numbered := slices.ContainsFunc(entity.Sections, func(s entities.Section) bool { return s.Number > 0 })
	view.Exact = view.Number > 0 || numbered && len(heading) == 0
	if view.Exact && links.Edit != "" {
		view.Links.Edit += "&section=" + strconv.Itoa(view.Number)
	}
	view.Click = view.Links.Edit
	if view.Number > 0 && links.Edit != "" {
		view.Click = "/edit?" + url.Values{"id": {entity.ID}, "heading": heading, "number": {strconv.Itoa(view.Number)}}.Encode()
	}
	if len(heading) > 0 && links.Article != "" && !strings.Contains(links.Article, "#") {
		view.Links.Article += "#" + url.PathEscape(strings.ReplaceAll(heading[len(heading)-1], " ", "_"))
	}
	return view
}

// findingView is a sentence of a story, with the section of the article in which it belongs.
type findingView struct {
	claims.Finding
	In sectionView
	// Quote is the sentence in three parts: before the entity's name, the name, and after it.
	Quote [3]string
	// Cited means that the article has the story already, though perhaps not this sentence.
	Cited bool
}

// IsTold reports whether the article already says what the sentence says.
func (v findingView) IsTold() bool { return v.Told > claims.ToldCutoff }

// IsNear reports whether the article's most similar sentence is similar enough to be shown beside this one.
func (v findingView) IsNear() bool {
	const near = 200
	return v.Told >= near && v.Nearest != ""
}

func (s rowViewer) findingView(row rowView, finding claims.Finding) *findingView {
	entity, _ := s.desk.Roster().Entity(row.Entity)
	view := &findingView{Finding: finding, In: sectionView{Links: row.Links, Click: row.Links.Edit}, Quote: [3]string{finding.Sentence}}
	if view.Cited = row.InArticle(); !finding.SectionUnsure {
		view.In = findSection(entity, row.Links, finding.Section, finding.Nearest)
	}
	for _, name := range row.Evidence.Names {
		if before, after, found := strings.Cut(finding.Sentence, name); found && len(name) > len(view.Quote[1]) {
			view.Quote = [3]string{before, name, after}
		}
	}
	return view
}

// newsView holds the sentences that a row shows first.
type newsView struct {
	// New is the story's best new sentence. Said is a sentence that the article already has, and is set
	// only if that is the story's main point or the story has nothing new.
	New, Said *findingView
	// HasArticle is false if there is nothing to compare with.
	HasArticle bool
	// HasEvent means that New or Said is the sentence that reports the event, or that there is no such sentence to show.
	HasEvent bool
}

func (s rowViewer) newsOf(row rowView) (news newsView) {
	if best := desk.BestNew(row.Row); best != nil {
		news.New, news.HasArticle = s.findingView(row, *best), best.Nearest != ""
	}
	if row.Known != nil && (row.MainPointTold || news.New == nil) {
		news.Said = s.findingView(row, *row.Known)
	}
	isReport := func(view *findingView) bool { return view != nil && desk.ReportsEvent(row.Row, view.Finding) }
	news.HasEvent = !row.IsLasting() || row.Evidence.Sentence == row.Title || isReport(news.New) || isReport(news.Said)
	return news
}

// sideBySide is a section of the article with the story's sentences that belong to it.
type sideBySide struct {
	sectionView
	Findings []*findingView
	// Paragraphs hold the section's text, in which the sentences most similar to the findings are marked.
	Paragraphs [][]quoted
	// Unsure marks the group of the sentences for which no section is suggested.
	Unsure bool
}

func (g sideBySide) holds(finding *findingView) bool {
	return g.Unsure == finding.SectionUnsure && slices.Equal(g.Heading, finding.In.Heading) && g.Number == finding.In.Number
}

type quoted struct {
	Text   string
	Marked bool
}

// compareStory groups a row's sentences by the article's sections. The section for the best new sentence comes first.
func (s rowViewer) compareStory(ctx context.Context, row rowView) ([]sideBySide, error) {
	findings, err := s.desk.Findings(ctx, row.Row)
	if err != nil || !slices.ContainsFunc(findings, func(f claims.Finding) bool { return f.Nearest != "" }) {
		return nil, err
	}
	var groups []sideBySide
	for _, finding := range findings {
		view := s.findingView(row, finding)
		at := slices.IndexFunc(groups, func(g sideBySide) bool { return g.holds(view) })
		if at < 0 {
			at, groups = len(groups), append(groups, sideBySide{sectionView: view.In, Unsure: view.SectionUnsure})
		}
		groups[at].Findings = append(groups[at].Findings, view)
	}
	for i, group := range groups {
		groups[i].Paragraphs = markNearest(group.Text, group.Findings)
	}
	rank := func(g sideBySide) int {
		if row.News.New != nil && g.holds(row.News.New) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(groups, func(a, b sideBySide) int { return cmp.Compare(rank(a), rank(b)) })
	return groups, nil
}

// markNearest splits a section into paragraphs, and marks the sentences that are similar to the story's.
func markNearest(text string, findings []*findingView) (paragraphs [][]quoted) {
	for paragraph := range strings.Lines(text) {
		var pieces []quoted
		for rest := strings.Join(strings.Fields(paragraph), " "); rest != ""; {
			start, end := len(rest), len(rest)
			for _, f := range findings {
				if at := strings.Index(rest, f.Nearest); f.IsNear() && at >= 0 && at < start {
					start, end = at, at+len(f.Nearest)
				}
			}
			pieces, rest = append(pieces, quoted{rest[:start], false}, quoted{rest[start:end], end > start}), rest[end:]
		}
		if pieces != nil {
			paragraphs = append(paragraphs, pieces)
		}
	}
	return paragraphs
}

// editSection leads to the wiki's edit page for a section, by the number that the wiki gives it now. If the wiki
// cannot say, it leads to that of the whole article.
func (s entityPages) editSection(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	record, err := s.desk.Roster().Watched(query.Get("id"))
	if err != nil {
		return err
	}
	target := s.desk.Links(record.Given.ID).Edit
	if target == "" {
		return desk.Refusef("this entity has no article to edit")
	}
	number, _ := strconv.Atoi(query.Get("number"))
	known := number > 0
	if s.watcher != nil && s.watcher.HasWiki() {
		profile := record.Profile()
		article := &wiki.Article{Sections: profile.Sections}
		if article.Ref, _ = record.Ref(); record.Article != nil {
			article.Ref = record.Article.Ref
		}
		number, known = s.watcher.SectionNumber(r.Context(), article, wiki.Section{Heading: query["heading"], Number: number})
	}
	if known {
		target += "&section=" + strconv.Itoa(number)
	}
	w.Header().Set("Cache-Control", "no-store")
	http.Redirect(w, r, target, http.StatusFound)
	return nil
}
