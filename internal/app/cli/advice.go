package cli

import (
	"errors"
	"strings"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/index/folder"
	"github.com/citestream/citestream/internal/plumbing/input"
)

// remedy is the advice that names the flag for a library's option. It has two wordings:
// one for when there is a value to suggest, which replaces VALUE, and one for when there is none.
type remedy struct{ withValue, without string }

// remedies is keyed by the Option of an input.OptionError.
var remedies = map[string]remedy{
	"resolver.Resolver": {without: "give the documents that have those ids with --docs"},

	"trec.JudgmentReader.Encoding": {withValue: "save it as UTF-8, or name its encoding, as in --judgments-encoding VALUE"},

	"stream.Options.Columns":    {withValue: "name the column with --column VALUE"},
	"stream.Options.Encoding":   {withValue: "save it as UTF-8, or name its encoding, as in --encoding VALUE"},
	"stream.Options.Format":     {without: "--docs-format and --column override what is recognised"},
	"stream.Options.DateOrder":  {"say which part comes first with --date-order VALUE", "check --date-order"},
	"stream.Options.KeyFile":    {without: "name the file that holds its private key with --gpg-key"},
	"stream.Options.Passphrase": {without: "give it with --gpg-passphrase-file"},

	"entities.Options.Encoding": {withValue: "save it as UTF-8, or name its encoding, as in --entities-encoding VALUE"},
	"entities.Options.Columns":  {withValue: "name the column, as in --entities-column VALUE"},
	"entities.Options.Format": {withValue: "add one, or name the column as in --entities-column name=Company; " +
		"if each line is one title, say --entities-format VALUE"},
	"wiki.Config.User":    {without: "give it with --wiki-user and CITESTREAM_WIKI_PASSWORD, or under Settings on the desk"},
	"wiki.Config.Contact": {without: "set it with --wiki-contact, or under Settings on the desk"},

	"table.ReadOptions.Encoding":     {withValue: "save it as UTF-8, or name its encoding, as in --encoding VALUE"},
	"table.ReadOptions.DecimalComma": {without: "pass --decimal-comma, or remove thousands separators"},
	"table.ReadOptions.Label":        {without: "name the column of labels with --label"},
	"table.ReadOptions.Extra":        {withValue: "a column is a feature unless --label or --ignore names it"},
	"table.Task.Threshold":           {without: "or name their column with --label, or split a numeric target with --threshold"},

	"cutoff.Settings.Step":             {"try --cutoff-step VALUE", "check --cutoff-step"},
	"cutoff.Settings.Positive":         {withValue: "central+relevant runs and judgments of 0 and 1 need --include-useful"},
	"cutoff.Settings.RequirePositives": {"lower --require-positives", "check --require-positives"},
	"cutoff.Settings.MinTextLength":    {"lower --min-len-clean-visible", "check --min-len-clean-visible"},
	"cutoff.Settings.Since":            {"if they are the training period, add --since VALUE", "start it earlier"},
	"cutoff.Settings.Only":             {without: "check the flags that select entities, and the ids"},
}

// adviceOn holds the advice for errors that no option would avoid.
var adviceOn = map[error]string{
	filter.ErrNotModel:    "make one with trainer fit",
	filter.ErrOwnFeatures: "give their values with --features, which Kafka workers and pipeline watch do not have",
	folder.ErrBadIndex:    "build it again with 'ingest entities --index'",
}

// Advise returns an error's text, with advice after the cause, such as the flag that would avoid it.
func Advise(err error) string {
	text := err.Error()
	for kind, advice := range adviceOn {
		if errors.Is(err, kind) {
			return text + "; " + advice
		}
	}
	cause, ok := errors.AsType[*input.OptionError](err)
	if !ok {
		return text
	}
	advice := remedies[cause.Option].without
	if withValue := remedies[cause.Option].withValue; withValue != "" && cause.Value != "" {
		advice = strings.ReplaceAll(withValue, "VALUE", cause.Value)
	}
	if advice == "" {
		return text
	}
	return strings.Replace(text, cause.Error(), cause.Error()+"; "+advice, 1)
}
