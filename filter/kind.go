package filter

import (
	"strings"

	"github.com/citestream/citestream/internal/extract"
	"github.com/citestream/citestream/internal/vital"
)

// Lasting reports whether a [Score.Kind] is a confirmed, lasting development, which an article should record.
func Lasting(kind string) bool { return vital.Kind(kind).Lasting() }

// kindOf returns what the document reports of the entity, or "" if it cannot be read. For a model that means vital, the
// kind is a lasting one exactly if the confidence is above the cutoff.
func (m *Model) kindOf(v prediction, score *Score) vital.Kind {
	reading, read := v.reading()
	switch {
	case !read:
		return ""
	case m.info.Vital && score.Confidence > m.info.Cutoff:
		return reading.Likeliest(true)
	case v.identity.Doubt != "":
		return vital.Other
	}
	return reading.Likeliest(!m.info.Vital && reading.Odds > 0)
}

// reading returns the closest reading that any model of the chain has made.
func (v prediction) reading() (reading vital.Reading, read bool) {
	if v.excerpt == "" {
		return reading, false
	}
	for i := len(v.vectors) - 1; i >= 0; i-- {
		if v.vectors[i].Reading != nil {
			return *v.vectors[i].Reading, true
		}
	}
	return vital.Skim(v.excerpt), true
}

var kindPhrases = map[vital.Kind]string{
	vital.Death: "a death or a closure", vital.Role: "a change of role or leader", vital.Deal: "a deal",
	vital.Legal: "a legal outcome", vital.Honour: "a title, an award or a record", vital.Work: "a major work or decision",
	vital.Life:    "a major event in its life",
	vital.Routine: "it is routine news", vital.Rumour: "it says only what may happen", vital.Opinion: "it is comment or a reaction",
	vital.Passing: "it is about something else",
}

// eventReason says what the document reports, in its own words. Raised is whether that raises its score. The result is ""
// where the reason would puzzle a reader.
func (m *Model) eventReason(v prediction, kind vital.Kind, raised bool) string {
	text := kindPhrases[kind]
	switch {
	case text == "", kind.Lasting() && !raised, !kind.Lasting() && raised && !m.info.Vital:
		return ""
	case kind.Lasting():
		text = "it reports " + text
	case raised:
		reading, _ := v.reading()
		kind = reading.Likeliest(true)
		text = "it may report " + kindPhrases[kind] + ", but not surely"
	case kind == vital.Routine || kind == vital.Passing:
		return text // What marks these is the words that they lack.
	}
	if quoted := v.excerpt.Quote(kind); quoted != "" {
		text += ": “" + quoted + "”"
	}
	return text
}

// reportingSentence returns the sentence that best reports a lasting kind and names the entity. It chooses among the usual
// evidence, the first sentences about the entity, and the headline.
func reportingSentence(c *Candidate, kind vital.Kind) extract.Evidence {
	// The usual evidence is kept unless another is clearly better. The headline is shown anyway, so it needs the most.
	const sentences, otherShare, headlineShare = 3, 0.7, 0.4
	best := c.Facts.Evidence
	if best.Sentence == "" {
		return best
	}
	strongest := vital.Reports(best.Sentence, vital.Span{Start: best.Start, End: best.End}, kind)
	try := func(sentence string, share float64) {
		var name vital.Span
		for _, spelling := range best.Names {
			if at := strings.Index(sentence, spelling); at >= 0 && len(spelling) > name.End-name.Start {
				name = vital.Span{Start: at, End: at + len(spelling)}
			}
		}
		if name.End == 0 {
			return
		}
		if strength := share * vital.Reports(sentence, name, kind); strength > strongest {
			best.Sentence, best.Start, best.End, strongest = sentence, name.Start, name.End, strength
		}
	}
	passage := strings.Split(c.Facts.Passage, "\n")
	for _, sentence := range passage[:min(len(passage), sentences)] {
		try(sentence, otherShare)
	}
	try(c.Title, headlineShare)
	return best
}
