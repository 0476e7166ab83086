package semecs

import (
	"crypto/subtle"
	"fmt"
	"slices"

	"filippo.io/edwards25519"
)

const (
	noIndex      = -1
	proofTokenAt = 1 + indexSize
	proofPathAt  = proofTokenAt + tokenSize
)

var errWrongSignature = refusal("the signature is wrong for this key, message and context")

func refusal(format string, values ...any) error {
	return fmt.Errorf("%w: %s", ErrNotVerified, fmt.Sprintf(format, values...))
}

// Verified is what a good signature proves.
type Verified struct {
	Signer  Identity
	Index   int
	Message []byte
	// Challenge is the same for a retransmission, and differs for any other signature.
	Challenge [scalarSize]byte
}

// SharesIndex tells whether the two are different signatures under one index of one key. If so,
// anyone who has seen both knows the private key, and it must be revoked.
func (v *Verified) SharesIndex(other *Verified) bool {
	return v.Signer == other.Signer && v.Index == other.Index && v.Challenge != other.Challenge
}

// Verify checks a signed message with a proof from Table.Proof, which need not be trusted, and
// recovers the message.
func (k *PublicKey) Verify(context, signed, proof []byte) (*Verified, error) {
	return k.verify(formIndexed, context, signed, k.fromProof(proof))
}

// VerifySuccessor checks a statement from SignSuccessor. The message is the successor's identity.
func (k *PublicKey) VerifySuccessor(statement, proof []byte) (*Verified, error) {
	return k.verify(formSuccessor, nil, statement, k.fromProof(proof))
}

// A tokenSource returns an authentic token and its index, given a signature's index (which is in
// range, or noIndex) and the beta that it leads to.
type tokenSource func(index int, beta digest) (int, []byte, error)

func (k *PublicKey) fromProof(proof []byte) tokenSource {
	return func(wanted int, _ digest) (int, []byte, error) {
		if len(proof) < proofPathAt || proof[0] != version {
			return 0, nil, refusal("the proof is cut short, or has an unknown format version")
		}
		index, token := readIndex(proof[1:]), proof[proofTokenAt:proofPathAt]
		if wanted != noIndex && wanted != index {
			return 0, nil, refusal("the proof is for index %d, and the signature has %d", index, wanted)
		}
		if index >= k.count || !leadsTo(k.root, leaf(index, token), index, k.count, proof[proofPathAt:]) {
			return 0, nil, refusal("the proof's token is not one of this key's")
		}
		return index, token, nil
	}
}

type signature struct {
	form  form
	index int
	body  []byte
	s     *edwards25519.Scalar
}

// parseSignature takes formIndexed to stand for a message in either form.
func parseSignature(f form, signed []byte) (signature, error) {
	if f == formSuccessor && len(signed) != hashSize+Overhead {
		return signature{}, refusal("a successor statement has %d bytes, not %d", hashSize+Overhead, len(signed))
	}
	overhead := Overhead
	if f == formIndexed && len(signed) > 0 && signed[len(signed)-1]&unindexedBit != 0 {
		f, overhead = formUnindexed, UnindexedOverhead
	}
	if len(signed) < overhead {
		return signature{}, refusal("%d bytes are too few for a signed message", len(signed))
	}
	parsed := signature{form: f, index: noIndex, body: signed[:len(signed)-overhead]}
	s := [scalarSize]byte(signed[len(signed)-scalarSize:])
	if f == formUnindexed {
		s[scalarSize-1] &^= unindexedBit
	} else {
		parsed.index = readIndex(signed[len(parsed.body):])
	}
	var err error
	if parsed.s, err = edwards25519.NewScalar().SetCanonicalBytes(s[:]); err != nil {
		return signature{}, refusal("the signature's number is out of range")
	}
	return parsed, nil
}

func (k *PublicKey) verify(f form, context, signed []byte, source tokenSource) (*Verified, error) {
	if err := checkContext(context); err != nil {
		return nil, refusal("%v", err)
	}
	sig, err := parseSignature(f, signed)
	if err != nil {
		return nil, err
	}
	if sig.index >= k.count {
		return nil, refusal("the key has %d indexes, and %d is not one", k.count, sig.index)
	}
	e := challenge(k.identity, sig.form, sig.index, context, sig.body)
	commitment := new(edwards25519.Point).VarTimeDoubleScalarBaseMult(e, k.point, sig.s).Bytes()
	beta := kindBeta.sum(commitment, nil)
	index, token, err := source(sig.index, beta)
	if err != nil {
		return nil, err
	}
	if beta != digest(token[hashSize:]) {
		return nil, errWrongSignature
	}
	mask, message := kindGamma.sum(commitment, nil), slices.Clone(sig.body)
	subtle.XORBytes(mask[:], mask[:], token)
	subtle.XORBytes(message, message, mask[:])
	return &Verified{k.identity, index, message, [scalarSize]byte(e.Bytes())}, nil
}
