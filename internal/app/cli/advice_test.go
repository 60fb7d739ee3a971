package cli

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/internal/testing/testbed"
)

func TestAdviceFollowsTheCause(t *testing.T) {
	for want, err := range map[string]error{
		"a.csv: no time; name the column with --column time=NAME (skipped)": input.OptionErrorf("stream.Options.Columns", "time=NAME", "no time"),
		"a.csv: HTTP 429; set it with --wiki-contact":                       input.OptionErrorf("wiki.Config.Contact", "", "HTTP 429"),
		"a.csv: no remedy (skipped)":                                        input.OptionErrorf("", "1", "no remedy"),
	} {
		if got := Advise(fmt.Errorf("a.csv: %w (skipped)", err)); !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheLibrariesNameNoFlags(t *testing.T) {
	flag := regexp.MustCompile("(gpg)?[ (\"`]--[a-z]{2}")
	err := filepath.WalkDir(testbed.Root(), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{"cmd", "internal", "bench", ".git"}, entry.Name()):
			return fs.SkipDir
		case !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil || file.Name.Name == "main" {
			return err
		}
		for node := range ast.Preorder(file) {
			if text, ok := node.(*ast.BasicLit); ok {
				if found := flag.FindStringSubmatch(text.Value); found != nil && found[1] == "" {
					t.Errorf("%s has %s; return an OptionError, and add the flag to remedies", path, text.Value)
				}
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
