package names

import "testing"

// Each group is a kind of name that the news uses and a title lacks. The vital benchmark needs all but the last.
func TestNamesThatTheNewsUses(t *testing.T) {
	team := func(name, rest string) Entity {
		return Entity{Name: name, Type: Organisation, Text: name + " are a hockey team" + rest}
	}
	ferries := Entity{Name: "K&L Ferries", Type: Organisation, Text: "K&L Ferries is a company that runs ferries."}
	pope := Entity{Name: "Pope Urban IX", Type: Person}
	sum := Entity{Name: "3M", Type: Organisation}
	for _, c := range []struct {
		entity         Entity
		document, want string
	}{
		{team("Ostrey Gulls", "."), "They beat the Gulls, but gulls flew.", "Gulls derived"},
		{team("Ostrey Blue Jackets", " in Ostrey."), "They beat the Blue Jackets in Jackets.", "Blue Jackets derived"},
		{team("Ostrey Heat", ". Fans love the Heat."), "They beat the Heat.", "Heat derived"},
		{team("Ostrey Rovers", "."), "They beat the Rovers.", ""},
		{Entity{Name: "Ostrey City F.C."}, "They beat Ostrey, not Ostrey United.", "Ostrey derived; Ostrey derived inside"},
		{Entity{Name: "Los Angeles Lakers"}, "They beat the Lakers.", "Lakers derived"},
		{Entity{Name: "London Buses"}, "They like Buses.", ""},

		{ferries, "They sued K&L today.", "K&L derived"},
		{Entity{Name: "Kelmur Steel", Text: "Kelmur Steel is a company that makes steel."}, "They sued Kelmur today.", "Kelmur derived"},
		{Entity{Name: "London Water", Text: "London Water is a company that sells water."}, "They left London today.", ""},
		{Entity{Name: "Kelmur Corporation"}, "They sued Kelmur Corp. today.", "Kelmur Corp alias"},

		{pope, "They met Pope Urban, or Urban IX.", "Pope Urban derived; Urban IX alias"},
		{pope, "They read Pope Urban VIII and Act IX.", "Pope Urban derived inside namesake"},
		{Entity{Name: "Olaf VI", Type: Person, Text: "Olaf VI is King of Ostrey."}, "They met King Olaf, not Olaf.", "King Olaf derived"},

		{Entity{Name: "Ivan Kovalskyy", Type: Person}, "They met Ivan Kovalsky, or Kovalskiy.", "Ivan Kovalsky full; Kovalskiy surname"},
		{Entity{Name: "Omar Qaddour", Type: Person, Aliases: []string{"Omar Kadour"}}, "They met Kadour.", "Kadour surname"},
		{Entity{Name: "Yousef Kelmur", Type: Person}, "They met Yusuf Kelmur.", "Yusuf Kelmur full"},
		{Entity{Name: "Maria Kelmur", Type: Person}, "They met Mario Kelmur.", "Kelmur surname namesake"},

		// The case sum-taken-for-name.
		{sum, "It raised $3M, € 3M, 3M€ and USD 3M from 1.3M fans, nearly 3M, or 3M users.", ""},
		{sum, "It paid 3M $5 in 2019, 3M said. A fee of 5 € 3M refused.", "3M full; 3M full; 3M full"},
		{Entity{Name: "50 Cent"}, "They heard 50 Cent for $2.50 Cent.", "50 Cent full"},
	} {
		if got := describe(c.entity, c.document); got != c.want {
			t.Errorf("%s in %q:\n got %q\nwant %q", c.entity.Name, c.document, got, c.want)
		}
	}
}
