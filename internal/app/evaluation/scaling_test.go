package evaluation

import (
	"testing"

	"github.com/citestream/citestream/trec"
)

func TestScalingRemark(t *testing.T) {
	for scaling, want := range map[trec.Scaling]string{
		{Highest: 0.9, Probabilities: true}: "the scores, from 0 to 0.9, were scaled as probabilities to confidences from 1 to 1000",
		{Lowest: -12, Highest: 8}:           "the scores, from -12 to 8, were scaled linearly to confidences from 1 to 1000",
	} {
		if got := ScalingRemark(&scaling); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
