package coap

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/plgd-dev/go-coap/v3/message"
	"github.com/plgd-dev/go-coap/v3/message/codes"
)

// discovery has no handler: the list is cheap, so it is served in place and needs no state.
var discovery = Resource{Path: "/.well-known/core", Method: codes.GET, Format: message.AppLinkFormat}

// links lists the resources that match every query (RFC 6690).
func links(resources []Resource, options message.Options) Response {
	queries, _ := options.Queries() // none if absent
	var found []string
	for _, resource := range resources {
		if resource.matches(queries) {
			found = append(found, fmt.Sprintf("<%s>;rt=%q;ct=%d", resource.Path, resource.Type, resource.Format))
		}
	}
	return represent(Response{Code: codes.Content, Body: []byte(strings.Join(found, ","))}, discovery.Format)
}

func (r *Resource) matches(queries []string) bool {
	attributes := map[string]string{"href": r.Path, "rt": r.Type, "ct": strconv.Itoa(int(r.Format))}
	for _, query := range queries {
		name, pattern, _ := strings.Cut(query, "=")
		value, known := attributes[name]
		prefix, isPrefix := strings.CutSuffix(pattern, "*")
		if !known || !strings.HasPrefix(value, prefix) || (!isPrefix && value != pattern) {
			return false
		}
	}
	return true
}
