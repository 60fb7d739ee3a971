package desk

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/citestream/citestream/claims"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/stream"
)

const (
	// SearchedStories is how many of an entity's latest stories are searched for sources.
	SearchedStories = 2000
	// leastConfidence leaves out the stories that have little in common with a claim except the entity's name.
	leastConfidence = 200
)

// Uncited is a sentence of an article that needs a citation, with the stories that may support it.
type Uncited struct {
	Claim string
	Leads []Lead
}

// Lead is a story that may support a claim.
type Lead struct {
	RowID int64
	claims.Source
}

// uncitedCache keeps the last search result for each entity. Its lock lets only one search run at a time.
type uncitedCache struct {
	sync.Mutex
	byEntity map[string]uncitedResult
}

type uncitedResult struct {
	stamp store.SourcesStamp
	// provisional means that the search ran before the article was encoded.
	provisional bool
	list        []Uncited
}

// Uncited returns an entity's sentences that need a citation, in the article's
// order, and how many stories were searched. The caller must not change the list.
func (d *Desk) Uncited(ctx context.Context, id string) (list []Uncited, stories int, err error) {
	roster := d.Roster()
	entity, _ := roster.Entity(id)
	stamp, err := d.Store.StampSources(ctx, id, SearchedStories)
	if err != nil {
		return nil, 0, err
	}
	article, provisional, err := d.articleNow(ctx, roster, id)
	if err != nil {
		return nil, 0, err
	}
	d.uncited.Lock()
	defer d.uncited.Unlock()
	last := d.uncited.byEntity[id]
	sameClaims := slices.EqualFunc(last.list, entity.CitationNeeded, func(u Uncited, claim string) bool { return u.Claim == claim })
	if last.stamp == stamp && sameClaims && (provisional || !last.provisional) {
		return last.list, int(stamp.Rows), nil
	}
	list, err = d.findLeads(ctx, article, id, entity.CitationNeeded)
	if err != nil {
		return nil, 0, err
	}
	if d.uncited.byEntity == nil {
		d.uncited.byEntity = map[string]uncitedResult{}
	}
	d.uncited.byEntity[id] = uncitedResult{stamp, provisional, list}
	return list, int(stamp.Rows), nil
}

func (d *Desk) findLeads(ctx context.Context, article *claims.Article, id string, sentences []string) ([]Uncited, error) {
	corpus, err := claims.NewCorpus("")
	if err != nil {
		return nil, err
	}
	defer corpus.Close()
	rowOf, err := d.indexStories(ctx, corpus, id)
	if err != nil {
		return nil, err
	}
	list := make([]Uncited, len(sentences))
	for i, claim := range sentences {
		sources, err := article.Sources(ctx, corpus, claim, claims.UsualSources)
		if err != nil {
			return nil, err
		}
		list[i].Claim = claim
		for _, source := range sources {
			if source.Confidence >= leastConfidence {
				list[i].Leads = append(list[i].Leads, Lead{rowOf[source.StreamID], source})
			}
		}
	}
	return list, nil
}

// indexStories adds an entity's stories to a corpus, and returns their row ids by stream id. If a
// document was not kept, the sentences stored in its row are used instead.
func (d *Desk) indexStories(ctx context.Context, corpus *claims.Corpus, id string) (map[string]int64, error) {
	rows, err := d.Store.PossibleSources(ctx, id, SearchedStories)
	if err != nil {
		return nil, err
	}
	rowOf := map[string]int64{}
	for _, row := range rows {
		doc, err := d.Store.Document(ctx, row.StreamID)
		if err != nil {
			return nil, err
		}
		if doc == nil {
			doc = &stream.Document{StreamID: row.StreamID, URL: row.URL, Title: row.Title, Text: row.Evidence.Sentence}
			if row.Observation != nil {
				doc.Text = strings.Join(row.Observation.Story().Sentences, "\n\n")
			}
		}
		if err := corpus.Add(doc); err != nil {
			return nil, err
		}
		rowOf[row.StreamID] = row.ID
	}
	return rowOf, nil
}
