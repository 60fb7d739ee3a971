package stream

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/citestream/citestream/internal/plumbing/input"
)

// hourLayout is the name of an hour folder.
const hourLayout = "2006-01-02-15"

// InHourFolders reports whether every file under paths is in a folder named
// YYYY-MM-DD-HH, as in the TREC corpus. Such input is read in order of hours.
func InHourFolders(paths []string) bool {
	files, err := input.Files(paths)
	return err == nil && allInHours(files)
}

func listFiles(paths []string) ([]string, error) {
	files, err := input.Files(paths)
	if allInHours(files) {
		slices.SortStableFunc(files, func(a, b string) int { return strings.Compare(folderOf(a), folderOf(b)) })
	}
	return files, err
}

func folderOf(file string) string { return filepath.Base(filepath.Dir(file)) }

// hourOf is zero for a file that is not in an hour folder.
func hourOf(file string) time.Time {
	hour, _ := time.Parse(hourLayout, folderOf(file))
	return hour
}

func allInHours(files []string) bool {
	return len(files) > 0 && !slices.ContainsFunc(files, func(file string) bool { return hourOf(file).IsZero() })
}
