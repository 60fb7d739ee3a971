package names_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/names"
	"github.com/citestream/citestream/internal/text/language"
	"github.com/citestream/citestream/internal/text/words"
)

// ownMentions returns what a text in a language has of an entity, without the mentions that it gives to others.
func ownMentions(entity entities.Entity, code, body string) string {
	var found []string
	var text words.Text
	names.NewMatcher([]entities.Entity{entity}).Read(&text, code, "", body, func(matches []names.Match) {
		for _, mention := range matches[0].Mentions {
			if mention.Doubt&(names.Namesake|names.OtherName) == 0 {
				found = append(found, text.Span(mention.First, mention.Last))
			}
		}
	})
	return strings.Join(found, "|")
}

func TestNamesAsEachLanguageWritesThem(t *testing.T) {
	const per, org, loc = entities.Person, entities.Organisation, entities.Location
	for _, c := range []struct {
		code, name string
		kind       entities.Type
		text, want string
	}{
		{"ru", "Индонезия", loc, "Цунами в Индонезии", "Индонезии"},
		{"", "Индонезия", "", "Цунами в Индонезии", "Индонезии"},
		{"ru", "Индия", loc, "Цунами в Индонезии и в Индиане", ""},
		{"ru", "Газпром", "", "акции «Газпрома»", "Газпрома"},
		{"ru", "Нижний Новгород", loc, "Он живёт в Нижнем Новгороде.", "Нижнем Новгороде"},
		{"ru", "Европейский союз", org, "Саммит Европейского союза", "Европейского союза"},
		{"ru", "Путин, Владимир Владимирович", "",
			"Встреча с Владимиром Путиным. Вчера Путин уехал.",
			"Владимиром Путиным|Путин"},
		{"ru", "Трамп, Дональд", per, "Он говорил с Иванкой Трамп.", ""},
		{"ru", "Меркель, Ангела", per, "Приехала канцлер Германии Меркель.", "Меркель"},
		{"ru", "Толстой, Лев Николаевич (писатель)", per, "Роман Льва Толстого",
			"Льва Толстого"},
		{"de", "Angela Merkel", per, "Angela Merkels Rücktritt", "Angela Merkels"},
		{"de", "Merkel, Angela", per, "Am Samstag hat die Partei Merkel Kritik erspart.", "Merkel"},
		{"de", "Angela Merkel", per, "Es sprach Thomas Merkel.", ""},
		{"de", "Europäische Zentralbank", org, "der Rat der Europäischen Zentralbank", "Europäischen Zentralbank"},
		{"de", "Iran", loc, "Das Iranabkommen hält.", "Iranabkommen"},
		{"de", "London", loc, "Ein Unfall in Londonderry.", ""},
		{"fr", "Allemagne", loc, "La victoire de l'Allemagne", "Allemagne"},
		{"es", "Andrés Manuel López Obrador", per, "López Obrador gana", "López Obrador"},
		{"es", "Pedro Sánchez Pérez-Castejón", per, "Habló Pedro Sánchez. Luego Sánchez salió.", "Pedro Sánchez|Sánchez"},
		{"pl", "Polska", loc, "W Polsce i dla Polski", "Polsce|Polski"},
		{"pl", "Niemcy", loc, "w Niemczech, do Niemiec", "Niemczech|Niemiec"},
		{"pl", "Tony Blair", per, "Rząd Tony'ego Blaira", "Tony'ego Blaira"},
		{"tr", "Ankara", loc, "Toplantı Ankara'da yapıldı.", "Ankara'da"},
		{"fi", "Helsinki", loc, "Hän asuu Helsingissä ja palaa Helsinkiin.", "Helsingissä|Helsinkiin"},
		{"fi", "Kimi Räikkönen", per, "Voitto meni Kimi Räikköselle.", "Kimi Räikköselle"},
		{"fi", "EU", org, "Suomi on EU:n jäsen.", "EU:n"},
		{"ar", "الهند", loc, "زيارة للهند وبالهند", "للهند|وبالهند"},
		{"ar", "ألمانيا", loc, "فرنسا والمانيا", "والمانيا"},
		{"zh", "印度", loc, "印度尼西亚发生地震。", ""},
		{"zh", "印度", loc, "印度和印度尼西亚举行会谈。", "印度"},
		{"zh", "俄罗斯", loc, "白俄罗斯举行选举。", ""},
		{"zh", "习近平", per, "习近平学习。习主席说", "习近平|习"},
		{"zh", "北京大学", org, "他在北大读书。", "北大"},
		{"ja", "インド", loc, "インドネシアで地震。", ""},
		{"ja", "安倍晋三", per, "安倍首相は述べた。", "安倍"},
		{"ja", "ドナルド・トランプ", per, "イヴァンカ・トランプが来た。", ""},
		{"ja", "テリーザ・メイ", per, "メインの会場にテレサ・メイ首相が来た。", "テレサ・メイ"},
		{"uk", "Україна", loc, "Новини з України", "України"},
		{"hu", "Viktor Orbán", per, "Ma Orbán Viktor beszélt.", "Orbán Viktor"},
	} {
		if got := ownMentions(entities.Entity{Name: c.name, Type: c.kind}, c.code, c.text); got != c.want {
			t.Errorf("%s in %q (%s): got %q, want %q", c.name, c.text, c.code, got, c.want)
		}
	}
}

func TestANameInAnotherLanguageCountsOnlyThere(t *testing.T) {
	entity := entities.Entity{Name: "Poland", Type: entities.Location, Names: map[string]string{"de": "Polen", "ru": "Польша"}}
	for code, want := range map[string]string{"de": "Polens|Poland", "ru": "Польше|Poland", "en": "Poland"} {
		if got := ownMentions(entity, code, "a Polens, b Польше, c Poland"); got != want {
			t.Errorf("%s: got %q, want %q", code, got, want)
		}
	}
}

func TestAnExclusionIsInflectedToo(t *testing.T) {
	matcher := names.NewMatcher([]entities.Entity{{Name: "Спартак", Exclude: []string{"балет"}}})
	matches := matcher.Find(words.ParsedIn("ru", "Премьера балета «Спартак»"))
	if len(matches) != 1 || matches[0].Excluded != "балет" {
		t.Errorf("%+v", matches)
	}
}

func TestMentionsAreInOrderInAnyMixOfScripts(t *testing.T) {
	pieces := strings.Split("Трамп|Трампа|Дональд|印度|尼|梅|・|·|メイ|テ|首相|"+
		"'|:|in|Ankara|da|.|, | | |\n|3|و|الهند|López|Obrador|ー|北|大", "|")
	var list []entities.Entity
	for _, name := range []string{"Трамп, Дональд", "印度", "特蕾莎·梅", "テリーザ・メイ", "Ankara",
		"الهند", "Andrés López Obrador", "北京大学", "梅北大", "梅 北"} {
		list = append(list, entities.Entity{Name: name}, entities.Entity{Name: name, Type: entities.Person, Aliases: []string{"", name + " "}})
	}
	matcher, random, mentions := names.NewMatcher(list), rand.New(rand.NewPCG(1, 2)), 0
	piece := func() (text string) {
		for range random.IntN(10) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	var text words.Text
	for _, code := range append(language.Codes(), "cs", "en") {
		for range 1500 {
			matcher.Read(&text, code, piece(), piece(), func(matches []names.Match) {
				for _, match := range matches {
					mentions += len(match.Mentions)
					last := -1
					if slices.ContainsFunc(match.Mentions, func(m names.Mention) bool {
						misplaced := m.First <= last || m.Last < m.First || m.First < text.TitleWords && m.Last >= text.TitleWords
						last = m.Last
						return misplaced
					}) {
						t.Fatalf("%s, %q, %q: %+v", code, text.Title, text.Body, match)
					}
				}
			})
		}
	}
	if mentions == 0 {
		t.Error("nothing was found")
	}
}
