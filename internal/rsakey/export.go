package rsakey

import (
	"bytes"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"towrope/hint"
)

// ExportMarker is how every exported file starts.
const ExportMarker = "/* Written by towrope export."

var (
	identifier = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`)
	// Names that libtow and the standard headers that it includes may define.
	reservedName = regexp.MustCompile(`^(tow|TOW)(_|$)|_t$|__|_$|^[A-Z0-9_]+_(MAX|MIN|WIDTH|C)$`)
	// Of C and of C++, since Arduino sketches include the file too.
	keywords = strings.Fields(`NULL alignas alignof and and_eq asm auto bitand bitor bool break case catch
		char class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit
		continue decltype default delete do double dynamic_cast else enum explicit export extern false float
		for friend goto if inline int long main mutable namespace new noexcept not not_eq nullptr offsetof
		operator or or_eq private protected public register reinterpret_cast requires restrict return short
		signed sizeof static static_assert static_cast struct switch template this thread_local throw true
		try typedef typeid typename typeof typeof_unqual union unsigned using virtual void volatile while
		xor xor_eq`)
)

// Export returns a C header that defines a tow_rsa_key of the given name.
func Export(key hint.RSAKey, name string, minBits int) ([]byte, error) {
	if !identifier.MatchString(name) {
		return nil, fmt.Errorf("the name %q is not a C identifier; use a letter, then letters, digits and _", name)
	}
	if reservedName.MatchString(name) || slices.Contains(keywords, name) {
		return nil, fmt.Errorf("the name %q is reserved in C, C++ or libtow; choose another", name)
	}
	if minBits == DefaultMinBits {
		minBits = 0
	}
	out := fmt.Appendf(nil, "%s An RSA-%d public key with e = %d. */\n", ExportMarker, key.N.BitLen(), key.E)
	out = fmt.Appendf(out, "#ifndef TOW_EXPORTED_%[1]s\n#define TOW_EXPORTED_%[1]s\n\n#include <tow/rsa.h>\n", name)
	out = appendArray(out, name+"_n", key.N.Bytes())
	out = appendArray(out, name+"_e", new(big.Int).SetUint64(key.E).Bytes())
	out = fmt.Appendf(out, "\nstatic const tow_rsa_key %[1]s = {\n    %[1]s_n, sizeof %[1]s_n, %[1]s_e, sizeof %[1]s_e, %[2]d,\n};\n", name, minBits)
	return append(out, "\n#endif\n"...), nil
}

func appendArray(out []byte, name string, data []byte) []byte {
	const bytesPerLine = 16
	out = fmt.Appendf(out, "\nstatic const uint8_t %s[%d] = {\n", name, len(data))
	for line := range slices.Chunk(data, bytesPerLine) {
		items := bytes.ReplaceAll(fmt.Appendf(nil, "% #x", line), []byte(" "), []byte(", "))
		out = fmt.Appendf(out, "    %s,\n", items)
	}
	return append(out, "};\n"...)
}
