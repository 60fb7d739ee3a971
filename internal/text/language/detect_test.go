package language_test

import (
	"testing"

	"github.com/citestream/citestream/internal/text/language"
)

func TestDetectNeedsNoAccents(t *testing.T) {
	for want, texts := range map[string][]string{
		"de": {
			"Mara Veldens Buch erscheint im November, teilte der Verlag am Montag mit. Veldens Memoiren sollen auch erscheinen.",
			"Veldens Buch erscheint im November bei einem kleinen Verlag",
			"Veldens Roman Bread and Salt ist nicht mehr zu haben, wie der Verlag auf Anfrage mitteilte.",
		},
		"fr": {"Le livre de Mara Velden sort en novembre, selon son agent, qui ne donne pas de date pour les autres pays."},
		"es": {"El libro de Mara Velden sale en noviembre, dijo la editorial, que no tiene fecha para los otros mercados."},
		"pl": {"Nowa praca Mary Velden trafi do sprzedazy w listopadzie, ale wydawca nie podaje jeszcze jej ceny."},
		"fi": {"Mara Veldenin kirja ilmestyy marraskuussa, kertoi kustantaja maanantaina. Veldenin muistelmat julkaistaan ulkomailla."},
		"en": {
			"Oscar de la Hoya meets Ursula von der Leyen", "Man hit by van in Rio de Janeiro", "War veterans die as den burns",
			"Shr 34 cts vs 1.19 dlrs Net 807,000 vs 2,858,000 Assets 510.2 mln vs 479.7 mln",
			"International investigators question government officials",
		},
	} {
		for _, text := range texts {
			if got := language.Detect(text); got != want {
				t.Errorf("%q: got %q, want %q", text, got, want)
			}
		}
	}
}
