package cli

import (
	"github.com/citestream/citestream/internal/input"
	"github.com/citestream/citestream/stream"
)

// DocumentFlags say how to read documents. A command embeds them beside its paths.
type DocumentFlags struct{}

// Options returns what the flags say; onProblem is Problems.Handler.
func (f *DocumentFlags) Options(onProblem input.Handler) (stream.Options, error) {
	return stream.Options{OnProblem: onProblem}, nil
}
