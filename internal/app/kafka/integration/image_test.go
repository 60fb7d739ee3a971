//go:build integration

package integration

import (
	"maps"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/testing/testbed"
)

func TestImageHasAWritableHome(t *testing.T) {
	if !strings.Contains(read(t, filepath.Join(testbed.Root(), "Dockerfile")), "\nENV HOME=/tmp\n") {
		t.Error("Docker gives a user without an account the home /, where no cache can be made")
	}
}

func TestDockerBuildGetsEveryPackage(t *testing.T) {
	cmd := exec.Command("go", "list", "-deps", "./cmd/...")
	cmd.Dir = testbed.Root()
	needed := map[string]bool{}
	for _, match := range regexp.MustCompile(`citestream/citestream/(\w+)`).FindAllStringSubmatch(testbed.Finish(t, cmd).Stdout, -1) {
		needed[match[1]] = true
	}
	for line := range strings.Lines(read(t, filepath.Join(testbed.Root(), ".dockerignore"))) {
		if folder, ok := strings.CutPrefix(strings.TrimSpace(line), "!"); ok && needed[folder] {
			needed[folder] = false
		}
	}
	if len(needed) == 0 || slices.Contains(slices.Collect(maps.Values(needed)), true) {
		t.Errorf(".dockerignore leaves out the folders marked true: %v", needed)
	}
}
