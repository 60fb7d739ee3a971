package dates

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

const hoursPerHalfDay = 12

var (
	// A weekday adds nothing to a date, and is often misspelled.
	weekday         = regexp.MustCompile(`^(?i)(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?(?:, ?| )`)
	ordinal         = regexp.MustCompile(`(?i)\b(?:the )?(\d\d?)(?:st|nd|rd|th)\b(?: of\b)?`)
	dayFirst        = regexp.MustCompile(`^(\d\d?)\.? (\pL{3,})\.?,? `)
	september       = regexp.MustCompile(`(?i)\bsept\b\.?`)
	midday          = regexp.MustCompile(`(?i)\b(?:12(?::00)? ?)?(?:noon|midday)\b`)
	twelveHourClock = regexp.MustCompile(`(?i)(^|[ T,])(\d\d?)(?:[:.](\d\d)(?:[:.](\d\d)(?:[.,]\d+)?)?)? ?([ap])\.?m\b\.?`)
	clockFirst      = regexp.MustCompile(`^(\d\d?:\d\d(?::\d\d)?(?: [A-Z]{1,3}T| UTC)?),? (?:on )?(.*\d{4})(.*)$`)
	// beforeClock is what people put between a date and its time of day.
	beforeClock = regexp.MustCompile(`(?i)(?:,? (?:[-–|@]|at)|,) (\d\d?:)`)

	letters   = regexp.MustCompile(`\pL+`)
	monthName = regexp.MustCompile(`^(?i)(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)`)
)

// plainDate rewrites a date as prose has it, such as "Tuesday the 5th of March 2024 at 3.30pm",
// to "5 March 2024 15:30:00". The date library refuses some such forms, and drops a part of others.
func plainDate(text string) string {
	text = midday.ReplaceAllString(text, "12:00")
	text = twelveHourClock.ReplaceAllStringFunc(text, to24Hours)
	text = ordinal.ReplaceAllString(text, "$1")
	if parts := clockFirst.FindStringSubmatch(text); parts != nil {
		text = parts[2] + " " + parts[1] + parts[3]
	}
	text = weekday.ReplaceAllString(text, "")
	text = september.ReplaceAllString(text, "Sep")
	text = dayFirst.ReplaceAllString(text, "$1 $2 ")
	return beforeClock.ReplaceAllString(text, " $1")
}

// to24Hours rewrites a match of twelveHourClock. It leaves one that contradicts itself, such as "15:30 am".
func to24Hours(clock string) string {
	parts := twelveHourClock.FindStringSubmatch(clock)
	hour, _ := strconv.Atoi(parts[2]) // the pattern has checked it
	afternoon := strings.EqualFold(parts[5], "p")
	switch {
	case afternoon && hour < hoursPerHalfDay:
		hour += hoursPerHalfDay
	case !afternoon && hour == hoursPerHalfDay:
		hour = 0
	case !afternoon && hour > hoursPerHalfDay:
		return clock
	}
	return fmt.Sprintf("%s%02d:%s:%s", parts[1], hour, cmp.Or(parts[3], "00"), cmp.Or(parts[4], "00"))
}

// hasStrayWord reports whether a date without its zone has a word that is not a month's name.
// The date library would ignore it, though it may be a zone or a time of day.
func hasStrayWord(text string) bool {
	for _, word := range letters.FindAllString(text, -1) {
		if !monthName.MatchString(word) && !strings.EqualFold(word, "T") {
			return true
		}
	}
	return false
}
