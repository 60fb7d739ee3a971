package standing

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// MaxOwn is how many ratings a project may add.
const MaxOwn = 5000

// ParseOwn reads a project's ratings. Each line has a domain, perhaps with a path, and a standing, in either order. They may
// be pasted from a spreadsheet. Blank lines, and those that start with #, are skipped.
func ParseOwn(text string) ([]Entry, error) {
	var entries []Entry
	lineOf := map[string]int{}
	for i, line := range strings.Split(strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n"), "\n") {
		fields := strings.FieldsFunc(norm.NFC.String(strings.ToLower(line)), func(r rune) bool {
			return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) || strings.ContainsRune(`,;"`, r)
		})
		if len(fields) == 0 || strings.HasPrefix(fields[0], "#") {
			continue
		}
		at := slices.IndexFunc(fields, func(field string) bool { return slices.Contains(All, Standing(field)) })
		if len(fields) != 2 || at < 0 {
			return nil, fmt.Errorf("line %d, %.80q: write a domain and one of reliable, mixed, unreliable, deprecated or blacklisted", i+1, line)
		}
		place, ok := placeOf(strings.TrimPrefix(fields[1-at], "*."))
		switch {
		case !ok:
			return nil, fmt.Errorf("line %d: %.80q is not a domain, such as example.org or example.org/blogs", i+1, fields[1-at])
		case lineOf[place] > 0:
			return nil, fmt.Errorf("line %d: %.80s is rated on line %d too", i+1, place, lineOf[place])
		case len(entries) == MaxOwn:
			return nil, fmt.Errorf("a project can have up to %d ratings of its own", MaxOwn)
		}
		lineOf[place] = i + 1
		entries = append(entries, Entry{Name: place, Standing: Standing(fields[at]), Places: []string{place}})
	}
	return entries, nil
}
