package vital

import (
	"slices"
	"strings"
)

// Quote returns the words that most suggest a kind to the word model, with some of their sentence, or "" if none does.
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
	// A few words out of their sentence can say another thing: "an executive at Acme has pleaded guilty" must not become
	// "Acme has pleaded guilty". So the quotation goes to the sentence's ends if they are near, and shows where it is cut.
	const wordsBefore, wordsAfter = 10, 5
	first, last := bestFirst, bestLast
	startsSentence := func(i int) bool { return i == 0 || i == len(list) || e.endsSentence(list[i-1], list[i]) }
	for !startsSentence(first) && bestFirst-first < wordsBefore {
		first--
	}
	for !startsSentence(last+1) && last-bestLast < wordsAfter {
		last++
	}
	// A quotation does not start or end inside "U.S." or "34-year-old".
	start, end := strings.LastIndexAny(string(e[:list[first].Start]), " \n")+1, len(e)
	if rest := strings.IndexAny(string(e[list[last].End:]), " \n"); rest >= 0 {
		end = list[last].End + rest
	}
	quoted := strings.NewReplacer(string(nameStart), "", string(nameEnd), "").Replace(string(e[start:end]))
	quoted = strings.Join(strings.Fields(quoted), " ")
	isCut := !startsSentence(last+1) || end == len(e) && !list[last].InHeadline && strings.TrimRight(quoted, ".!?") == quoted
	if quoted = strings.TrimRight(quoted, ".,:;"); isCut {
		quoted += " …"
	}
	if !startsSentence(first) {
		quoted = "… " + quoted
	}
	return quoted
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
