package cli

import (
	"strings"

	"github.com/alecthomas/kong"
)

// longHelp holds the texts that LongHelp has registered. They are not kong variables, because kong
// expands every variable once for each flag, whether or not help was asked for.
var longHelp = map[string]string{}

// LongHelp registers help texts that are too long for a struct tag, since a tag cannot span lines. A flag
// refers to its text with the tag longhelp:"KEY" in place of help:"TEXT". The text may use ${enum}.
//
// Call it below the struct, as `var _ = cli.LongHelp(...)`. It panics if a key is taken.
func LongHelp(texts map[string]string) struct{} {
	for key, text := range texts {
		if _, taken := longHelp[key]; taken {
			panic("the help text " + key + " is defined twice")
		}
		longHelp[key] = text
	}
	return struct{}{}
}

// formatHelp returns what --help shows for a flag or an argument.
func formatHelp(value *kong.Value) string {
	if key := value.Tag.Get("longhelp"); key != "" {
		text, defined := longHelp[key]
		if !defined {
			panic("the help text " + key + " is not defined")
		}
		value.Help = strings.ReplaceAll(text, "${enum}", value.Enum)
	}
	return kong.DefaultHelpValueFormatter(value)
}
