package cli

import (
	"fmt"
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/rs/zerolog"
	"golang.org/x/term"
)

// LogFlags are the flags of every command.
type LogFlags struct {
	LogLevel  string `enum:"debug,info,warn,error" default:"info" group:"Logs" help:"The least level that is logged: ${enum}."`
	LogFormat string `enum:"text,json" default:"text" group:"Logs" help:"How logs are written to standard error: ${enum}."`
}

// drawBars is whether standard error is a terminal that a person reads.
var drawBars bool

func (f LogFlags) logger() zerolog.Logger {
	level, _ := zerolog.ParseLevel(f.LogLevel) // the enum has checked it
	zerolog.ErrorMarshalFunc = func(err error) any {
		if err == nil {
			return nil
		}
		return Advise(err)
	}
	logger := zerolog.New(os.Stderr).Level(level).With().Timestamp().Logger()
	if f.LogFormat == "json" {
		return logger
	}
	terminal := term.IsTerminal(int(os.Stderr.Fd()))
	drawBars = terminal && level <= zerolog.InfoLevel
	return logger.Output(zerolog.ConsoleWriter{
		Out: overBar{}, NoColor: !terminal, TimeFormat: time.TimeOnly,
		FormatMessage: func(message any) string { return Printable(fmt.Sprint(message)) },
	})
}

// overBar is a log writer that overwrites the progress bar, so that the two do not share a line.
type overBar struct{}

func (overBar) Write(line []byte) (int, error) {
	if drawBars {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
	return os.Stderr.Write(line)
}

// Printable replaces control characters, so that text from a file cannot steer
// the terminal or forge a line.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return ' '
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
