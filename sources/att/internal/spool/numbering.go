package spool

import "github.com/traceconvert/trace-convert/sources/att/internal/sqtt"

// A numbering numbers addresses in the order in which they are first met.
type numbering struct {
	addresses []sqtt.PC
	numbers   map[sqtt.PC]int
	// successors has the number that last followed each. Waves repeat their paths, so
	// this spares nearly every instruction a look into the map.
	successors []int
	latest     int
}

func (n *numbering) numberOf(pc sqtt.PC) int64 {
	if len(n.addresses) > 0 {
		if guess := n.successors[n.latest]; n.addresses[guess] == pc {
			n.latest = guess
			return int64(guess)
		}
	}
	number, isKnown := n.numbers[pc]
	if !isKnown {
		if n.numbers == nil {
			n.numbers = map[sqtt.PC]int{}
		}
		number = len(n.addresses)
		n.numbers[pc] = number
		n.addresses = append(n.addresses, pc)
		n.successors = append(n.successors, number)
	}
	n.successors[n.latest] = number
	n.latest = number
	return int64(number)
}
