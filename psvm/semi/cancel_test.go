package semi

import (
	"context"
	"errors"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/citestream/citestream/psvm"
)

func TestACancelledLaplacianSolvesNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	data := psvm.Data{X: [][]float64{{0}, {1}}, Y: []bool{false, true}}
	if _, _, err := (Laplacian{}).Fit(ctx, data, psvm.Params{}); !errors.Is(err, context.Canceled) || errors.Unwrap(err) != nil {
		t.Errorf("got %v, want the context's own error", err)
	}
	if graph := neighbourGraph(ctx, data.X, 1); graph != nil {
		t.Errorf("built the graph %v", graph)
	}
	one := mat.NewDense(1, 1, []float64{1})
	if lift, _, err := deform(ctx, one, one, []int{0}); lift != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, %v", lift, err)
	}
}
