package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/citestream/citestream/bench/internal/recipe"
	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/extract"
	"github.com/citestream/citestream/internal/names"
	"github.com/citestream/citestream/stream"
)

// translations are the languages of the set besides English.
var translations = []string{"de", "fr", "es", "pl", "ru", "tr", "fi", "ar", "zh", "ja"}

type languagesCommand struct {
	dataFlag
	Entities    string `placeholder:"DIR" help:"Watch the entities of this folder's en.entities.jsonl, de.entities.jsonl and so on."`
	Profiles    bool   `help:"Give each entity a profile: the translation of its best story in English."`
	Differences bool   `help:"List the pairs on which a language and English disagree."`

	// profiles holds the stream id of each entity's profile.
	profiles map[string]string
}

// languageFigures compare the rows of one translation with those of English.
type languageFigures struct {
	code string
	// found is the share of the named pairs that have a row, and agreement the F of the recommendations against English's.
	found, agreement float64
	// unmatched counts the recommended pairs that have no row in English.
	unmatched int
	// distance is the mean absolute difference in confidence, over the pairs that have a row in both.
	distance    float64
	differences []string
}

func (c *languagesCommand) Run(ctx context.Context) error {
	all, err := c.measure(ctx)
	if err != nil {
		return err
	}
	heading("Language", "Found", "Agreement", "Recommended without a row in English", "Mean difference in confidence")
	mean, worst := summariseLanguages(all)
	for _, f := range append(all, mean, worst) {
		row(f.code, fmt.Sprintf("%.2f", f.found), fmt.Sprintf("%.2f", f.agreement), fmt.Sprint(f.unmatched), fmt.Sprintf("%.0f", f.distance))
	}
	for _, f := range all {
		for i := 0; c.Differences && i < len(f.differences); i++ {
			fmt.Println(f.code, f.differences[i])
		}
	}
	return nil
}

func summariseLanguages(all []languageFigures) (mean, worst languageFigures) {
	mean, worst = languageFigures{code: "Mean, or sum"}, languageFigures{code: "Worst", found: 1, agreement: 1}
	count := float64(len(all))
	for _, f := range all {
		mean.found, mean.agreement, mean.distance = mean.found+f.found/count, mean.agreement+f.agreement/count, mean.distance+f.distance/count
		mean.unmatched += f.unmatched
		worst.found, worst.agreement = min(worst.found, f.found), min(worst.agreement, f.agreement)
		worst.unmatched, worst.distance = max(worst.unmatched, f.unmatched), max(worst.distance, f.distance)
	}
	return mean, worst
}

func (c *languagesCommand) measure(ctx context.Context) ([]languageFigures, error) {
	model, err := filter.Builtin(filter.CentralRelevant)
	if err != nil {
		return nil, err
	}
	english, named, err := c.score(ctx, model, "en")
	if err == nil && c.Profiles {
		c.profiles = bestStories(english)
		english, named, err = c.score(ctx, model, "en")
	}
	if err == nil && c.Entities == "" {
		named, err = readPairs(filepath.Join(c.Data, "languages", "named.tsv"))
	}
	if err != nil {
		return nil, err
	}
	var all []languageFigures
	for _, code := range translations {
		scores, _, err := c.score(ctx, model, code)
		if err != nil {
			return nil, err
		}
		all = append(all, compareWithEnglish(code, scores, english, named))
	}
	return all, nil
}

// score returns one language's rows, and the pairs among them that have the entity's full name.
func (c *languagesCommand) score(ctx context.Context, model *filter.Model, code string) (map[pair]filter.Score, map[pair]bool, error) {
	folder := filepath.Join(c.Data, "languages")
	list, err := entities.Load(ctx, []string{filepath.Join(cmp.Or(c.Entities, folder), code+".entities.jsonl")}, entities.Options{})
	if err != nil {
		return nil, nil, err
	}
	documents := filepath.Join(folder, code+".documents.jsonl.gz")
	_, err = stream.Read(ctx, []string{documents}, stream.Options{}, func(doc *stream.Document) error {
		for i := range list {
			if c.profiles[list[i].ID] == doc.StreamID {
				list[i].Language, list[i].Text = code, strings.Clone(doc.Text)
			}
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	set, err := recipe.Read(ctx, list, documents, nil)
	if err != nil {
		return nil, nil, err
	}
	scores, named := map[pair]filter.Score{}, map[pair]bool{}
	for i, score := range model.ScoreAll(set.Watch, set.Observations) {
		key := pair{score.StreamID, score.Entity}
		scores[key] = score
		if slices.ContainsFunc(set.Observations[i].Facts.Mentions, func(m extract.Mention) bool { return m.Form == names.FullName }) {
			named[key] = true
		}
	}
	return scores, named, nil
}

// bestStories returns the stream id of each entity's highest score.
func bestStories(scores map[pair]filter.Score) map[string]string {
	best := map[string]string{}
	for _, score := range slices.SortedFunc(maps.Values(scores), func(a, b filter.Score) int {
		return cmp.Or(a.Confidence-b.Confidence, strings.Compare(a.StreamID, b.StreamID))
	}) {
		best[score.Entity] = score.StreamID
	}
	return best
}

func compareWithEnglish(code string, scores, english map[pair]filter.Score, named map[pair]bool) languageFigures {
	f := languageFigures{code: code}
	var agreed, disputed, inBoth float64
	either := maps.Clone(english)
	maps.Copy(either, scores)
	for key, about := range either {
		ours, hasRow := scores[key]
		theirs, hasEnglishRow := english[key]
		if named[key] && hasRow {
			f.found += 1 / float64(len(named))
		}
		if hasRow && hasEnglishRow {
			f.distance += math.Abs(float64(ours.Confidence - theirs.Confidence))
			inBoth++
		}
		switch {
		case ours.Recommended && theirs.Recommended:
			agreed++
		case ours.Recommended || theirs.Recommended:
			disputed++
		}
		if ours.Recommended && !hasEnglishRow {
			f.unmatched++
		}
		if ours.Recommended != theirs.Recommended || named[key] && !hasRow {
			line := fmt.Sprintf("%s %s: %d, in English %d", about.StreamID, about.Entity, ours.Confidence, theirs.Confidence)
			f.differences = append(f.differences, line)
		}
	}
	slices.Sort(f.differences)
	f.agreement, f.distance = 2*agreed/max(2*agreed+disputed, 1), f.distance/max(inBoth, 1)
	return f
}
