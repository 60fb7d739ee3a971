package wiki

import (
	"regexp"
	"slices"
	"strings"

	"github.com/citestream/citestream/internal/text/language"
)

// The values of Article.Type.
const (
	person       = "PER"
	organisation = "ORG"
	facility     = "FAC"
	location     = "LOC"
)

// subject holds the infoboxes and categories of an article, which show what kind of thing it is about.
type subject struct {
	infoboxes      []template
	categories     []string
	disambiguation bool
}

var (
	infoboxName = regexp.MustCompile(`^(?:infobo(?:x|ks)|geobox|ficha de|personendaten)|infobox$`)
	// The API marks disambiguation pages itself; a dump has only the templates.
	disambiguationName = regexp.MustCompile(`^(?:(?:.* )?disambiguation|disambig|disamb|dab|hndis|geodis|numberdis|` +
		`begriffsklärung|homonymie|desambiguación|desambiguação|disambigua|неоднозначность)(?:[ -]cleanup)?$`)
)

func readSubject(nodes []node, local language.Wiki) subject {
	var s subject
	for _, n := range nodes {
		switch n.kind {
		case templateNode:
			name := templateName(n)
			if infoboxName.MatchString(name) {
				s.infoboxes = append(s.infoboxes, newTemplate(n))
			}
			s.disambiguation = s.disambiguation || disambiguationName.MatchString(name) && !strings.Contains(name, "italic") ||
				isListed(local.Disambiguation, name)
		case linkNode:
			if name, kind := target(n); kind == categoryLink {
				s.categories = append(s.categories, name)
			} else if namespace, name, found := strings.Cut(source(n.parts[0]), ":"); found && isListed(local.Category, namespace) {
				s.categories = append(s.categories, spaced(name))
			}
		case textNode:
			s.disambiguation = s.disambiguation || strings.Contains(n.text, "__DISAMBIG__")
		case refNode:
		}
	}
	return s
}

func anyWord(words string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:^| )(?:` + words + `)(?: |$)`)
}

var (
	personCategory = regexp.MustCompile(`(?i)^(?:living people|\d.* (?:births|deaths)|year of birth .*)$`)
	notOnePerson   = regexp.MustCompile(`(?i) (?:duos|trios|couples|groups)$|^married couples`)
	// typePatterns maps infobox names and categories to entity types. The first row that matches decides.
	typePatterns = []struct {
		entityType        string
		infobox, category *regexp.Regexp
	}{
		{
			"",
			anyWord("season|election|event|conflict|film|album|song|book|character|deity|language|award|case|animal"),
			anyWord("fictional|mythology"),
		},
		{
			organisation,
			anyWord("company|organi[sz]ation|university|college|school|party|agency|club|team|airline|bank|newspaper|legislature|" +
				"union|institute|military unit|national military|league|publisher|record label|law firm|orchestra|network|" +
				"(?:radio|television) (?:station|channel)|first nation|unternehmen|société|verksemd|empresa"),
			anyWord("companies|organi[sz]ations|musical groups|political parties|agencies|universities and colleges"),
		},
		{
			facility,
			anyWord("building|venue|stadium|airport|museum|station|bridge|hospital|park|church|hotel|dam|nrhp|theatre|library|" +
				"restaurant|shopping mall|prison|lighthouse|historic site|military (?:installation|structure)"),
			anyWord("buildings and structures (?:in|completed)|museums in|airports in|sports venues"),
		},
		{
			location,
			anyWord("country|settlement|city|town|place|state|province|territory|county|region|islands?|river|lake|mountain|" +
				"continent|body of water|sea|commune|gemeinde|staat|pays"),
			anyWord("populated places|^(?:cities|towns|villages|countries) in"),
		},
		{person, anyWord("person|officeholder|biography|writer|scientist|philosopher|royalty|player|personendaten"), anyWord("^people from")},
	}
)

// entityType returns the type that the infobox or the categories imply, or "" if they are unclear.
func (s subject) entityType() string {
	if slices.ContainsFunc(s.categories, personCategory.MatchString) && !slices.ContainsFunc(s.categories, notOnePerson.MatchString) {
		return person
	}
	if len(s.infoboxes) > 0 {
		box := s.infoboxes[0]
		switch {
		case box.arg("current members") != "" || box.arg("past members") != "":
			return organisation
		case box.arg("birth date") != "" && !typePatterns[0].infobox.MatchString(box.name):
			return person
		}
		for _, pattern := range typePatterns {
			if pattern.infobox.MatchString(box.name) {
				return pattern.entityType
			}
		}
	}
	for _, pattern := range typePatterns {
		if slices.ContainsFunc(s.categories, pattern.category.MatchString) {
			return pattern.entityType
		}
	}
	return ""
}

// choices returns the title of the first link in each item of a disambiguation page.
func choices(nodes []node) []string {
	var titles []string
	first := true
	for _, n := range nodes {
		first = first || strings.Contains(n.text, "\n")
		if strings.Contains(strings.ToLower(n.text), "see also") && strings.Contains(n.text, "==") {
			break
		}
		if n.kind != linkNode || !first {
			continue
		}
		if title, kind := target(n); kind == articleLink && validTitle(title) {
			titles, first = append(titles, title), false
		}
	}
	return distinct(titles)
}
