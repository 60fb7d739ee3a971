package cite

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/citestream/citestream/internal/text/language"
)

// ReferenceOn returns the wikitext of a footnote for the Wikipedia in a language. It uses that
// Wikipedia's own template if one is known. An empty code means English. The order is that of wiki.Article.DateOrder.
func (f Fields) ReferenceOn(code, order string, accessed time.Time) string {
	return f.referenceOn(code, accessed, dateStyleOf(order, nil))
}

func (f Fields) referenceOn(code string, accessed time.Time, style dateStyle) string {
	l := language.Of(code)
	if l == nil {
		return f.reference(accessed, style)
	}
	if f.Language == "" && f.English {
		f.Language = language.English
	}
	local := l.Citation
	if local.Template == "" || f.URL == "" { // the local templates are for web pages, and require an address
		return f.reference(accessed, style)
	}
	var text strings.Builder
	add := func(name, value string) {
		if name != "" && value != "" {
			fmt.Fprintf(&text, " |%s=%s", name, value)
		}
	}
	if local.NumberedAuthors && len(f.Authors) > 1 {
		for i, author := range f.Authors {
			add(fmt.Sprint(local.Author, i+1), WikiText(author))
		}
	} else {
		// Commas divide the authors here, so each is written with the given name first.
		authors := make([]string, len(f.Authors))
		for i, author := range f.Authors {
			authors[i] = author
			if last, first, found := strings.Cut(author, ", "); found && !nameSuffix.MatchString(first) {
				authors[i] = first + " " + last
			}
		}
		add(local.Author, WikiText(strings.Join(authors, ", ")))
	}
	fmt.Fprintf(&text, " |%s=%s", local.Title, WikiText(f.Title))
	add("url", WikiURL(f.URL))
	add(local.Work, WikiText(cmp.Or(f.Work, f.Agency)))
	add(local.Agency, WikiText(f.Agency))
	add(local.Date, WikiText(localDate(l, f.Date)))
	if f.Language != code {
		add(local.Language, WikiText(f.Language))
	}
	add(local.Accessed, localDate(l, f.accessDay(accessed)))
	return "<ref>{{" + local.Template + text.String() + "}}" + local.End + "</ref>"
}

// localDate writes one of the dateLayouts as the language's template wants it, and leaves any other text alone.
func localDate(l *language.Language, date string) string {
	for _, layout := range dateLayouts {
		day, err := time.Parse(layout, date)
		switch {
		case err != nil || layout == "2006":
		case layout == "January 2006" && l.Citation.DateFormat == "":
			return day.Format("2006-01")
		case layout == "January 2006":
			_, withoutDay, _ := strings.Cut(l.Citation.DateFormat, "%s")
			return strings.Fields(l.Months)[day.Month()-1] + fmt.Sprintf(withoutDay, day.Year())
		case l.Citation.DateFormat == "":
			return day.Format(time.DateOnly)
		default:
			return fmt.Sprintf(l.Citation.DateFormat, day.Day(), strings.Fields(l.Months)[day.Month()-1], day.Year())
		}
	}
	return date
}
