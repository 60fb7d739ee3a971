package evaluation

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// RunFiles replaces each folder by the runs in it, which are the files named
// *.gz, *.run or *.trec, and keeps the files whose names start with prefix.
func RunFiles(paths []string, prefix string) ([]string, error) {
	var files []string
	add := func(path string) {
		if strings.HasPrefix(filepath.Base(path), prefix) {
			files = append(files, path)
		}
	}
	for _, path := range paths {
		// A path that cannot be read is passed on as a file, so that opening it reports the error.
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			add(path)
			continue
		}
		entries, err := os.ReadDir(path)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			name := entry.Name()
			if ext := filepath.Ext(name); !entry.IsDir() && name[0] != '.' && (ext == ".gz" || ext == ".run" || ext == ".trec") {
				add(filepath.Join(path, name))
			}
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("no run file %s*.gz, %[1]s*.run or %[1]s*.trec in %s; name the files themselves",
			prefix, strings.Join(paths, ", "))
	}
	return files, nil
}
