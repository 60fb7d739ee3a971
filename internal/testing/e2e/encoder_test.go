//go:build encoder

package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestEncoderFindsMeaningWithoutSharedWords(t *testing.T) {
	lines := `{"entity": "Ada Marsh", "text": "Her home is a cottage in Yorkshire."}
		{"entity": "Ada Marsh", "text": "She won the Geneva cello competition in 2019."}`
	cache := t.TempDir()
	answers, result := checkClaims(t, lines, "--encoder", "sentence-transformers/all-MiniLM-L6-v2", "--encoder-cache", cache)
	if result.Exit != 0 || len(answers) != 2 {
		t.Fatalf("%+v", result)
	}
	if a := answers[0]; a.Nearest != "She lives in York." || !slices.Equal(a.Section, []string{"Personal life"}) {
		t.Errorf("%+v", a)
	}
	if plain, _ := checkClaims(t, lines); plain[0].Nearest == answers[0].Nearest {
		t.Error("the case needs no encoder")
	}
	if answers[1].Told > 500 {
		t.Errorf("another year counts as told: %+v", answers[1])
	}
	t.Setenv("HF_HUB_OFFLINE", "1")
	_, again := checkClaims(t, lines, "--encoder", "sentence-transformers/all-MiniLM-L6-v2", "--encoder-cache", cache)
	if kept, _ := filepath.Glob(filepath.Join(cache, "*.vectors")); again.Stdout != result.Stdout || len(kept) != 1 {
		t.Errorf("offline, from %q: %+v", kept, again)
	}
}

func TestEncoderOfAnotherKindIsRefused(t *testing.T) {
	_, result := checkClaims(t, "", "--encoder", "sentence-transformers/all-mpnet-base-v2")
	if result.Exit != 1 || !strings.Contains(result.Stderr, `unsupported model: its type is "mpnet"`) {
		t.Errorf("%+v", result)
	}
}
