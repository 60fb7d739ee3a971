package language

import (
	"strings"

	"github.com/blevesearch/bleve/v2/analysis/lang/fi"
)

// finnishCases lists a stem with each case ending that takes the weak grade of its consonants. Vowel harmony needs no
// rule, since "ä" is read as "a".
func finnishCases(stem string) string {
	return stem + strings.Join(strings.Fields("n ssa sta lla lta lle ksi nkin ssakin"), " "+stem)
}

var _ = register(Language{
	Code: "fi", Names: "finnish suomi", DecimalComma: true,
	StopWords: fi.FinnishStopWords, Stem: stemmer(fi.NewFinnishStemmerFilter()), Length: 0.72, DottedOrdinals: true,

	Conjunctions: "ja tai sekä", Pronouns: "hän hänen häntä", Negations: "ei eivät en emme eikä ettei ilman",
	Roles: `herra rouva presidentti pääministeri ministeri ulkoministeri liittokansleri senaattori kansanedustaja
		pormestari kuvernööri johtaja puheenjohtaja toimitusjohtaja valmentaja tuomari kuningas kuningatar paavi professori
		kenraali`,
	Compass:       "uusi pohjois etelä itä länsi",
	Abbreviations: "esim mm ns n klo tri prof",
	Months: "tammikuuta helmikuuta maaliskuuta huhtikuuta toukokuuta kesäkuuta heinäkuuta elokuuta syyskuuta lokakuuta " +
		"marraskuuta joulukuuta",

	Endings: map[string]string{
		"":  finnishCases("") + " " + finnishCases("i") + " a ta na kin ia iin ina hin han hen hon hun seen",
		"a": "aan", "e": "een " + finnishCases("ee"), "o": "oon", "u": "uun", "y": "yyn", "i": "iin een ea " + finnishCases("e"),
		"nen": "sta seen sena " + finnishCases("se"), "s": "kseen " + finnishCases("kse"), "t": "in issa ista illa ilta ille ihin iden",
		// Consonant gradation.
		"nki": finnishCases("ngi"), "kki": finnishCases("ki"), "kka": finnishCases("ka"), "kko": finnishCases("ko"), "ppa": finnishCases("pa"),
		"tta": finnishCases("ta"), "tti": finnishCases("ti"), "tto": finnishCases("to"), "nta": finnishCases("nna"), "nti": finnishCases("nni"),
		"rku": finnishCases("ru"), "hti": finnishCases("hde"), "ki": finnishCases("e"), "usi": finnishCases("ude"),
		"lta": finnishCases("lla"), "llat": "ltain ltojen ltoihin ltoja lloissa lloista lloille lloilta",
	},
	Adjectives:       map[string]string{"": "lai ilai", "ja": "lai", "i": "alai"},
	AdjectiveEndings: "nen set sta sten sia siin sille sista " + finnishCases("se"),
	SuffixMarks:      ":'’", Settings: "ssa sta lla lta lle aan iin oon seen", Genitives: "an in on en",

	Wiki: Wiki{
		Category: "luokka", Sources: "lähteet|viitteet", Appendices: "katso myös|aiheesta muualla|kirjallisuutta",
		DisambiguationQualifier: "täsmennyssivu",
		Disambiguation:          "täsmennyssivu", CitationNeeded: "lähde|lähde?",
		People:        " syntyneet|^elävät henkilöt",
		Organisations: "yritys|yritykset|^puolue|^järjestö|jalkapalloseura",
		Places:        "^valtio$|^kaupunki|^suomen kunta",
	},
})
