package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/evaluation"
	"github.com/citestream/citestream/internal/app/report"
	"github.com/citestream/citestream/internal/plumbing/atomicfile"
	"github.com/citestream/citestream/internal/plumbing/input"
)

// evalEvidence are the flags with which the report can show the matched names and the reasons for each error.
type evalEvidence struct {
	// Explain is not read from the environment, where the variable may be meant for scorer run or scorer rank.
	Explain         []string `group:"Output" env:"-" sep:"none" placeholder:"FILE" help:"What scorer run --explain wrote, for the reasons of the report's errors. May repeat."`
	cli.EntityFlags `embed:""`
}

func (c *evalCommand) writeReport(ctx context.Context, set *evaluation.Set, in *evalInput) error {
	page := &report.Page{
		Facts:    []report.Fact{{Label: "Judgments", Value: strings.Join(c.Judgments, ", ")}},
		Sections: []report.Section{{Set: set}},
		Notes:    in.notes,
	}
	if len(c.Docs) > 0 {
		page.Facts = append(page.Facts, report.Fact{Label: "Documents", Value: strings.Join(c.Docs, ", ")})
	}
	if len(c.Entities) > 0 {
		var err error
		if page.Entities, err = c.Load(ctx, c.Entities, c.Handler(ctx)); err != nil {
			return err
		}
	}
	if len(c.Docs)+len(c.Explain) > 0 {
		if err := c.addDetails(ctx, page, in); err != nil {
			return err
		}
	}
	if len(c.Skipped()) > 0 {
		page.Notes = append(page.Notes, "Not all input could be used; "+c.Summary()+".")
	}
	return atomicfile.Write(c.Report, page.Write)
}

// addDetails gives the report the text, the evidence and the reasons for the errors that it lists.
func (c *evalCommand) addDetails(ctx context.Context, page *report.Page, in *evalInput) error {
	shown := page.Shown()
	details, err := in.texts.Details(shown, page.Entities)
	if err != nil {
		return err
	}
	if missing := len(shown) - len(details); missing > 0 && len(c.Docs) > 0 && len(in.notes) == 0 {
		warning := fmt.Sprintf("The documents given with --docs lack %d of the %d errors listed; check that they are the run's whole stream.",
			missing, len(shown))
		zerolog.Ctx(ctx).Warn().Msg(warning)
		page.Notes = append(page.Notes, warning)
	}
	for _, path := range c.Explain {
		used, err := report.AddReasons(details, shown, path)
		if err != nil {
			return err
		}
		if !used {
			warning := fmt.Sprintf("The scores in %s are not those of any run with errors to show, so its reasons are left out.", input.Name(path))
			zerolog.Ctx(ctx).Warn().Msg(warning)
			page.Notes = append(page.Notes, warning)
		}
	}
	page.Lookup = func(c report.Case) (report.Details, bool) {
		found, ok := details[c]
		return found, ok
	}
	return nil
}
