package watch

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/store"
)

const (
	maxAliases    = 200
	maxAliasBytes = 255
)

// ErrListChanged is the error for a form that was filled in from an older list.
var ErrListChanged = errors.New("the list has changed since this page was opened")

// ListVersion identifies a list of aliases or excluded words.
func ListVersion(list []string) string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(list, "\n"))))
}

// SetAliases replaces an entity's aliases with the typed ones, and searches the stored documents again.
// If version is not empty, it must be the ListVersion of the current list.
func (w *Watcher) SetAliases(ctx context.Context, id, typed, version string) error {
	return w.changeEntities(ctx, func(roster *desk.Roster, records map[string]store.Entity) error {
		record, err := roster.Watched(id)
		if err != nil {
			return err
		}
		current := record.Profile()
		if version != "" && version != ListVersion(current.Aliases) {
			return ErrListChanged
		}
		aliases := splitAliases(typed, current.Aliases)
		if len(aliases) > maxAliases || slices.ContainsFunc(aliases, func(alias string) bool { return len(alias) > maxAliasBytes }) {
			return desk.Refusef("an entity can have up to %d aliases of up to %d bytes, one a line", maxAliases, maxAliasBytes)
		}
		wanted := entities.Merge([]entities.Entity{{ID: id, Name: current.Name, Aliases: aliases}})[0].Aliases
		record.AddedAliases, record.DroppedAliases = nil, nil
		given := record.Profile().Aliases
		record.AddedAliases, record.DroppedAliases = without(wanted, given), without(given, wanted)
		records[record.Given.ID] = record
		return nil
	})
}

var (
	// aliasPart matches one alias: a name in quotation marks, or the text up to the next comma that is not inside a number.
	aliasPart = regexp.MustCompile(`\s*(?:["“]([^"”]+)["”]\s*(?:[,;]|$)|((?:\d,\d|[^,;，、])+))`)
	// nameEnding matches a suffix such as "Jr." or "Inc.", which belongs to the name before the comma.
	nameEnding = regexp.MustCompile(`^(?i)(?:jr|sr|ii|iii|inc|ltd|llc|llp|plc|co|corp|s\.a|n\.a|l\.p|d\.c)\.?$`)
)

// splitAliases reads one alias a line, or several between commas. A line that is an alias already stays whole.
func splitAliases(typed string, current []string) (aliases []string) {
	for line := range strings.Lines(typed) {
		line = strings.TrimSpace(line)
		if slices.Contains(current, line) {
			aliases = append(aliases, line)
			continue
		}
		first := len(aliases)
		for _, match := range aliasPart.FindAllStringSubmatch(line, -1) {
			part := strings.TrimSpace(match[1] + match[2])
			switch {
			case part == "":
			case len(aliases) > first && nameEnding.MatchString(part):
				aliases[len(aliases)-1] += ", " + part
			default:
				aliases = append(aliases, part)
			}
		}
	}
	return aliases
}

func without(list, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(s string) bool { return slices.Contains(unwanted, s) })
}

// SetExclude replaces the words and phrases that rule out a story for an entity, and searches the stored documents again.
// The version is as for SetAliases.
func (w *Watcher) SetExclude(ctx context.Context, id, typed, version string) error {
	return w.changeEntities(ctx, func(roster *desk.Roster, records map[string]store.Entity) error {
		record, err := roster.Watched(id)
		if err != nil {
			return err
		}
		wanted := record.Profile()
		if version != "" && version != ListVersion(wanted.Exclude) {
			return ErrListChanged
		}
		wanted.Exclude = splitAliases(typed, wanted.Exclude)
		if err := wanted.CheckExclude(); err != nil {
			return desk.Refuse(err)
		}
		record.AddedExclude, record.DroppedExclude = without(wanted.Exclude, record.Given.Exclude), without(record.Given.Exclude, wanted.Exclude)
		records[record.Given.ID] = record
		return nil
	})
}
