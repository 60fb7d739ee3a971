package input

import "fmt"

// OptionError is an error that another value of an option would avoid. Its text
// gives the cause, and a program adds how its own users set that option.
type OptionError struct {
	// Option is the field that sets it, with its package, as in "stream.Options.Encoding".
	Option string
	// Value is a value that is likely to help, or empty.
	Value string
	Err   error
}

func (e *OptionError) Error() string { return e.Err.Error() }
func (e *OptionError) Unwrap() error { return e.Err }

// OptionErrorf makes an OptionError.
func OptionErrorf(option, value, format string, args ...any) error {
	return &OptionError{Option: option, Value: value, Err: fmt.Errorf(format, args...)}
}
