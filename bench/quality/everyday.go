package main

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/citestream/citestream/bench/internal/recipe"
	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/plumbing/input"
)

// listedSet is a set that lists some pairs as positives, and judges no others.
type listedSet struct {
	*recipe.Set
	listed map[pair]bool
}

func readListed(ctx context.Context, folder, entityFile string, listed map[pair]bool) (*listedSet, error) {
	list, err := entities.Load(ctx, []string{filepath.Join(folder, entityFile)}, entities.Options{})
	if err != nil {
		return nil, err
	}
	set, err := recipe.Read(ctx, list, filepath.Join(folder, "documents.jsonl.gz"), nil)
	return &listedSet{set, listed}, err
}

// loadHeadlined reads the BBC stories, and the pairs whose headline names the entity or one of its people.
func loadHeadlined(ctx context.Context, data string) (*listedSet, error) {
	listed, err := readPairs(filepath.Join(data, "bbc", "headlined.tsv"))
	if err != nil {
		return nil, err
	}
	return readListed(ctx, filepath.Join(data, "bbc"), "entities.jsonl", listed)
}

// readPairs reads lines of a stream id and an entity.
func readPairs(path string) (map[pair]bool, error) {
	content, err := os.ReadFile(path)
	pairs := map[pair]bool{}
	for line := range strings.Lines(string(content)) {
		if fields := strings.Fields(line); len(fields) == 2 {
			pairs[pair{fields[0], fields[1]}] = true
		}
	}
	return pairs, err
}

// loadCited reads the pages that Wikipedia cites, each listed for the article that cites it.
func loadCited(ctx context.Context, data string) (*listedSet, error) {
	file, err := input.Open(filepath.Join(data, "citations", "claims.jsonl.gz"))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	listed := map[pair]bool{}
	for claims := json.NewDecoder(file); ; {
		var claim struct {
			Entity   string
			StreamID string `json:"stream_id"`
		}
		if err := claims.Decode(&claim); err == io.EOF {
			return readListed(ctx, filepath.Join(data, "citations"), "entities.jsonl.gz", listed)
		} else if err != nil {
			return nil, err
		}
		listed[pair{claim.StreamID, claim.Entity}] = true
	}
}

// recommended returns the share of the listed pairs that a model recommends, and the number of other pairs.
func (s *listedSet) recommended(model *filter.Model) (share, others float64) {
	listed, others := countRecommended(model.ScoreAll(s.Watch, s.Observations), s.listed)
	return listed / float64(len(s.listed)), others
}

// crowdedTop returns the share of a model's recommendations that score 990 or more, and so are hardly ranked.
func (s *listedSet) crowdedTop(model *filter.Model) float64 {
	const top = 990
	var recommended, atTop float64
	for _, score := range model.ScoreAll(s.Watch, s.Observations) {
		if score.Recommended {
			recommended++
		}
		if score.Confidence >= top {
			atTop++
		}
	}
	return atTop / recommended
}
