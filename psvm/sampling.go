package psvm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
)

// Sampler names a way to choose pairs.
type Sampler string

// The samplers.
const (
	// TwoLayer is the paper's §4: the most diverse rows of each rank (DIV-MST),
	// then the most distant pairs among them.
	TwoLayer Sampler = "two-layer"
	// Random draws evenly from all pairs, none twice.
	Random Sampler = "random"
)

// Order says that rows of one rank are preferred to rows of another.
type Order struct {
	Preferred int `json:"preferred"`
	Other     int `json:"other"`
}

// Sampling says which pairs to draw. The zero value draws none.
type Sampling struct {
	Sampler Sampler `json:"sampler,omitempty"` // by default TwoLayer
	// Count is the paper's H. Fewer pairs are drawn if there are no more.
	Count int `json:"count,omitempty"`
	// Orders refer to Data.Rank. Without any, pairs follow Data.Merit, and for
	// TwoLayer each class's upper and lower half are the ranks.
	Orders []Order `json:"orders,omitempty"`
	// Edges is the paper's m, the spanning-tree edges that TwoLayer keeps for
	// each rank (and group); by default 40.
	Edges int `json:"edges,omitempty"`
	// WithinGroup draws both rows of a pair from one Data.Group.
	WithinGroup bool `json:"within_group,omitempty"`
	// AcrossClasses compares the merits of rows whatever their classes.
	AcrossClasses bool   `json:"across_classes,omitempty"`
	Seed          uint64 `json:"seed,omitempty"`
}

func (s Sampling) check(data Data) error {
	switch {
	case s.Sampler != "" && s.Sampler != TwoLayer && s.Sampler != Random:
		return fmt.Errorf("unknown sampler %q: use two-layer or random", s.Sampler)
	case s.Count < 0 || s.Edges < 0:
		return errors.New("the numbers of pairs and of edges cannot be negative")
	case s.Count == 0:
		return nil
	case len(s.Orders) > 0 && data.Rank == nil:
		return errors.New("pairs are to follow rank orders, but the rows have no ranks")
	case len(s.Orders) == 0 && data.Merit == nil:
		return errors.New("there is nothing to draw pairs from: give rank orders, or a merit for each row")
	case s.WithinGroup && data.Group == nil:
		return errors.New("pairs are to stay within groups, but the rows have no groups")
	}
	for k, order := range s.Orders {
		if order.Preferred == order.Other || order.Preferred == NoRank || order.Other == NoRank || slices.Contains(s.Orders[:k], order) {
			return fmt.Errorf("the order %d ≻ %d is repeated, or does not name two ranks", order.Preferred, order.Other)
		}
	}
	return nil
}

// pairSet is a set of candidate pairs: every row in preferred with every row in other.
type pairSet struct{ preferred, other []int }

func (s Sampling) draw(ctx context.Context, data Data) ([]Pair, error) {
	if err := s.check(data); err != nil || s.Count == 0 {
		return nil, err
	}
	var pairSets []pairSet
	for _, rows := range s.groups(data) {
		if len(s.Orders) > 0 {
			pairSets = append(pairSets, rankPairSets(data.Rank, rows, s.Orders)...)
			continue
		}
		var classes [2][]int
		for _, row := range rows {
			switch {
			case math.IsNaN(data.Merit[row]):
			case data.Y[row] || s.AcrossClasses:
				classes[0] = append(classes[0], row)
			default:
				classes[1] = append(classes[1], row)
			}
		}
		for _, class := range classes {
			pairSets = append(pairSets, meritPairSets(data, class, s.Sampler == Random)...)
		}
	}
	if s.Sampler == Random {
		return randomPairs(pairSets, s.Count, s.Seed), nil
	}
	const defaultEdges = 40
	return twoLayerPairs(ctx, data.X, pairSets, cmp.Or(s.Edges, defaultEdges), s.Count)
}

func (s Sampling) groups(data Data) [][]int {
	members := map[int][]int{}
	for _, row := range data.Rows(Labelled) {
		group := 0
		if s.WithinGroup {
			group = data.Group[row]
		}
		members[group] = append(members[group], row)
	}
	return slices.SortedFunc(maps.Values(members), func(a, b []int) int { return a[0] - b[0] })
}

func rankPairSets(rank, rows []int, orders []Order) (pairSets []pairSet) {
	byRank := map[int][]int{}
	for _, row := range rows {
		byRank[rank[row]] = append(byRank[rank[row]], row)
	}
	for _, order := range orders {
		if c := (pairSet{byRank[order.Preferred], byRank[order.Other]}); len(c.preferred) > 0 && len(c.other) > 0 {
			pairSets = append(pairSets, c)
		}
	}
	return pairSets
}

// meritPairSets pairs rows by Data.Merit. If every is set, each row is preferred to all rows of lower merit.
// Otherwise the upper half is preferred to the lower half. Rows of equal merit are never split.
func meritPairSets(data Data, rows []int, every bool) (pairSets []pairSet) {
	slices.SortFunc(rows, func(a, b int) int {
		if data.Merit[a] != data.Merit[b] {
			return cmp.Compare(data.Merit[a], data.Merit[b])
		}
		return a - b
	})
	end, half := len(rows), 0
	offCentre := func(cut int) int { return max(2*cut-len(rows), len(rows)-2*cut) }
	for cut := len(rows) - 1; cut > 0; cut-- {
		if data.Merit[rows[cut]] == data.Merit[rows[cut-1]] {
			continue
		}
		if every {
			pairSets, end = append(pairSets, pairSet{rows[cut:end], rows[:cut]}), cut
		} else if offCentre(cut) < offCentre(half) {
			half = cut
		}
	}
	if half > 0 {
		return []pairSet{{rows[half:], rows[:half]}}
	}
	return pairSets
}

// randomPairs numbers all pairs and draws from the numbers by Floyd's method.
func randomPairs(pairSets []pairSet, count int, seed uint64) []Pair {
	var total int64
	for _, c := range pairSets {
		total += int64(len(c.preferred)) * int64(len(c.other))
	}
	random, drawn := rand.New(rand.NewPCG(seed, 1)), map[int64]bool{}
	for last := max(total-int64(count), 0); last < total; last++ {
		number := random.Int64N(last + 1)
		if drawn[number] {
			number = last
		}
		drawn[number] = true
	}
	var pairs []Pair
	numbers, first := slices.Sorted(maps.Keys(drawn)), int64(0)
	for _, c := range pairSets {
		others := int64(len(c.other))
		end := first + int64(len(c.preferred))*others
		for ; len(numbers) > 0 && numbers[0] < end; numbers = numbers[1:] {
			k := numbers[0] - first
			pairs = append(pairs, Pair{c.preferred[k/others], c.other[k%others]})
		}
		first = end
	}
	return pairs
}
