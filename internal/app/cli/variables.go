package cli

import (
	"strings"

	"github.com/alecthomas/kong"

	"github.com/citestream/citestream/features"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/stream"
)

// variables are the lists of choices that a flag's enum tag can refer to as ${name}.
var variables = kong.Vars{
	"document_formats":  commaSeparated(stream.Formats()),
	"optional_families": commaSeparated(features.Optional()),
	"feature_families":  commaSeparated(append(features.Families(), features.Own)),
	"learners":          commaSeparated(filter.Learners()),
}

func commaSeparated[S ~string](values []S) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = string(value)
	}
	return strings.Join(texts, ",")
}
