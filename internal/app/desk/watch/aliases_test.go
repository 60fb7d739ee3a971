package watch

import (
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/app/desk"
)

func TestSplitAliases(t *testing.T) {
	for typed, want := range map[string]string{
		"Spurs, THFC; the Lilywhites\r\n\r\nTottenham": "Spurs|THFC|the Lilywhites|Tottenham",
		"Apple, Inc., Apple Computer,":                 "Apple, Inc.|Apple Computer",
		`"Earth, Wind & Fire", EWF`:                    "Earth, Wind & Fire|EWF",
		"10,000 Maniacs":                               "10,000 Maniacs",
		`"Weird Al" Yankovic`:                          `"Weird Al" Yankovic`,
		"Crosby, Stills\nA, B":                         "Crosby, Stills|A|B",
	} {
		if got := strings.Join(splitAliases(typed, []string{"Crosby, Stills"}), "|"); got != want {
			t.Errorf("%q gives %q, want %q", typed, got, want)
		}
	}
}

func TestSplitTitles(t *testing.T) {
	const list = "== Clubs ==\n* [[Leeds United F.C.|Leeds]] and [[:Hull City#History]]\r\n\n" +
		"# Washington, D.C.\n- 1860 Munich,\n1. FC Köln\n"
	const want = "Leeds United F.C.|Hull City|Washington, D.C.|1860 Munich|1. FC Köln"
	if got := strings.Join(SplitTitles(list), "|"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAddressOf(t *testing.T) {
	for typed, want := range map[string]string{
		"":                                      desk.DefaultAPI,
		"de":                                    "https://de.wikipedia.org/w/api.php",
		"http://fr.m.wikipedia.org/wiki/Paris":  "https://fr.wikipedia.org/w/api.php",
		"wiki.example/mw/index.php?title=Start": "https://wiki.example/mw/index.php?title=Start",
		"127.0.0.1:81/api.php":                  "http://127.0.0.1:81/api.php",
		"my wiki":                               "",
	} {
		if got, _ := addressOf(typed); got != want {
			t.Errorf("%q gives %q, want %q", typed, got, want)
		}
	}
}
