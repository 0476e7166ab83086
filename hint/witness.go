package hint

import (
	"encoding/binary"
	"math/big"
	"math/bits"
	"slices"
	"sync"

	"golang.org/x/crypto/blake2s"
)

const (
	maxSteps      = 16 // 33 bits are 17 digits, of which the top one is then 1
	challengeSize = 16
	seedTag       = "towrope witness 1"
)

// stepPlan is an exponent in base 4. Each step takes v to v^4 * x^digit.
type stepPlan struct {
	exponent uint64
	count    int
	fromOne  bool // whether v starts as 1; a top digit of 1 is skipped, and v starts as x
}

func planSteps(exponent uint64) stepPlan {
	length := bits.Len64(exponent)
	return stepPlan{exponent: exponent, count: length / 2, fromOne: length%2 == 0}
}

func (s stepPlan) digit(step int) int {
	return int(s.exponent >> (2 * (s.count - 1 - step)) & 3)
}

// quotientSize is the length of Q under a modulus of size bytes.
func (s stepPlan) quotientSize(size int) int {
	degree := 0
	for step := range s.count {
		if step == 0 && s.fromOne {
			degree = s.digit(step)
		} else {
			degree = max(degree, 4+s.digit(step))
		}
	}
	if s.count == 1 {
		return (degree - 1) * size
	}
	return (degree-1)*size + challengeSize + 1
}

func (s stepPlan) witnessSize(size int) int {
	return (s.count-1)*size + s.quotientSize(size)
}

// prover raises x to a power and proves the result. Provers are pooled, and no product is written
// over one of its factors, so that math/big reuses their memory rather than allocating.
type prover struct {
	divisor
	x                 big.Int
	values, quotients [maxSteps]big.Int
	scratch           [3]big.Int
	sum               big.Int
	transcript        []byte
}

var provers = sync.Pool{New: func() any { return new(prover) }}

func newProver() *prover {
	p, _ := provers.Get().(*prover)
	return p
}

func (p *prover) release() {
	p.n = nil
	provers.Put(p)
}

// raise returns the power of x, and keeps the value and the quotient of every step.
//
// A step is reduced after every multiplication, which keeps the divisions small, and its quotient
// is put together from theirs.
func (p *prover) raise(steps stepPlan) *big.Int {
	previous := &p.x
	for step := range steps.count {
		value, quotient, digit := &p.values[step], &p.quotients[step], steps.digit(step)
		if step == 0 && steps.fromOne {
			value.Set(&p.x)
			quotient.SetUint64(0)
			digit--
		} else {
			p.fourthPower(value, quotient, previous)
		}
		for range digit {
			p.timesX(value, quotient)
		}
		previous = value
	}
	return previous
}

// fourthPower solves v^4 = quotient * N + value. If v^2 = a * N + u and u^2 = b * N + value, then
// v^4 - u^2 = (v^2 - u) * (v^2 + u) makes the quotient a * (v^2 + u) + b.
func (p *prover) fourthPower(value, quotient, v *big.Int) {
	square, a, u := &p.scratch[0], &p.scratch[1], &p.scratch[2]
	p.divide(a, u, square.Mul(v, v))
	quotient.Mul(square.Add(square, u), a)
	b := a
	p.divide(b, value, square.Mul(u, u))
	quotient.Add(quotient, b)
}

// timesX multiplies quotient * N + value by x, and keeps value below N.
func (p *prover) timesX(value, quotient *big.Int) {
	product, carry := &p.scratch[0], &p.scratch[1]
	p.divide(carry, value, product.Mul(value, &p.x))
	quotient.Add(product.Mul(quotient, &p.x), carry)
}

// appendWitness appends the proof of what raise last computed.
func (p *prover) appendWitness(out []byte, steps stepPlan, form Form) []byte {
	size := RSAKey{N: p.n}.Size()
	for step := range steps.count - 1 {
		out = appendLittleEndian(out, &p.values[step], size)
	}
	p.sum.Set(&p.quotients[0])
	if steps.count > 1 {
		p.addWeightedQuotients(steps.count, p.seed(steps, form, size))
	}
	return appendLittleEndian(out, &p.sum, steps.quotientSize(size))
}

// addWeightedQuotients adds every quotient but the first, times its challenge, to the sum.
func (p *prover) addWeightedQuotients(count int, seed [blake2s.Size]byte) {
	var pair [blake2s.Size]byte
	var input [blake2s.Size + 1]byte
	copy(input[:], seed[:])
	for step := 1; step < count; step++ {
		challenge := pair[challengeSize:]
		if step%2 == 1 {
			input[blake2s.Size]++
			pair = blake2s.Sum256(input[:])
			challenge = pair[:challengeSize]
		}
		slices.Reverse(challenge)
		p.sum.Add(&p.sum, p.scratch[0].Mul(&p.quotients[step], p.scratch[1].SetBytes(challenge)))
	}
}

// seed hashes everything that the steps speak of, so that no value can be chosen to suit its
// challenge.
func (p *prover) seed(steps stepPlan, form Form, size int) [blake2s.Size]byte {
	padded := (size + blake2s.BlockSize - 1) / blake2s.BlockSize * blake2s.BlockSize
	y := &p.values[steps.count-1]

	t := appendLittleEndian(p.transcript[:0], &p.x, padded)
	for step := range steps.count - 1 {
		t = appendLittleEndian(t, &p.values[step], padded)
	}
	t = appendLittleEndian(t, p.n, padded)
	if form == FormPSS {
		t = appendLittleEndian(t, y, padded)
	}
	t = appendDigestFields(t, y, digestSizes[form])
	t = append(t, byte(form))
	t = binary.LittleEndian.AppendUint32(t, uint32(steps.exponent/2))
	t = binary.LittleEndian.AppendUint16(t, uint16(size))
	t = append(t, seedTag...)
	p.transcript = t
	return blake2s.Sum256(t)
}

// appendDigestFields appends the tail of y: a short digest shares the last block of the transcript,
// and a long one has a block to itself.
func appendDigestFields(out []byte, y *big.Int, digestSize int) []byte {
	const shortField = 32
	fields := shortField
	if digestSize > shortField {
		fields += blake2s.BlockSize
	}
	var whole [MaxRSABits / 8]byte
	y.FillBytes(whole[:])
	out = append(out, whole[len(whole)-digestSize:]...)
	return append(out, make([]byte, fields-digestSize)...)
}
