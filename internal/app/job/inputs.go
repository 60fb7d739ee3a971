package job

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/citestream/citestream/internal/plumbing/input"
)

// Inputs are the command-line arguments with which a run read its documents, so that another command can read them in
// the same way.
type Inputs struct {
	// Docs are absolute paths. They are empty if any was standard input.
	Docs []string `json:"docs,omitempty"`
	// Flags are the other flags, each followed by its value.
	Flags []string `json:"flags,omitempty"`
}

// Inputs returns the document flags that differ from their defaults, and those that say which features are read.
func (f *InputFlags) Inputs(train *TrainFlags) (inputs Inputs, err error) {
	absolute := func(path string) string {
		if path != "" && path != input.Stdin && err == nil {
			path, err = filepath.Abs(path)
		}
		return path
	}
	add := func(flag, value, usual string) {
		if value != usual {
			inputs.Flags = append(inputs.Flags, flag, value)
		}
	}
	if !slices.Contains(f.Docs, input.Stdin) {
		for _, path := range f.Docs {
			inputs.Docs = append(inputs.Docs, absolute(path))
		}
	}
	for _, field := range slices.Sorted(maps.Keys(f.Column)) {
		add("--column", field+"="+f.Column[field], "")
	}
	add("--docs-format", f.DocsFormat, "auto")
	add("--date-order", f.DateOrder, "")
	add("--encoding", f.Encoding, "")
	add("--batch", string(f.Batch), "auto")
	add("--gpg-key", absolute(f.GPGKey), "")
	add("--gpg-passphrase-file", absolute(f.GPGPassphraseFile), "")
	add("--language", f.Language, "")
	for _, family := range train.Without {
		add("--without", string(family), "")
	}
	for _, path := range train.Features {
		add("--features", absolute(path), "")
	}
	return inputs, err
}
