// Package filter finds the documents worth citing for an entity.
//
// A [Scorer] does that in one call. Inside, a document passes through three steps. [Watchlist.Extract] makes
// a Candidate for each entity that the document names. An [Observer] takes the candidates in time order and
// adds statistics from the entity's history, which makes an Observation. A [Model] scores the observation.
// [Train] makes models from observations and judgments.
package filter

import (
	"cmp"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/citestream/citestream/features"
	"github.com/citestream/citestream/internal/extract"
	"github.com/citestream/citestream/internal/plumbing/crc64"
	"github.com/citestream/citestream/stream"
)

// Candidate is a document that names an entity. It does not hold the text.
type Candidate struct {
	// Entity is the entity's id, as the user gave it.
	Entity   string    `json:"entity"`
	StreamID string    `json:"stream_id"`
	Time     time.Time `json:"time"`
	// DocumentID is the user's own id for the document, if it has one.
	DocumentID string `json:"id,omitempty"`
	Title      string `json:"title,omitempty"`
	URL        string `json:"url,omitempty"`
	Source     string `json:"source,omitempty"`
	Author     string `json:"author,omitempty"`
	Publisher  string `json:"publisher,omitempty"`
	Language   string `json:"language,omitempty"`
	// Digest is a hash of the document's content. It breaks the tie in sorting between documents that have
	// the same stream id and time.
	Digest uint64        `json:"digest,string"`
	Facts  extract.Facts `json:"facts"`
}

// Compare orders candidates as an Observer must see them: by time and stream id.
func Compare(a, b *Candidate) int {
	if order := a.Time.Compare(b.Time); order != 0 {
		return order
	}
	return cmp.Or(strings.Compare(a.StreamID, b.StreamID), strings.Compare(a.Entity, b.Entity), cmp.Compare(a.Digest, b.Digest))
}

// Extract returns a candidate for each entity that doc names, in the list's order.
func (w *Watchlist) Extract(doc *stream.Document) []Candidate {
	buffer := candidateBuffers.Get().(*[]Candidate)
	defer candidateBuffers.Put(buffer)
	candidates := (*buffer)[:0]
	var shared Candidate
	w.extractor.Extract(doc, func(entity int, facts extract.Facts) {
		if len(candidates) == 0 {
			shared = Candidate{
				StreamID: strings.Clone(doc.StreamID), Time: doc.Time.UTC(), DocumentID: whole(doc.ID),
				Title: clip(doc.Title), URL: whole(doc.URL), Source: clip(doc.Source), Author: clip(doc.Author),
				Publisher: clip(doc.Publisher), Language: clip(doc.Language), Digest: digest(doc),
			}
		}
		shared.Entity, shared.Facts = w.ids[entity], facts
		candidates = append(candidates, shared)
	})
	extracted := append([]Candidate(nil), candidates...)
	clear(candidates)
	*buffer = candidates
	return extracted
}

// candidateBuffers lets Extract reuse its slice of candidates. With many entities, growing a new one for each
// document caused a seventh of all allocation.
var candidateBuffers = sync.Pool{New: func() any { return new([]Candidate) }}

// maxClippedBytes is how much of a title, an author or another descriptive field a candidate keeps.
const maxClippedBytes = 1000

// clip copies the start of a string, so that a candidate stays small and does not keep the document's memory alive.
func clip(s string) string {
	end := min(len(s), maxClippedBytes)
	for end < len(s) && !utf8.RuneStart(s[end]) {
		end--
	}
	return strings.Clone(s[:end])
}

// whole copies an id or a URL, or returns "" if it is over the limit, since a part of one is useless. The
// file readers refuse such documents, but a Go program or an HTTP redirect can still supply one.
func whole(s string) string {
	if len(s) > stream.MaxFieldBytes {
		return ""
	}
	return strings.Clone(s)
}

func digest(doc *stream.Document) uint64 {
	var sum uint64
	for _, part := range []string{doc.Title, doc.Text, doc.Source, doc.ID, doc.URL} {
		sum = crc64.Update(sum+uint64(len(part)), []byte(part))
	}
	return sum
}

// pair joins an observation with its profile.
func (w *Watchlist) pair(o *Observation) features.Pair {
	pair := features.Pair{Facts: &o.Facts, Past: o.Past}
	pair.Profile = w.profile(o.Entity)
	return pair
}
