package standing

import (
	_ "embed" // for the shipped list
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/citestream/citestream/internal/wiki"
)

// List is Wikipedia's list of perennial sources, as it was at a date.
type List struct {
	// Date is a month or a day, as in 2026-04 or 2026-04-30.
	Date    string  `json:"date"`
	Credit  string  `json:"credit"`
	Entries []Entry `json:"entries"`
}

//go:embed perennial.json
var shipped []byte

// ShippedList returns the list that is built in.
var ShippedList = sync.OnceValue(func() (list List) {
	if err := json.Unmarshal(shipped, &list); err != nil {
		panic(err) // a test reads the file
	}
	return list
})

// Shipped returns the ratings that are built in.
var Shipped = sync.OnceValue(func() *Ratings { return New(ShippedList().Entries, nil) })

const credit = "The editors of Wikipedia:Reliable sources/Perennial sources, CC BY-SA 4.0"

var byStatus = map[string]Standing{"gr": Reliable, "nc": Mixed, "m": Mixed, "gu": Unreliable, "d": Deprecated}

// Read makes a list from the rows of Wikipedia's table. It leaves out the rows that it does not understand.
func Read(rows []wiki.SourceRow, date string) List {
	list := List{Date: date, Credit: credit}
	for _, row := range rows {
		entry := Entry{Name: row.Name, Anchor: row.Anchor, Standing: byStatus[strings.ToLower(row.Status)], Scope: row.Scope}
		if inner, found := strings.CutPrefix(row.Scope, "("); found && !strings.Contains(inner, "(") {
			entry.Scope = strings.TrimSuffix(inner, ")")
		}
		if row.Blacklisted {
			entry.Standing = Blacklisted
		}
		entry.From, entry.Until = period(row.Scope)
		for _, use := range row.Uses {
			if place, ok := placeOf(use); ok && !slices.Contains(entry.Places, place) {
				entry.Places = append(entry.Places, place)
			}
		}
		if entry.Standing != Unrated && len(entry.Places) > 0 {
			list.Entries = append(list.Entries, entry)
		}
	}
	return list
}

var placeShape = regexp.MustCompile(`^[\pL\pM\pN-]+(?:\.[\pL\pM\pN-]+)+(?:/\S*)?$`)

// placeOf returns the domain and path of an address, and reports whether it is one.
func placeOf(address string) (string, bool) {
	host, path := split(address)
	return host + path, placeShape.MatchString(host + path)
}

const datePattern = `((?:\d{1,2} )?(?:[A-Z][a-z]+ )?\d{4})`

var (
	generalScope = regexp.MustCompile(`excluding|general|non-sponsored`)
	endingPeriod = regexp.MustCompile(`\b(?:pre ?[-–]|before) ?` + datePattern)
	openPeriod   = regexp.MustCompile(`\b(?:post ?[-–]|since) ?` + datePattern)
	wholePeriod  = regexp.MustCompile(datePattern + ` ?[-–] ?(?:present|` + datePattern + `)`)
)

// period reads a scope such as "pre-2013", "2012–2018" or "November 2022 – present".
func period(scope string) (from, until time.Time) {
	if match := wholePeriod.FindStringSubmatch(scope); match != nil {
		from, _ = span(match[1])
		_, until = span(match[2])
	} else if match := endingPeriod.FindStringSubmatch(scope); match != nil {
		until, _ = span(match[1])
	} else if match := openPeriod.FindStringSubmatch(scope); match != nil {
		from, _ = span(match[1])
	}
	return from, until
}

// span returns the start and the end of a day, a month or a year. They are zero for any other text.
func span(date string) (start, end time.Time) {
	if day, err := time.Parse("2 January 2006", date); err == nil {
		return day, day.AddDate(0, 0, 1)
	}
	if month, err := time.Parse("January 2006", date); err == nil {
		return month, month.AddDate(0, 1, 0)
	}
	if year, err := time.Parse("2006", date); err == nil {
		return year, year.AddDate(1, 0, 0)
	}
	return start, end
}
