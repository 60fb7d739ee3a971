package language

import "github.com/blevesearch/bleve/v2/analysis/lang/de"

var _ = register(Language{
	Code: "de", Names: "german deutsch ger", DecimalComma: true,
	StopWords: de.GermanStopWords, Stem: stemmer(de.NewGermanNormalizeFilter(), de.NewGermanLightStemmerFilter()),
	NamesUnmarked: true, DottedOrdinals: true,
	Compounds: `aktie besuch reise politik politiker krise krieg konflikt geschäft chef konzern sprecher gründer
		tochter werk gipfel frage affäre sanktion abkommen experte korrespondent einsatz spiel fan trainer nutzer kunde
		mitarbeiter`,

	Prepositions: "in im an am auf aus bei beim für gegen mit nach seit über unter von vom vor zu zum zur zwischen durch ohne",
	Conjunctions: "und oder", Pronouns: "er ihn ihm seine sein", Negations: "nicht kein keine keinen keiner nie niemals ohne weder",
	Opposites: `steigen stieg stiegen gestiegen steigt wuchs gewachsen erhöht /
		fallen fiel fielen gefallen sinken sank sanken gesunken sinkt gesenkt;
		gewann gewannen gewonnen gewinnt / verlor verloren verliert; kaufte gekauft / verkaufte verkauft; eröffnet / geschlossen`,
	Roles: `herr frau präsident präsidentin kanzler kanzlerin bundeskanzler bundeskanzlerin minister ministerin
		premierminister premierministerin premier ministerpräsident ministerpräsidentin außenminister senator senatorin
		gouverneur bürgermeister chef chefin parteichef vorsitzende vorsitzender trainer richter könig königin papst
		professor general`,
	Compass:       "neu nord süd ost west",
	Abbreviations: "dr prof hr fr st nr bzw ca vgl sog mio mrd inkl ggf",
	Months:        "januar februar märz april mai juni juli august september oktober november dezember",

	Endings: map[string]string{"": "s es n", "e": "en er es em", "er": "en e em", "es": "en e em"},
	Adjectives: map[string]string{
		"ien": "isch ier ienisch", "en": "isch", "land": "isch ländisch länder", "a": "anisch aner isch esisch",
		"o": "anisch aner", "ei": "isch",
		"": "er isch",
	},
	AdjectiveEndings: "e en er es em n in",

	Wiki: Wiki{
		Category: "kategorie", Sources: "einzelnachweise|quellen|belege|anmerkungen|fußnoten", Appendices: "siehe auch|weblinks|literatur",
		DisambiguationQualifier: "Begriffsklärung",
		Disambiguation:          "begriffsklärung",
		People:                  "^personendaten|^geboren ",
		Organisations:           "unternehmen|fußballklub|partei|organisation|hochschule|fußballverein",
		Places:                  "^infobox staat|gemeinde|^infobox ort|^ort in|^staat in",
	},
	Citation: Citation{
		Template: "Internetquelle", Author: "autor", Title: "titel", Work: "werk", Date: "datum", Language: "sprache", Accessed: "abruf",
	},
})
