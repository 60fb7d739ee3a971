package main

import (
	"context"
	"hash/crc32"

	"github.com/citestream/citestream/internal/logistic"
	"github.com/citestream/citestream/internal/vital"
)

const (
	wordCost = 1.5
	// dismissedBelow is the word model's log odds below which an example is too plain to teach the transformer much.
	dismissedBelow = -2.3
	folds          = 3
)

func fit(ctx context.Context, examples []example, rows []logistic.Row, positive func(vital.Kind) bool) ([]float64, error) {
	var train []logistic.Example
	for i, row := range rows {
		switch {
		case row == nil:
		case positive(examples[i].kind):
			train = append(train, logistic.Example{Row: row, Label: 1})
		default:
			train = append(train, logistic.Example{Row: row, Label: -1})
		}
	}
	return logistic.Sparse(ctx, train, vital.WordColumns, wordCost)
}

func fitWords(ctx context.Context, examples []example) (vital.WordModel, error) {
	var rows []logistic.Row
	for _, e := range examples {
		rows = append(rows, e.excerpt.Row())
	}
	var questions []func(vital.Kind) bool
	for _, kind := range vital.Kinds {
		questions = append(questions, func(k vital.Kind) bool { return k == kind })
	}
	var weights [][]float64
	for _, positive := range append(questions, vital.Kind.Lasting) {
		w, err := fit(ctx, examples, rows, positive)
		if err != nil {
			return nil, err
		}
		weights = append(weights, w)
	}
	return vital.NewWordModel(weights), nil
}

// heldOutOdds returns each example's log odds of being vital, by a word model that has not seen its story.
func heldOutOdds(ctx context.Context, examples []example) ([]float64, error) {
	odds := make([]float64, len(examples))
	for fold := range uint32(folds) {
		rows := make([]logistic.Row, len(examples))
		for i, e := range examples {
			if crc32.ChecksumIEEE([]byte(e.streamID))%folds != fold {
				rows[i] = e.excerpt.Row()
			}
		}
		w, err := fit(ctx, examples, rows, vital.Kind.Lasting)
		if err != nil {
			return nil, err
		}
		for i, e := range examples {
			if rows[i] == nil {
				odds[i] = e.excerpt.Row().Dot(w)
			}
		}
	}
	return odds, nil
}
