package feeds

import (
	"slices"
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/plumbing/input"
)

func TestAnUnescapedEntryCostsNoFeed(t *testing.T) {
	const first, last = `<outline xmlUrl="https://a.example/feed"/>`, `<outline XMLURL='https://c.example/?a=1&amp;b=2&copy=3'/>`
	want := []string{"https://a.example/feed", "https://b.example/feed", "https://c.example/?a=1&b=2&copy=3"}
	for _, attributes := range []string{
		`text="Radio "Lighthouse": local news"`, `text="12" singles"`, `description="<p>See <a href="/x">this</a></p>"`,
		`text="Fish & <chips>"`, "text=\"Z\xf6e\x0b\"", `text=Unquoted isOpen`, `text="a"title="b"`,
	} {
		list := `<?xml version="1.0" encoding="UTF-8"?><opml><body>` + first + "\n<outline " + attributes +
			` xmlUrl="https://b.example/feed">` + "\n" + `<!-- <outline xmlUrl="https://old.example/"/> --><outline xmlUrl=""/>` + last
		if got, err := ParseOPML("list", strings.NewReader(list+"</body></opml>"), nil); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v", attributes, got, err)
		}
		var problems []string
		got, err := ParseOPML("list", strings.NewReader(list+`<outline xmlUrl="https://d.exa`), func(p *input.Problem) error {
			problems = append(problems, p.Error())
			return nil
		})
		if err != nil || !slices.Equal(got, want) || len(problems) != 1 || !strings.Contains(problems[0], "list:3: file cut short") {
			t.Errorf("%s, cut short: got %q, %q, %v", attributes, got, problems, err)
		}
	}
}
