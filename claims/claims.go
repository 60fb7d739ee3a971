// Package claims compares sentences with an entity's article. It answers three
// questions about a sentence: whether the article already says it, which
// section it would go in, and which sentences of which documents support it.
//
// Sentences are compared by their stemmed words, weighted by rarity, and by
// their names, numbers, dates and negations. That needs no download. An Encoder
// adds the similarity of meaning. Small linear models combine these; Fit makes them.
package claims

import (
	"context"
	"math"
	"sync"

	"gonum.org/v1/gonum/blas/blas32"
)

// Encoder turns each text into an embedding of unit length. The package encoder has an implementation.
type Encoder interface {
	Encode(ctx context.Context, texts []string) ([][]float32, error)
}

// Checker analyses articles. The zero value uses no encoder and the built-in weights. It is safe for concurrent use,
// and its fields must not change after its first use.
type Checker struct {
	Encoder Encoder
	// Weights replace the built-in ones. They must have been fitted with an encoder if there is one.
	Weights *Weights

	mu sync.Mutex
	// unrelated is the encoder's cosine for sentences that have nothing in common.
	unrelated  float64
	calibrated bool
}

func (c *Checker) weights() *Weights {
	switch {
	case c.Weights != nil:
		return c.Weights
	case c.Encoder != nil:
		return &builtin().WithEncoder
	}
	return &builtin().Plain
}

// unrelatedSentences have no subject in common. Their mean cosine calibrates an encoder, since encoders differ most in
// how alike they find such sentences.
var unrelatedSentences = []string{
	"The river floods the valley in spring.", "She was elected to parliament in 1987.", "Profits fell by a third last quarter.",
	"The striker scored twice after the break.", "His second album received mixed reviews.", "The enzyme breaks down starch.",
}

func (c *Checker) calibrate(ctx context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.calibrated {
		return nil
	}
	vectors, err := c.Encoder.Encode(ctx, unrelatedSentences)
	if err != nil {
		return err
	}
	sum, pairs := 0.0, 0.0
	for i, a := range vectors {
		for _, b := range vectors[:i] {
			sum, pairs = sum+dot(a, b), pairs+1
		}
	}
	c.unrelated, c.calibrated = sum/pairs, true
	return nil
}

// encode gives the statements their vectors, if there is an encoder.
func (c *Checker) encode(ctx context.Context, statements ...*statement) error {
	if c.Encoder == nil {
		return ctx.Err()
	}
	if err := c.calibrate(ctx); err != nil {
		return err
	}
	texts := make([]string, len(statements))
	for i, s := range statements {
		texts[i] = s.text
	}
	vectors, err := c.Encoder.Encode(ctx, texts)
	for i, vector := range vectors {
		statements[i].vector = vector
	}
	return err
}

// similarity is the cosine of two embeddings, rescaled so that unrelated sentences get 0 and equal ones 1.
func (c *Checker) similarity(a, b []float32) float64 {
	if a == nil || b == nil {
		return 0
	}
	return ratio(dot(a, b)-c.unrelated, 1-c.unrelated)
}

func dot(a, b []float32) float64 { return float64(blas32.Implementation().Sdot(len(a), a, 1, b, 1)) }

func addScaled(sum []float32, factor float64, x []float32) {
	blas32.Implementation().Saxpy(len(x), float32(factor), x, 1, sum, 1)
}

// MaxScore is the top of the scale of Told and Confidence, which starts at 1.
const MaxScore = 1000

func toScore(probability float64) int { return max(1, int(math.Round(probability*MaxScore))) }

func ratio(part, whole float64) float64 {
	if whole <= 0 {
		return 0
	}
	return part / whole
}

func indicator(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
