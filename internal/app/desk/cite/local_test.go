package cite_test

import (
	"testing"
	"time"

	"github.com/citestream/citestream/internal/app/desk/cite"
)

func TestEachWikipediaGetsItsOwnTemplate(t *testing.T) {
	source := cite.Source{
		Title: "A|B", URL: "https://a.example/x", Byline: "By Jane Doe, Li Wei",
		Publisher: "Post", Named: true, Language: "en-GB", Day: "2024-03-05",
	}
	accessed := time.Date(2024, 8, 6, 12, 0, 0, 0, time.UTC)
	const title = "=A&#124;B |url=https://a.example/x |"
	for code, want := range map[string]string{
		"de": "{{Internetquelle |autor=Jane Doe, Li Wei |titel" + title + "werk=Post |datum=2024-03-05 |sprache=en |abruf=2024-08-06}}",
		"fr": "{{Lien web |auteur1=Jane Doe |auteur2=Li Wei |titre" + title +
			"site=Post |date=5 mars 2024 |langue=en |consulté le=6 août 2024}}.",
		"es": "{{Cita noticia |autor1=Jane Doe |autor2=Li Wei |título" + title +
			"periódico=Post |fecha=5 de marzo de 2024 |idioma=en |fechaacceso=6 de agosto de 2024}}",
		"pl": "{{Cytuj stronę |autor=Jane Doe, Li Wei |tytuł" + title +
			"opublikowany=Post |data=2024-03-05 |język=en |data dostępu=2024-08-06}}",
		"ru": "{{cite web |author=Jane Doe, Li Wei |title" + title + "website=Post |date=2024-03-05 |lang=en |access-date=2024-08-06}}",
		"fi": "{{cite news |author1=Jane Doe |author2=Li Wei |title" + title +
			"work=Post |date=2024-03-05 |language=en |access-date=2024-08-06}}",
		"": "{{cite news |author1=Jane Doe |author2=Li Wei |title" + title + "work=Post |date=2024-03-05 |access-date=2024-08-06}}",
	} {
		if got := cite.New(source).ReferenceOn(code, "", accessed); got != "<ref>"+want+"</ref>" {
			t.Errorf("%s:\n got %s\nwant %s", code, got, want)
		}
	}
	typed := cite.Fields{Title: "T", URL: "https://a.example/", Date: "March 2024", Language: "es"}
	const want = "<ref>{{Cita noticia |título=T |url=https://a.example/ |fecha=marzo de 2024 |fechaacceso=6 de agosto de 2024}}</ref>"
	if got := typed.ReferenceOn("es", "", accessed); got != want {
		t.Error(got)
	}
}
