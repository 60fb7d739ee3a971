package wiki

import (
	"regexp"
	"slices"
	"strings"
)

var (
	nameFields = []string{
		"birth name", "full name", "fullname", "conventional long name", "common name", "trading name", "trade name", "trading as",
		"short name", "shortname", "abbreviation", "pseudonym", "former name", "former names", "demonym",
	}
	nicknameFields = []string{"nickname", "nicknames", "nickname(s)", "sports nickname"}
	peopleFields   = []string{
		"key people", "manager", "head coach", "coach", "chairman", "chairperson", "chair", "ceo", "president", "leader", "leader name",
		"leader1 name", "secretary general", "general secretary", "director", "chief1 name", "general manager", "captain",
	}
	nameSeparator = regexp.MustCompile(`[\n*;/` + lineBreak + `]|, | or |\([^()]*\)`)
	// officeWord matches the job titles, and other words that are not names, in an infobox's list of key people.
	officeWord = anyWord("chief|chair(?:man|woman|person)?|president|officer|director|founder|executive|secretary|vacant|c[a-z]o|board|group")
)

// values returns the items of the first infobox's fields.
func (s subject) values(fields []string) []string {
	if len(s.infoboxes) == 0 {
		return nil
	}
	var values []string
	for _, field := range fields {
		for _, value := range nameSeparator.Split(s.infoboxes[0].arg(field), maxNames) {
			values = append(values, plain(value))
		}
	}
	return values
}

// names returns the other names that the infobox gives.
func (s subject) names() []string { return s.values(nameFields) }

// nicknames returns the infobox's nicknames. A place gets none, because the news does not use them.
func (s subject) nicknames(a *Article) []string {
	var nicknames []string
	for _, name := range s.values(nicknameFields) {
		name = strings.TrimPrefix(trimName(name), "The ")
		if a.Type != location && wellFormed(name) && capitalised(name) && !slices.Contains(a.Aliases, name) {
			nicknames = append(nicknames, name)
		}
	}
	return distinct(nicknames)
}

// people returns those who lead an organisation.
func (s subject) people(a *Article) []string {
	var people []string
	for _, name := range s.values(peopleFields) {
		name = strings.Trim(name, " ,:–-")
		if a.Type == organisation && wellFormed(name) && capitalised(name) && strings.Contains(name, " ") && !officeWord.MatchString(name) {
			people = append(people, name)
		}
	}
	return distinct(people)
}
