package cli

import (
	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/trec"
)

// JudgmentFlags say how to read judgments. A command embeds them beside its
// --judgments flag.
type JudgmentFlags struct {
	JudgmentsEncoding input.Encoding `placeholder:"NAME" help:"The judgments' character encoding, such as windows-1252, if it is not UTF-8."`
}

// ReadJudgments reads the files; onProblem is Problems.Handler.
func (f *JudgmentFlags) ReadJudgments(paths []string, onProblem input.Handler) ([]trec.Judgment, error) {
	return trec.JudgmentReader{Encoding: string(f.JudgmentsEncoding), OnProblem: onProblem}.Read(paths)
}
