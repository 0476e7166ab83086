// Package propagator serves hints over CoAP, as docs/helper-protocol.md describes.
package propagator

import (
	"context"
	"errors"

	"github.com/plgd-dev/go-coap/v3/message"
	"github.com/plgd-dev/go-coap/v3/message/codes"

	"towrope/hint"
	"towrope/internal/coap"
)

// maxPending is enough to ride out a burst, and little enough that a router still answers the last
// in line before it retransmits.
const maxPending = 256

// Resource returns /hint.
func Resource() coap.Resource {
	return coap.Resource{
		Path:       "/hint",
		Method:     codes.POST,
		Type:       "towrope.hint",
		Format:     message.AppOctets,
		MaxBody:    hint.MaxRequestSize,
		MaxPending: maxPending,
		Handle:     answer,
	}
}

func answer(_ context.Context, request *coap.Request) coap.Response {
	body, err := hint.Answer(request.Body)
	switch {
	case err == nil:
		return coap.Response{Code: codes.Changed, Body: body}
	case errors.Is(err, hint.ErrUnsupported):
		return coap.Refusal(codes.UnprocessableEntity, "%v", err)
	}
	return coap.Refusal(codes.BadRequest, "%v", err)
}
