package cli

import (
	"fmt"
	"time"
)

// Time is a flag that takes a date, which means midnight UTC, or a time.
type Time struct{ time.Time }

// UnmarshalText reads the flag's value.
func (t *Time) UnmarshalText(text []byte) error {
	layouts := []string{
		time.DateOnly, time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04",
		time.DateTime, "2006-01-02 15:04", "2006-01-02-15",
	}
	for _, layout := range layouts {
		if parsed, err := time.Parse(layout, string(text)); err == nil {
			t.Time = parsed.UTC()
			return nil
		}
	}
	return fmt.Errorf("%q is not a time: write 2012-01-31 or 2012-01-31T15:04:05Z", text)
}
