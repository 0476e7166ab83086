package dnsproof

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/miekg/dns"

	"towrope/hint"
	"towrope/internal/dnssec"
)

// Mode is how the device checks one signature.
type Mode uint8

// The modes. Unaided is the only one for Ed25519.
const (
	Unaided Mode = iota
	Propagated
	Witness
	PropagatedWitness
	Short
	Slopes
)

var modeTable = [...]struct {
	name   string
	number uint8 // on the wire, among the modes of its algorithm
	kind   hint.Kind
}{
	Unaided:           {"unaided", 0, 0},
	Propagated:        {"propagated", 1, hint.RSAPropagated},
	Witness:           {"witness", 2, hint.RSAWitness},
	PropagatedWitness: {"propagated+witness", 3, hint.RSAPropagatedWitness},
	Short:             {"short", 1, hint.ECDSAShort},
	Slopes:            {"slopes", 2, hint.ECDSASlopes},
}

func (m Mode) String() string { return modeTable[m].name }

func (m Mode) isECDSA() bool { return m == Short || m == Slopes }

// Modes holds the modes that a device takes, by their numbers on the wire.
type Modes struct{ RSA, ECDSA Bits }

// AllModes is what a device takes that has a secret prime and has linked everything.
var AllModes = Modes{RSA: 0b1111, ECDSA: 0b111}

// ParseModes reads the names of modes, or "auto" for all. Unaided is always among them.
func ParseModes(names ...string) (Modes, error) {
	modes := Modes{RSA: 1, ECDSA: 1}
	for _, name := range names {
		mode := Unaided
		for int(mode) < len(modeTable) && mode.String() != strings.TrimSpace(name) {
			mode++
		}
		switch {
		case name == "auto":
			modes = AllModes
		case int(mode) == len(modeTable):
			return Modes{}, fmt.Errorf("unknown mode %q; use auto, unaided, propagated, witness, propagated+witness, short or slopes", name)
		case mode.isECDSA():
			modes.ECDSA |= 1 << modeTable[mode].number
		default:
			modes.RSA |= 1 << modeTable[mode].number
		}
	}
	return modes, nil
}

// takes counts on unaided in any case: it is the last resort, where the device has the last word.
func (m Modes) takes(mode Mode) bool {
	if mode.isECDSA() {
		return m.ECDSA.Has(modeTable[mode].number)
	}
	return mode == Unaided || m.RSA.Has(modeTable[mode].number)
}

func (m Modes) cheapest(key *dnssec.Key) float64 {
	allowed := allowedModes(key)
	return cycles(key, allowed[slices.IndexFunc(allowed, m.takes)])
}

// allowedModes lists the modes for a key, the cheapest first.
func allowedModes(key *dnssec.Key) []Mode {
	modes := []Mode{Unaided}
	if rsa, ok := key.RSA(); ok {
		for _, mode := range []Mode{Propagated, Witness, PropagatedWitness} {
			if _, err := rsa.HintSize(modeTable[mode].kind, hint.FormPKCS1SHA256); err == nil {
				modes = append(modes, mode)
			}
		}
	} else if key.Algorithm() == dns.ECDSAP256SHA256 || key.Algorithm() == dns.ECDSAP384SHA384 {
		modes = append(modes, Short, Slopes)
	}
	slices.SortStableFunc(modes, func(a, b Mode) int { return cmp.Compare(cycles(key, a), cycles(key, b)) })
	return modes
}

// Rough cycles on a Cortex-M0+, after docs/benchmarks.md. Only the order that they give matters.
const (
	rsa2048Product  = 170e3
	witnessPerByte  = 80
	p256Product     = 2e3
	p384Product     = 8e3
	ed25519Verify   = 20e6
	refusedByDevice = 1e12
)

func cycles(key *dnssec.Key, mode Mode) float64 {
	fieldProducts := [...]float64{Unaided: 3050, Short: 2070, Slopes: 800}[mode]
	switch key.Algorithm() {
	case dns.ECDSAP256SHA256:
		return fieldProducts * p256Product
	case dns.ECDSAP384SHA384:
		return 1.5 * fieldProducts * p384Product
	case dns.ED25519:
		return ed25519Verify
	}
	rsa, ok := key.RSA()
	if !ok || rsa.Check() != nil {
		return refusedByDevice
	}
	exponent := rsa.E
	switch mode {
	case Witness, PropagatedWitness:
		size, _ := rsa.HintSize(modeTable[mode].kind, hint.FormPKCS1SHA256) // the mode is allowed
		return witnessPerByte * float64(size+rsa.Size())
	case Propagated:
		exponent = rsa.Factor()
	}
	scale := float64(rsa.N.BitLen()) / 2048
	return float64(bits.Len64(exponent)+bits.OnesCount64(exponent)-2) * scale * scale * rsa2048Product
}
