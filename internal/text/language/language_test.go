package language_test

import (
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/text/language"
)

func TestCodeReadsTagsAsFilesHaveThem(t *testing.T) {
	for tag, want := range map[string]string{
		"de": "de", "DE-at": "de", "de_DE": "de", " deu ": "de", "German": "de", "zh-Hant": "zh", "ru, en": "ru", "cs-CZ": "cs",
		"eng": "en", "English": "en", "simple": "en", "": "", "und": "", "un": "", "unknown": "", "x-default": "", "12": "",
	} {
		if got := language.Code(tag); got != want {
			t.Errorf("%q: got %q, want %q", tag, got, want)
		}
	}
}

func TestDetectLeavesEnglishWithForeignNamesAlone(t *testing.T) {
	for text, want := range map[string]string{
		"Die Regierung hat am Donnerstag die Zinsen erhöht, um die Währung zu stützen.": "de",
		"インドネシアで地震が発生した。":                                                               "ja",
		"Müller and Gómez met in Łódź.":                                                 "en",
		"Müller 2, Gómez 1":                                                             "en",
		"":                                                                              "en",
	} {
		if got := language.Detect(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestEveryLanguageHasTwelveMonthsOrNone(t *testing.T) {
	for _, code := range language.Codes() {
		l := language.Of(code)
		if months := len(strings.Fields(l.Months)); months != 12 && (months > 0 || l.Citation.DateFormat != "") {
			t.Errorf("%s has %d months", code, months)
		}
	}
}
