package broker

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"time"

	"towrope/internal/coap"
	"towrope/internal/protocol"
)

// A nonce holds for the period of its issue and the next.
const noncePeriod = 15 * time.Minute

// nonceIssuer is a secret of the store, with which nonces are checked without remembering any.
type nonceIssuer []byte

func (n nonceIssuer) issue(now time.Time) []byte {
	mac := hmac.New(sha256.New, n)
	mac.Write(binary.BigEndian.AppendUint64(nil, uint64(now.Truncate(noncePeriod).Unix())))
	return mac.Sum(nil)[:protocol.NonceSize]
}

func (n nonceIssuer) accepts(nonce []byte, now time.Time) bool {
	return hmac.Equal(nonce, n.issue(now)) || hmac.Equal(nonce, n.issue(now.Add(-noncePeriod)))
}

func (b *Broker) nonce(*coap.Request) (coap.Response, error) {
	return content(b.nonces.issue(b.now())), nil
}
