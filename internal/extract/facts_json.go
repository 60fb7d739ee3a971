package extract

import (
	"errors"
	"fmt"

	"github.com/citestream/citestream/internal/plumbing/strictjson"
)

// UnmarshalJSON reads facts of any released version. It refuses those that lack
// a field of their version or have an unknown one, since they would score wrongly.
func (f *Facts) UnmarshalJSON(data []byte) error {
	type plain Facts
	*f = Facts{}
	err := strictjson.Unmarshal(data, (*plain)(f))
	if f.Version > FactsVersion {
		err = nil // Check reports the newer version, which is the more helpful error
	}
	if err != nil {
		return fmt.Errorf("a candidate's facts: %w", err)
	}
	return f.Check()
}

// Check returns an error if the facts are incomplete, inconsistent, or from a newer version of citestream.
func (f *Facts) Check() error {
	switch {
	case f.Version > FactsVersion:
		return fmt.Errorf("a candidate's facts have version %d and this program reads up to %d: upgrade citestream", f.Version, FactsVersion)
	case f.Document == nil || len(f.Mentions) == 0:
		return errors.New("a candidate's facts lack the document or the mentions")
	case (f.Version > 1) != (f.Surroundings != nil):
		return errors.New(`a candidate's facts must have both "version" and "surroundings", or neither`)
	}
	return nil
}
