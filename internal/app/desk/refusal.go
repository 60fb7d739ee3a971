package desk

import (
	"fmt"
)

// Refusal is an error that is the editor's mistake, and not a failure of the desk.
type Refusal struct{ error }

// Unwrap returns the cause.
func (r Refusal) Unwrap() error { return r.error }

// Refuse marks an error as a Refusal.
func Refuse(err error) error { return Refusal{err} }

// Refusef makes a Refusal.
func Refusef(format string, args ...any) error { return Refusal{fmt.Errorf(format, args...)} }
