package psvm

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/citestream/citestream/psvm/internal/gram"
)

// randomRows returns rows that, on a coarse grid, often repeat or tie.
func randomRows(random *rand.Rand, n, dim int, coarse bool) [][]float64 {
	x := make([][]float64, n)
	for i := range x {
		for range dim {
			value := random.NormFloat64()
			if coarse {
				value = math.Round(value)
			}
			x[i] = append(x[i], value)
		}
	}
	return x
}

func randomProblem(seed uint64) (Data, Params) {
	random := rand.New(rand.NewPCG(seed, 0))
	coin := func() bool { return random.IntN(2) == 0 }
	n := 2 + random.IntN(60)
	if seed%16 == 0 {
		n += 600 // more than a block
	}
	data := Data{X: randomRows(random, n, 1+random.IntN(6), coin())}
	weighted, refined := coin(), coin()
	for i, x := range data.X {
		data.Y = append(data.Y, i == 0 || i > 1 && x[0]+random.NormFloat64() > 0.3)
		if weighted {
			data.Weight = append(data.Weight, float64(random.IntN(4))/2)
		}
		if refined {
			data.Offset = append(data.Offset, 2*random.NormFloat64())
		}
	}
	for range random.IntN(3) * random.IntN(25) {
		data.Pairs = append(data.Pairs, Pair{random.IntN(n), random.IntN(n)})
	}
	params, _ := Params{
		Kernel:   []Kernel{Gaussian, Unsquared, Linear}[random.IntN(3)],
		PairForm: []PairForm{RankForm, DifferenceForm}[random.IntN(2)],
		Gamma:    math.Exp(random.NormFloat64()), C: math.Exp(random.NormFloat64()), PairC: math.Exp(random.NormFloat64()),
		NoBias: random.IntN(4) == 0, Float64: coin(), CacheBytes: []int{0, 0, 1 << 14}[random.IntN(3)],
	}.Complete(len(data.X[0]))
	return data, params
}

// checkOptimal tests feasibility and the KKT conditions from the model's own
// decision values, without the solver's residuals.
func checkOptimal(t *testing.T, seed uint64, data Data, p Params, f fitted) {
	t.Helper()
	slack := p.Tolerance + 2e-4
	check := func(v int, alpha, bound, margin float64) {
		if alpha < 0 || alpha > bound || alpha < bound*(1-1e-9) && margin < 1-slack || alpha > bound*1e-9 && margin > 1+slack {
			t.Errorf("seed %d, variable %d: α = %g of %g at margin %g", seed, v, alpha, bound, margin)
		}
	}
	value := func(i int) float64 { return f.model.Decision(data.X[i]) + data.offset(i) }
	var sum float64
	for i, positive := range data.Y {
		bound := p.C
		if data.Weight != nil {
			bound *= data.Weight[i]
		}
		check(i, sign(positive)*f.beta[i], bound, sign(positive)*value(i))
		sum += f.beta[i]
	}
	for j, pair := range data.Pairs {
		margin := value(pair.Preferred) - value(pair.Other)
		if p.PairForm == DifferenceForm {
			difference := slices.Clone(data.X[pair.Preferred])
			for k := range difference {
				difference[k] -= data.X[pair.Other][k]
			}
			margin = f.model.Decision(difference) - f.model.Bias() + data.offset(pair.Preferred) - data.offset(pair.Other)
		}
		check(len(data.Y)+j, f.beta[len(data.Y)+j], p.PairC, margin)
	}
	if f.report.Stop != Converged || p.NoBias && f.model.Bias() != 0 || !p.NoBias && math.Abs(sum) > 1e-9 {
		t.Errorf("seed %d: %+v, b = %g, Σαy = %g", seed, f.report, f.model.Bias(), sum)
	}
}

func TestSolutionsAreOptimalFromColdAndWarmStarts(t *testing.T) {
	for seed := range uint64(300) {
		data, params := randomProblem(seed)
		trainer := &trainer{data: data}
		cold, err := trainer.fit(t.Context(), params, data.Pairs, nil)
		if err != nil {
			t.Fatal(err)
		}
		checkOptimal(t, seed, data, params, cold)

		params.C, params.PairC = 3*params.C, 0.7*params.PairC
		warm, err := trainer.fit(t.Context(), params, data.Pairs, &cold)
		if err != nil {
			t.Fatal(err)
		}
		checkOptimal(t, seed, data, params, warm)
	}
}

// primTree builds the whole maximum spanning tree by brute force.
func primTree(x [][]float64, rows []int) (tree []edge) {
	inside, outside := rows[:1:1], slices.Clone(rows[1:])
	for len(outside) > 0 {
		best, at := edge{squared: -1}, 0
		for _, a := range inside {
			for k, b := range outside {
				if e := (edge{min(a, b), max(a, b), gram.SquaredDistance(x[a], x[b])}); longestFirst(e, best) < 0 {
					best, at = e, k
				}
			}
		}
		tree, inside = append(tree, best), append(inside, outside[at])
		outside = slices.Delete(outside, at, at+1)
	}
	slices.SortFunc(tree, longestFirst)
	return tree
}

func bruteDiverse(x [][]float64, rows []int, m int) []int {
	if len(rows) < 2 {
		return rows
	}
	var ends []int
	for _, e := range primTree(x, rows)[:min(m, len(rows)-1)] {
		ends = append(ends, e.a, e.b)
	}
	slices.Sort(ends)
	return slices.Compact(ends)
}

func TestTwoLayerMatchesBruteForce(t *testing.T) {
	orders := []Order{{2, 1}, {2, 0}, {1, 0}}
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		n := 2 + random.IntN(150)
		data := Data{X: randomRows(random, n, 1+random.IntN(8), seed%2 == 0), Y: make([]bool, n)}
		s := Sampling{Count: 1 + random.IntN(40), Edges: 1 + random.IntN(12), Orders: orders, WithinGroup: seed%3 == 0}
		members := map[[2]int][]int{}
		for row := range n {
			rank, group := []int{0, 1, 2, NoRank}[random.IntN(4)], random.IntN(2)
			data.Rank, data.Group = append(data.Rank, rank), append(data.Group, group)
			if !s.WithinGroup {
				group = 0
			}
			members[[2]int{group, rank}] = append(members[[2]int{group, rank}], row)
		}
		var all []edge
		for group := range 2 {
			for _, order := range orders {
				others := bruteDiverse(data.X, members[[2]int{group, order.Other}], s.Edges)
				for _, a := range bruteDiverse(data.X, members[[2]int{group, order.Preferred}], s.Edges) {
					for _, b := range others {
						all = append(all, edge{a, b, gram.SquaredDistance(data.X[a], data.X[b])})
					}
				}
			}
		}
		slices.SortFunc(all, longestFirst)
		var want []Pair
		for _, e := range all[:min(s.Count, len(all))] {
			want = append(want, Pair{e.a, e.b})
		}
		if got, err := s.draw(t.Context(), data); err != nil || !slices.Equal(got, want) {
			t.Fatalf("seed %d: got %v, %v; want %v", seed, got, err, want)
		}
	}
}

func TestRandomPairsAreDistinctEligibleAndEven(t *testing.T) {
	data := Data{
		X:     randomRows(rand.New(rand.NewPCG(1, 0)), 8, 1, false),
		Y:     []bool{true, true, true, true, true, false, false, false},
		Merit: []float64{3, 1, 1, 2, math.NaN(), 0, 5, 9},
		Group: []int{0, 0, 0, 0, 0, 0, 0, 1},
	}
	eligible := []Pair{{0, 1}, {0, 2}, {0, 3}, {3, 1}, {3, 2}, {6, 5}}
	seen := map[Pair]int{}
	for seed := range uint64(3000) {
		pairs, err := Sampling{Sampler: Random, Count: 2, WithinGroup: true, Seed: seed}.draw(t.Context(), data)
		if err != nil || len(pairs) != 2 || pairs[0] == pairs[1] {
			t.Fatalf("seed %d: %v, %v", seed, pairs, err)
		}
		seen[pairs[0]]++
		seen[pairs[1]]++
	}
	for _, pair := range eligible {
		if seen[pair] < 900 || seen[pair] > 1100 {
			t.Errorf("%v was drawn %d times, want about 1000", pair, seen[pair])
		}
	}
	all, _ := Sampling{Sampler: Random, Count: 99, WithinGroup: true}.draw(t.Context(), data)
	if len(seen) != len(eligible) || len(all) != len(eligible) {
		t.Errorf("drew %v and %v, want only %v", seen, all, eligible)
	}
	halves, _ := Sampling{Count: 99, WithinGroup: true}.draw(t.Context(), data)
	if len(halves) != 5 || slices.Contains(halves, Pair{0, 3}) {
		t.Errorf("two-layer drew %v, want each class's upper half against its lower", halves)
	}
}
