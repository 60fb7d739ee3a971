package job

import (
	"context"
	"maps"
	"slices"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/text/language"
)

// A warning is given if more than one candidate in foreignOneIn was wrongly read as English.
// Tables of figures do not look English either, but in an English stream they stay well below that share.
const foreignOneIn = 5

// LanguageCheck notices the candidates whose language is unknown, or has no rules of its own.
type LanguageCheck struct {
	seen int
	// unknown counts the candidates that name no language, and were read as English although they do not look English.
	unknown int
	// fallback counts, by language, the candidates that were read with general rules because their language has none of
	// its own.
	fallback map[string]int
}

// Count adds observations to the counts.
func (l *LanguageCheck) Count(observations []filter.Observation) {
	l.seen += len(observations)
	for i := range observations {
		switch code := observations[i].Facts.Document.Language; {
		case code == "" && observations[i].Foreign():
			l.unknown++
		case language.Of(code) == &language.Fallback:
			if l.fallback == nil {
				l.fallback = map[string]int{}
			}
			l.fallback[code]++
		}
	}
}

// Warn logs the languages that have no rules of their own. If the model is for English, it also warns when many
// candidates were read as English and do not seem to be.
func (l *LanguageCheck) Warn(ctx context.Context, model filter.Info) {
	log := zerolog.Ctx(ctx)
	if len(l.fallback) > 0 {
		log.Warn().Strs("languages", slices.Sorted(maps.Keys(l.fallback))).
			Msg("citestream has only general rules for these languages: " + language.FallbackLimits + "; aliases with the names' other forms help")
	}
	if model.English && l.unknown*foreignOneIn > l.seen {
		log.Warn().Int("candidates", l.unknown).Int("of", l.seen).
			Msg("these were read as English and do not seem to be; give the documents a language field, or pass --language")
	}
}
