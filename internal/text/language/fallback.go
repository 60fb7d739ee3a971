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
