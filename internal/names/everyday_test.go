package names

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/text/words"
)

func TestEverydayNames(t *testing.T) {
	for name, short := range map[string]string{
		"Kelmur AB": "Kelmur", "Kelmur Oyj": "Kelmur", "Kelmur GmbH & Co. KG": "Kelmur", "Kelmur Sp. z o.o.": "Kelmur",
		"Kelmur, S.A.B. de C.V.": "Kelmur", "Kelmur Holdings Pty Ltd": "Kelmur", "Kelmur Sdn. Bhd.": "Kelmur", "PT Kelmur Tbk": "Kelmur",
		"Kelmur X.Y.Z.": "Kelmur", "Kelmur, L.P.": "Kelmur", "The Kelmur Company": "Kelmur", "Kelmur Motor Corporation": "Kelmur",
		"Kelmur A.F.C.": "Kelmur", "1. FC Kelmur": "Kelmur", "Kelmur Rugby Football Club": "Kelmur", "Kelmur Wanderers F.C.": "Kelmur",
		"Kelmur plc": "Kelmur", "Kelmur!": "Kelmur", "Kelmur's": "Kelmurs",
		"Kelmur Spa": "", "Born in the U.S.A.": "", "General Motors Company": "General Motors", "US Kelmur Airways": "",
	} {
		word, _, _ := strings.Cut(strings.TrimPrefix(name, "US "), " ")
		got := describe(Entity{Name: name}, "They like "+word+" a lot.")
		if short != "" {
			got = describe(Entity{Name: name}, "They like "+short+" a lot.")
		}
		if isDerived := strings.HasSuffix(got, " derived"); isDerived != (short != "") || isDerived && got != short+" derived" {
			t.Errorf("%s: got %q, want the short form %q", name, got, short)
		}
	}
}

func TestWhoANameStandsFor(t *testing.T) {
	club := Entity{
		Name: "Ostrey United F.C.", People: []string{"Bo Dahlin"}, Nicknames: []string{"The Gulls"},
		Text: `Ostrey United Football Club is a football club. Nicknamed "the Tides", it is captained by Cy Engberg.`,
	}
	firm := Entity{Name: "Vale Group", Text: "Vale Group plc (trading as VG Mobile and formerly Island Telecom) is a company."}
	ford := Entity{Name: "Ford Motor Company", Text: `The Ford Motor Company (commonly referred to simply as "Ford") is an automaker.`}
	guinea := Entity{Name: "Guinea", Type: Location}
	blair := Entity{Name: "Tony Blair", Text: "Anthony Charles Blair (born 1953) is a politician. He won, and his party backed him."}
	for _, c := range []struct {
		entity         Entity
		document, want string
	}{
		{club, "Ost Utd win | Ostrey United won, and the club said United would go on.",
			"Ost Utd echo; Ostrey United derived; club echo; United echo"},
		{club, "The Gulls, or the Tides, won.", "Gulls nickname; Tides nickname"},
		{club, "Dahlin stays | Bo Dahlin and Engberg stay at Ostrey United, but Al Dahlin goes.",
			"Dahlin stand-in; Dahlin stand-in; Engberg stand-in; Ostrey United derived"},
		{club, "Bo Dahlin and Cy Engberg met.", ""},
		{club, "Fisk signs | Ostrey United boss Di Fisk has signed.", "Fisk stand-in; Ostrey United derived; Fisk stand-in"},
		{club, "Former Ostrey United boss Di Fisk has left.", "Ostrey United derived"},
		{firm, "They met Di Fisk, the chief executive of Island Telecom, at VG Mobile.", "Fisk stand-in; Island Telecom alias; VG Mobile alias"},
		{Entity{Name: "Ostrey FC", Text: "He played in the National League (NL), and was paid."}, "The NL grew.", ""},
		{ford, "Ford stars | Gerald Ford spoke, and then Ford left.",
			"Ford derived unsure namesake; Ford derived inside namesake; Ford derived namesake"},
		{guinea, "Talks in Guinea-Bissau and Equatorial Guinea failed, as did Guinea-Mali ones.",
			"Guinea full inside; Guinea full inside; Guinea full"},
		{bush, "End Bush 'denial' | They asked Bush to act.", "Bush surname; Bush surname"},
		{blair, "Both Anthony Blair and Cherie Blair came. Later Mr Blair spoke, and Mrs Blair.",
			"Anthony Blair full; Blair surname namesake; Blair surname; Blair surname namesake"},
		{Entity{Name: "Michael Castle", Type: Person}, "They beat Mike Castle; see Castle, Michael.", "Mike Castle full; Castle, Michael full"},
		{Entity{Name: "Wendell's", Type: Organisation}, "They saw Wendell run.", ""},
		{blair, "They met Tony[1] Blair[2], To\u00adny\u200b Bla\u200dir¹ and Tony\u200bBlair.",
			"Tony[1] Blair full; To\u00adny\u200b Bla\u200dir full; Tony\u200bBlair full"},
	} {
		if got := describe(c.entity, c.document); got != c.want {
			t.Errorf("%s in %q:\n got %q\nwant %q", c.entity.Name, c.document, got, c.want)
		}
	}
}

func TestInvisibleCharactersNeverBreakAName(t *testing.T) {
	invisible, apostrophes := []rune("\u00ad\u200c\u200d\u200e\u2060\ufeff"), []rune("'’‘´`ʼ′")
	matcher, random := NewMatcher([]Entity{{Name: "Sean O'Brannock", Type: Person}}), rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var text []rune
		for _, r := range "They met Sean O'Brannock today." {
			if r == '\'' {
				r = apostrophes[random.IntN(len(apostrophes))]
			}
			text = append(text, r)
			if random.IntN(6) == 0 {
				text = append(text, invisible[random.IntN(len(invisible))])
			}
		}
		matches := matcher.Find(words.Parsed(string(text)))
		if len(matches) != 1 || matches[0].Mentions[0] != (Mention{First: 2, Last: 4}) {
			t.Fatalf("%+q: %+v", string(text), matches)
		}
	}
}

func TestExcludedPhrases(t *testing.T) {
	matcher := NewMatcher([]Entity{{Name: "Vale", Exclude: []string{"iron ore", "1987", "Miner"}}})
	for text, want := range map[string]string{
		"Vale sells IRON-ORE.": "iron ore", "Vale has iron. Ore is dear.": "", "Vale in 1987": "1987", "Vale in 1988": "",
		"Vale's miners strike": "Miner", "Vale sells minerals": "",
	} {
		if got := matcher.Find(words.Parsed(text))[0].Excluded; got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
