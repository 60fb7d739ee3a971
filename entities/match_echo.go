package entities

import (
	"cmp"
	"slices"

	"github.com/citestream/citestream/words"
)

var wordThe = words.Hash("the")

// addEchoes adds "the Fund" and "IMF" after a mention of the International
// Monetary Fund.
func (r *reading) addEchoes(n *naming, mentions []Mention) []Mention {
	places := slices.Concat(r.echoPlaces(n.initials), r.echoPlaces(n.head))
	slices.Sort(places)
	all := make([]Mention, 0, len(mentions))
	for _, i := range slices.Compact(places) {
		for len(mentions) > 0 && mentions[0].Last < i {
			all, mentions = append(all, mentions[0]), mentions[1:]
		}
		if len(mentions) > 0 && mentions[0].First <= i {
			continue
		}
		word, echo := r.Words[i], Mention{First: i, Last: i, Form: Echo}
		switch {
		case word.Hash == n.initials && word.Case == words.Upper && (word.Class == 0 || !word.Unsure):
			all = append(all, echo)
		case word.Hash == n.head && len(all) > 0 && r.Words[i-1].Hash == wordThe:
			if _, after := r.neighbours(echo); !after && (i+1 == len(r.Words) || r.Words[i+1].Hash != wordOf) {
				all = append(all, echo)
			}
		}
	}
	return append(all, mentions...)
}

// echoPlaces returns where a word stands in capitals or after "the". The text
// is read once for this, however many entities it names.
func (r *reading) echoPlaces(hash uint64) []int {
	if r.echoes == nil {
		r.echoes = make([]int, 0, len(r.Words)/8)
		for i, word := range r.Words {
			if word.Case == words.Upper || i > 0 && r.Words[i-1].Hash == wordThe {
				r.echoes = append(r.echoes, i)
			}
		}
		slices.SortFunc(r.echoes, func(a, b int) int { return cmp.Compare(r.Words[a].Hash, r.Words[b].Hash) })
	}
	first, _ := slices.BinarySearchFunc(r.echoes, hash, func(i int, hash uint64) int { return cmp.Compare(r.Words[i].Hash, hash) })
	end := first
	for end < len(r.echoes) && r.Words[r.echoes[end]].Hash == hash {
		end++
	}
	return r.echoes[first:end]
}
