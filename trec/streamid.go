package trec

import (
	"strconv"
	"strings"
	"time"
)

// dateHour is the layout of the corpus's hour folders.
const dateHour = "2006-01-02-15"

// StreamTime returns the time in a stream id, which is "<epoch seconds>-<32 hex
// digits>". It reports false for any other text.
func StreamTime(id string) (time.Time, bool) {
	dash := len(id) - 33
	if dash < 1 || id[dash] != '-' {
		return time.Time{}, false
	}
	for _, c := range []byte(id[dash+1:]) {
		if !hexDigit[c] {
			return time.Time{}, false
		}
	}
	// 40 bits reach the year 19,000; far larger values would overflow time.Time.
	seconds, err := strconv.ParseInt(id[:dash], 10, 40)
	if err != nil {
		return time.Time{}, false
	}
	return time.Unix(seconds, 0).UTC(), true
}

var hexDigit = func() (set [256]bool) {
	for _, c := range "0123456789abcdefABCDEF" {
		set[c] = true
	}
	return set
}()

// cleanStreamID returns a stream id in lower case, and anything else as it is.
func cleanStreamID(id string) (string, bool) {
	if _, ok := StreamTime(id); !ok {
		return id, false
	}
	return strings.ToLower(id), true
}
