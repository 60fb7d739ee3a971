// Package dates reads times as people and programs write them. It refuses one that it would have to guess.
package dates

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/araddon/dateparse"
)

const (
	maxTimeBytes = 80
	// lastYear keeps the seconds of a stream id within 37 bits.
	lastYear = 5999
	// firstYear is that of the Unix epoch. A year of two digits is read as this year or a later one.
	firstYear = 1970
)

var (
	number      = regexp.MustCompile(`^(\d+)(?:[.,]\d+)?$`)
	numericDate = regexp.MustCompile(`^(\pL+,? )?(\d\d?)[./-] ?(\d\d?)[./-] ?(\d{4}|\d\d)(?:,? |T|$)(.*)`)

	// extraLayouts are tried first, because the dateparse library misreads or refuses them.
	extraLayouts = []string{
		"2006-01-02-15", "20060102T150405Z0700", "20060102T150405", time.RFC3339, "2006-01-02T15:04:05",
		"02-Jan-06 15:04:05", "2 Jan 06 15:04:05", "2 Jan 06 15:04", "2 January 2006 15:04:05", "2 January 2006 15:04",
		time.ANSIC[len("Mon "):], "2006 January 2", "2006.01.02 15:04:05", "2006.01.02 15:04", "2006年1月2日", "2006年1月2日 15:04",
		"2006年1月2日 15:04:05", "2Jan2006", "2Jan2006:15:04:05", "Jan. 2, 2006 15:04:05", "Jan. 2, 2006 15:04",
	}
)

// Order says what a date such as 03/04/2012 means. The zero value accepts such a date only if it has one meaning.
type Order string

// The orders of day, month and year.
const (
	DayFirst   Order = "dmy"
	MonthFirst Order = "mdy"
	YearFirst  Order = "ymd"
)

// These errors are wrapped by those of Parse that another Order would avoid.
var (
	ErrAmbiguous = errors.New("is ambiguous")
	ErrOrder     = errors.New("is not a date in the order")
)

// Parse returns a time in whole seconds, in the zone that the text names or else in UTC.
func Parse(text []byte, order Order) (time.Time, error) {
	var t time.Time
	if t.UnmarshalText(text) != nil {
		var err error
		t, err = parseOtherTime(string(text), order)
		if err != nil {
			return time.Time{}, err
		}
	}
	if t.Unix() < 0 || t.UTC().Year() > lastYear {
		return time.Time{}, fmt.Errorf("%.60q is not in the years 1970 to %d, which a stream id can hold", text, lastYear)
	}
	return t.Truncate(time.Second), nil
}

func notATime(text string) error {
	return fmt.Errorf("%.60q is not a whole date; write it as 2012-01-31T15:04:05Z, or in epoch seconds", text)
}

func parseOtherTime(given string, order Order) (t time.Time, err error) {
	if len(given) > maxTimeBytes {
		return t, notATime(given)
	}
	text := strings.Join(strings.Fields(given), " ")
	if parts := number.FindStringSubmatch(text); parts != nil {
		return parseNumber(parts[1], given)
	}
	text, zone, err := cutZone(abbreviateZone(plainDate(text)), given)
	if err != nil {
		return t, err
	}
	if parts := numericDate.FindStringSubmatch(text); parts != nil {
		date, err := orderDate(parts[2], parts[3], parts[4], order, given)
		if err != nil {
			return t, err
		}
		text = strings.TrimSpace(date + " " + parts[5])
	}
	for _, layout := range extraLayouts {
		t, err = time.ParseInLocation(layout, strings.ToUpper(text), zone)
		if err == nil {
			return t, nil
		}
	}
	if hasStrayWord(text) {
		return t, notATime(given)
	}
	layout, err := dateparse.ParseFormat(text)
	if err != nil || !isWholeDate(layout) {
		return t, notATime(given)
	}
	t, err = dateparse.ParseIn(text, zone)
	if err != nil {
		return t, notATime(given)
	}
	return t, nil
}

// isWholeDate reports whether a layout has a day, and an order that is not a guess.
func isWholeDate(layout string) bool {
	hasDay := strings.Contains(strings.Replace(layout, "2006", "", 1), "2")
	return hasDay && (strings.HasPrefix(layout, "2006") || strings.Contains(layout, "Jan"))
}

// parseNumber reads 20120131, 20120131150405, or time since the epoch in the
// unit that gives a year from 1973 to 2286.
func parseNumber(digits, given string) (time.Time, error) {
	const compact = "20060102150405"
	if n := len(digits); (n == 8 || n == 12 || n == 14) && (digits[:2] == "19" || digits[:2] == "20") {
		if t, err := time.Parse(compact[:n], digits); err == nil {
			return t, nil
		}
	}
	for fraction := 0; fraction <= 9; fraction += 3 {
		if n := len(digits) - fraction; n == 9 || n == 10 {
			seconds, err := strconv.ParseInt(digits[:n], 10, 64)
			return time.Unix(seconds, 0).UTC(), err
		}
	}
	return time.Time{}, notATime(given)
}

// orderDate rewrites the three numbers of a date such as 03/04/2012 as ISO 8601.
func orderDate(first, second, third string, order Order, given string) (string, error) {
	a, _ := strconv.Atoi(first) // the pattern has checked all three
	b, _ := strconv.Atoi(second)
	c, _ := strconv.Atoi(third)
	if len(third) == 4 {
		switch {
		case a > 12 || a == b:
			order = cmp.Or(order, DayFirst)
		case b > 12:
			order = cmp.Or(order, MonthFirst)
		}
	}
	var year, month, day int
	switch order {
	case DayFirst:
		year, month, day = c, b, a
	case MonthFirst:
		year, month, day = c, a, b
	case YearFirst:
		year, month, day = a, b, c
	default:
		return "", fmt.Errorf("%q %w", given, ErrAmbiguous)
	}
	if month > 12 || day > 31 {
		return "", fmt.Errorf("%q %w %s", given, ErrOrder, order)
	}
	switch {
	case year < firstYear%100:
		year += 2000
	case year < 100:
		year += 1900
	}
	return fmt.Sprintf("%04d-%02d-%02d", year, month, day), nil
}
