package feeds

import (
	"strings"
	"testing"
)

func TestSearchesAreInTheWikisLanguage(t *testing.T) {
	for code, want := range map[string][2]string{
		"": {"%22", "%22"}, "en": {"%22", "%22"}, "de": {"&setlang=de&cc=DE", "&hl=de&gl=DE&ceid=DE:de"}, "ja": {"&cc=JP", "&ceid=JP:ja"},
	} {
		for i, search := range Searches(code) {
			if !strings.HasSuffix(search.For("Ann"), want[i]) {
				t.Errorf("%q: %s", code, search.For("Ann"))
			}
		}
	}
}
