package encoder

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/citestream/citestream/internal/bert"
	"github.com/citestream/citestream/internal/bert/matmul"
)

// ErrUnsupported is wrapped by the error for a model that this package cannot run.
var ErrUnsupported = errors.New("unsupported model")

func unsupported(format string, args ...any) error {
	return fmt.Errorf("%w: %s; use a BERT sentence encoder with WordPiece tokens and safetensors weights, "+
		"such as sentence-transformers/all-MiniLM-L6-v2", ErrUnsupported, fmt.Sprintf(format, args...))
}

// files returns the local path of one of a model's files, fetching it if need be.
type files func(name string) (string, error)

func (f files) open(name string) (*os.File, error) {
	local, err := f(name)
	if err != nil {
		return nil, err
	}
	return os.Open(local)
}

// readJSON decodes one of a model's files into value. If there is no such file, it leaves value
// unchanged and reports false.
func (f files) readJSON(name string, value any) (found bool, err error) {
	file, err := f.open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer file.Close()
	if err := json.NewDecoder(file).Decode(value); err != nil {
		return false, fmt.Errorf("%s is damaged: %w", name, err)
	}
	return true, nil
}

// config joins config.json with the files that sentence-transformers adds.
type config struct {
	bert.Config
	ModelType     string   `json:"model_type"`
	Architectures []string `json:"architectures"`
	Activation    string   `json:"hidden_act"`
	PositionType  string   `json:"position_embedding_type"`

	MaxTokens int `json:"max_seq_length"`
	// PoolFirst takes the first token's state for the vector, instead of the mean of all.
	PoolFirst bool `json:"pooling_mode_cls_token"`
	PoolMean  bool `json:"pooling_mode_mean_tokens"`
	// Pooling is "cls" or "mean" in newer files.
	Pooling string `json:"pooling_mode"`
}

func readConfig(f files) (config, error) {
	const defaultEpsilon, defaultMaxTokens = 1e-12, 256
	c := config{Activation: "gelu", PositionType: "absolute", MaxTokens: defaultMaxTokens, PoolMean: true}
	c.Epsilon = defaultEpsilon
	found, err := f.readJSON("config.json", &c)
	if err != nil {
		return c, err
	} else if !found {
		return c, errors.New("it has no config.json; check the name of the model or the folder")
	}
	if err := c.checkNetwork(); err != nil {
		return c, err
	}
	var modules []struct{ Path, Type string }
	if _, err := f.readJSON("modules.json", &modules); err != nil {
		return c, err
	}
	for _, module := range modules {
		if !slices.Contains([]string{".Transformer", ".Pooling", ".Normalize"}, path.Ext(module.Type)) {
			return c, unsupported("it has a module of the type %q", module.Type)
		}
	}
	for _, name := range []string{"sentence_bert_config.json", "1_Pooling/config.json"} {
		if _, err := f.readJSON(name, &c); err != nil {
			return c, err
		}
	}
	if c.Pooling != "" {
		c.PoolFirst, c.PoolMean = c.Pooling == "cls", c.Pooling == "mean"
	}
	if c.PoolFirst == c.PoolMean {
		return c, unsupported("it pools neither by the mean nor by the first token")
	}
	c.MaxTokens = max(2, min(c.MaxTokens, c.Positions))
	return c, c.checkNetwork()
}

func (c config) checkNetwork() error {
	switch {
	case c.ModelType != "bert":
		return unsupported("its type is %q", c.ModelType)
	case len(c.Architectures) > 0 && c.Architectures[0] != "BertModel":
		return unsupported("it is a %s, not a sentence encoder", c.Architectures[0])
	case c.Activation != "gelu" || c.PositionType != "absolute":
		return unsupported("it has the activation %q and %q positions", c.Activation, c.PositionType)
	case min(c.Hidden, c.Intermediate, c.Heads, c.Layers, c.Positions-1, c.Vocabulary) <= 0 || c.Heads > c.Hidden:
		return unsupported("config.json lacks some of its sizes")
	case c.Hidden%(c.Heads*matmul.Cols) != 0 || c.Intermediate%matmul.Cols != 0:
		return unsupported("the sizes of its heads and layers are not multiples of %d", matmul.Cols)
	}
	return nil
}
