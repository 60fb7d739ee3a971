package e2e

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/testing/testbed"
)

func TestEveryCommandHasAVersion(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"ingest", "ingest docs", "pipeline", "pipeline watch",
		"scorer", "scorer rank", "trainer", "trainer table fit"} {
		words := strings.Fields(command)
		got := testbed.Run(t, words[0], append(words[1:], "--version")...).Stdout
		if !regexp.MustCompile(`^` + words[0] + ` \(citestream\) \S+ go\S+ \w+/\w+\n$`).MatchString(got) {
			t.Errorf("%s --version prints %q", command, got)
		}
	}
	// Other flags can be set from the environment, where this name is likely to mean something else.
	cmd := testbed.Command(t, "ingest", "docs", testbed.WriteFile(t, "docs.jsonl", `{"time":"2024-05-01","text":"News."}`), "--stdout")
	cmd.Env = append(os.Environ(), "CITESTREAM_VERSION=1.2")
	if result := testbed.Finish(t, cmd); !strings.Contains(result.Stdout, "News.") {
		t.Errorf("with CITESTREAM_VERSION set: %+v", result)
	}
}
