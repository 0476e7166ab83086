package hint

import (
	"math/big"
	"math/bits"
	"math/rand/v2"
	"testing"
)

// Words that are all zeros or all ones reach the carries and corrections that random ones do not.
func TestDivisorAgreesWithMathBig(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	number := func(size int) *big.Int {
		words := make([]big.Word, size)
		for i := range words {
			words[i] = []big.Word{0, 1, ^big.Word(0), ^big.Word(0), 1 << (bits.UintSize - 1), big.Word(random.Uint())}[random.IntN(6)]
		}
		return new(big.Int).SetBits(words)
	}
	var d divisor
	var quotient, remainder big.Int
	for range 20000 {
		size := 2 + random.IntN(9)
		n := number(size)
		n.SetBit(n, 0, 1).SetBit(n, (size-1)*bits.UintSize, 1)
		wantQuotient, wantRemainder := number(random.IntN(size+2)), number(random.IntN(size+2))
		wantQuotient.Mod(wantQuotient, n)
		wantRemainder.Mod(wantRemainder, n)
		dividend := new(big.Int).Mul(wantQuotient, n)

		d.set(n)
		d.divide(&quotient, &remainder, dividend.Add(dividend, wantRemainder))
		if quotient.Cmp(wantQuotient) != 0 || remainder.Cmp(wantRemainder) != 0 {
			t.Fatalf("%x / %x gave %x and %x", dividend, n, &quotient, &remainder)
		}
	}
}
