package encoder

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"

	"github.com/citestream/citestream/internal/bert"
)

const weightsName = "model.safetensors"

func readTokenizer(f files, c config) (*bert.Tokenizer, error) {
	var file struct {
		Normalizer struct {
			Type         string
			Lowercase    bool
			StripAccents *bool `json:"strip_accents"`
		}
		Model struct{ Vocab json.RawMessage }
	}
	found, err := f.readJSON("tokenizer.json", &file)
	if err != nil {
		return nil, err
	} else if !found {
		return nil, unsupported("it has no tokenizer.json")
	}
	stripAccents := file.Normalizer.Lowercase
	if file.Normalizer.StripAccents != nil {
		stripAccents = *file.Normalizer.StripAccents
	}
	var vocabulary map[string]int32
	if file.Normalizer.Type != "BertNormalizer" || json.Unmarshal(file.Model.Vocab, &vocabulary) != nil {
		return nil, unsupported("its tokenizer is not WordPiece")
	}
	for token, id := range vocabulary {
		if id < 0 || int(id) >= c.Vocabulary {
			return nil, unsupported("its token %q has no embedding", token)
		}
	}
	tokenizer, err := bert.NewTokenizer(vocabulary, file.Normalizer.Lowercase, stripAccents)
	if err != nil {
		return nil, unsupported("%v", err)
	}
	return tokenizer, nil
}

// readNetwork also writes the weights and the settings to digest, which names the file of cached vectors.
func readNetwork(f files, c config, digest io.Writer) (*bert.Network, error) {
	file, err := f.open(weightsName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, unsupported("it has no %s", weightsName)
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	tensors, err := bert.OpenTensors(io.NewSectionReader(file, 0, info.Size()), digest)
	var network *bert.Network
	if err == nil {
		network, err = tensors.Network(c.Config)
	}
	if mismatch, isMismatch := errors.AsType[bert.Mismatch](err); isMismatch {
		return nil, unsupported("%v", mismatch)
	} else if err != nil {
		return nil, fmt.Errorf("%s %w: delete it and fetch it again", file.Name(), err)
	}
	fmt.Fprint(digest, c.Heads, c.Epsilon, c.PoolFirst)
	return network, nil
}

// pool makes a sentence's vector, of length 1, from the states of its tokens.
func (c config) pool(states []float32) []float32 {
	vector := blas32.Vector{N: c.Hidden, Data: slices.Clone(states[:c.Hidden]), Inc: 1}
	for at := c.Hidden; at < len(states) && !c.PoolFirst; at += c.Hidden {
		blas32.Axpy(1, blas32.Vector{N: c.Hidden, Data: states[at:], Inc: 1}, vector)
	}
	if length := blas32.Nrm2(vector); length > 0 {
		blas32.Scal(1/length, vector)
	}
	return vector.Data
}
