package cite

// This file makes a reference follow the article that it goes into.

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/citestream/citestream/internal/text/urlkey"
	"github.com/citestream/citestream/internal/wiki"
)

const (
	dayFirst   = "2 January 2006"
	monthFirst = "January 2, 2006"
)

// dayLayouts are the formats of a whole date.
var dayLayouts = []string{time.DateOnly, dayFirst, monthFirst}

// dateStyle holds the layouts of a citation's two dates. An empty one leaves its date as it is.
type dateStyle struct{ published, accessed string }

// respelled writes a whole date in a layout, and leaves any other text alone.
func respelled(date, layout string) string {
	const yearAndMonth = 2
	if day, _, ok := parseDate(date); ok && layout != "" && (strings.Contains(date, "-") || len(strings.Fields(date)) > yearAndMonth) {
		return day.Format(layout)
	}
	return date
}

// dateStyleOf follows the article's own tag, or else most of its references. An article may keep its access dates in digits.
func dateStyleOf(order string, footnotes []wiki.Footnote) dateStyle {
	commonest := func(names ...string) (best string) {
		counts := map[string]int{}
		for _, footnote := range footnotes {
			for _, layout := range dayLayouts {
				isDate := func(name string) bool {
					_, err := time.Parse(layout, footnote.Fields[name])
					return err == nil
				}
				if slices.ContainsFunc(names, isDate) {
					if counts[layout]++; counts[layout] > counts[best] {
						best = layout
					}
				}
			}
		}
		return best
	}
	accessed := commonest("access-date", "accessdate")
	published := cmp.Or(map[string]string{"dmy": dayFirst, "mdy": monthFirst}[order], commonest("date"), accessed)
	if accessed != time.DateOnly {
		accessed = published
	}
	return dateStyle{published, accessed}
}

// namedShare is the least share of named footnotes in an article that uses names. Most articles name only those that they repeat.
const namedShare = 0.1

// FootnoteIn returns the footnote that cites the source in an article, in the language of its wiki. If the article has one for the
// source's address, or for one of its other addresses, that is used again, and the draft may get a name for it.
func (f Fields) FootnoteIn(draft *wiki.Draft, code string, accessed time.Time, otherAddresses []string) string {
	keys := map[string]bool{}
	for _, address := range append([]string{f.URL}, otherAddresses...) {
		keys[urlkey.Of(address)] = address != ""
	}
	footnotes, named := draft.Footnotes(), 0
	for _, footnote := range footnotes {
		if !footnote.Grouped && slices.ContainsFunc(footnote.Addresses, func(address string) bool { return keys[urlkey.Of(address)] }) {
			if footnote.Name == "" {
				footnote.Name = f.newName(draft.Wikitext)
				draft.NameFootnote(footnote, footnote.Name)
			}
			return `<ref name="` + strings.ReplaceAll(footnote.Name, `"`, "&quot;") + `" />`
		}
		if footnote.Name != "" {
			named++
		}
	}
	f.Access = cmp.Or(f.Access, accessIn(footnotes, Site(f.URL)))
	reference := f.referenceOn(code, accessed, dateStyleOf(draft.DateOrder(), footnotes))
	if named > 0 && float64(named) >= namedShare*float64(len(footnotes)) {
		return `<ref name="` + f.newName(draft.Wikitext) + `">` + strings.TrimPrefix(reference, "<ref>")
	}
	return reference
}

// accessIn returns the url-access that at least half of an article's references to a site have, if there is one.
func accessIn(footnotes []wiki.Footnote, site string) string {
	counts, all := map[string]int{}, 0
	for _, footnote := range footnotes {
		if site != "" && Site(footnote.Fields["url"]) == site {
			counts[footnote.Fields["url-access"]]++
			all++
		}
	}
	if at := slices.IndexFunc(Accesses, func(access string) bool { return all > 0 && 2*counts[access] >= all }); at >= 0 {
		return Accesses[at]
	}
	return ""
}

var nameWord = regexp.MustCompile(`[\pL\pN]+`)

// newName returns a name for the source's footnote that the wikitext does not have, such as "Reuters-2024".
func (f Fields) newName(wikitext string) string {
	const maxWords = 4
	work := strings.TrimPrefix(cmp.Or(f.Work, f.Agency, Site(f.URL)), "The ")
	if strings.HasSuffix(work, Site(f.URL)) && f.URL != "" {
		work, _, _ = strings.Cut(Site(f.URL), ".")
	}
	words := nameWord.FindAllString(work, maxWords)
	name := cmp.Or(strings.Join(words, ""), "News")
	if day, _, ok := parseDate(f.Date); ok {
		name += day.Format("-2006")
	} else {
		name += "-ref" // a name may not be a number
	}
	free := name
	for n := 2; strings.Contains(wikitext, free); n++ {
		free = fmt.Sprint(name, "-", n)
	}
	return free
}

// AgencyOf returns the usual name of the news agency that a report is from, also on the agency's own site, or "".
func AgencyOf(s Source) string {
	f := New(s)
	first, _, _ := strings.Cut(f.Agency, ", ")
	label, _, _ := strings.Cut(Site("http://"+s.Domain), ".")
	return cmp.Or(first, agencyName(f.Work), agencyName(label))
}
