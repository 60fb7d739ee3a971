package input

import "fmt"

// Problem is a record that could not be used.
type Problem struct {
	File string
	// Line counts from 1: lines in a text file, records in any other. It is 0
	// where the file as a whole is meant.
	Line int
	// Reason is a few fixed words under which the record is counted.
	Reason string
	// Err gives the details and what to do.
	Err error
}

func (p *Problem) Error() string {
	if p.Line == 0 {
		return fmt.Sprintf("%s: %s: %v", Name(p.File), p.Reason, p.Err)
	}
	return fmt.Sprintf("%s:%d: %s: %v", Name(p.File), p.Line, p.Reason, p.Err)
}

func (p *Problem) Unwrap() error { return p.Err }

// Handler is called for each record that a reader cannot use, in the input's order.
// The reader skips the record if the handler returns nil, and otherwise stops
// with its error. A nil Handler stops at the first.
type Handler func(*Problem) error

// Report passes a problem to the handler.
func (h Handler) Report(file string, line int, reason string, err error) error {
	problem := &Problem{File: file, Line: line, Reason: reason, Err: err}
	if h == nil {
		return problem
	}
	return h(problem)
}
