package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/internal/plumbing/input"
)

// problemsShown is how many skipped records are logged as warnings, for each reason. A broken
// corpus would otherwise bury the summary.
const problemsShown = 20

// Problems is the --strict flag, and the count of what was skipped without it.
type Problems struct {
	Strict bool `help:"Stop at the first malformed record instead of skipping it."`

	mu      sync.Mutex
	skipped map[string]int
}

// Handler logs and counts each bad record, or stops at it under --strict.
func (p *Problems) Handler(ctx context.Context) input.Handler {
	return func(problem *input.Problem) error {
		if p.Strict {
			return fmt.Errorf("%w (without --strict it would be skipped)", problem)
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.skipped == nil {
			p.skipped = map[string]int{}
		}
		p.skipped[problem.Reason]++
		log, level := zerolog.Ctx(ctx), zerolog.WarnLevel
		if p.skipped[problem.Reason] > problemsShown {
			level = zerolog.DebugLevel
		}
		log.WithLevel(level).Msg("skipped " + Advise(problem))
		if p.skipped[problem.Reason] == problemsShown {
			log.Warn().Str("reason", problem.Reason).Msg("further records with this reason are only counted; --log-level debug lists them")
		}
		return nil
	}
}

// Skipped returns the number of skipped records by reason.
func (p *Problems) Skipped() map[string]int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return maps.Clone(p.skipped)
}

// Summary says how many records were skipped, and why.
func (p *Problems) Summary() string {
	skipped, total := p.Skipped(), 0
	var reasons []string
	for _, reason := range slices.Sorted(maps.Keys(skipped)) {
		total += skipped[reason]
		reasons = append(reasons, fmt.Sprintf("%s: %d", reason, skipped[reason]))
	}
	if total == 0 {
		return "skipped records: 0"
	}
	return fmt.Sprintf("skipped records: %d (%s)", total, strings.Join(reasons, ", "))
}

// LogSummary warns if any record was skipped.
func (p *Problems) LogSummary(ctx context.Context) {
	if len(p.Skipped()) > 0 {
		zerolog.Ctx(ctx).Warn().Msg(p.Summary())
	}
}
