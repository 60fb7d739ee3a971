package names

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/internal/text/language"
	"github.com/citestream/citestream/internal/text/words"
	"github.com/citestream/citestream/stream"
)

// rejections checks that no language finds a name in a text that mayOccur rejects, and counts both outcomes.
type rejections struct{ rejected, found int }

func (r *rejections) check(t *testing.T, m *Matcher, title, body string, codes ...string) {
	t.Helper()
	var text words.Text
	rejected := !m.table.mayOccur(&text, title, body)
	if rejected {
		r.rejected++
	}
	for _, code := range codes {
		if text.SplitIn(code, title, body); len(m.Find(&text)) > 0 {
			if r.found++; rejected {
				t.Fatalf("%q, %q was rejected, and names an entity in %q", title, body, code)
			}
		}
	}
}

func (r *rejections) require(t *testing.T, least int) {
	t.Helper()
	if r.rejected < least || r.found < least {
		t.Errorf("%d texts were rejected and %d found, which is too few to tell", r.rejected, r.found)
	}
}

func TestRejectingBeforeDetectionLosesNoInflectedName(t *testing.T) {
	random, counts := rand.New(rand.NewPCG(1, 2)), rejections{}
	pick := func(list []string) string { return list[random.IntN(len(list))] }
	titles := []string{
		"Polska", "Helsinki", "Russland", "Nova Ankara", "U.S. Steel",
		"Нижний Новгород", "Тереза", "إندونيسيا", "الهند", "印度",
	}
	for _, code := range append(language.Codes(), "cs") {
		l := language.Of(code)
		endings := strings.Fields(l.Compounds + " 'da :n 's ’ya")
		for _, list := range l.Endings {
			endings = append(endings, strings.Fields(list)...)
		}
		for _, list := range l.Adjectives {
			endings = append(endings, strings.Fields(list)...)
		}
		slices.Sort(endings)
		prefixes := append(strings.Fields(l.Prefixes), make([]string, 8)...)
		for _, title := range titles {
			matcher := NewMatcher([]entities.Entity{{Name: title, Type: entities.Location}})
			for range 100 {
				var body string
				for word := range strings.FieldsSeq(title) {
					letters := []rune(strings.Replace(word, "е", pick([]string{"е", "э"}), 1))
					body += pick(prefixes) + string(letters[:len(letters)-random.IntN(3)]) + pick([]string{"", pick(endings)}) + " "
				}
				counts.check(t, matcher, "", body, code, language.English)
			}
		}
	}
	counts.require(t, 2000)
}

func TestRejectingBeforeDetectionLosesNoNameInRealNews(t *testing.T) {
	ctx, counts := context.Background(), rejections{}
	for _, code := range []string{"de", "pl", "ru", "tr", "fi", "ar", "ja"} {
		list, err := entities.Load(ctx, []string{testbed.Shared(t, "languages/"+code+".entities.jsonl")}, entities.Options{})
		if err != nil {
			t.Fatal(err)
		}
		matcher, path := NewMatcher(list), testbed.Shared(t, "languages/"+code+".documents.jsonl.gz")
		_, err = stream.Read(ctx, []string{path}, stream.Options{}, func(doc *stream.Document) error {
			for line := range strings.Lines(doc.Text) {
				counts.check(t, matcher, "", line, code)
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	counts.require(t, 500)
}
