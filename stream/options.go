package stream

import "github.com/citestream/citestream/internal/input"

// Problem is a record that could not be used, with its file and line.
type Problem = input.Problem

// Handler hears of each Problem. The record is skipped if it returns nil.
type Handler = input.Handler

// Options say how to read documents. The zero value stops at the first bad record.
type Options struct {
	// OnProblem hears of each bad record. If it is nil, the first is an error.
	OnProblem Handler
}

// settings are Options that have been checked.
type settings struct {
	onProblem Handler
	keys      map[string]key
}

func (o Options) settings() (*settings, error) {
	return &settings{onProblem: o.OnProblem, keys: usualKeys}, nil
}
