// Package hours knows the folders named YYYY-MM-DD-HH into which the TREC corpus is sorted.
package hours

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/citestream/citestream/internal/plumbing/input"
)

// Layout is the name of an hour folder.
const Layout = "2006-01-02-15"

// Hold reports whether every file under paths is in an hour folder.
func Hold(paths []string) bool {
	files, err := input.Files(paths)
	return err == nil && All(files)
}

// Files lists the files under paths in the order in which they are read: by hour if all are in hour folders, and else by name.
func Files(paths []string) ([]string, error) {
	files, err := input.Files(paths)
	if All(files) {
		slices.SortStableFunc(files, Compare)
	}
	return files, err
}

// Compare orders two files by the names of their folders.
func Compare(a, b string) int { return strings.Compare(Folder(a), Folder(b)) }

// Folder returns the name of the folder that holds a file.
func Folder(file string) string { return filepath.Base(filepath.Dir(file)) }

// Of returns the hour of a file's folder. It is zero for a file that is not in an hour folder.
func Of(file string) time.Time {
	hour, _ := time.Parse(Layout, Folder(file))
	return hour
}

// All reports whether there are files, and all of them are in hour folders.
func All(files []string) bool {
	return len(files) > 0 && !slices.ContainsFunc(files, func(file string) bool { return Of(file).IsZero() })
}
