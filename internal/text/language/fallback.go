package language

// Fallback holds the rules for every language that has no file in this package. It has no stop words or titles, and
// only the case endings that many languages in Latin or Cyrillic letters share.
var Fallback = Language{
	Stem: truncating("a e i o u y s а е и і о у ы ю я"),
	Endings: map[string]string{
		"":  "s a e i u em om ovi ova а я у ю е і ом ем ові",
		"a": "e i u y ou om", "o": "a u em om", "e": "i",
		"а": "е и і ы у ою ой ом ата", "я": "ї і и ю єю яй", "о": "а у ом",
	},
}

// FallbackLimits tells a user what works less well in a language that has only the Fallback rules.
const FallbackLimits = "inflected names and adjectives may be missed, titles may be taken for given names, " +
	"and without stop words and stems the similarity to a profile is rough"

// OtherWikis holds the templates that ask for a source on the Wikipedias whose languages have no file.
var OtherWikis = Wiki{
	CitationNeeded: "carece de fontes|citació necessària|källa behövs|kb|referens behövs|trenger referanse|treng kjelde|kilde mangler|" +
		"bron?|feit|doplňte zdroj|není ve zdroji|fakt/dne|bez citácie|navedi vir|nedostaje izvor|forrás?|necesită citare|" +
		"nepieciešama atsauce|lisa viide|erref behar|mankas fonto|butuh rujukan|cần dẫn nguồn|cần chú thích|" +
		"потрібне джерело|немає ад|джерело?|чињеница|се бара извор|" +
		"εκκρεμεί παραπομπή|דרוש מקור|مدرک|حوالہ درکار|" +
		"उद्धरण आवश्यक|তথ্যসূত্র প্রয়োজন|출처|출처 필요",
	CitationNeededSpans: "citazione necessaria|senza fonte|немає ад 2|fact2",
}
