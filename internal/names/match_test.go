package names

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/text/words"
)

type Entity = entities.Entity

const Person, Organisation, Location = entities.Person, entities.Organisation, entities.Location

var (
	baker   = Entity{Name: "James Baker", Type: Person, Text: "James Baker is the Treasury Secretary."}
	poehl   = Entity{Name: "Karl Otto Pöhl", Type: Person}
	bush    = Entity{Name: "George W. Bush", Type: Person}
	turkey  = Entity{Name: "Turkey", Type: Location}
	health  = Entity{Name: "World Health Organization", Aliases: []string{"WHO"}}
	states  = Entity{Name: "United States", Type: Location, Aliases: []string{"U.S."}}
	senate  = Entity{Name: "Senate of Canada"}
	merkel  = Entity{Name: "Angela Merkel", Text: "Angela Merkel (born 1954) is a politician."}
	unknown = Entity{Name: "Ali Khamenei"}
)

var formNames = []string{"full", "alias", "surname", "derived", "part", "echo", "nickname", "stand-in"}

// describe writes a document's mentions as "text form doubts", joined by "; ".
func describe(entity Entity, document string) string {
	title, body, titled := strings.Cut(document, " | ")
	if !titled {
		title, body = "", title
	}
	var text words.Text
	text.Split(title, body)
	var found []string
	for _, match := range NewMatcher([]Entity{entity}).Find(&text) {
		for _, m := range match.Mentions {
			line := text.Span(m.First, m.Last) + " " + formNames[m.Form]
			for bit, doubt := range []string{"lowercase", "unsure", "inside", "namesake"} {
				if m.Doubt&(1<<bit) != 0 {
					line += " " + doubt
				}
			}
			found = append(found, line)
		}
	}
	return strings.Join(found, "; ")
}

func TestMatching(t *testing.T) {
	for _, c := range []struct {
		entity         Entity
		document, want string
	}{
		{baker, "JAMES BAKER MEETS BANKERS | It went well.", "JAMES BAKER full"},
		{baker, "JAMES MEETS BAKER | It went well.", "BAKER surname unsure"},
		{baker, "They like James Baker's plan, and Baker’s tie.", "James Baker full; Baker surname"},
		{baker, "Ask James A. Baker III, James Addison Baker or J. Baker.", "James A. Baker full; James Addison Baker full; J. Baker full"},
		{baker, "On Monday Secretary Baker spoke to a baker.", "Baker surname"},
		{baker, "Howard Baker spoke. Later Baker left.", "Baker surname namesake; Baker surname namesake"},
		{baker, "BAKER TO MERGE | It joins Baker International Corp today.", "BAKER surname unsure namesake; Baker surname inside namesake"},
		{baker, "Howard Baker met James Baker, and then Baker left.", "Baker surname namesake; James Baker full; Baker surname"},
		{baker, "They saw James. Baker was out.", "Baker surname unsure"},
		{baker, "i met james baker", "james baker full lowercase"},
		{poehl, "Both Pohl and Poehl mean Karl-Otto Po\u0308hl, or Karl Pöhl.",
			"Pohl surname; Poehl surname; Karl-Otto Po\u0308hl full; Karl Pöhl full"},
		{bush, "Both George Bush and George Walker Bush came.", "George Bush full; George Walker Bush full"},
		{bush, "Then George H. W. Bush came.", "Bush surname namesake"},
		{merkel, "Voters like Merkel.", "Merkel surname"},
		{unknown, "Crowds heard Khamenei.", ""},
		{unknown, "Crowds heard Ayatollah Khamenei.", "Khamenei surname"},
		{unknown, "Ali Khamenei spoke, and crowds heard Khamenei.", "Ali Khamenei full; Khamenei surname"},
		{Entity{Name: "Ayman al-Zawahiri", Type: Person}, "They seek al-Zawahiri, or Zawahiri.", "al-Zawahiri surname; Zawahiri surname"},
		{Entity{Name: "Ban Ki-moon", Type: Person}, "The moon rose as Mr Ban spoke.", "Ban surname"},
		{Entity{Name: "Elizabeth II", Type: Person}, "After World War II, Elizabeth II reigned.", "Elizabeth II full"},
		{Entity{Name: "Harold Ford, Jr.", Type: Person}, "They chose Harold Ford Jr. today.", "Harold Ford Jr full"},
		{Entity{Name: "bell hooks", Type: Person}, "A bell hangs on hooks.", ""},
		{Entity{Name: "barack obama", Type: Person}, "They heard Obama.", "Obama surname"},
		{Entity{Name: "JOHN KAY", Type: Person}, "They heard Kay.", "Kay surname"},
		{Entity{Name: "Malcolm X", Type: Person}, "He posted an X-ray on X.", ""},
		{Entity{Name: "Theresa May", Type: Person}, "Sales rose in May.", ""},
		{Entity{Name: "Theresa May", Type: Person}, "They heard Mrs May.", "May surname"},
		{Entity{Name: "Gabriel García Márquez", Type: Person}, "They read Garcia Marquez.", "Marquez surname"},

		{turkey, "We ate turkey in Turkey with Turkish friends.", "Turkey full; Turkish derived"},
		{turkey, "We ate turkey.", ""},
		{turkey, "Turkey is cheap.", "Turkey full unsure"},
		{Entity{Name: "Turkey"}, "We ate turkey.", "turkey full lowercase"},
		{Entity{Name: "Racism", Text: "Racism is a prejudice. Laws forbid racism."}, "They fight racism.", "racism full"},
		{Entity{Name: "Money laundering"}, "They fight money laundering.", "money laundering full"},
		{health, "Who said so? The man who knows.", ""},
		{health, "WHO KILLED THE MAYOR | Police ask.", ""},
		{health, "WHO WARNS OF FLU | Doctors at the WHO worry.", "WHO alias unsure; WHO alias"},
		{states, "Let us see the U.S., the US and the U. S. again.", "U.S alias; US alias; U. S alias"},
		{states, "U.S. RAISES RATES | Banks follow.", "U.S alias"},
		{states, "It is united. States differ.", ""},
		{Entity{Name: "NATO"}, "Papers write Nato.", "Nato full"},
		{Entity{Name: "The Who"}, "Fans of the Who ask who plays.", "the Who full"},
		{Entity{Name: "C++"}, "Write C++ or C.", "C full"},
		{Entity{Name: "AT&T"}, "It sued AT&T.", "AT&T full"},
		{Entity{Name: "Procter & Gamble"}, "It sued Procter and Gamble, or Procter &\nGamble.",
			"Procter and Gamble full; Procter &\nGamble full"},
		{Entity{Name: "Marks and Spencer"}, "It sued Marks & Spencer.", "Marks & Spencer full"},
		{Entity{Name: "3M", Type: Organisation}, "It paid 3M a fee of 3m.", "3M full"},
		{Entity{Name: "Tesla, Inc."}, "It sued Tesla Inc, or Tesla.", "Tesla Inc full; Tesla derived"},

		{Entity{Name: "Mexico", Type: Location}, "In New Mexico, the Mexican President Lopez spoke.", "Mexico full inside; Mexican derived"},
		{Entity{Name: "Mexico", Type: Location}, "New Mexico is dry. Neighbouring Mexico is not.", "Mexico full inside; Mexico full"},
		{Entity{Name: "Tripoli, Lebanon"}, "Fighting in Tripoli ended.", "Tripoli full"},
		{Entity{Name: "Boris Berezovsky (pianist)"}, "They heard Boris Berezovsky.", "Boris Berezovsky full"},
		{Entity{Name: "Apple Inc."}, "An apple from Apple.", "Apple derived"},
		{senate, "Many Canadians want an elected Senate.", "Senate part"},
		{senate, "Americans elect their Senate.", ""},
		{senate, "The Senate of France thanked Canada.", ""},
		{Entity{Name: "International Monetary Fund"}, "The International Monetary Fund lent, as the fund and the IMF said.",
			"International Monetary Fund full; fund echo; IMF derived"},
		{Entity{Name: "International Cocoa Organization", Aliases: []string{"ICCO"}}, "Coffee men met at the ICO.", ""},
		{Entity{Name: "France", Text: "France is a country. The French speak French, eat French bread and sing French songs."},
			"A French firm won.", "French derived"},

		{Entity{Name: "Médecins Sans Frontières",
			Text: "Médecins Sans Frontières (MSF), also known as Doctors Without Borders, is a charity (NGO)."},
			"An NGO, Doctors Without Borders, or MSF.", "Doctors Without Borders alias; MSF alias"},
		{Entity{Name: "Denver", Text: "Denver, officially the City and County of Denver, is a city."}, "They love the City.", ""},

		{Entity{Name: "東京"}, "昨日東京に行った。京都ではない。", "東京 full"},
		{Entity{Name: "서울"}, "서울에서 만나요", "서울 full"},
		{Entity{Name: "ประเทศไทย"}, "ไปประเทศไทยกัน", "ประเทศไทย full"},
		{Entity{Name: "Москва"}, "Это МОСКВА.", "МОСКВА full"},
	} {
		if got := describe(c.entity, c.document); got != c.want {
			t.Errorf("%s in %q:\n got %q\nwant %q", c.entity.Name, c.document, got, c.want)
		}
	}
}

func TestMatchesDoNotDependOnOtherEntities(t *testing.T) {
	list := []Entity{baker, poehl, bush, turkey, health, states, senate, merkel, unknown,
		{Name: "Howard Baker", Type: Person}, {Name: "Baker International"}, {Name: "Canada"}, {Name: "United States Senate"}}
	vocabulary := strings.Fields("James Howard Baker Baker International United States Senate of Canada " +
		"U.S. the WHO who . , Turkey turkey George W. Bush said")
	together, random := NewMatcher(list), rand.New(rand.NewPCG(3, 4))
	alone := make([]*Matcher, len(list))
	for i := range list {
		alone[i] = NewMatcher(list[i : i+1])
	}
	matched := 0
	for range 500 {
		var body strings.Builder
		for range 30 {
			body.WriteString(vocabulary[random.IntN(len(vocabulary))] + " ")
		}
		text := words.Parsed(body.String())
		var want []Match
		for i, matcher := range alone {
			for _, match := range matcher.Find(text) {
				match.Entity = i
				want = append(want, match)
			}
		}
		if got := together.Find(text); !reflect.DeepEqual(got, want) {
			t.Fatalf("%q:\ntogether %v\n   alone %v", text.Body, got, want)
		}
		matched += len(want)
	}
	if matched < 1000 {
		t.Errorf("only %d matches were compared", matched)
	}
}

func TestADocumentWithoutAMatchAllocatesNothing(t *testing.T) {
	matcher := NewMatcher([]Entity{baker, turkey, states})
	var text words.Text
	body := strings.Repeat("Showers continued throughout the week in São Paulo. ", 50)
	allocations := testing.AllocsPerRun(10, func() {
		text.Split("COCOA REVIEW", body)
		matcher.Find(&text)
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func FuzzMatcher(f *testing.F) {
	f.Add("James A. Baker, Jr. (lawyer)", "James Baker (born 1930; JB), also known as Jim, is he.", "BAKER", "Mr. Baker of the U.S.", true)
	f.Add("Senate of Canada", "", "Senate", "the Canadian Senate", false)
	f.Fuzz(func(t *testing.T, name, profile, title, body string, person bool) {
		if !utf8.ValidString(name + "|" + profile + "|" + title + "|" + body) {
			return
		}
		entity := Entity{Name: name, Text: profile, Aliases: []string{title}}
		if person {
			entity.Type = Person
		}
		var text words.Text
		text.Split(title, body+" "+name)
		for _, match := range NewMatcher([]Entity{entity}).Find(&text) {
			last := -1
			for _, m := range match.Mentions {
				if m.First <= last || m.Last < m.First || text.Span(m.First, m.Last) == "" {
					t.Fatalf("mentions %v", match.Mentions)
				}
				last = m.Last
			}
		}
	})
}

func ExampleMatcher() {
	matcher := NewMatcher([]Entity{{Name: "Ada Lovelace", Type: Person}})
	text := words.Parsed("Ada Lovelace wrote it. Lovelace's notes outlived Richard Lovelace.")
	for _, mention := range matcher.Find(text)[0].Mentions {
		fmt.Println(text.Span(mention.First, mention.Last), mention.Doubt&Namesake == 0)
	}
	// Output:
	// Ada Lovelace true
	// Lovelace true
	// Lovelace false
}
