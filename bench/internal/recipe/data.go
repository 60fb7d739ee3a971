// Package recipe trains the built-in models. The benchmarks call it too, to
// train them again without the names that they test on.
package recipe

import (
	"context"
	_ "embed"
	"path/filepath"
	"slices"
	"strings"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/batching"
	"github.com/citestream/citestream/internal/text/lexicon"
	"github.com/citestream/citestream/internal/text/words"
	"github.com/citestream/citestream/stream"
	"github.com/citestream/citestream/trec"
)

// Set is a public data set whose documents have been read.
type Set struct {
	Watch        *filter.Watchlist
	Observations []filter.Observation
	Judgments    []trec.Judgment
	levels       map[pairKey]trec.Level
}

type pairKey struct{ streamID, entity string }

// Level returns an observation's judgment, if it has one.
func (s *Set) Level(o *filter.Observation) (trec.Level, bool) {
	level, judged := s.levels[pairKey{o.StreamID, o.Entity}]
	return level, judged
}

// Read finds the entities of a list in a file of documents.
func Read(ctx context.Context, list []entities.Entity, documents string, judgments []trec.Judgment) (*Set, error) {
	s := &Set{Watch: filter.NewWatchlist(list), Judgments: judgments, levels: map[pairKey]trec.Level{}}
	for _, j := range judgments {
		s.levels[pairKey{j.StreamID, j.Entity}] = j.Level
	}
	var opts batching.ReadOptions
	opts.OnProblem = func(*stream.Problem) error { return nil } // one Reuters story is empty
	_, err := batching.Read(ctx, s.Watch, []string{documents}, opts, func(chunk []filter.Observation) error {
		s.Observations = append(s.Observations, chunk...)
		return nil
	})
	return s, err
}

// Load reads a folder's entities, documents and judgments.tsv.
func Load(ctx context.Context, folder, entityFile, documentFile string) (*Set, error) {
	list, err := entities.Load(ctx, []string{filepath.Join(folder, entityFile)}, entities.Options{})
	if err != nil {
		return nil, err
	}
	judgments, err := trec.JudgmentReader{}.Read([]string{filepath.Join(folder, "judgments.tsv")})
	if err != nil {
		return nil, err
	}
	return Read(ctx, list, filepath.Join(folder, documentFile), judgments)
}

// Data is all that the built-in models learn from.
type Data struct {
	// News is Wikinews, whose pairs crowd workers graded by salience.
	News *Set
	// Doubtful holds weak names in the same articles, model-labelled as Neutral
	// where they mean the entity and as Garbage where they do not.
	Doubtful *Set
	// Invented holds the same articles' candidates for entities that do not exist: people with the
	// surnames of real ones, and firms that are named by an ordinary word.
	Invented *Set
	// Namesakes holds web pages that people sorted by the person meant.
	Namesakes *Set
	// Pool holds recent news, model-labelled by what it reports.
	Pool *Labelled
	// Vital holds the pool and the four streams of vital/, which have other years and publishers.
	Vital *Labelled
}

//go:embed identity.tsv
var doubtfulLabels string

// LoadData reads the sets from the folder that holds wikinews/, wikipedia/, namesakes/ and vital/.
func LoadData(ctx context.Context, folder string) (*Data, error) {
	news, err := Load(ctx, filepath.Join(folder, "wikinews"), "entities.jsonl.gz", "documents.jsonl")
	if err != nil {
		return nil, err
	}
	namesakes, err := Load(ctx, filepath.Join(folder, "namesakes"), "entities.jsonl", "documents.jsonl.gz")
	if err != nil {
		return nil, err
	}
	doubtful, err := loadDoubtful(ctx, folder, news)
	if err != nil {
		return nil, err
	}
	pool, err := LoadPool(ctx, folder)
	if err != nil {
		return nil, err
	}
	streams, err := LoadStreams(ctx, folder)
	if err != nil {
		return nil, err
	}
	invented, err := Read(ctx, invent(news), filepath.Join(folder, "wikinews", "documents.jsonl"), nil)
	return &Data{news, doubtful, invented, namesakes, pool, Join(append(streams, pool)...)}, err
}

func invent(news *Set) []entities.Entity {
	var list []entities.Entity
	for _, o := range news.Observations {
		entity, _ := news.Watch.Entity(o.Entity)
		name := words.Parsed(NameOf(entity))
		if last := len(name.Words) - 1; o.Facts.Person {
			list = append(list, entities.Entity{Name: "Ximena " + name.Span(last, last), Type: entities.Person})
		}
		sentence := words.Parsed(o.Facts.Evidence.Sentence)
		if first := sentence.Words[0]; first.Class == 0 && first.Case == words.Capital && lexicon.Builtin().Word(sentence.Term(0)).IsOrdinary() {
			list = append(list, entities.Entity{Name: sentence.Span(0, 0), Type: entities.Organisation})
		}
	}
	return entities.Merge(list)
}

func loadDoubtful(ctx context.Context, folder string, news *Set) (*Set, error) {
	var judgments []trec.Judgment
	labelled := map[string]bool{}
	for line := range strings.Lines(doubtfulLabels) {
		if fields := strings.Fields(line); fields[0] != "#" {
			j := trec.Judgment{StreamID: fields[0], Entity: "http://en.wikipedia.org/wiki/" + fields[1], Level: trec.Garbage}
			if fields[2] == "right" {
				j.Level = trec.Neutral
			}
			judgments, labelled[j.Entity] = append(judgments, j), true
		}
	}
	others, err := entities.Load(ctx, []string{filepath.Join(folder, "wikipedia", "profiles.jsonl.gz")}, entities.Options{})
	others = slices.DeleteFunc(others, func(e entities.Entity) bool {
		_, inNews := news.Watch.Entity(e.ID)
		return inNews
	})
	list := slices.DeleteFunc(slices.Concat(news.Watch.Entities(), others), func(e entities.Entity) bool { return !labelled[e.ID] })
	if err != nil {
		return nil, err
	}
	return Read(ctx, list, filepath.Join(folder, "wikinews", "documents.jsonl"), judgments)
}

// NameOf returns the name that an entity shares with its namesakes.
func NameOf(entity entities.Entity) string {
	name, _ := entities.SplitName(entity.Name)
	return name
}
