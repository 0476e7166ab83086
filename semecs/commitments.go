package semecs

// Making a table is nearly all multiples of the base point. Against Point.ScalarBaseMult and
// Point.Bytes, this takes 51 additions for 64, no doublings, and one inversion for a whole batch.

import (
	"crypto/subtle"
	"sync"

	"filippo.io/edwards25519"
	"filippo.io/edwards25519/field"
)

const digitBits, digitCount, maxDigit = 5, 51, 1 << (digitBits - 1)

// An addend is an affine point as (y + x)/2, (y - x)/2 and dxy.
type addend struct{ sum, difference, product field.Element }

// An extendedPoint is (x/z, y/z), and t is xy/z.
type extendedPoint struct{ x, y, z, t field.Element }

func ratio(above, below uint32) *field.Element {
	one := new(field.Element).One()
	r := new(field.Element).Mult32(one, below)
	return r.Mult32(r.Invert(r), above)
}

// baseMultiples holds at [i][j] the point j * 32^i * G.
var baseMultiples = sync.OnceValue(func() *[digitCount][maxDigit + 1]addend {
	var table [digitCount][maxDigit + 1]addend
	half, minusD := ratio(1, 2), ratio(121665, 121666)
	base := edwards25519.NewGeneratorPoint()
	for i := range table {
		multiple := edwards25519.NewIdentityPoint()
		for j := range table[i] {
			if j > 0 {
				multiple.Add(multiple, base)
			}
			x, y, z, t := multiple.ExtendedCoordinates()
			entry := &table[i][j]
			entry.product.Negate(t.Multiply(t.Multiply(t, z.Invert(z)), minusD))
			z.Multiply(z, half)
			entry.sum.Multiply(entry.sum.Add(y, x), z)
			entry.difference.Multiply(entry.difference.Subtract(y, x), z)
		}
		base.Add(multiple, multiple)
	}
	return &table
})

// pick sets a to a digit's multiple, from -16 to 16, in constant time.
func (a *addend) pick(row *[maxDigit + 1]addend, digit int32) {
	sign := digit >> 31
	magnitude := (digit ^ sign) - sign
	*a = row[0]
	for j := int32(1); j <= maxDigit; j++ {
		wanted := subtle.ConstantTimeEq(j, magnitude)
		a.sum.Select(&row[j].sum, &a.sum, wanted)
		a.difference.Select(&row[j].difference, &a.difference, wanted)
		a.product.Select(&row[j].product, &a.product, wanted)
	}
	var negated field.Element
	a.sum.Swap(&a.difference, int(sign&1))
	a.product.Select(negated.Negate(&a.product), &a.product, int(sign&1))
}

// add has no exceptional cases on this curve.
func (p *extendedPoint) add(q *addend) {
	var a, b, c, e, f, g, h field.Element
	a.Multiply(a.Subtract(&p.y, &p.x), &q.difference)
	b.Multiply(b.Add(&p.y, &p.x), &q.sum)
	c.Multiply(&p.t, &q.product)
	e.Subtract(&b, &a)
	f.Subtract(&p.z, &c)
	g.Add(&p.z, &c)
	h.Add(&b, &a)
	p.x.Multiply(&e, &f)
	p.y.Multiply(&g, &h)
	p.z.Multiply(&f, &g)
	p.t.Multiply(&e, &h)
}

// setBaseMultiple runs in constant time.
func (p *extendedPoint) setBaseMultiple(scalar *edwards25519.Scalar) {
	var bits [scalarSize + 1]byte
	var term addend
	var carry int32
	copy(bits[:], scalar.Bytes())
	*p = extendedPoint{}
	p.y.One()
	p.z.One()
	table := baseMultiples()
	for i := range table {
		at := i * digitBits
		digit := (int32(bits[at/8])|int32(bits[at/8+1])<<8)>>(at%8)&(2*maxDigit-1) + carry
		carry = (digit + maxDigit) >> digitBits
		term.pick(&table[i], digit-carry<<digitBits)
		p.add(&term)
	}
	clear(bits[:])
}

func encodePoints(points []extendedPoint) [][32]byte {
	productBefore := make([]field.Element, len(points))
	product := new(field.Element).One()
	for i := range points {
		productBefore[i].Set(product)
		product.Multiply(product, &points[i].z)
	}
	inverse := product.Invert(product)
	encoded := make([][32]byte, len(points))
	for i := len(points) - 1; i >= 0; i-- {
		var x, y, zInverse field.Element
		zInverse.Multiply(inverse, &productBefore[i])
		inverse.Multiply(inverse, &points[i].z)
		encoded[i] = [32]byte(y.Multiply(&points[i].y, &zInverse).Bytes())
		encoded[i][31] |= byte(x.Multiply(&points[i].x, &zInverse).IsNegative() << 7)
	}
	return encoded
}
