package cli

import (
	"strings"
	"testing"

	"github.com/alecthomas/kong"
)

var _ = LongHelp(map[string]string{"test.Colour": "One of ${enum}."})

func TestLongHelpShowsTheChoicesAndTheVariable(t *testing.T) {
	var flags struct {
		Colour string `enum:"red,green" default:"red" env:"COLOUR" longhelp:"test.Colour"`
	}
	var help strings.Builder
	parser := kong.Must(&flags, kong.ValueFormatter(formatHelp), kong.Writers(&help, &help), kong.Exit(func(int) {}))
	if _, err := parser.Parse([]string{"--help"}); err != nil {
		t.Fatal(err)
	}
	if want := "One of red,green ($COLOUR)."; !strings.Contains(help.String(), want) {
		t.Errorf("the help lacks %q:\n%s", want, &help)
	}
}
