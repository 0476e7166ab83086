package hint

import (
	"math/big"
	"math/bits"
	"slices"
)

// divisor divides numbers below N^2 by N, with Barrett's method: the top half of one product
// estimates the quotient, and the bottom half of another gives the remainder. math/big cannot
// compute half a product, and its long division takes twice as long.
type divisor struct {
	n                *big.Int
	modulus, inverse []big.Word // N and floor(B^(2k) / N) for k words of base B, top word first
	estimate         []big.Word
	power, spare     big.Int
}

func (d *divisor) set(n *big.Int) {
	d.n = n
	d.power.SetUint64(0).SetBit(&d.power, 2*len(n.Bits())*bits.UintSize, 1)
	d.spare.QuoRem(&d.power, n, &d.power)
	d.modulus = append(d.modulus[:0], n.Bits()...)
	d.inverse = append(d.inverse[:0], d.spare.Bits()...)
	slices.Reverse(d.modulus)
	slices.Reverse(d.inverse)
}

// divide solves t = quotient * N + remainder.
func (d *divisor) divide(quotient, remainder, t *big.Int) {
	k, words := len(d.modulus), t.Bits()
	top := words[min(k-1, len(words)):]
	// The quotient starts at column k + 1. Leaving out all but two of those below loses at most 1.
	d.estimate = appendColumns(d.estimate[:0], top, d.inverse, k-1, 2*k+2)
	quotient.SetBits(append(quotient.Bits()[:0], d.estimate[2:]...))

	// The estimate is at most 3 short, so the remainder is below 4 * N and fits k + 1 words.
	low := appendColumns(remainder.Bits()[:0], quotient.Bits(), d.modulus, 0, k+1)
	var borrow uint
	for i := range low {
		var word uint
		if i < len(words) {
			word = uint(words[i])
		}
		word, borrow = bits.Sub(word, uint(low[i]), borrow)
		low[i] = big.Word(word)
	}
	for remainder.SetBits(low); remainder.Cmp(d.n) >= 0; remainder.Sub(remainder, d.n) {
		quotient.Add(quotient, one)
	}
}

var one = big.NewInt(1)

// appendColumns appends the words from up to but not including end of x * y, less the carries of
// the columns below. y comes top word first, so that a column runs forwards through both.
func appendColumns(out, x, y []big.Word, from, end int) []big.Word {
	var low, middle, high uint
	for column := from; column < end; column++ {
		if skip := len(y) - 1 - column; skip >= 0 {
			low, middle, high = addProducts(low, middle, x, y[skip:])
		} else {
			low, middle, high = addProducts(low, middle, x[min(-skip, len(x)):], y)
		}
		out = append(out, big.Word(low))
		low, middle = middle, high
	}
	return out
}

// addProducts adds x[i] * y[i], as far as both go, to a number of two words.
func addProducts(low, middle uint, x, y []big.Word) (_, _, high uint) {
	add := func(a, b big.Word) {
		upper, lower := bits.Mul(uint(a), uint(b))
		var carry uint
		low, carry = bits.Add(low, lower, 0)
		middle, carry = bits.Add(middle, upper, carry)
		high, _ = bits.Add(high, 0, carry)
	}
	count := min(len(x), len(y))
	x, y = x[:count], y[:count]
	i := 0
	for ; i < count-3; i += 4 {
		add(x[i], y[i])
		add(x[i+1], y[i+1])
		add(x[i+2], y[i+2])
		add(x[i+3], y[i+3])
	}
	for ; i < count; i++ {
		add(x[i], y[i])
	}
	return low, middle, high
}
