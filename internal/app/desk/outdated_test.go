package desk

import (
	"testing"

	"github.com/citestream/citestream/internal/wiki"
)

func TestAStoryChangesAnOffice(t *testing.T) {
	offices := []wiki.Office{{Title: "Chairman", Holder: "Per Ødegård"}, {Title: "CEO", Holder: "Ann Lee"}}
	for story, want := range map[string]string{
		"Halvard names Bo Kim as its new chief executive.":             "Ann Lee",
		"Bo Kim to replace Ann Lee at Halvard":                         "Ann Lee",
		"Ødegård, who founded Halvard, is to step down.":               "Per Ødegård",
		"Halvard ousts CEO":                                            "Ann Lee",
		"Halvard sacks chief executive Lee":                            "Ann Lee",
		"Halvard names Ann Lee as chief executive.":                    "",
		"Ann Lee replaces Bo Kim as CEO.":                              "",
		"Halvard appoints Bo Kim as vice chairman.":                    "",
		"Halvard names Bo Kim as chief financial officer, says Lee.":   "",
		"Bo Kim resigns from Halvard, in Leeds, its chairman has said": "",
	} {
		if got, _ := changedOffice(offices, story); got.Holder != want {
			t.Errorf("%q changes the office of %q, want %q", story, got.Holder, want)
		}
	}
}
