package filter

import (
	"context"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/citestream/citestream/claims"
	"github.com/citestream/citestream/internal/claimcache"
)

// Story returns what the document says about the entity. For a candidate that has no passage, such as one
// stored in version 1 of the facts, that is only its evidence sentence.
func (c *Candidate) Story() claims.Story {
	story := claims.Story{Title: c.Title, Time: c.Time}
	if c.Facts.Passage != "" {
		story.Sentences = strings.Split(c.Facts.Passage, "\n")
	} else if c.Facts.Evidence.Sentence != "" {
		story.Sentences = []string{c.Facts.Evidence.Sentence}
	}
	return story
}

// Comparer finds what documents add to the watched entities' articles. It caches the most recently used
// articles in bounded memory, and is safe for concurrent use.
type Comparer struct{ *claimcache.Cache }

// NewComparer returns a Comparer for a watchlist's articles. With a nil checker, it compares sentences by
// their words, without a sentence encoder.
func NewComparer(w *Watchlist, checker *claims.Checker) Comparer {
	if checker == nil {
		checker = &claims.Checker{}
	}
	return Comparer{claimcache.New(checker, w.Entity)}
}

// Compare finds what a candidate's document adds to the entity's article.
func (c Comparer) Compare(ctx context.Context, candidate *Candidate) (claims.Comparison, error) {
	article, err := c.Article(ctx, candidate.Entity)
	if err != nil {
		return claims.Comparison{}, err
	}
	return article.Compare(ctx, candidate.Story())
}

// Complete sets the Comparison of each recommended explanation, using all cores. explanations[i] must be the
// explanation of observations[i].
func (c Comparer) Complete(ctx context.Context, explanations []Explanation, observations []Observation) error {
	var group errgroup.Group
	// Several goroutines may block while one article is prepared, so the limit is above the number of cores.
	group.SetLimit(8 * runtime.GOMAXPROCS(0))
	for i := range explanations {
		if explanations[i].Recommended {
			group.Go(func() (err error) {
				explanations[i].Comparison, err = c.Compare(ctx, &observations[i].Candidate)
				return err
			})
		}
	}
	return group.Wait()
}
