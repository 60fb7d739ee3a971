// Package encoder turns sentences into vectors with a BERT sentence encoder,
// such as sentence-transformers/all-MiniLM-L6-v2, in pure Go.
package encoder

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"github.com/citestream/citestream/internal/bert"
	"github.com/citestream/citestream/internal/plumbing/lru"
)

// Options say how Open works. The zero value keeps vectors in memory only.
type Options struct {
	// CacheDir, if set, keeps vectors on disk between runs.
	CacheDir string
	// OnDownload, if set, is called with the number of bytes of a file that have arrived. The total is
	// negative if it is unknown.
	OnDownload func(file string, done, total int64)
}

// Encoder is a loaded model. It is safe for concurrent use.
type Encoder struct {
	config    config
	tokenizer *bert.Tokenizer
	network   *bert.Network
	recent    *lru.Cache[textKey, []float32]
	stored    *vectorFile // nil without Options.CacheDir
}

const (
	recentBytes = 32 << 20
	// batchTokens is about how many tokens share one pass over the weights.
	batchTokens = 192
)

// Open loads the model in a folder or, if there is no such folder, the one with
// that name on Hugging Face. A model is downloaded once, into the cache that the
// Python clients use, and their HF_* variables are honoured.
func Open(ctx context.Context, nameOrDir string, opts Options) (*Encoder, error) {
	e, err := open(ctx, nameOrDir, opts)
	if err != nil {
		return nil, fmt.Errorf("the encoder %s: %w", nameOrDir, err)
	}
	return e, nil
}

func open(ctx context.Context, nameOrDir string, opts Options) (*Encoder, error) {
	locate := files(func(name string) (string, error) { return filepath.Join(nameOrDir, name), nil })
	if info, err := os.Stat(nameOrDir); err != nil || !info.IsDir() {
		repo, err := newRepository(nameOrDir, opts.OnDownload)
		if err != nil {
			return nil, err
		}
		locate = func(name string) (string, error) { return repo.file(ctx, name) }
	}
	// The small files come first, so that an unsupported model is refused before its weights are fetched.
	c, err := readConfig(locate)
	if err != nil {
		return nil, err
	}
	e := &Encoder{config: c, recent: lru.New[textKey, []float32](recentBytes)}
	e.tokenizer, err = readTokenizer(locate, c)
	if err != nil {
		return nil, err
	}
	digest := sha256.New()
	e.network, err = readNetwork(locate, c, digest)
	if err != nil {
		return nil, err
	}
	if opts.CacheDir != "" {
		e.stored, err = openVectorFile(opts.CacheDir, digest.Sum(nil), c.Hidden)
		if err != nil {
			zerolog.Ctx(ctx).Warn().Err(err).Msg("vectors will not be kept between runs")
		}
	}
	return e, nil
}

// Close releases the file of cached vectors.
func (e *Encoder) Close() error { return e.stored.close() }

// A job is a text that must be encoded, because neither cache has its vector.
type job struct {
	key    textKey
	tokens []int32
}

// Encode returns a vector of length 1 for each text, which the caller must not
// change. Text past the model's limit, usually 256 tokens, is ignored. A vector
// does not depend on the other texts or on the number of cores.
func (e *Encoder) Encode(ctx context.Context, texts []string) ([][]float32, error) {
	keys := make([]textKey, len(texts))
	known := map[textKey][]float32{}
	var jobs []job
	for i, text := range texts {
		tokens := e.tokenizer.Encode(text, e.config.MaxTokens)
		keys[i] = keyOf(tokens)
		if _, repeated := known[keys[i]]; repeated {
			continue
		}
		known[keys[i]] = e.cached(keys[i])
		if known[keys[i]] == nil {
			jobs = append(jobs, job{keys[i], tokens})
		}
	}
	computed, err := e.compute(ctx, jobs)
	if err != nil {
		return nil, err
	}
	for i, vector := range computed {
		known[jobs[i].key] = vector
	}
	vectors := make([][]float32, len(texts))
	for i, key := range keys {
		vectors[i] = known[key]
	}
	return vectors, nil
}

func (e *Encoder) cached(key textKey) []float32 {
	if vector, found := e.recent.Get(key); found {
		return vector
	}
	vector := e.stored.get(key)
	if vector != nil {
		e.recent.Put(key, vector, bert.FloatBytes*len(vector))
	}
	return vector
}

// compute runs the network over batches of jobs, on all cores.
func (e *Encoder) compute(ctx context.Context, jobs []job) ([][]float32, error) {
	vectors := make([][]float32, len(jobs))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for next := 0; next < len(jobs) && ctx.Err() == nil; {
		var batch [][]int32
		first := next
		for size := 0; size < batchTokens && next < len(jobs); next++ {
			batch = append(batch, jobs[next].tokens)
			size += len(jobs[next].tokens)
		}
		group.Go(func() error {
			e.network.Forward(batch, func(i int, states []float32) {
				vector := e.config.pool(states)
				vectors[first+i] = vector
				e.recent.Put(jobs[first+i].key, vector, bert.FloatBytes*len(vector))
				e.stored.put(jobs[first+i].key, vector)
			})
			return nil
		})
	}
	_ = group.Wait() // no batch fails
	return vectors, ctx.Err()
}
