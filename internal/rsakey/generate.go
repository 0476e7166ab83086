// Package rsakey makes RSA keys, and describes them to people and to C compilers.
package rsakey

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/pem"
	"errors"
	"fmt"
	"math/big"
	"os"

	"towrope/hint"
	"towrope/internal/safefile"
)

const (
	// DefaultExponent is 3 * 65537: it allows every mode, and is too large to be refused as weak.
	DefaultExponent = 196611
	// DefaultMinBits is the smallest modulus that a device takes without opt-in.
	DefaultMinBits = 2048
)

var one = big.NewInt(1)

// privateKey is RSAPrivateKey of RFC 8017. crypto/x509 cannot write exponents beyond an int.
type privateKey struct {
	Version                     int
	N, E, D, P, Q, DP, DQ, QInv *big.Int
}

// Generate writes a new key pair as PEM: PKCS#8 and SubjectPublicKeyInfo. It writes both files or
// neither, and replaces none.
func Generate(privatePath, publicPath string, bits int, exponent uint64) error {
	if bits < hint.MinRSABits || bits > hint.MaxRSABits {
		return fmt.Errorf("a key has %d to %d bits, not %d", hint.MinRSABits, hint.MaxRSABits, bits)
	}
	standIn := new(big.Int).SetBit(one, bits-1, 1)
	if err := (hint.RSAKey{N: standIn, E: exponent}).Check(); err != nil {
		return err
	}
	key, err := newPrivateKey(bits, new(big.Int).SetUint64(exponent))
	if err != nil {
		return err
	}
	defer wipe(key.D, key.P, key.Q, key.DP, key.DQ, key.QInv)
	private, public, err := key.encode()
	defer clear(private)
	if err != nil {
		return err
	}
	if err := safefile.Create(privatePath, private, 0o600); err != nil {
		return err
	}
	if err := safefile.Create(publicPath, public, 0o644); err != nil {
		return errors.Join(err, os.Remove(privatePath))
	}
	return nil
}

// newPrivateKey derives the private exponents with math/big, which is not constant-time. It runs
// once for a key, on no outside input.
func newPrivateKey(bits int, e *big.Int) (*privateKey, error) {
	p, q, err := drawPrimes(bits, e)
	if err != nil {
		return nil, err
	}
	pOrder, qOrder := new(big.Int).Sub(p, one), new(big.Int).Sub(q, one)
	common := new(big.Int).GCD(nil, nil, pOrder, qOrder)
	order := new(big.Int).Mul(pOrder, qOrder)
	defer wipe(pOrder, qOrder, common, order)
	d := new(big.Int).ModInverse(e, order.Div(order, common))
	key := &privateKey{
		N: new(big.Int).Mul(p, q), E: e, D: d, P: p, Q: q,
		DP: new(big.Int).Mod(d, pOrder), DQ: new(big.Int).Mod(d, qOrder), QInv: new(big.Int).ModInverse(q, p),
	}
	if key.N.BitLen() != bits {
		return nil, fmt.Errorf("the primes gave a modulus of %d bits; try again", key.N.BitLen())
	}
	return key, nil
}

// drawPrimes takes its primes from crypto/rsa, whose search is hardened against timing but knows
// only e = 65537, and keeps those that suit e.
func drawPrimes(bits int, e *big.Int) (p, q *big.Int, err error) {
	var primes [2]*big.Int
	for primes[0] == nil || primes[1] == nil {
		donor, err := rsa.GenerateKey(rand.Reader, bits)
		if err != nil {
			return nil, nil, err
		}
		for i, prime := range donor.Primes {
			residue := new(big.Int).Mod(prime, e)
			if primes[i] == nil && residue.GCD(nil, nil, residue.Sub(residue, one), e).Cmp(one) == 0 {
				primes[i] = new(big.Int).Set(prime)
			}
		}
		wipe(donor.Primes...)
		wipe(donor.D, donor.Precomputed.Dp, donor.Precomputed.Dq, donor.Precomputed.Qinv)
	}
	return primes[0], primes[1], nil
}

func (k *privateKey) encode() (private, public []byte, err error) {
	algorithm := pkix.AlgorithmIdentifier{
		Algorithm:  asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 1, 1},
		Parameters: asn1.NullRawValue,
	}
	marshal := func(value any) []byte {
		der, failure := asn1.Marshal(value)
		err = errors.Join(err, failure)
		return der
	}
	secret, numbers := marshal(*k), marshal([]*big.Int{k.N, k.E})
	defer clear(secret)
	wrapped := marshal([]any{0, algorithm, secret})
	defer clear(wrapped)
	info := marshal([]any{algorithm, asn1.BitString{Bytes: numbers, BitLength: 8 * len(numbers)}})
	return pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: wrapped}),
		pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: info}), err
}

func wipe(secrets ...*big.Int) {
	for _, secret := range secrets {
		clear(secret.Bits())
	}
}
