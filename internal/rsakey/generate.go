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
	"io/fs"
	"math/big"
	"os"
	"time"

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

// Files says where a new key goes. Either form may be left out.
type Files struct {
	Private, Public string // as PEM: PKCS#8 and SubjectPublicKeyInfo
	Zone            *ZoneKey
}

type file struct {
	path string
	data []byte
	mode fs.FileMode
}

// Generate writes a new key pair, and returns the paths. It writes all the files or none, and
// replaces none.
func Generate(to Files, bits int, exponent uint64) ([]string, error) {
	key, err := newCheckedKey(bits, exponent)
	if err != nil {
		return nil, err
	}
	defer wipe(key.D, key.P, key.Q, key.DP, key.DQ, key.QInv)
	var files []file
	if to.Private != "" {
		private, public, err := key.encode()
		defer clear(private)
		if err != nil {
			return nil, err
		}
		files = append(files, file{to.Private, private, 0o600}, file{to.Public, public, 0o644})
	}
	if to.Zone != nil {
		private, public := to.Zone.files(key, time.Now())
		defer clear(private.data)
		files = append(files, private, public)
	}
	return createAll(files)
}

func createAll(files []file) ([]string, error) {
	var paths []string
	for _, f := range files {
		if err := safefile.Create(f.path, f.data, f.mode); err != nil {
			for _, path := range paths {
				err = errors.Join(err, os.Remove(path))
			}
			return nil, err
		}
		paths = append(paths, f.path)
	}
	return paths, nil
}

// New returns a key in memory. Its exponent must fit crypto/rsa.
func New(bits int, exponent int32) (*rsa.PrivateKey, error) {
	key, err := newCheckedKey(bits, uint64(exponent))
	if err != nil {
		return nil, err
	}
	private := &rsa.PrivateKey{PublicKey: rsa.PublicKey{N: key.N, E: int(exponent)}, D: key.D, Primes: []*big.Int{key.P, key.Q}}
	wipe(key.DP, key.DQ, key.QInv)
	private.Precompute()
	return private, private.Validate()
}

func newCheckedKey(bits int, exponent uint64) (*privateKey, error) {
	if bits < hint.MinRSABits || bits > hint.MaxRSABits {
		return nil, fmt.Errorf("a key has %d to %d bits, not %d", hint.MinRSABits, hint.MaxRSABits, bits)
	}
	standIn := new(big.Int).SetBit(one, bits-1, 1)
	if err := (hint.RSAKey{N: standIn, E: exponent}).Check(); err != nil {
		return nil, err
	}
	return newPrivateKey(bits, new(big.Int).SetUint64(exponent))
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
