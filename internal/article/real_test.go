package article_test

import (
	"encoding/json"
	"regexp"
	"testing"

	"golang.org/x/text/unicode/norm"

	"github.com/citestream/citestream/internal/article"
	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/internal/testing/testbed"
)

// word takes each Chinese or Japanese character for a word.
var word = regexp.MustCompile(`[\x{3040}-\x{30ff}\x{3400}-\x{9fff}]|(?:[^\PL\x{3040}-\x{30ff}\x{3400}-\x{9fff}]|[\pN_])+`)

// runsOf counts a text's runs of four words.
func runsOf(text string) (runs map[[4]string]int, total int) {
	words := word.FindAllString(norm.NFKC.String(text), -1)
	runs = map[[4]string]int{}
	for ; total+4 <= len(words); total++ {
		runs[[4]string(words[total:])]++
	}
	return runs, total
}

// The figure is the F of the pages' mean precision and mean recall. The least is what trafilatura 2.4 reaches.
func TestRealPages(t *testing.T) {
	for name, least := range map[string]float64{"bodies": 0.965, "publishers": 0.955} {
		file, err := input.Open(testbed.Shared(t, "pages/"+name+".jsonl.xz"))
		check(t, err)
		defer file.Close()
		var precision, recall, pages float64
		for decoder := json.NewDecoder(file); decoder.More(); pages++ {
			var page struct{ HTML, Text string }
			check(t, decoder.Decode(&page))
			found, err := article.Read([]byte(page.HTML))
			check(t, err)
			want, wanted := runsOf(page.Text)
			got, taken := runsOf(found.Text)
			shared := 0
			for run, count := range got {
				shared += min(count, want[run])
			}
			precision, recall = precision+float64(shared)/float64(max(taken, 1)), recall+float64(shared)/float64(max(wanted, 1))
		}
		f := 2 * precision * recall / (precision + recall) / pages
		t.Logf("%s: F is %.3f on %.0f pages", name, f, pages)
		if !(f >= least) {
			t.Errorf("%s: want at least %.3f", name, least)
		}
	}
}
