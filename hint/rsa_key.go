package hint

import "math/big"

// The limits on an RSA key. A device takes fewer than 2048 bits only by opt-in.
const (
	MinRSABits     = 1024
	MaxRSABits     = 4096
	MaxRSAExponent = 1<<33 - 1
)

const maxFactor = 255

// RSAKey is an RSA public key. Unlike that of crypto/rsa, it holds every exponent within the
// limits, on 32-bit machines too.
type RSAKey struct {
	N *big.Int
	E uint64
}

// Size returns the length in bytes of the modulus, and so of a signature or a ciphertext.
func (k RSAKey) Size() int {
	return (k.N.BitLen() + 7) / 8
}

// Check reports why the key is outside the limits, if it is.
func (k RSAKey) Check() error {
	switch {
	case k.N == nil || k.N.Sign() <= 0:
		return unsupported("the modulus is not positive")
	case k.N.BitLen() < MinRSABits || k.N.BitLen() > MaxRSABits:
		return unsupported("the modulus has %d bits, not %d to %d", k.N.BitLen(), MinRSABits, MaxRSABits)
	case k.N.Bit(0) == 0:
		return unsupported("the modulus is even")
	case k.E < 3 || k.E > MaxRSAExponent || k.E%2 == 0:
		return unsupported("e = %d is not an odd number from 3 to 2^33 - 1", k.E)
	}
	return nil
}

// Factor returns the power left to the device in the propagated modes: the smallest prime factor
// of an odd exponent, or 0 if that is above 255.
func (k RSAKey) Factor() uint64 {
	for f := uint64(3); f <= maxFactor; f += 2 {
		if k.E%f == 0 {
			return f
		}
	}
	return 0
}

// HintSize returns the length of a hint, header included, or the reason why the key allows none.
func (k RSAKey) HintSize(kind Kind, form Form) (int, error) {
	layout, err := k.layout(kind, form)
	if err != nil {
		return 0, err
	}
	return layout.hintSize(k.Size()), nil
}

// rsaLayout says which powers a hint holds.
type rsaLayout struct {
	cofactor    uint64 // the value is sent raised to this; 0 if it is not
	proven      uint64 // the exponent that the witness is for; 0 without one
	sendsPadded bool   // the padded digest comes first, since the device cannot build it
}

func (k RSAKey) layout(kind Kind, form Form) (rsaLayout, error) {
	if err := checkKindAndForm(kind, form); err != nil {
		return rsaLayout{}, err
	}
	if err := k.Check(); err != nil {
		return rsaLayout{}, err
	}
	if kind == RSAWitness {
		return rsaLayout{proven: k.E, sendsPadded: form == FormPSS}, nil
	}
	f := k.Factor()
	if f == 0 {
		return rsaLayout{}, unsupported("e = %d has no prime factor below %d", k.E, maxFactor+1)
	}
	g := k.E / f
	switch {
	case kind == RSAPropagated:
		return rsaLayout{cofactor: g}, nil
	case kind == RSAPropagatedWitness:
		return rsaLayout{cofactor: g, proven: f, sendsPadded: form == FormPSS}, nil
	case g == 1:
		return rsaLayout{}, unsupported("e = %d is prime, so a ciphertext is complete as it is", k.E)
	case kind == RSACiphertext:
		return rsaLayout{cofactor: g}, nil
	}
	return rsaLayout{cofactor: g, proven: g}, nil
}

func (l rsaLayout) hintSize(size int) int {
	total := headerSize
	if l.sendsPadded {
		total += size
	}
	if l.cofactor != 0 {
		total += size
	}
	if l.proven != 0 {
		total += planSteps(l.proven).witnessSize(size)
	}
	return total
}
