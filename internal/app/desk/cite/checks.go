package cite

// This file has the checks of Module:Citation/CS1 that a citation must pass.

import (
	"regexp"
	"strings"
	"time"
)

// The module reports these as placeholders that a tool left in place of an author or a title.
var (
	genericName = regexp.MustCompile(`(?i)about us|allmusic|business|cnn|collaborator|contributor|contact us|correspondent|directory|` +
		`facebook|google|home page|instagram|interviewer|linkedin|news[ -]?room|pinterest|policy|privacy|reuters|translator|tumblr|` +
		`twitter|site name|statement|submitted|super.?user|verfasser|\b(?:advisor|author|edited|editors?|email|user)\b|` +
		`^(?:bureau|company|desk|group|inc\.?|limited|news)$|(?-i:[,. (]eds?\.?\)?$)`)
	genericTitle = regexp.MustCompile(`(?i)are you a robot|hugedomains|page not found|subscribe to read|website is for sale|error[ -]404|` +
		`log into facebook|login • instagram|redirecting\.\.\.|usurped title|webcite query result|wayback machine$|` +
		`^[(\[{<]?(?:no title|unknown|archived? copy)[>}\])]?$|^404(?:\W*not found)?$`)
)

// isAsWritten reports whether a value has the double brackets with which an editor tells the module to accept it.
func isAsWritten(value string) bool {
	return strings.HasPrefix(value, "((") && strings.HasSuffix(value, "))")
}

// acceptedTitle marks a real title that the module would take for that of an error page.
func acceptedTitle(title string) string {
	if strings.HasPrefix(title, "404") {
		return "((" + title + "))"
	}
	return title
}

// dateLayouts are the date formats that the module accepts.
var dateLayouts = []string{time.DateOnly, "2 January 2006", "January 2, 2006", "2 Jan 2006", "Jan 2, 2006", "January 2006", "2006"}

// parseDate returns a date, and its spelling as the module wants it: with a capital, and without a zero before the day.
func parseDate(text string) (day time.Time, spelling string, ok bool) {
	for _, layout := range dateLayouts {
		if day, err := time.Parse(layout, text); err == nil {
			return day, day.Format(layout), true
		}
	}
	return time.Time{}, text, false
}

// isFuture reports whether a day has begun nowhere on earth.
func isFuture(day time.Time) bool {
	const furthestEast = 14 * time.Hour
	return day.After(time.Now().Add(furthestEast))
}
