package broker

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/plgd-dev/go-coap/v3/message"
	"github.com/plgd-dev/go-coap/v3/message/codes"

	"towrope/internal/coap"
	"towrope/internal/store"
)

// A reason is why a request is refused. Its name starts the body of the response.
type reason struct {
	name string
	code codes.Code
}

// Every reason. docs/broker.md explains each.
var (
	malformed     = reason{"malformed", codes.BadRequest}
	staleNonce    = reason{"stale-nonce", codes.BadRequest}
	tooMany       = reason{"too-many-results", codes.BadRequest}
	badSignature  = reason{"bad-signature", codes.Forbidden}
	notEnrolled   = reason{"not-enrolled", codes.Forbidden}
	nameTaken     = reason{"name-taken", codes.Forbidden}
	revoked       = reason{"revoked", codes.Forbidden}
	keyLeaked     = reason{"key-leaked", codes.Forbidden}
	notAllowed    = reason{"not-allowed", codes.Forbidden}
	notRegistered = reason{"not-registered", codes.NotFound}
	noTable       = reason{"no-table", codes.NotFound}
	notFound      = reason{"not-found", codes.NotFound}
	replay        = reason{"replay", codes.Conflict}
	tooFarAhead   = reason{"too-far-ahead", codes.Conflict}
	wrongFormat   = reason{"wrong-format", codes.UnsupportedMediaType}
	unavailable   = reason{"unavailable", codes.ServiceUnavailable}
)

type refusalError struct {
	reason
	detail string
}

func (r *refusalError) Error() string { return r.name + ": " + r.detail }

func (r reason) because(format string, args ...any) error {
	return &refusalError{r, fmt.Sprintf(format, args...)}
}

// wrap returns nil for nil.
func (r reason) wrap(cause error) error {
	if cause == nil {
		return nil
	}
	return r.because("%v", cause)
}

// ifAbsent turns the store's ErrNotFound into a refusal, and leaves other errors alone.
func (r reason) ifAbsent(err error, detail string) error {
	if errors.Is(err, store.ErrNotFound) {
		return r.because("%s", detail)
	}
	return err
}

// refuse is the one way from an error to a response. An error that is no refusal is the store's.
func (b *Broker) refuse(err error) coap.Response {
	const maxText, retrySeconds = 120, 5
	refusal, ok := errors.AsType[*refusalError](err)
	if !ok {
		b.logFailure(err)
		refusal = &refusalError{unavailable, "the store failed; try again"}
	}
	text := refusal.Error()
	response := coap.Refusal(refusal.code, "%s", strings.ToValidUTF8(text[:min(len(text), maxText)], ""))
	if refusal.reason == unavailable {
		return response.WithUint(message.MaxAge, retrySeconds)
	}
	return response
}

func (b *Broker) logFailure(err error) {
	b.failures.Do(func() { slog.Error("the store failed", "cause", err) })
}
