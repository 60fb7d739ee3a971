package vital

import (
	"slices"
	"strings"
)

// Quote returns the few consecutive words that most suggest a kind to the word model, as the excerpt has them, or "" if
// none does.
func (e Excerpt) Quote(kind Kind) string {
	// Each quoted word costs a little, so that a word is taken only if it adds to the evidence or joins two that do.
	const mostWords, wordCost = 7, 0.08
	list := e.appendWords(nil)
	effects := WordModel(builtinWords).effects(list, kind)
	best, bestFirst, bestLast := float32(0), -1, -1
	for first := range list {
		var sum float32
		for last := first; last < min(first+mostWords, len(list)); last++ {
			if last > first && e.endsSentence(list[last-1], list[last]) {
				break
			}
			if sum += effects[last] - wordCost; sum > best {
				best, bestFirst, bestLast = sum, first, last
			}
		}
	}
	if bestFirst < 0 {
		return ""
	}
	// One or two words say little by themselves, so their neighbours are added.
	const leastWords = 4
	for bestLast-bestFirst+1 < leastWords && bestLast+1 < len(list) && !e.endsSentence(list[bestLast], list[bestLast+1]) {
		bestLast++
	}
	for bestLast-bestFirst+1 < leastWords && bestFirst > 0 && !e.endsSentence(list[bestFirst-1], list[bestFirst]) {
		bestFirst--
	}
	start, end := list[bestFirst].Start, list[bestLast].End
	// A quotation does not start or end inside "U.S." or "34-year-old".
	start = strings.LastIndexAny(string(e[:start]), " \n") + 1
	if rest := strings.IndexAny(string(e[end:]), " \n"); rest >= 0 {
		end += rest
	} else {
		end = len(e)
	}
	quoted := strings.NewReplacer(string(nameStart), "", string(nameEnd), "").Replace(string(e[start:end]))
	return strings.Trim(strings.Join(strings.Fields(quoted), " "), `"'“”‘’.,:;( `)
}

func (e Excerpt) endsSentence(word, next Word) bool {
	gap := string(e[word.End:next.Start])
	return word.InHeadline != next.InHeadline || strings.Contains(gap, ". ") && word.End-word.Start > 2
}

// effects returns how much each word adds to the log odds of a kind and, for a lasting kind, to those of any lasting kind.
func (m WordModel) effects(list []Word, kind Kind) []float32 {
	effects, output := make([]float32, len(list)), slices.Index(Kinds[:], kind)
	cues, values := appendCues(nil, list)
	for _, c := range cues {
		weight := float32(int8(m.weights(c.column)[output]))
		if kind.Lasting() {
			weight += float32(int8(m.weights(c.column)[vitalOutput]))
		}
		effects[c.word] += weight * values[c.group] * weightStep
	}
	return effects
}

// Reports returns how strongly a sentence suggests a kind to the word model. Name is the place of the entity's name.
func Reports(sentence string, name Span, kind Kind) float64 {
	reading := Skim(NewExcerpt(Text{}, Text{sentence, []Span{name}}, 0))
	return reading.Chance(kind)
}
