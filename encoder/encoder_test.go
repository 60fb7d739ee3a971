package encoder

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func mustOpen(t *testing.T, name string, opts Options) *Encoder {
	t.Helper()
	e, err := Open(t.Context(), name, opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { e.Close() })
	return e
}

func mustEncode(t *testing.T, e *Encoder, texts ...string) [][]float32 {
	t.Helper()
	vectors, err := e.Encode(t.Context(), texts)
	if err != nil {
		t.Fatal(err)
	}
	return vectors
}

func TestTokens(t *testing.T) {
	e := mustOpen(t, newTinyModel().save(t), Options{})
	for text, want := range map[string]string{
		"The CAT plays,playing.":   "[CLS] the cat play ##s , play ##ing . [SEP]",
		"Café\t北京 playful":         "[CLS] cafe 北 京 [UNK] [SEP]",
		"":                         "[CLS] [SEP]",
		strings.Repeat("cat ", 99): "[CLS] " + strings.Repeat("cat ", positions-2) + "[SEP]",
	} {
		var got []string
		for _, id := range e.tokenizer.Encode(text, e.config.MaxTokens) {
			got = append(got, vocabulary[id])
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q gives %v", text, got)
		}
	}
}

func TestVectorsAreBERTsWhateverTheBatch(t *testing.T) {
	model, random := newTinyModel(), rand.New(rand.NewPCG(3, 4))
	texts := make([]string, 40)
	for i := range texts {
		for range random.IntN(positions) {
			texts[i] += vocabulary[3+random.IntN(4)] + " "
		}
	}
	together, alone := mustOpen(t, model.save(t), Options{}), mustOpen(t, model.save(t), Options{})
	for i, vector := range mustEncode(t, together, texts...) {
		for k, want := range model.vector(together.tokenizer.Encode(texts[i], positions)) {
			if !(math.Abs(float64(vector[k])-want) < 1e-5) {
				t.Fatalf("%q: component %d is %v, want %v", texts[i], k, vector[k], want)
			}
		}
		if !slices.Equal(vector, mustEncode(t, alone, texts[i])[0]) {
			t.Fatalf("%q has another vector by itself", texts[i])
		}
	}
}

func TestVectorsAreKeptOnDiskAndDamageIsNoticed(t *testing.T) {
	dir, opts := newTinyModel().save(t), Options{CacheDir: t.TempDir()}
	want := mustEncode(t, mustOpen(t, dir, opts), "the cat")[0]
	second := mustOpen(t, dir, opts)
	second.network = nil // so it can only use the file
	if got := mustEncode(t, second, "The cat")[0]; !slices.Equal(got, want) {
		t.Errorf("from the file: %v", got)
	}
	paths, _ := filepath.Glob(filepath.Join(opts.CacheDir, "v1-*.vectors"))
	content, err := os.ReadFile(paths[0])
	if err != nil {
		t.Fatal(err)
	}
	content[30]++
	if err := os.WriteFile(paths[0], content, 0o600); err != nil {
		t.Fatal(err)
	}
	if got := mustEncode(t, mustOpen(t, dir, opts), "the cat")[0]; !slices.Equal(got, want) {
		t.Errorf("from a damaged file: %v", got)
	}
}

func TestBadModelsAreRefusedByName(t *testing.T) {
	for _, c := range []struct {
		file, from, to, message string
		unsupported             bool
	}{
		{"config.json", `"bert"`, `"mpnet"`, `its type is "mpnet"`, true},
		{"config.json", `"hidden_size":64`, `"hidden_size":128`, "no tensor", true},
		{"config.json", `{`, `[`, "config.json is damaged", false},
		{"tokenizer.json", "BertNormalizer", "Precompiled", "not WordPiece", true},
		{weightsName, "F32", "F16", "not F32", true},
		{weightsName, `{"__`, "version", "Git LFS pointer", false},
		{"modules.json", "", `[{"type": "sentence_transformers.models.Dense"}]`, "Dense", true},
	} {
		model := newTinyModel()
		model.files[c.file] = bytes.ReplaceAll(model.files[c.file], []byte(c.from), []byte(c.to))
		_, err := Open(t.Context(), model.save(t), Options{})
		if err == nil || !strings.Contains(err.Error(), c.message) || errors.Is(err, ErrUnsupported) != c.unsupported {
			t.Errorf("%s with %s: %v", c.file, c.to, err)
		}
	}
	model := newTinyModel()
	model.files[weightsName] = model.files[weightsName][:len(model.files[weightsName])-1]
	if _, err := Open(t.Context(), model.save(t), Options{}); err == nil || !strings.Contains(err.Error(), "cut short") {
		t.Errorf("weights that are cut short: %v", err)
	}
}
