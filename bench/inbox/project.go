package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/internal/testing/wikitest"
)

const (
	projectCategory = "Category:Project articles"
	// One title in qualifiedEvery has a qualifier, and so a disambiguation page that the desk reads too.
	qualifiedEvery = 7
	redirectsPer   = 2
)

// A project is a wiki with a large category. Its articles are copies of real ones, under invented names.
type project struct {
	titles []string
	pages  []wikitest.Revision
	// bytes is the length of the articles' wikitext.
	bytes int
}

type realArticle struct{ Article, Wikitext string }

func readRealArticles() (list []realArticle, err error) {
	file, err := input.Open(filepath.Join(*shared, "wiki/articles.jsonl.gz"))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for decoder := json.NewDecoder(file); decoder.More() && err == nil; {
		list = append(list, realArticle{})
		err = decoder.Decode(&list[len(list)-1])
	}
	// Some of the set are only an infobox.
	return slices.DeleteFunc(list, func(a realArticle) bool { return !strings.Contains(a.Wikitext, "\n==") }), err
}

// firstArgument matches the start of a template that has an unnamed argument.
var firstArgument = regexp.MustCompile(`\{\{[^{}|=\n]+\|[^{}|=\n]+[|}]`)

// newProject copies the real articles. They are of famous subjects, and far longer than most, so the shorter ones are copied more often.
func newProject(articles int) (p project, err error) {
	originals, err := readRealArticles()
	if err != nil {
		return p, err
	}
	var limits []float64
	total := 0.0
	for _, original := range originals {
		if *longArticles {
			total++
		} else {
			total += 1 / float64(len(original.Wikitext))
		}
		limits = append(limits, total)
	}
	source := rand.New(rand.NewPCG(5, 5))
	for i := range articles {
		at, _ := slices.BinarySearch(limits, source.Float64()*total)
		const givenNames = 300
		surname := name(i)
		bare := "Ar" + name(i % givenNames)[len("Os"):] + " " + surname
		title := bare
		if i%qualifiedEvery == qualifiedEvery-1 {
			title += " (musician)"
			p.add(bare, fmt.Sprintf("* [[%s]], a musician\n* [[%s (boxer)]], a boxer\n{{disambiguation}}", title, bare))
		}
		subject, _ := entities.SplitName(originals[at].Article)
		text := strings.NewReplacer(subject, bare, subject[strings.LastIndex(subject, " ")+1:], surname).Replace(originals[at].Wikitext)
		// No two copies call a template alike, or the desk could ask for all their words at once.
		text = firstArgument.ReplaceAllStringFunc(text, func(call string) string {
			return call[:len(call)-1] + fmt.Sprint("|copy=", i) + call[len(call)-1:]
		})
		p.add(title, text+"\n[["+projectCategory+"]]")
		p.titles, p.bytes = append(p.titles, title), p.bytes+len(text)
		for j := range redirectsPer {
			p.add(fmt.Sprintf("%c. %s", 'A'+j, surname), "#REDIRECT [["+title+"]]")
		}
	}
	return p, nil
}

func (p *project) add(title, wikitext string) {
	p.pages = append(p.pages, wikitest.Revision{Title: title, Wikitext: wikitext})
}
