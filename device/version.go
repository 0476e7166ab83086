// Package device gives the Go programs the version number that libtow's header defines.
package device

import (
	_ "embed" // for the header
	"strings"
)

//go:embed include/tow/version.h
var versionHeader string

// Version returns the project's version, such as "1.2.3".
func Version() string {
	_, rest, _ := strings.Cut(versionHeader, `#define TOW_VERSION "`)
	version, _, _ := strings.Cut(rest, `"`)
	return version
}
