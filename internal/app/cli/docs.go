package cli

import (
	"bytes"
	"fmt"
	"os"

	"github.com/citestream/citestream/internal/dates"
	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/stream"
)

// DocumentFlags say how to read documents. A command embeds them beside its paths.
type DocumentFlags struct {
	DocsFormat string `group:"Reading documents" enum:"auto,${document_formats},tsv" default:"auto" help:"The files' format: ${enum}."`

	Column map[string]string `group:"Reading documents" placeholder:"FIELD=NAME" mapsep:"none" help:"The column or JSON key that holds a field, as in text=Story. Repeat it for more."`

	DateOrder string `group:"Reading documents" placeholder:"ORDER" help:"How to read a date such as 03/04/2012: dmy, mdy or ymd."`

	Encoding string `group:"Reading documents" placeholder:"NAME" help:"The encoding of documents that are not UTF-8, such as windows-1252."`

	GPGKey string `group:"Reading documents" name:"gpg-key" placeholder:"FILE" help:"The private key for encrypted files."`

	GPGPassphraseFile string `group:"Reading documents" name:"gpg-passphrase-file" placeholder:"FILE" help:"A file with the passphrase of that key, if it has one."`
}

// Options returns what the flags say; onProblem is Problems.Handler.
func (f *DocumentFlags) Options(onProblem input.Handler) (stream.Options, error) {
	opts := stream.Options{
		OnProblem: onProblem, Format: stream.Format(f.DocsFormat), Columns: f.Column,
		DateOrder: dates.Order(f.DateOrder), Encoding: f.Encoding, KeyFile: f.GPGKey,
	}
	switch f.DocsFormat {
	case "auto":
		opts.Format = stream.Auto
	case "tsv":
		opts.Format = stream.CSV
	}
	if err := opts.Validate(); err != nil {
		return opts, Usagef("%w", err)
	}
	if f.GPGPassphraseFile != "" {
		passphrase, err := os.ReadFile(f.GPGPassphraseFile)
		if err != nil {
			return opts, fmt.Errorf("cannot read the passphrase: %w", err)
		}
		opts.Passphrase = bytes.TrimRight(passphrase, "\r\n")
	}
	return opts, nil
}
