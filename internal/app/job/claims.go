package job

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/claims"
	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/claimcache"
	"github.com/citestream/citestream/internal/index"
	"github.com/citestream/citestream/internal/names"
	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/stream"
)

// ClaimCheck is the work of scorer claims.
type ClaimCheck struct {
	Entities *index.Index
	Checker  *claims.Checker
	// Docs are the paths of the documents in which to look for support. Each claim gets at most Sources supporting
	// passages.
	Docs       []string
	DocOptions stream.Options
	Sources    int

	articles        *claimcache.Cache
	corpus          *claims.Corpus
	out             *json.Encoder
	checked, failed int
}

type claimLine struct {
	Entity string `json:"entity"`
	Text   string `json:"text"`
}

type claimAnswer struct {
	claimLine
	claims.Match
	Section []string        `json:"section"`
	Sources []claims.Source `json:"sources"`
}

type claimFailure struct {
	claimLine
	Line  int    `json:"line,omitempty"`
	Error string `json:"error"`
}

// Run checks the claims in lines, which is JSON Lines, and writes an answer to each. If lines is nil, it checks the
// articles' sentences that are marked as needing a citation.
func (c *ClaimCheck) Run(ctx context.Context, lines io.Reader, out io.Writer) error {
	c.articles, c.out = claimcache.New(c.Checker, c.Entities.Get), json.NewEncoder(out)
	c.out.SetEscapeHTML(false)
	if len(c.Docs) > 0 {
		scratch, err := os.MkdirTemp("", "citestream-passages-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(scratch)
		c.corpus, err = claims.NewCorpus(filepath.Join(scratch, "index"))
		if err != nil {
			return err
		}
		defer c.corpus.Close()
		if err := c.indexDocuments(ctx); err != nil {
			return err
		}
	}
	if err := c.answerAll(ctx, lines); err != nil {
		return err
	}
	log := zerolog.Ctx(ctx)
	log.Info().Int("claims", c.checked).Msg("checked the claims")
	switch {
	case c.failed > 0:
		return fmt.Errorf(`%d of %d lines could not be answered; see "error" in the output`, c.failed, c.failed+c.checked)
	case c.checked == 0 && lines == nil:
		log.Warn().Msg("no article has a sentence marked as needing a citation: add --wiki-fetch or a dump, or name a file of claims")
	}
	return nil
}

func (c *ClaimCheck) indexDocuments(ctx context.Context) error {
	progress := cli.StartProgress(ctx, "indexing documents")
	defer progress.Stop()
	languages, documents := names.Languages(c.Entities.All()), 0
	_, err := stream.Read(ctx, c.Docs, c.DocOptions, func(doc *stream.Document) error {
		if doc.Language == "" && len(languages) == 1 { // all entities share one index, so assume a language only if they all have it
			doc.Language = languages[0]
		}
		documents++
		progress.Add(1)
		return c.corpus.Add(doc)
	})
	if err == nil {
		zerolog.Ctx(ctx).Info().Int("documents", documents).Msg("indexed the documents")
	}
	return err
}

func (c *ClaimCheck) answerAll(ctx context.Context, lines io.Reader) error {
	if lines != nil {
		return c.answerLines(ctx, lines)
	}
	for _, entity := range c.Entities.All() {
		for _, text := range entity.CitationNeeded {
			if err := c.answer(ctx, 0, claimLine{entity.ID, text}, nil); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *ClaimCheck) answerLines(ctx context.Context, r io.Reader) error {
	const maxLine = 1 << 20
	lines := input.NewLines(input.Text(r), maxLine)
	for {
		var claim claimLine
		text, problem := lines.Next()
		if errors.Is(problem, io.EOF) {
			return nil
		} else if problem == nil {
			claim, problem = parseClaim(text)
		} else if _, tooLong := errors.AsType[*input.TooLongError](problem); !tooLong {
			return problem
		}
		if err := c.answer(ctx, lines.Number(), claim, problem); err != nil {
			return err
		}
	}
}

func parseClaim(text []byte) (claimLine, error) {
	var given struct {
		Entity json.RawMessage
		Text   string
	}
	if !utf8.Valid(text) {
		return claimLine{}, errors.New("the line is not UTF-8; save the file as UTF-8")
	}
	err := json.Unmarshal(text, &given)
	claim := claimLine{Text: given.Text}
	if json.Unmarshal(given.Entity, &claim.Entity) != nil && json.Unmarshal(given.Entity, new(json.Number)) == nil {
		claim.Entity = string(given.Entity) // databases export ids as numbers
	}
	if _, isSyntax := errors.AsType[*json.SyntaxError](err); isSyntax {
		return claim, fmt.Errorf("not valid JSON: %w; write one object a line", err)
	}
	if err != nil || strings.TrimSpace(claim.Entity) == "" || strings.TrimSpace(claim.Text) == "" {
		return claim, errors.New(`a line needs an "entity" and a "text", as in {"entity": "OPEC", "text": "It met in May."}`)
	}
	return claim, nil
}

// answer writes one line of output for a claim: the result, or the reason why it cannot be checked. problem is the
// error from reading the claim, if any.
func (c *ClaimCheck) answer(ctx context.Context, line int, claim claimLine, problem error) error {
	entity, known := c.Entities.Get(claim.Entity)
	switch {
	case problem != nil:
	case !known:
		problem = fmt.Errorf("no entity has the id %.200q", claim.Entity)
	case len(claim.Text) > claims.MaxSentenceBytes:
		problem = fmt.Errorf("the text is longer than the limit of %d bytes; give one sentence a line", claims.MaxSentenceBytes)
	}
	if problem != nil {
		c.failed++
		return errors.Join(c.out.Encode(claimFailure{claim, line, problem.Error()}), ctx.Err())
	}
	article, err := c.articles.Article(ctx, entity.ID)
	if err != nil {
		return err
	}
	answer := claimAnswer{claimLine: claim, Sources: []claims.Source{}}
	answer.Match, err = article.Told(ctx, claim.Text)
	if err != nil {
		return err
	}
	section, err := article.Section(ctx, claim.Text)
	if err != nil {
		return err
	}
	answer.Section = section.Heading
	if c.corpus != nil {
		answer.Sources, err = article.Sources(ctx, c.corpus, claim.Text, c.Sources)
		if err != nil {
			return err
		}
	}
	c.checked++
	return c.out.Encode(answer)
}
