package cli

import (
	"os"
	"testing"
)

func TestCheckOutputs(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("docs", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Mkdir("news", 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("docs", "link"); err != nil {
		t.Skip(err)
	}
	for _, c := range []struct {
		outputs []string
		refused bool
	}{
		{[]string{"run", "", ""}, false}, {[]string{"-", "scores"}, false}, {[]string{os.DevNull, os.DevNull}, false},
		{[]string{"./docs"}, true}, {[]string{"run", "link"}, true}, {[]string{"run", "./run"}, true}, {[]string{"-", "-"}, true},
		{[]string{"news/out/run"}, true}, {[]string{"news"}, true}, {[]string{"news/.out/run", "news/../run", "news2/run"}, false},
	} {
		if err := CheckOutputs(c.outputs, "-", "", "docs", "news"); (err != nil) != c.refused {
			t.Errorf("%q: got %v", c.outputs, err)
		}
	}
}
