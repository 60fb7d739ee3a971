package dates

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // so that a zone's name means the same on a machine without the database
)

// zoneHours has the UTC offsets of the zones of RFC 1123, and of other abbreviations with one usual meaning. The table
// is needed because package time would take them all for UTC.
var zoneHours = map[string]int{
	"Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
	"AKST": -9, "AKDT": -8, "HST": -10, "BRT": -3, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2,
	"EET": 2, "EEST": 3, "MSK": 3, "WAT": 1, "SAST": 2, "EAT": 3, "PKT": 5, "WIB": 7, "HKT": 8, "SGT": 8, "AWST": 8, "JST": 9, "KST": 9,
	"AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
}

// zonePlaces has the American names that follow daylight saving time.
var zonePlaces = map[string]string{"ET": "America/New_York", "CT": "America/Chicago", "MT": "America/Denver", "PT": "America/Los_Angeles"}

// zoneAfterClock matches a time of day and the zone after it: an offset, a name,
// or both, perhaps with a comment. A year may follow, as the date command has it.
var zoneAfterClock = regexp.MustCompile(`^(?P<clock>.*?\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?(?i:[ap]\.?m\b\.?))?) ?` +
	`(?:(?:(?i:GMT|UTC?) ?)?(?P<sign>[-+−])(?P<hours>\d\d??):?(?P<minutes>[0-5]\d)?)? ?` +
	`[\[(]?(?P<name>[A-Za-z]+(?:/[\w+-]+){0,2})?[\])]?(?: \([\pL ]+\))?(?P<year> \d{4})?$`)

// zoneAfterDay matches a date that has a zone's abbreviation but no time of day.
var zoneAfterDay = regexp.MustCompile(`^([^:]*[ -]\d\d(?:\d\d)?) ?(Z|UTC|[A-Z]{1,3}T)$`)

// zoneInWords matches an American zone's name at the end, such as "Pacific Standard Time" or "(Eastern)".
var zoneInWords = regexp.MustCompile(`(?i)(:\d\d) \(?(eastern|central|mountain|pacific)(?: (standard|daylight))?(?: time)?\)?$`)

const maxOffsetHours = 14

// abbreviateZone gives a zone the form and the place in which cutZone looks for it.
func abbreviateZone(text string) string {
	if parts := zoneInWords.FindStringSubmatch(text); parts != nil {
		place, season := parts[2], parts[3]
		name := strings.ToUpper(place[:1]+season[:min(len(season), 1)]) + "T"
		return strings.TrimSuffix(text, parts[0]) + parts[1] + " " + name
	}
	return zoneAfterDay.ReplaceAllString(text, "$1 00:00 $2")
}

// cutZone returns a time without its zone, and that zone. The date library takes
// the zones that it does not know for UTC. A time without a zone is in UTC.
func cutZone(text, given string) (string, *time.Location, error) {
	match := zoneAfterClock.FindStringSubmatch(text)
	if match == nil {
		return text, time.UTC, nil
	}
	part := func(name string) string { return match[zoneAfterClock.SubexpIndex(name)] }
	rest, name := part("clock")+part("year"), strings.ToUpper(part("name"))
	hours, _ := strconv.Atoi(part("hours")) // a missing number is 0
	minutes, _ := strconv.Atoi(part("minutes"))
	namedHours, isKnown := zoneHours[name]
	switch {
	case hours > maxOffsetHours:
	case part("sign") == "+":
		return rest, fixedZone(hours, minutes), nil
	case part("sign") != "":
		return rest, fixedZone(-hours, -minutes), nil
	case name == "" && strings.HasSuffix(text, ")"):
		// Words in brackets, with no offset before them, are a zone that is not known.
	case name == "" || isKnown:
		return rest, fixedZone(namedHours, 0), nil
	case zonePlaces[name] != "":
		zone, err := time.LoadLocation(zonePlaces[name])
		return rest, zone, err
	case strings.Contains(name, "/"):
		if zone, err := time.LoadLocation(part("name")); err == nil {
			return rest, zone, nil
		}
	}
	return "", nil, unknownZone(given)
}

func unknownZone(given string) error {
	return fmt.Errorf("the zone of %q is not known, or has several meanings; write an offset such as +05:30", given)
}

func fixedZone(hours, minutes int) *time.Location {
	offset := time.Duration(hours)*time.Hour + time.Duration(minutes)*time.Minute
	if offset == 0 {
		return time.UTC
	}
	return time.FixedZone("", int(offset.Seconds()))
}
