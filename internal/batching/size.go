package batching

import (
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/extract"
)

// Estimates of the memory of each struct, in bytes, apart from its strings and slices.
const (
	candidateOverhead    = 500
	factsOverhead        = 300
	surroundingsOverhead = 100
)

// Size estimates a candidate's memory in bytes.
func Size(c *filter.Candidate) int {
	return candidateOverhead + len(c.Title) + len(c.URL) + len(c.DocumentID) + 8*cap(c.Facts.Document.Terms) + factsSize(&c.Facts)
}

// factsSize estimates the memory of facts without their Document, which all candidates of a document share.
func factsSize(facts *extract.Facts) int {
	surroundings := 0
	if facts.Surroundings != nil {
		surroundings = surroundingsOverhead + cap(facts.Surroundings.Near)
	}
	return factsOverhead + len(facts.Evidence.Sentence) + len(facts.Passage) + len(facts.Excerpt) +
		4*cap(facts.Context) + 12*len(facts.Mentions) + surroundings
}
