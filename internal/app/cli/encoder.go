package cli

import (
	"context"
	"os"
	"path/filepath"

	"github.com/citestream/citestream/claims"
	"github.com/citestream/citestream/encoder"
)

// EncoderFlags are --encoder and where its vectors are kept.
type EncoderFlags struct {
	Encoder      string `placeholder:"NAME|DIR" help:"Also compare sentences by meaning, with a model from Hugging Face or a folder, such as sentence-transformers/all-MiniLM-L6-v2."`
	EncoderCache string `placeholder:"DIR" help:"Where the encoder's vectors are kept (default: citestream/vectors in your cache folder)."`
}

// Checker loads the encoder, if one is named. It stays open until the program ends.
func (f *EncoderFlags) Checker(ctx context.Context) (*claims.Checker, error) {
	if f.Encoder == "" {
		return &claims.Checker{}, nil
	}
	steps := stepProgress{ctx: ctx}
	defer steps.stop()
	options := encoder.Options{CacheDir: f.EncoderCache, OnDownload: func(file string, done, total int64) {
		const kilobyte = 1000
		steps.set("downloading "+file+", kB", int(done/kilobyte), int(total/kilobyte))
	}}
	if dir, err := os.UserCacheDir(); err == nil && options.CacheDir == "" {
		options.CacheDir = filepath.Join(dir, "citestream", "vectors")
	}
	model, err := encoder.Open(ctx, f.Encoder, options)
	if err != nil {
		return nil, err
	}
	return &claims.Checker{Encoder: model}, nil
}
