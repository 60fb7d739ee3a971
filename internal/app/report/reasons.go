package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/evaluation"
	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/stream"
	"github.com/citestream/citestream/trec"
)

type pair struct{ streamID, entity string }

// An explainedRun is what a file of explanations holds of one scenario.
type explainedRun struct {
	confidences map[pair]int
	// explanations are kept only for the cases.
	explanations map[pair]filter.Explanation
}

// AddReasons adds explanations from a file that scorer run --explain wrote, and reports whether it is of any case's run.
// One equal confidence proves nothing, as many are 1 or 1000. So the file must agree with a run on every row that both have.
func AddReasons(details map[Case]Details, cases []Case, path string) (used bool, err error) {
	wanted := map[pair]bool{}
	for _, c := range cases {
		wanted[pair{c.StreamID, trec.Key(c.Entity)}] = true
	}
	scenarios, err := readExplanations(path, wanted)
	if err != nil {
		return false, err
	}
	for _, explained := range scenarios {
		agrees := map[*evaluation.Run]bool{}
		for _, c := range cases {
			if _, known := agrees[c.Run]; !known {
				agrees[c.Run] = explained.agreesWith(c.Run)
			}
			used = used || agrees[c.Run]
			if e, found := explained.explanations[pair{c.StreamID, trec.Key(c.Entity)}]; found && agrees[c.Run] && e.Confidence == c.Confidence {
				added := details[c]
				if added.Document == nil {
					added.Document = &stream.Document{ID: e.DocumentID, Title: e.Title, URL: e.URL}
				}
				added.Evidence, added.Reasons = e.Evidence, e.Reasons
				details[c] = added
			}
		}
	}
	return used || len(cases) == 0, nil
}

func (e explainedRun) agreesWith(run *evaluation.Run) (overlaps bool) {
	for _, entity := range run.Entities {
		key := trec.Key(entity.ID)
		for _, p := range entity.Pairs {
			if confidence, found := e.confidences[pair{p.StreamID, key}]; found && p.InRun {
				if confidence != p.Confidence {
					return false
				}
				overlaps = true
			}
		}
	}
	return overlaps
}

// readExplanations returns a file's scenarios. Of a pair's repeated rows it keeps the most confident, as the evaluation does.
func readExplanations(path string, wanted map[pair]bool) (map[filter.Scenario]explainedRun, error) {
	file, err := input.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	scenarios := map[filter.Scenario]explainedRun{}
	for decoder := json.NewDecoder(input.Text(file)); ; {
		var e filter.Explanation
		err := decoder.Decode(&e)
		switch {
		case errors.Is(err, io.EOF):
			return scenarios, nil
		case err != nil:
			return nil, fmt.Errorf("%s is not the JSON Lines of scorer run --explain: %w", input.Name(path), err)
		case e.Reasons == nil:
			return nil, fmt.Errorf("%s has no reasons: write it with scorer run --explain", input.Name(path))
		}
		if scenarios[e.Scenario].confidences == nil {
			scenarios[e.Scenario] = explainedRun{map[pair]int{}, map[pair]filter.Explanation{}}
		}
		if run, key := scenarios[e.Scenario], (pair{e.StreamID, trec.Key(e.Entity)}); e.Confidence > run.confidences[key] {
			run.confidences[key] = e.Confidence
			if wanted[key] {
				run.explanations[key] = e
			}
		}
	}
}
