package stream

import (
	"io"
	"os"

	"github.com/citestream/citestream/internal/input"
)

// split cuts the file into records. Damage in the file becomes its last
// record; the error is for what must stop the whole run.
func (s *source) split() error {
	file, err := input.OpenRaw(s.path)
	if err != nil {
		return err
	}
	defer file.Close()
	content, err := input.Decompress(file)
	if err != nil {
		s.reject(0, err)
		return nil
	}
	defer content.Close()
	s.splitJSONLines(input.Text(paced{content, s, !isRegular(file)}))
	return nil
}

func isRegular(r io.Reader) bool {
	file, ok := r.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}
