package eta

import "testing"

func TestOnlyWhatWasSignedVerifies(t *testing.T) {
	signer := Signer{Secret: [32]byte{1, 2, 3}, Link: [32]byte{4, 5, 6}}
	key := signer.PublicKey(3)
	message := []byte("21.5 C")
	for index := range 4 {
		signature := signer.Sign(message, [16]byte{byte(index)})
		if key.Verify(message, signature) != (index < 3) || key.Verify(message[1:], signature) {
			t.Errorf("wrong verdict under index %d", index)
		}
		for at := range signature {
			signature[at] ^= 1
			if key.Verify(message, signature) {
				t.Errorf("accepted with byte %d changed", at)
			}
			signature[at] ^= 1
		}
	}
}
