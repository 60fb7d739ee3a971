// Package cli is what the four programs share: flag parsing, logs, progress,
// signals and exit codes.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
)

// UsageError is a mistake in the command line. It gives exit code 2.
type UsageError struct{ error }

func (e UsageError) Unwrap() error { return e.error }

// Usagef makes a UsageError.
func Usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// Main parses the command line into the kong struct root, runs the chosen
// command and exits. A command's Run takes a context.Context, which carries the
// logger (zerolog.Ctx) and ends on Ctrl-C or SIGTERM; its Help gives an example.
func Main(name, description string, root any) {
	var logs struct{ LogFlags }
	parser := kong.Must(root, kong.Name(name), kong.Description(description), kong.Embed(&logs),
		kong.Embed(&versionFlag{}), kong.Vars{"version": versionLine(name)}, variables,
		kong.DefaultEnvars("CITESTREAM"),
		kong.ConfigureHelp(kong.HelpOptions{NoExpandSubcommands: true, WrapUpperBound: columns}))
	command, err := parser.Parse(os.Args[1:])
	if err != nil {
		exitUsage(name, err)
	}
	logger := logs.logger()
	ctx, stop := signal.NotifyContext(logger.WithContext(context.Background()), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the program at once
	command.BindTo(ctx, (*context.Context)(nil))

	var usage UsageError
	switch err := command.Run(); {
	case err == nil:
		return
	case errors.As(err, &usage):
		exitUsage(command.Selected().FullPath(), usage)
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		logger.Error().Msg("interrupted; no unfinished output was kept")
	default:
		logger.Error().Msg(Advise(err))
	}
	os.Exit(1)
}

func exitUsage(command string, err error) {
	var parse *kong.ParseError
	if errors.As(err, &parse) && parse.Context.Selected() != nil {
		command = parse.Context.Selected().FullPath()
	}
	fmt.Fprintf(os.Stderr, "%s: %s\nRun '%s --help' for the flags and an example.\n", command, Printable(Advise(err)), command)
	os.Exit(2)
}
