package names

import (
	"strings"
	"testing"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/text/words"
)

// A rule of matching stays only if taking it out changes a match in one of the benchmarks' texts, or fails a test. These
// cases are for the rules that no benchmark has an example of. Each is named for its rule.
func TestRulesThatOnlyACaseNeeds(t *testing.T) {
	person := func(name string) Entity { return Entity{Name: name, Type: Person} }
	translated := func(e Entity, code, name string) Entity {
		e.Names = map[string]string{code: name}
		return e
	}
	for _, c := range []struct {
		rule             string
		entity           Entity
		code, text, want string
	}{
		{"an acronym needs a capital", Entity{Name: "NATO"}, "en", "Il est nato.", ""},
		{"a possessive needs its s", Entity{Name: "Wendell's Bar's"}, "en", "They met at Wendell's Bar today.", "Wendell's Bar derived"},
		{"an okina may be an apostrophe", Entity{Name: "Kaʻena"}, "en", "They saw Ka'ena.", "Ka'ena full"},
		{"a realm is no surname", person("Abdul of Ostrey"), "en", "They saw Ostrey.", ""},
		{"a firm of partners is no person", Entity{Name: "Kelmur & Dahlin"}, "en", "They saw Mr Dahlin.", ""},
		{"a year of birth makes a person", Entity{Name: "Bo Dahlin (born 1950)"}, "en", "They saw Dahlin.", "Dahlin surname"},
		{"a short name ends in no function word", Entity{Name: "Made in the U.K."}, "en", "It was Made in the town.", ""},
		{"a familiar word is no short name", Entity{Name: "China Communications", Type: Organisation}, "en", "They saw China.", ""},
		{"a Cyrillic title with a comma is a person's", Entity{Name: "Трамп, Дональд"},
			"ru", "Вчера Трамп уехал.", "Трамп surname"},
		{"a title without a type has adjectives", Entity{Name: "Россия"},
			"ru", "Это российский банк.", "российский nickname"},
		{"a translated name has a surname", translated(person("Bo Dahlin"),
			"ru", "Бу Далин"), "ru", "Вчера Далин уехал.", "Далин surname"},
		{"a translated name has a short form", translated(Entity{Name: "Gull plc"},
			"de", "Kelmur AG"), "de", "Sie kauft Kelmur.", "Kelmur derived"},
		{"a middle name is no surname", person("Juan William Kelmur"), "es", "Vino con William.", ""},
		{"a space ends a Japanese surname", person("安倍 晋三"), "ja", "安倍は述べた。", "安倍 surname"},
		{"a guessed surname needs a title", person("习近平"), "en", "They wrote 习近 there.", ""},
		{"a namesake's name hides a name", Entity{Name: "山田", Namesakes: []entities.Homonym{{Name: "山田川"}}},
			"ja", "山田川に行く。", ""},
	} {
		var found []string
		var text words.Text
		NewMatcher([]Entity{c.entity}).Read(&text, c.code, "", c.text, func(matches []Match) {
			for _, m := range matches[0].Mentions {
				found = append(found, text.Span(m.First, m.Last)+" "+formNames[m.Form])
			}
		})
		if got := strings.Join(found, "; "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.rule, got, c.want)
		}
	}
}
