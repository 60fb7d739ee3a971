package job

import "github.com/citestream/citestream/internal/plumbing/atomicfile"

// outputs are files that are committed together, once all are written. A job that fails therefore leaves no mixture of
// its own files and an earlier job's.
type outputs []*atomicfile.File

func (o *outputs) create(path string) (*atomicfile.File, error) {
	file, err := atomicfile.Create(path)
	if err != nil {
		return nil, err
	}
	*o = append(*o, file)
	return file, nil
}

func (o *outputs) commit() error {
	for _, file := range *o {
		if err := file.Commit(); err != nil {
			return err
		}
	}
	return nil
}

func (o *outputs) discard() {
	for _, file := range *o {
		file.Discard()
	}
}
