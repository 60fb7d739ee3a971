package stream

import (
	"path/filepath"
	"time"

	"github.com/citestream/citestream/internal/input"
)

// hourLayout is the name of an hour folder.
const hourLayout = "2006-01-02-15"

// InHourFolders reports whether every file under paths is in a folder named
// YYYY-MM-DD-HH, as in the TREC corpus. Such input is read in order of hours.
func InHourFolders(paths []string) bool {
	files, err := input.Files(paths)
	return err == nil && allInHours(files)
}

func allInHours(files []string) bool {
	for _, file := range files {
		if hourOf(file) == "" {
			return false
		}
	}
	return len(files) > 0
}

// hourOf returns the name of the hour folder that holds a file, or "".
func hourOf(file string) string {
	name := filepath.Base(filepath.Dir(file))
	if _, err := time.Parse(hourLayout, name); err != nil {
		return ""
	}
	return name
}
