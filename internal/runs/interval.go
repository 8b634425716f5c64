package runs

import (
	"math"
	"sort"
	"sync"

	"github.com/aclements/go-moremath/stats"
)

// outsideBySizes remembers the results of differencesOutsideInterval, which every row of a
// report asks for, and which takes tens of milliseconds for large sets.
var outsideBySizes = struct {
	sync.Mutex
	counts map[[2]int]int
}{counts: map[[2]int]int{}}

// differencesOutsideInterval returns how many of the differences between two sets of runs lie
// beyond each end of the confidence interval. That is the largest U that is still significant.
func differencesOutsideInterval(before, after int) int {
	outsideBySizes.Lock()
	defer outsideBySizes.Unlock()
	sizes := [2]int{before, after}
	count, isKnown := outsideBySizes.counts[sizes]
	if !isKnown {
		count = sort.Search(before*after/2, func(u int) bool { return 2*chanceOfU(before, after, u+1) > alpha })
		outsideBySizes.counts[sizes] = count
	}
	return count
}

// chanceOfU returns the chance that U is at most u if two sets of runs do not differ.
// It turns to the normal approximation where the test does.
func chanceOfU(before, after, u int) float64 {
	if max(before, after) <= stats.MannWhitneyExactLimit {
		return stats.UDist{N1: before, N2: after}.CDF(float64(u))
	}
	pairs := float64(before * after)
	normal := stats.NormalDist{Mu: float64(pairs / 2), Sigma: math.Sqrt(pairs * float64(before+after+1) / 12)}
	return normal.CDF(float64(u) + 0.5)
}
