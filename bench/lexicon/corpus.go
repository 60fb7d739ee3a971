package main

import (
	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/text/words"
)

// The genres of text.
const (
	encyclopedia = iota
	news
	genres
)

// corpus counts how words are used.
type corpus struct {
	documents [genres]int
	uses      map[uint32]*termUses
	// counts holds each document's terms.
	counts []map[uint32]int
	titles map[uint64]bool
}

type termUses struct {
	documents [genres]int
	// lowercase and capitalised count a word's uses, except where its position, such as a
	// sentence's start, forces a capital.
	lowercase, capitalised int
	// leading counts the capitalised uses that another capitalised word follows.
	leading int
	// located counts those that follow "in".
	located int
	// followers and precursors are the capitalised words that it stands before and after.
	followers, precursors map[uint32]bool
	// withoutTopic marks function words and numbers.
	withoutTopic bool
}

// isGivenName tells "John" from "American", which also precedes many names but more often stands alone.
func (u *termUses) isGivenName() bool {
	return len(u.followers) > 1 && 2*u.leading >= u.capitalised
}

func newCorpus() *corpus { return &corpus{uses: map[uint32]*termUses{}, titles: map[uint64]bool{}} }

func (c *corpus) usesOf(term uint32) *termUses {
	if c.uses[term] == nil {
		c.uses[term] = &termUses{followers: map[uint32]bool{}, precursors: map[uint32]bool{}}
	}
	return c.uses[term]
}

var wordIn = words.Hash("in")

func (c *corpus) add(genre int, title, body string) {
	var text words.Text
	text.Split(title, body)
	text.Parse()
	counts := map[uint32]int{}
	for i, word := range text.Words {
		term := text.Term(i)
		uses := c.usesOf(term)
		counts[term]++
		uses.withoutTopic = uses.withoutTopic || word.Class&words.Function != 0 || word.Case == words.Number
		switch {
		case word.Unsure:
		case word.Case == words.Lower:
			uses.lowercase++
		case word.Capitalised():
			uses.capitalised++
			c.addFollower(&text, i)
			if word.Gap == words.Space && text.Words[i-1].Hash == wordIn {
				uses.located++
			}
		}
	}
	for term := range counts {
		c.uses[term].documents[genre]++
	}
	c.documents[genre]++
	c.counts = append(c.counts, counts)
}

func (c *corpus) addFollower(text *words.Text, i int) {
	const notPersonal = words.Function | words.Role | words.Institution | words.Compass | words.Opener
	if i+1 == len(text.Words) {
		return
	}
	word, next := text.Words[i], text.Words[i+1]
	if word.Case != words.Capital || word.Class&notPersonal != 0 || next.Gap != words.Space || !next.Capitalised() {
		return
	}
	uses := c.usesOf(text.Term(i))
	uses.leading++
	if next.Class&notPersonal == 0 {
		uses.followers[text.Term(i+1)] = true
		c.usesOf(text.Term(i + 1)).precursors[text.Term(i)] = true
	}
}

func (c *corpus) addTitle(title string) {
	name, _ := entities.SplitName(title)
	list := words.Parsed(name).Words
	if len(list) == 2 && list[0].Capitalised() && list[1].Capitalised() && list[0].Class&words.Function == 0 {
		c.titles[words.Extend(words.Extend(0, list[0].Hash), list[1].Hash)] = true
	}
}
