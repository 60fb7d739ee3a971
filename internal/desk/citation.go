package desk

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/citestream/citestream/internal/desk/store"
)

// Citation returns a row as a wikitext reference with Wikipedia's {{cite news}}.
func Citation(row store.Row, accessed time.Time) string {
	var text strings.Builder
	add := func(name, value string) {
		if value != "" {
			fmt.Fprintf(&text, " |%s=%s", name, value)
		}
	}
	authors := splitAuthors(row.Author)
	for i, author := range authors {
		if len(authors) == 1 {
			add("author", wikiText(author))
		} else {
			add(fmt.Sprint("author", i+1), wikiText(author))
		}
	}
	work := cmp.Or(row.Publisher, row.Domain())
	title := row.Title
	for _, dash := range []string{" - ", " – ", " | "} {
		title = strings.TrimSuffix(title, dash+work)
	}
	// An empty title stays, for the editor to see and fill in.
	fmt.Fprintf(&text, " |title=%s", wikiText(title))
	add("url", wikiURL(row.Link()))
	add("work", wikiText(work))
	if !row.Undated {
		add("date", row.Time.UTC().Format(time.DateOnly))
	}
	if language, _, _ := strings.Cut(strings.ToLower(strings.ReplaceAll(row.Language, "_", "-")), "-"); len(language) == 2 && language != "en" && language != "un" {
		add("language", wikiText(language))
	}
	if row.Link() != "" {
		add("access-date", accessed.UTC().Format(time.DateOnly))
	}
	return "<ref>{{cite news" + text.String() + "}}</ref>"
}

// splitAuthors gives the template one name to a parameter. "Doe, Jane" is one,
// and so is "Department of Health and Human Services".
func splitAuthors(text string) []string {
	text = byline.ReplaceAllString(text, "")
	if names := strings.Split(text, "; "); len(names) > 1 {
		return names
	}
	separator := commaOrAnd
	if institution.MatchString(text) {
		separator = comma
	}
	names := separator.Split(text, -1)
	if slices.ContainsFunc(names, func(name string) bool { return !strings.Contains(name, " ") }) {
		return []string{text}
	}
	return names
}

var (
	byline      = regexp.MustCompile(`^(?i)by\s+`)
	comma       = regexp.MustCompile(`, (?:and )?`)
	commaOrAnd  = regexp.MustCompile(`,? (?:and|AND|&) |, `)
	institution = regexp.MustCompile(` (?:of|for|on) `)
	// wikiMarkup is what would end a parameter or start markup: templates, links,
	// tags, character references, italics, signatures, magic words and bare URLs.
	wikiMarkup = regexp.MustCompile(`[|{}\[\]<>]|&(#?\w+;)|''+|~~+|__+|://`)
	urlMarkup  = regexp.MustCompile(`[|{}\[\]<>"\s\p{Z}\p{C}]|''+|~~+`)
)

func wikiText(text string) string {
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
	return wikiMarkup.ReplaceAllStringFunc(text, func(markup string) string {
		if markup[0] == '&' || markup[0] == ':' {
			return fmt.Sprintf("&#%d;%s", markup[0], markup[1:])
		}
		return strings.Repeat(fmt.Sprintf("&#%d;", markup[0]), len(markup))
	})
}

func wikiURL(address string) string {
	return urlMarkup.ReplaceAllStringFunc(address, func(markup string) string {
		var encoded []byte
		for _, b := range []byte(markup) {
			encoded = fmt.Appendf(encoded, "%%%02X", b)
		}
		return string(encoded)
	})
}
