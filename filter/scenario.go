package filter

import (
	"fmt"
	"strings"

	"github.com/citestream/citestream/trec"
)

// Scenario says which documents are worth citing.
type Scenario string

// The two scenarios of TREC KBA.
const (
	Central         Scenario = "central"
	CentralRelevant Scenario = "central+relevant"
)

// Scenarios lists both scenarios.
func Scenarios() []Scenario { return []Scenario{Central, CentralRelevant} }

// UnmarshalText reads a scenario's name, or its name from 2013 on: "vital" or
// "vital+useful".
func (s *Scenario) UnmarshalText(text []byte) error {
	switch strings.ToLower(string(text)) {
	case string(Central), "vital":
		*s = Central
	case string(CentralRelevant), "vital+useful":
		*s = CentralRelevant
	default:
		return fmt.Errorf("%q is not a scenario: write central or central+relevant", text)
	}
	return nil
}

// Level is the least level that the scenario counts as positive.
func (s Scenario) Level() trec.Level {
	if s == CentralRelevant {
		return trec.Relevant
	}
	return trec.Central
}
