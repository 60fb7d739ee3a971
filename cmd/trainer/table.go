package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"time"

	"github.com/alecthomas/kong"
	"github.com/rs/zerolog"

	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/table"
	"github.com/citestream/citestream/internal/plumbing/atomicfile"
	"github.com/citestream/citestream/psvm"
)

type tableCommand struct {
	Fit     tableFitCommand     `cmd:"" help:"Train a model on a table."`
	Predict tablePredictCommand `cmd:"" help:"Label the rows of a table."`
	Search  tableSearchCommand  `cmd:"" help:"Choose C, gamma and the cost of pairs by cross-validation."`
}

func (*tableCommand) Help() string {
	return `Example:

	trainer table fit -c 8 train.libsvm svm.model
	trainer table predict test.libsvm svm.model labels.txt`
}

type tableFitCommand struct {
	Data     string  `arg:"" help:"A LIBSVM-format or CSV file, or - for standard input."`
	Model    string  `arg:"" help:"The model file to write."`
	Cost     float64 `short:"c" default:"1" placeholder:"C" help:"The cost of a margin error (default: ${default})."`
	Gamma    float64 `short:"g" placeholder:"GAMMA" help:"The kernel's gamma (default: 1/features)."`
	PairCost float64 `placeholder:"C" group:"Preferences" help:"The cost of a violated pair (default: C)."`
	JSON     bool    `help:"Print the result as JSON."`
	tableTrainingFlags
}

func (*tableFitCommand) Help() string {
	return `Examples:

	trainer table fit -c 8 -g 0.1 train.libsvm svm.model
	trainer table fit --scale --threshold median --pairs 150 concrete.csv psvm.model`
}

func (c *tableFitCommand) Run(ctx context.Context, command *kong.Context) error {
	if err := c.refuseUnused(command); err != nil {
		return err
	}
	if !(c.Cost > 0) {
		return cli.Usagef("-c must be positive")
	}
	if c.PairCost != 0 && !c.hasPairs() {
		return cli.Usagef(pairCostAlone)
	}
	params := c.params()
	params.C, params.Gamma, params.PairC = c.Cost, c.Gamma, c.PairCost
	training, err := c.prepare(ctx, c.Data, c.Model, params)
	if err != nil {
		return err
	}
	result, err := c.train(ctx, training, params, c.Model)
	if err != nil {
		return err
	}
	if c.JSON {
		return json.NewEncoder(os.Stdout).Encode(result)
	}
	result.print()
	return nil
}

type tableFitResult struct {
	psvm.Report
	Rows    int           `json:"rows"`
	Vectors int           `json:"support_vectors"`
	Bias    float64       `json:"bias"`
	Seconds float64       `json:"seconds"`
	Classes table.Classes `json:"classes"`
	Params  psvm.Params   `json:"params"`
}

func (r *tableFitResult) print() {
	fmt.Printf("%s after %d iterations in %.2f s\n", r.Stop, r.Iterations, r.Seconds)
	shape := fmt.Sprintf("%d support vectors", r.Vectors)
	if r.Params.Kernel == psvm.Linear {
		shape = "a hyperplane"
	}
	fmt.Printf("objective %.6f, bias %.6f, %s from %d rows\n", r.Objective, r.Bias, shape, r.Rows)
	if r.Pairs > 0 {
		fmt.Printf("%d of %d pairs are active\n", r.ActivePairs, r.Pairs)
	}
}

func (f *tableTrainingFlags) train(
	ctx context.Context, training *table.Training, params psvm.Params, path string,
) (*tableFitResult, error) {
	progress, start := cli.StartProgress(ctx, "training"), time.Now()
	model, report, err := training.Fit(ctx, f.learner(), params, f.scaling())
	seconds := time.Since(start).Seconds()
	progress.Stop()
	if err != nil {
		return nil, err
	}
	log := zerolog.Ctx(ctx)
	if report.Stop != psvm.Converged {
		log.Warn().Float64("gap", report.Gap).Str("stopped_at", report.Stop).
			Msg("the solver stopped short of the optimum; try --scale, a lower -c or more --max-iterations")
	}
	if report.Pairs < params.Sampling.Count {
		log.Warn().Int("pairs", report.Pairs).Int("asked_for", params.Sampling.Count).Msg("the rows give only some of the pairs asked for")
	}
	if label, only := training.OnlyClass(model); only {
		log.Warn().Str("label", label).Msg("the model gives every training row the same label; " + f.oneClassAdvice())
	}
	result := &tableFitResult{report, len(training.Data.X), model.Vectors(), model.Bias(), seconds, model.Classes, model.Params}
	return result, atomicfile.Write(path, model.Write)
}

func (f *tableTrainingFlags) oneClassAdvice() string {
	if f.Learner == "lapsvm" {
		return "the graph outweighs the labels, so try a lower --smoothness such as 0.01, a higher -c, or --scale"
	}
	return "try a higher -c, another -g, --scale or --weight"
}

type tablePredictCommand struct {
	Data      string `arg:"" help:"A file in the format of the training table. Its labels are optional."`
	Model     string `arg:"" help:"A model from trainer table."`
	Output    string `arg:"" help:"The file to write, with a label on each line, or - for standard output."`
	Decisions bool   `help:"Follow each label with a tab and its decision value."`
	tableTextFlags
}

func (*tablePredictCommand) Help() string {
	return `Example:

	trainer table predict test.libsvm svm.model labels.txt`
}

func (c *tablePredictCommand) Run(ctx context.Context) error {
	if err := cli.CheckOutputs([]string{c.Output}, c.Data, c.Model); err != nil {
		return err
	}
	model, err := table.ReadModel(c.Model)
	if err != nil {
		return err
	}
	// A bad row is an error here and is not skipped, because each line of the output must match a row of the input.
	options := table.ReadOptions{Columns: model.Columns, Label: model.Label, DecimalComma: c.DecimalComma, Encoding: c.Encoding}
	rows, err := table.Read(ctx, c.Data, options)
	if err != nil {
		return err
	}
	prediction, err := model.Predict(rows)
	if err != nil {
		return err
	}
	err = atomicfile.Write(c.Output, func(w io.Writer) error {
		for _, decision := range prediction.Decisions {
			line := cli.Printable(model.Classes.Label(decision))
			if c.Decisions {
				line += fmt.Sprintf("\t%.8g", decision)
			}
			if _, err := fmt.Fprintln(w, line); err != nil {
				return err
			}
		}
		return ctx.Err()
	})
	if err != nil || prediction.Labelled == 0 {
		return err
	}
	if prediction.Foreign > 0 {
		zerolog.Ctx(ctx).Warn().Int("labels", prediction.Foreign).
			Str("positive", model.Classes.Positive).Str("negative", model.Classes.Negative).
			Msg(strconv.Itoa(prediction.Foreign) + " labels are of neither class, and count as wrong")
	}
	percent := 100 * float64(prediction.Correct) / float64(prediction.Labelled)
	summary := fmt.Sprintf("accuracy %.4f%% (%d/%d)", percent, prediction.Correct, prediction.Labelled)
	if c.Output == "-" {
		zerolog.Ctx(ctx).Info().Msg(summary)
	} else {
		fmt.Println(summary)
	}
	return nil
}
