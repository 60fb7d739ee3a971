package article_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/article"
)

// Each page is tried as it is, and then rewritten in ways that leave its fault the same.
func TestArticlesAsPagesReallyCome(t *testing.T) {
	const promo = `<p><strong>READ MORE:</strong> <a href="/x">Quillon Museum director quits after row over loans</a></p>`
	const link = `<a href="/x">Quillon Museum director quits after row over loans</a>`
	for _, c := range []struct {
		page, has, lacks string
		rewrites         [][]string
	}{
		{"inline-span-dropped", "Quillon Museum will close", "World", [][]string{
			{"initial header-font", "menu"},
			{`<span class="initial header-font">Q</span>uillon Museum`, `<em id="related-topic">Quillon Museum</em>`},
			{`<span class="initial header-font">Q</span>uillon`, `<b><span class="share-highlight">Quillon</span></b>`},
		}},
		{"longest-block-wins", "Quillon Museum will close", "harbour baths", [][]string{
			{"article>", "div>"},
			{"article>", "section>"},
			{"<article><h1>Baths to be sold</h1>", "<article><h3>Baths to be sold</h3>"},
			{"<article><h1>Baths to be sold</h1>", "<article>"},
			{"<title>Museum to close | Harbour Gazette", "<title>Harbour Gazette: trustees give up"},
		}},
		{"cookie-text-as-article", "Quillon Museum will close", "Norvex", [][]string{
			{`<aside class="col">`, `<div class="sidebar">`, "</aside>", "</div>"},
			{`<aside class="col">`, `<aside role="complementary"><div>`, "</aside>", "</div></aside>"},
			{"<h1>", "<h2>", "</h1>", "</h2>"},
		}},
		{"lead-lost", "Quillon Museum will close|swimming lessons", "World", [][]string{
			{`</h1>` + "\n" + `<div class="row"><div class="cell">`, `</h1><div class="standfirst"><div>`},
			{` class="row"`, "", ` class="cell"`, "", ` class="text"`, ""},
			{"<p>Officials", `</div></div></div><div class="ad">Ad</div><div class="row"><div class="cell"><div class="text"><p>Officials`},
		}},
		{"inline-promo-kept", "harbour baths|baths opened", "Quillon", [][]string{
			{"READ MORE:", "Related"},
			{"READ MORE:", "Čtěte také:"},
			{promo, "<p>" + link + "</p>"},
			{promo, "<h3>See also: " + link + "</h3>"},
			{promo, "<p><b>Read more</b></p><ul><li>" + link + "</li><li>" + link + "</li></ul>"},
			{promo, `<p><a href="/x">READ MORE: Quillon Museum director quits</a></p>`},
		}},
		{"inline-promo-kept", "The Quillon Museum director quits after row over loans story was denied", "READ", nil},
	} {
		content, err := os.ReadFile(filepath.Join("testdata", "pages", c.page+".html"))
		check(t, err)
		original := string(content)
		if c.lacks == "READ" { // a link inside a sentence is part of the story
			original = strings.Replace(original, promo, "<p>The "+link+" story was denied.</p>", 1)
		}
		for _, rewrite := range append(c.rewrites, nil) {
			page := strings.NewReplacer(rewrite...).Replace(original)
			if rewrite != nil && page == original {
				t.Fatalf("%q does not change %s", rewrite, c.page)
			}
			doc, err := article.Read([]byte(page))
			check(t, err)
			for phrase := range strings.SplitSeq(c.has, "|") {
				if strings.Count(doc.Text, phrase) != 1 || strings.Contains(doc.Text, c.lacks) {
					t.Errorf("%s %q: want %q once and no %q in\n%s", c.page, rewrite, phrase, c.lacks, doc.Text)
				}
			}
		}
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
