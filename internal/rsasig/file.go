package rsasig

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"towrope/hint"
	"towrope/internal/safefile"
)

const maxSignatureFile = 64 << 10

// DigestFile hashes a file of any size.
func (s Scheme) DigestFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	state := s.Hash.New()
	_, err = io.Copy(state, file)
	return state.Sum(nil), errors.Join(err, file.Close())
}

// VerifyFile is Verify for the contents of a file. PSS padding has the shape of another hash's once
// in 128 signatures, so before it names a cause it looks for a hash under which the file verifies.
func VerifyFile(key hint.RSAKey, scheme Scheme, path string, signature []byte) error {
	verify := func(scheme Scheme) error {
		digest, err := scheme.DigestFile(path)
		if err != nil {
			return err
		}
		return Verify(key, scheme, digest, signature)
	}
	failure := verify(scheme)
	if !errors.Is(failure, ErrNotVerified) {
		return failure
	}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() { // a pipe reads only once
		for hash := range hashes {
			if other := (Scheme{hash, true}); verify(other) == nil {
				return other.advice()
			}
		}
	}
	return failure
}

// ReadSignature reads a file of raw bytes, as `openssl dgst -sign` writes it.
func ReadSignature(path string) ([]byte, error) {
	signature, err := safefile.Read(path, maxSignatureFile)
	switch {
	case err != nil:
		return nil, err
	case len(signature) == 0:
		return nil, fmt.Errorf("%s: the file is empty", path)
	case !bytes.ContainsFunc(signature, isBinary):
		return nil, fmt.Errorf("%s is text, but a signature is raw bytes; decode it with base64 -d or xxd -r -p", path)
	}
	return signature, nil
}

func isBinary(r rune) bool {
	return r > '~' || (r < ' ' && r != '\n' && r != '\r' && r != '\t')
}
