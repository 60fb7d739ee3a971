package article_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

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

const (
	opening = `<p>The Quillon Museum will close in May, its trustees said on Monday, after three years in which visits fell by half ` +
		`and the town withdrew the grant that had paid for its staff.</p>`
	other = `<p>The council voted on Monday to close the old harbour baths after a long debate, and the mayor said that the building ` +
		`would be sold within the year to pay for repairs elsewhere.</p>`
	headline = "<h1>Museum to close in May</h1>"
)

func read(t *testing.T, head, body string) article.Article {
	t.Helper()
	a, err := article.Read([]byte(`<html lang="en"><head><title>Museum to close in May | Harbour Gazette</title>` +
		`<meta property="og:site_name" content="Harbour Gazette">` + head + "</head><body>" + body))
	check(t, err)
	return a
}

func TestCommentsAreNotTheStory(t *testing.T) {
	long := strings.Repeat(other, 4)
	for _, body := range []string{
		"<article>" + headline + opening + `</article><section id="comments"><article>` + long + "</article></section>",
		"<article>" + headline + opening + "</article><section><h2>Comments</h2><article>" + long + "</article></section>",
		"<article>" + headline + opening + `<ol class="commentList"><li>` + long + "</li></ol></article>",
		"<div>" + headline + opening + "<h3>4 Responses</h3><div>" + long + "</div><div>" + long + "</div></div>",
		`<div class="post has-comments">` + headline + opening + `</div><div class="fb-comment-thread">` + long + "</div>",
	} {
		if text := read(t, "", body).Text; !strings.Contains(text, "Quillon") || strings.Contains(text, "baths") {
			t.Errorf("got %q from %s", text, body)
		}
	}
}

func TestTheStandfirstIsKeptAndCaptionsAreNot(t *testing.T) {
	const summary = "Mara Velden says that the town cannot afford 2 more winters"
	const caption = "A view of the harbour from the roof of the old customs house, last winter."
	body := `<div class="body">` + opening + `<div><img src="a"><div>` + caption + "</div></div>" + other + "</div></article>"
	for _, top := range []string{
		"<header>" + headline + `<p class="standfirst">` + summary + "</p></header>",
		"<header>" + headline + `<h2 class="article__subtitle">` + summary + "</h2></header>",
		headline + "<p>" + strings.Replace(summary, "2", "two", 1) + "</p><figure><figcaption>" + caption + "</figcaption></figure>",
		headline + `<p class="photoCaption">` + caption + `</p><div class="lead"><p>` + summary + "</p></div>",
	} {
		text := read(t, "", "<article>"+top+body).Text
		if !strings.HasPrefix(text, "Mara Velden") || !strings.Contains(text, "baths") || strings.Contains(text, "customs") {
			t.Errorf("got %q from %s", text, top)
		}
	}
}

func linkedData(json string) string {
	return `<script type="application/ld+json">` + json + "</script>"
}

func TestTheBylineIsTheStorysOwn(t *testing.T) {
	const own, others = `<p class="byline">By Dara Kesh</p>`, `<span class="byline">By Milo Harrow</span>`
	const teaser = `<div class="card"><a href="/fares">Ferry fares to rise</a> ` + others + "</div>"
	for _, c := range []struct{ head, before, after, want string }{
		{"", teaser, own, "Dara Kesh"},
		{"", "", teaser + own, "Dara Kesh"},
		{"", teaser, "", ""},
		{"", "", `<figure><figcaption><span class="author">Milo Harrow</span></figcaption></figure>` + own, "Dara Kesh"},
		{"", "", `<p class="photo-byline">Milo Harrow</p>`, ""},
		{"", "", `<div class="comments"><b class="comment-author">Milo Harrow</b></div>`, ""},
		{"", "", `<div class="author-card"><a class="author-name" href="/k">Dara Kesh</a><span>Senior Reporter</span></div>`, "Dara Kesh"},
		{"", "", `<div class="byline"><b>Dara Kesh</b><span>Harbour Affairs</span><time>4 March</time></div>`, "Dara Kesh"},
		{"", "", `<div class="byline">By <a href="/author/k">Dara Kesh</a> and <a href="/author/w">Li Wei</a>Monday</div>`, "Dara Kesh, Li Wei"},
		{"", "", `<div class="byline">By <b>Dara Kesh</b> and <b>Li Wei</b><i>Monday</i></div>`, "Dara Kesh, Li Wei"},
		{"", "", "<p>By Dara Kesh</p>", "Dara Kesh"},
		{`<meta name="author" content="Harbour Gazette">`, "", own, "Dara Kesh"},
		{`<meta property="article:author" content="https://social.example/kesh">`, "", "", ""},
		{linkedData(`{"@graph": [{"@type": "NewsArticle", "author": {"@id": "#7"}}, {"@id": "#7", "name": "Dara Kesh"}]}`), "", "", "Dara Kesh"},
		{linkedData(`{"@type": ["BlogPosting"], "author": ["#7", {"givenName": "Li", "familyName": "Wei"}]}`) +
			linkedData(`[{"@type": "Person", "@id": "#7", "name": "Dara Kesh"}]`), "", "", "Dara Kesh, Li Wei"},
		{linkedData(`[{"@type": "Article", "headline": "Fares rise", "author": "Milo Harrow"},` +
			`{"@type": "Article", "headline": "Museum to close", "author": "Dara Kesh"}]`), "", "", "Dara Kesh"},
	} {
		if got := read(t, c.head, c.before+"<article>"+headline+c.after+opening+"</article>").Byline; got != c.want {
			t.Errorf("got %q from %+v", got, c)
		}
	}
}

func TestTheDateIsReadWithoutAGuess(t *testing.T) {
	const day = "2024-03-04"
	for _, c := range []struct{ head, after, want string }{
		{`<meta property="article:published_time" content="04.03.2024">`, "", day},
		{`<meta property="article:published_time" content="04/03/2024">`, "", ""},
		{`<meta name="date" content="04/03/2024"><link rel="canonical" href="/2024/03/04/museum">`, "", day},
		{`<meta itemprop="datePublished" content="2024-03-04T09:00:00+01:00">`, "", day},
		{`<meta name="DC.date.issued" content="2024-03-04">`, "", day},
		{`<meta property="article:modified_time" content="2024-05-06">`, "", ""},
		{linkedData(`{"@type": "Article", "headline": "A "bad" quote", "datePublished": "2024-03-04"}`), "", day},
		{linkedData(`{"@type": "Article", "datePublished": "2024-03-05T01:30:00Z"}`), `<time datetime="2024-03-04T20:30:00-05:00"></time>`, day},
		{"", `<span itemprop="datePublished">March 4, 2024</span>`, day},
		{"", `<p>Updated <time datetime="2024-05-06">6 May</time>, first published <time datetime="2024-03-04">4 March</time></p>`, day},
		{"", "<div>Monday 4 March 2024, 09:00</div>", day},
		{"", `<aside class="related"><time datetime="2024-05-06">6 May</time></aside>`, ""},
	} {
		got := read(t, c.head, "<article>"+headline+c.after+opening+"</article>").Published
		if got.IsZero() != (c.want == "") || c.want != "" && got.Format(time.DateOnly) != c.want {
			t.Errorf("got %v from %+v", got, c)
		}
	}
}

// These pages are within the limits, and would take minutes if any step were quadratic.
func TestLargePagesAreRead(t *testing.T) {
	deep := strings.Repeat(`<div class="byline">`, 400)
	for _, body := range []string{
		deep + strings.Repeat("word, ", 100000),
		headline + `<p class="author">` + strings.Repeat(`<a href="/author/a"></a>x `, 40000) + opening,
		headline + opening + strings.Repeat("<h2>Comments</h2>", 40000) + opening,
		headline + strings.Repeat("<div>4 March 2024</div>", 40000) + opening,
	} {
		if read(t, "", body).Text == "" {
			t.Errorf("no text in %.80s", body)
		}
	}
}
