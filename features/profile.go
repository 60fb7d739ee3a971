package features

import (
	"math"
	"sync"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/hashtable"
	"github.com/citestream/citestream/trec"
	"github.com/citestream/citestream/words"
)

// Profile is an entity prepared for comparison with documents. It is analysed
// on first use, since most entities of a long list are never named.
type Profile struct {
	entity entities.Entity
	once   sync.Once

	key uint32 // of the entity's id, however that is spelt
	// terms are the article's, without the entity's own names.
	terms []Term
	total int
	// known holds those by hash, and ownName for the terms of the entity's names.
	known hashtable.Table[uint32, Term]
	// links holds the linked titles and their beginnings, by phrase hash; true marks a whole title.
	links hashtable.Table[uint64, bool]
	// qualified means that the name has a qualifier, and so a known namesake.
	qualified bool
	// lengths holds the length of the tf-idf vector under each Set.
	lengths sync.Map
}

// ownName is no term of an article, as it has no count.
const ownName = inTitle

// NewProfile prepares an entity.
func NewProfile(entity entities.Entity) *Profile { return &Profile{entity: entity} }

func (p *Profile) ready() *Profile {
	p.once.Do(p.analyse)
	return p
}

func (p *Profile) analyse() {
	p.key = hashString(trec.Key(p.entity.ID))
	name, qualifier := entities.SplitName(p.entity.Name)
	p.qualified = qualifier != ""
	for _, own := range append([]string{name}, p.entity.Aliases...) {
		text := words.Parsed(own)
		for i, word := range text.Words {
			if word.Class&words.Function == 0 || word.Case == words.Upper {
				*p.known.At(text.Term(i)) = ownName
			}
		}
	}

	var article analysis
	article.Split(qualifier, p.entity.Text)
	article.Parse()
	article.analyse("")
	p.known.Grow(p.known.Len() + len(article.doc.Terms))
	for _, term := range article.doc.Terms {
		if known := p.known.At(term.hash()); *known != ownName {
			*known = term
			p.terms = append(p.terms, term)
			p.total += term.count()
		}
	}

	for _, link := range p.entity.Links {
		title, _ := entities.SplitName(link)
		var phrase uint64
		list := words.Parsed(title).Words
		for i, word := range list {
			phrase = words.Extend(phrase, word.Hash)
			whole := p.links.At(phrase)
			*whole = *whole || i == len(list)-1 && title != name
		}
	}
}

func hashString(s string) uint32 {
	var hash uint64
	for i := range len(s) {
		hash = words.Extend(hash, uint64(s[i]))
	}
	return uint32(hash)
}

// maxLinkStarts is how many of a text's proper nouns are looked up for each
// entity. Only a directory or a book has more.
const maxLinkStarts = 4096

// linked counts the distinct linked titles that a text has as proper nouns.
func (p *Profile) linked(a *analysis) int {
	if p.links.Len() == 0 {
		return 0
	}
	found, tried := map[uint64]bool{}, 0
	for _, name := range a.names {
		for first := name.first; first <= name.last; first++ {
			if tried++; tried > maxLinkStarts {
				return len(found)
			}
			var phrase uint64
			for _, word := range a.Words[first:] {
				phrase = words.Extend(phrase, word.Hash)
				whole, known := p.links.Get(phrase)
				if !known {
					break
				}
				if whole {
					found[phrase] = true
				}
			}
		}
	}
	return len(found)
}

// dampen is the weight of a term that is used count times.
func dampen(count int) float64 {
	if count < len(dampened) {
		return dampened[count]
	}
	return 1 + math.Log(float64(count))
}

var dampened = func() (table [64]float64) {
	for count := 1; count < len(table); count++ {
		table[count] = 1 + math.Log(float64(count))
	}
	return table
}()
