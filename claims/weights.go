package claims

import (
	_ "embed"
	"encoding/json"
	"sync"

	"gonum.org/v1/gonum/floats"
)

// Weights are the linear models behind a Checker's answers. They suit only the
// version of this package that fitted them.
type Weights struct {
	// Told estimates whether a sentence of the article says the same as a given one. Section chooses
	// the section for a sentence.
	Told, Section linear
	// Sentence picks the sentence of a document that best supports a claim. Subject estimates whether the document is
	// on the claim's subject, and Support whether, if so, it supports the claim.
	Sentence, Subject, Support linear
	// News ranks a story's sentences.
	News linear
}

// linear is a linear model, with a weight for each feature. A missing weight counts as 0.
type linear []float64

func (l linear) score(features []float64) float64 {
	n := min(len(l), len(features))
	return floats.Dot(l[:n], features[:n])
}

func (l linear) scores(rows [][]float64) []float64 {
	scores := make([]float64, len(rows))
	for i, row := range rows {
		scores[i] = l.score(row)
	}
	return scores
}

// builtinJSON is written by "go run ./bench/claims -fit claims".
//
//go:embed weights.json
var builtinJSON []byte

var builtin = sync.OnceValue(func() *struct{ Plain, WithEncoder Weights } {
	weights := new(struct{ Plain, WithEncoder Weights })
	if err := json.Unmarshal(builtinJSON, weights); err != nil {
		panic("claims: the built-in weights are damaged: " + err.Error())
	}
	return weights
})
