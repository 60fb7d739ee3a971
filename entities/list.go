package entities

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/internal/wiki"
)

// FromTitle makes an entity without a profile from a title or a URL, as a line
// of a list does. The id is the text as given, with underscores for spaces.
func FromTitle(text string) (Entity, error) {
	text = strings.TrimSpace(text)
	ref, isPage := wiki.ParseRef(text)
	if !isPage && (len(text) > maxName || !webURL.MatchString(text) || strings.ContainsFunc(text, unicode.IsControl)) {
		return Entity{}, fmt.Errorf("%.60q is neither a URL nor a title, which has up to 255 bytes and none of # < > [ ] { } |", text)
	}
	if ref.Site != "" {
		text = shareSuffix.ReplaceAllString(text, "$1")
	} else if isPage {
		text = tidy(text)
	}
	return record{ID: idText(strings.Join(strings.Fields(text), "_")), Name: ref.Title}.entity()
}

var (
	webURL = regexp.MustCompile(`^(?i:https?)://[^\s/]+\S*$`)
	// A URL copied from a browser may end in a section or a tracking parameter.
	shareSuffix = regexp.MustCompile(`(/wiki/[^?#]+)[?#].*`)
	// Lists are often pasted from a wiki page or from notes.
	bullet   = regexp.MustCompile(`^[*•-]+\s+`)
	wikiLink = regexp.MustCompile(`^[*#\s]*\[\[([^\]|]+)(?:\|[^\]]*)?\]\]$`)
)

// readList reads a list of titles, without their numbers if it is numbered.
func (l *loader) readList(ctx context.Context, file *entityFile) error {
	head, _ := file.Peek(input.HeadBytes) // formatOf has reported any error
	lines := strings.FieldsFunc(string(head), func(r rune) bool { return r == '\n' || r == '\r' })
	withoutNumber := wiki.Unnumber(slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, "#") }))
	return l.readLines(ctx, file, func(line []byte) (Entity, error) { return parseTitle(withoutNumber(string(line))) })
}

// parseTitle reads a line of a list. One that starts with "#" is a comment.
func parseTitle(line string) (Entity, error) {
	text := bullet.ReplaceAllString(wikiLink.ReplaceAllString(line, "$1"), "")
	switch {
	case strings.HasPrefix(text, "#"), strings.HasPrefix(text, "```"), strings.Trim(text, `,;" `) == "":
		return Entity{}, errComment
	case !utf8.ValidString(text):
		return Entity{}, errEncoding
	}
	// A spreadsheet quotes a cell that has a comma, and ends a row in empty cells.
	text = strings.TrimRight(text, ",; \t")
	if len(text) > 2 && text[0] == '"' && text[len(text)-1] == '"' {
		text = strings.ReplaceAll(text[1:len(text)-1], `""`, `"`)
	}
	if strings.Contains(text, "\t") {
		return Entity{}, fmt.Errorf("%.60q has several cells; give the table a header", text)
	}
	entity, err := FromTitle(text)
	entity.Name = "" // a name that another file gives for this id then takes precedence
	return entity, err
}
