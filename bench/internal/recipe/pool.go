package recipe

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/vital"
	"github.com/citestream/citestream/stream"
	"github.com/citestream/citestream/trec"
)

// The pool's entities each have a one-line profile. For each, every story of a few months that names it is labelled, so
// that the models can learn from its history. Both files are a model's work.
var (
	//go:embed pool.tsv
	poolLabels string
	//go:embed pool_entities.jsonl
	poolEntities string
)

// Label says what a story reports of an entity.
type Label struct {
	trec.Judgment
	Kind vital.Kind
	// Event is shared by one entity's reports of one happening. Only a lasting kind has one.
	Event string
}

// ParseLabels reads lines of a stream id, an entity, a level, a kind and an event.
func ParseLabels(content string) (labels []Label, err error) {
	for line := range strings.Lines(content) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		if len(fields) != 5 {
			return nil, fmt.Errorf("the label %q does not have five fields", line)
		}
		level, err := strconv.Atoi(fields[2])
		if err != nil {
			return nil, err
		}
		judgment := trec.Judgment{StreamID: fields[0], Entity: fields[1], Level: trec.Level(level)}
		labels = append(labels, Label{judgment, vital.Kind(fields[3]), fields[4]})
	}
	return labels, nil
}

// PoolLabels returns the labels that the Central model learns from.
func PoolLabels() ([]Label, error) { return ParseLabels(poolLabels) }

// Labelled is a set whose pairs have kinds and events.
type Labelled struct {
	*Set
	Labels []Label
	index  map[pairKey]int
}

// NewLabelled adds labels to a set, in place of its judgments.
func NewLabelled(set *Set, labels []Label) *Labelled {
	l := &Labelled{Set: set, Labels: labels, index: map[pairKey]int{}}
	set.Judgments = nil
	for i, label := range labels {
		key := pairKey{label.StreamID, label.Entity}
		l.index[key], set.levels[key], set.Judgments = i, label.Level, append(set.Judgments, label.Judgment)
	}
	return l
}

// Label returns an observation's label, if it has one.
func (l *Labelled) Label(o *filter.Observation) (Label, bool) {
	if i, found := l.index[pairKey{o.StreamID, o.Entity}]; found {
		return l.Labels[i], true
	}
	return Label{}, false
}

// LoadPool reads the pool's labelled stories. Each entity's history has only its own.
func LoadPool(ctx context.Context, folder string) (*Labelled, error) {
	labels, err := PoolLabels()
	if err != nil {
		return nil, err
	}
	var list []entities.Entity
	for line := range strings.Lines(poolEntities) {
		list = append(list, entities.Entity{})
		if err := json.Unmarshal([]byte(line), &list[len(list)-1]); err != nil {
			return nil, err
		}
	}
	pool, wanted := NewLabelled(&Set{Watch: filter.NewWatchlist(list), levels: map[pairKey]trec.Level{}}, labels), map[string]bool{}
	for _, label := range labels {
		wanted[label.StreamID] = true
	}
	var candidates []filter.Candidate
	_, err = stream.Read(ctx, []string{filepath.Join(folder, "vital", "pool.documents.jsonl.gz")}, stream.Options{},
		func(doc *stream.Document) error {
			if wanted[doc.StreamID] {
				candidates = append(candidates, pool.Watch.Extract(doc)...)
			}
			return nil
		})
	slices.SortFunc(candidates, func(a, b filter.Candidate) int { return filter.Compare(&a, &b) })
	var observer filter.Observer
	for i, c := range candidates {
		if _, labelled := pool.index[pairKey{c.StreamID, c.Entity}]; labelled {
			observation, _ := observer.Observe(&candidates[i])
			pool.Observations = append(pool.Observations, observation)
		}
	}
	return pool, err
}

// Join makes one set of several, whose entities differ. It keeps only the labelled observations.
func Join(sets ...*Labelled) *Labelled {
	joined := &Set{levels: map[pairKey]trec.Level{}}
	var list []entities.Entity
	var labels []Label
	for _, set := range sets {
		list, labels = append(list, set.Watch.Entities()...), append(labels, set.Labels...)
		for _, o := range set.Observations {
			if _, labelled := set.Label(&o); labelled {
				joined.Observations = append(joined.Observations, o)
			}
		}
	}
	joined.Watch = filter.NewWatchlist(list)
	return NewLabelled(joined, labels)
}

// Streams names the labelled streams of vital/.
var Streams = []string{"web", "rss", "wire", "bbc"}

// LoadStreams reads them, in that order.
func LoadStreams(ctx context.Context, folder string) ([]*Labelled, error) {
	sets := make([]*Labelled, len(Streams))
	for i, name := range Streams {
		var err error
		if sets[i], err = loadStream(ctx, folder, name); err != nil {
			return nil, err
		}
	}
	return sets, nil
}

func loadStream(ctx context.Context, folder, name string) (*Labelled, error) {
	start, documents := filepath.Join(folder, "vital", name), filepath.Join(folder, "vital", name+".documents.jsonl.gz")
	if name == "bbc" {
		documents = filepath.Join(folder, "bbc", "documents.jsonl.gz")
	}
	content, err := os.ReadFile(start + ".kinds.tsv")
	if err != nil {
		return nil, err
	}
	labels, err := ParseLabels(string(content))
	if err != nil {
		return nil, err
	}
	list, err := entities.Load(ctx, []string{start + ".entities.jsonl"}, entities.Options{})
	if err != nil {
		return nil, err
	}
	set, err := Read(ctx, list, documents, nil)
	return NewLabelled(set, labels), err
}
