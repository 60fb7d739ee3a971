// Package retryafter reads HTTP's Retry-After header.
package retryafter

import (
	"errors"
	"net/http"
	"strconv"
	"time"
)

// Parse returns the wait that a header's value asks for, in seconds or until a date, and whether it could be read.
// A date in the past asks for no wait.
func Parse(value string) (time.Duration, bool) {
	// A number that is out of range gives the largest one.
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second, true
	}
	if date, err := http.ParseTime(value); err == nil {
		return max(time.Until(date), 0), true
	}
	return 0, false
}
