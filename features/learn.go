package features

import (
	"cmp"
	"context"
	"errors"
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/citestream/citestream/internal/identity"
	"github.com/citestream/citestream/internal/logistic"
	"github.com/citestream/citestream/internal/vital"
	"github.com/citestream/citestream/trec"
)

// Example is a training example: a pair from the training period, with its judgment.
type Example struct {
	Pair
	StreamID string
	Level    trec.Level
	// Unjudged marks an example without a Level. It gets a vector, but affects only the word rarities and the feature scales.
	Unjudged bool
}

// wordFolds is the number of cross-validation folds, which are consecutive in time. The word model's outputs for
// each fold come from a model that was fitted to the other folds.
const wordFolds = 5

// Options say what a Set is made of.
type Options struct {
	Families []Family
	// Omit names individual features to leave out, although their family is chosen.
	Omit []string
	// Only, if set, names the features to take, whatever their families.
	Only []string
	// Identity, if set, replaces the built-in identity model.
	Identity *identity.Model
	// Glance adds the model that Set.Glance needs.
	Glance bool
}

func (o *Options) takes(feature definition) bool {
	if o.Only != nil {
		return slices.Contains(o.Only, feature.Name)
	}
	return slices.Contains(o.Families, feature.Family) && !slices.Contains(o.Omit, feature.Name)
}

// Learn trains a Set, and returns it with the examples' vectors. The examples must be sorted by time and stream id. No
// vector depends on its own example's judgment: similarity to judged documents uses earlier ones only, and the word
// model's outputs are cross-validated.
func Learn(ctx context.Context, examples []Example, opts Options) (*Set, []Vector, error) {
	families := opts.Families
	if len(examples) == 0 {
		return nil, nil, errors.New("there is no example to learn from")
	}
	s := &Set{serial: serials.Add(1)}
	s.learned.Identity = cmp.Or(opts.Identity, identity.Builtin())
	for _, family := range append(Families(), Transformer) {
		if slices.Contains(families, family) {
			s.learned.Families = append(s.learned.Families, family)
		}
	}
	for _, feature := range table {
		if opts.takes(feature) {
			s.features = append(s.features, feature)
			if feature.isReading {
				s.learned.Reader = vital.ID
			}
		}
	}
	if slices.Contains(families, Own) {
		s.addOwn(examples)
	}
	s.learnRarity(examples)

	vectors, inputs := make([]Vector, len(examples)), make([]logistic.Row, len(examples))
	var readings []vital.Reading
	if slices.Contains(families, Transformer) {
		var err error
		if readings, err = readAll(ctx, examples); err != nil {
			return nil, nil, err
		}
	}
	for i, e := range examples {
		p := s.stats(e.Pair)
		if readings != nil {
			p.closely = &readings[i]
		}
		vectors[i] = Vector{Values: s.measure(p), Identity: p.identity.Chance, Entity: p.Profile.Key}
		if slices.Contains(families, Citations) && !e.Unjudged {
			s.learned.Citations.add(p, e.Level)
		}
		for _, family := range s.learned.Families {
			inputs[i] = p.appendInputs(inputs[i], family)
		}
	}
	s.learnScales(vectors)
	columns := make([][]float64, len(vectors))
	for i := range vectors {
		columns[i] = vectors[i].Values
	}
	odds, err := s.learned.Model.learn(ctx, examples, columns, inputs)
	if err != nil {
		return nil, nil, err
	}
	for i := range vectors {
		for _, value := range odds[i] {
			vectors[i].Values = append(vectors[i].Values, value*oddsScale)
		}
	}
	if opts.Glance {
		err = s.learnGlance(ctx, examples, vectors)
	}
	return s, vectors, err
}

// learnRarity computes each term's inverse document frequency. Terms seen only once share the value Rarest.
func (s *Set) learnRarity(examples []Example) {
	documents, uses := 0, map[uint32]int{}
	for i, e := range examples {
		if i > 0 && e.StreamID == examples[i-1].StreamID {
			continue
		}
		documents++
		for _, term := range e.Facts.Document.Terms {
			uses[term.Hash()]++
		}
	}
	// The smoothing keeps every rarity above 0, because a weight of 0 is reserved for the entity's own names.
	rarity := func(uses int) float32 { return float32(math.Log(float64(documents+1) / (float64(uses) + 0.5))) }
	s.learned.Rarest = rarity(1)
	for term, n := range uses {
		if n > 1 {
			*s.learned.Rarity.At(term) = rarity(n)
		}
	}
}

// learnScales finds the range, mean and variance of each feature, and standardises the vectors in place.
func (s *Set) learnScales(vectors []Vector) {
	// The variance is smoothed with a prior that is worth a few rows. Otherwise a feature that hardly varies in
	// training would dwarf the others when it does vary.
	const priorRows, priorVariance = 20, 0.1
	values, n := make([]float64, len(vectors)), float64(len(vectors))
	for c, feature := range s.features {
		for i, vector := range vectors {
			values[i] = vector.Values[c]
		}
		if feature.Family == Own {
			s.learned.Columns = append(s.learned.Columns, ownColumn(feature.Name, values))
			continue
		}
		mean, variance := stat.PopMeanVariance(values, nil)
		s.learned.Columns = append(s.learned.Columns, column{
			Name: feature.Name, Min: floats.Min(values), Max: floats.Max(values), Mean: mean,
			Scale: math.Sqrt((n + priorRows) / (n*variance + priorRows*priorVariance)),
		})
	}
	for _, vector := range vectors {
		s.scale(vector.Values)
	}
}

// learn fits the word model to each example's standardised features and hashed words. It returns the examples' cross-validated
// log odds.
func (m *wordModel) learn(ctx context.Context, examples []Example, columns [][]float64, inputs []logistic.Row,
) ([][questions]float64, error) {
	rows, keys := numberColumns(columns, inputs)
	firstWord, odds := 1+len(columns[0]), make([][questions]float64, len(examples))
	fold := make([]int, len(examples))
	for i := 1; i < len(examples); i++ {
		fold[i] = i * wordFolds / len(examples)
		if examples[i].StreamID == examples[i-1].StreamID {
			fold[i] = fold[i-1]
		}
	}

	var final [questions][]float64
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for job := range questions * (wordFolds + 1) {
		question, heldOut := job%questions, job/questions
		group.Go(func() error {
			var train []logistic.Example
			for i, e := range examples {
				if label := labelFor(question, e.Level); fold[i] != heldOut && label != 0 && !e.Unjudged {
					train = append(train, logistic.Example{Row: rows[i], Label: label})
				}
			}
			w, err := logistic.Sparse(ctx, train, firstWord+len(keys), wordCost)
			if err != nil {
				return err
			}
			if heldOut == wordFolds {
				final[question] = w
			}
			for i, row := range rows {
				if fold[i] == heldOut {
					odds[i][question] = row.Dot(w)
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}

	weightsAt := func(column int) (a answers) {
		for q := range a {
			a[q] = float32(final[q][column])
		}
		return a
	}
	m.Bias = weightsAt(0)
	m.Words.Grow(len(keys))
	for c := range columns[0] {
		m.Columns = append(m.Columns, weightsAt(1+c))
	}
	for k, key := range keys {
		*m.Words.At(key) = weightsAt(firstWord + k)
	}
	return odds, nil
}

// numberColumns builds the word model's sparse training rows. Their columns are a constant, the features, and each
// hashed word that occurs more than once. It also returns the words' hashes in column order.
func numberColumns(vectors [][]float64, inputs []logistic.Row) (rows []logistic.Row, keys []uint32) {
	uses, columns := map[uint32]int{}, map[uint32]uint32{}
	for _, list := range inputs {
		for _, in := range list {
			uses[in.Key]++
			if uses[in.Key] == 2 {
				columns[in.Key] = uint32(1 + len(vectors[0]) + len(keys))
				keys = append(keys, in.Key)
			}
		}
	}
	for i, vector := range vectors {
		row := append(make(logistic.Row, 0, 1+len(vector)+len(inputs[i])), logistic.Input{Key: 0, Value: 1})
		for c, value := range vector {
			row = append(row, logistic.Input{Key: uint32(1 + c), Value: float32(value * columnScale)})
		}
		for _, in := range inputs[i] {
			if column, ok := columns[in.Key]; ok {
				row = append(row, logistic.Input{Key: column, Value: in.Value})
			}
		}
		rows, inputs[i] = append(rows, row), nil
	}
	return rows, keys
}

// labelFor returns the label, +1 or -1, that a judgment gives for one of the word model's questions. It returns 0
// if the example does not take part in that question.
func labelFor(question int, level trec.Level) float64 {
	switch {
	case level == trec.Central, level == trec.Relevant && question == askRelevant:
		return 1
	case level < trec.Relevant && question == askWhich:
		return 0
	}
	return -1
}
