package watch

// This file asks the news search for the sentences that need a citation.

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/text/language"
	"github.com/citestream/citestream/internal/text/lexicon"
	"github.com/citestream/citestream/internal/text/words"
)

// maxQueuedSearches is how many articles may wait for their searches.
const maxQueuedSearches = 100

// FlagSearch is the progress of the searches for one article's flagged sentences.
type FlagSearch struct {
	Done, Total int
	// Found counts the stories that were new to the desk.
	Found int
	// Ended is zero until the last search has answered, or one has failed with Problem.
	Ended   time.Time
	Problem string
}

// Busy reports whether the searches are waiting or under way.
func (s FlagSearch) Busy() bool { return s.Total > 0 && s.Ended.IsZero() }

type flagSearches struct {
	sync.Mutex
	queue    []string
	byEntity map[string]FlagSearch
}

// SearchFlagged has the news search asked for each of an entity's flagged sentences, in the background.
func (w *Watcher) SearchFlagged(id string) error {
	record, err := w.Roster().Watched(id)
	if err != nil {
		return err
	}
	id = record.Given.ID
	entity, _ := w.Roster().Entity(id)
	s := &w.edits.searches
	s.Lock()
	defer s.Unlock()
	switch {
	case !w.Poller.HasSearch():
		return desk.Refusef("the desk has no news search; its owner can choose one under Sources")
	case len(entity.CitationNeeded) == 0 || s.byEntity[id].Busy():
		return nil
	case len(s.queue) >= maxQueuedSearches:
		return desk.Refusef("%d articles are waiting for the news search, so try again later", len(s.queue))
	case s.byEntity == nil:
		s.byEntity = map[string]FlagSearch{}
	}
	s.queue, s.byEntity[id] = append(s.queue, id), FlagSearch{Total: len(entity.CitationNeeded)}
	return nil
}

// FlagSearch returns the progress of an entity's last searches since the desk started.
func (w *Watcher) FlagSearch(id string) FlagSearch {
	w.edits.searches.Lock()
	defer w.edits.searches.Unlock()
	return w.edits.searches.byEntity[id]
}

// searchQueued does the searches for the article that has waited longest.
func (w *Watcher) searchQueued(ctx context.Context) error {
	s := &w.edits.searches
	s.Lock()
	if len(s.queue) == 0 {
		s.Unlock()
		return nil
	}
	id := s.queue[0]
	s.queue = s.queue[1:]
	s.Unlock()
	entity, _ := w.Roster().Entity(id)
	name, _ := entities.SplitName(entity.Name)
	progress := FlagSearch{Total: len(entity.CitationNeeded)}
	publish := func() {
		s.Lock()
		defer s.Unlock()
		s.byEntity[id] = progress
	}
	for _, sentence := range entity.CitationNeeded {
		found, err := w.Poller.SearchOnce(ctx, name, keywords(entity.Language, sentence, name))
		if err != nil {
			progress.Problem = err.Error()
			break
		}
		progress.Done, progress.Found = progress.Done+1, progress.Found+found
		publish()
	}
	progress.Ended = time.Now()
	publish()
	return nil
}

// keywords returns a sentence's rarest few words, in its order, without numbers and the subject's name. A news search wants all of
// them, so more would find nothing.
func keywords(code, sentence, subject string) (chosen []string) {
	const most = 3
	var text words.Text
	text.SplitIn(language.UnlessEnglish(code), subject, sentence)
	text.Parse()
	var candidates []int
	seen := map[uint32]bool{}
	for i, word := range text.Words {
		if i >= text.TitleWords && !seen[text.Term(i)] && word.Class&(words.Function|words.Opener) == 0 &&
			strings.ContainsFunc(text.Span(i, i), unicode.IsLetter) {
			candidates = append(candidates, i)
		}
		seen[text.Term(i)] = true
	}
	// A report may have other words for anything but a name.
	weight := func(i int) float32 {
		rarity := lexicon.Builtin().Word(text.Term(i)).Rarity()
		if text.Words[i].Capitalised() && !text.Words[i].Unsure {
			return rarity + lexicon.UnknownRarity/2
		}
		return rarity
	}
	slices.SortStableFunc(candidates, func(a, b int) int { return cmp.Compare(weight(b), weight(a)) })
	for _, i := range slices.Sorted(slices.Values(candidates[:min(len(candidates), most)])) {
		chosen = append(chosen, text.Span(i, i))
	}
	return chosen
}
