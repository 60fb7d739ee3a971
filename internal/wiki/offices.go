package wiki

// This file reads the facts that news most often puts out of date: that a person is alive, and who heads an organisation.

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Office is a post and its holder.
type Office struct{ Title, Holder string }

var deathCategory = regexp.MustCompile(`(?i)^(?:\d.* deaths|year of death .*)$`)

// life reports whether the categories or the infobox have a person as living, or as dead.
func (s subject) life() (living, dead bool) {
	field := func(name string) bool {
		return len(s.infoboxes) > 0 && strings.ContainsFunc(s.infoboxes[0].arg(name), unicode.IsDigit)
	}
	dead = field("death date") || slices.ContainsFunc(s.categories, deathCategory.MatchString)
	return !dead && (field("birth date") || slices.Contains(s.categories, "Living people")), dead
}

// officeFields are the infobox's fields for a holder, each with the field that may give the post's title.
var officeFields = [][2]string{
	{"manager", "mgrtitle"}, {"chairman", "chrtitle"}, {"head coach"}, {"coach"}, {"chairperson"}, {"chair"}, {"ceo"}, {"president"},
	{"leader"}, {"secretary general"}, {"general secretary"}, {"director"}, {"general manager"}, {"chancellor"}, {"editor"}, {"mayor"},
	{"leader name", "leader title"}, {"leader name1", "leader title1"}, {"leader name2", "leader title2"}, {"leader name3", "leader title3"},
	{"leader1 name", "leader1 title"}, {"leader2 name", "leader2 title"}, {"chief1 name", "chief1 position"},
}

var (
	listItem = regexp.MustCompile(`[^\n*;` + lineBreak + `]+`)
	// keyPerson matches "Ann Lee (CEO)" and "Ann Lee, CEO".
	keyPerson = regexp.MustCompile(`^([^(,]+?)\s*(?:\(([^()]+)\)|,\s*(.+))`)
)

func (s subject) offices() (offices []Office) {
	if len(s.infoboxes) == 0 {
		return nil
	}
	box := s.infoboxes[0]
	add := func(title, holder string) {
		if title != "" && wellFormed(holder) && capitalised(holder) && strings.Contains(holder, " ") && !officeWord.MatchString(holder) {
			offices = append(offices, Office{title, holder})
		}
	}
	for _, fields := range officeFields {
		title := plain(box.arg(fields[1]))
		if !strings.Contains(fields[0], "name") {
			title = cmp.Or(title, strings.Replace(fields[0], "ceo", "CEO", 1))
		}
		holder, _, _ := strings.Cut(plain(listItem.FindString(box.arg(fields[0]))), " (")
		add(title, holder)
	}
	for _, item := range listItem.FindAllString(box.arg("key people"), maxNames) {
		if match := keyPerson.FindStringSubmatch(plain(item)); match != nil {
			add(match[2]+match[3], match[1])
		}
	}
	return offices
}
