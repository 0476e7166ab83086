package rsakey

import (
	"fmt"
	"strconv"
	"strings"

	"towrope/hint"
	"towrope/internal/keyfile"
)

var verifyKinds = []hint.Kind{hint.RSAPropagated, hint.RSAWitness, hint.RSAPropagatedWitness}

// Mode returns the kind of hint for a mode of verification, or why the key does not allow it.
func Mode(key hint.RSAKey, name string) (hint.Kind, error) {
	if name == "auto" {
		return fastest(key), nil
	}
	for _, kind := range verifyKinds {
		if kind.String() != name {
			continue
		}
		if _, err := key.HintSize(kind, hint.FormPSS); err != nil {
			return 0, fmt.Errorf("the key does not allow the mode %s: %w; use witness, or a key from towrope keygen", name, err)
		}
		return kind, nil
	}
	if name == "unaided" {
		return 0, fmt.Errorf("the mode %s takes no hint", name)
	}
	return 0, fmt.Errorf("unknown mode %q; use auto, propagated, witness or propagated+witness", name)
}

// fastest propagates first unless e is its own factor, when that would only add bytes.
func fastest(key hint.RSAKey) hint.Kind {
	if f := key.Factor(); f != 0 && f != key.E {
		return hint.RSAPropagatedWitness
	}
	return hint.RSAWitness
}

// Describe says what an entry is, which modes it allows, and what their hints cost.
func Describe(entry keyfile.Entry) string {
	title := entry.Title()
	key, err := entry.Usable(hint.MinRSABits)
	if err != nil {
		return fmt.Sprintf("%s\n  no mode is allowed: %v\n", title, err)
	}
	lines := []string{title, fmt.Sprintf("%s, %d bits, e = %s", entry.Algorithm, key.N.BitLen(), factored(key))}
	if key.N.BitLen() < DefaultMinBits {
		lines = append(lines, fmt.Sprintf("a device takes this key only with --min-bits %d", key.N.BitLen()))
	}
	lines = append(lines, row("verify", "unaided", "no hint"))
	for _, kind := range verifyKinds {
		lines = append(lines, row("verify", kind.String(), verifyCost(key, kind, entry.PSSOnly)))
	}
	if !entry.PSSOnly {
		lines = append(lines, row("encrypt", "unaided", "no hint"),
			row("encrypt", hint.RSAPropagated.String(), cost(key, hint.RSACiphertext, hint.FormCiphertext)),
			row("encrypt", hint.RSAPropagatedWitness.String(), cost(key, hint.RSACiphertextWitness, hint.FormCiphertext)))
	}
	return strings.Join(lines, "\n  ") + "\n"
}

func row(operation, mode, cost string) string {
	return fmt.Sprintf("%-8s %-19s %s", operation, mode, cost)
}

func factored(key hint.RSAKey) string {
	if f := key.Factor(); f != 0 && f != key.E {
		return fmt.Sprintf("%d = %d * %d", key.E, f, key.E/f)
	}
	return strconv.FormatUint(key.E, 10)
}

func cost(key hint.RSAKey, kind hint.Kind, form hint.Form) string {
	size, err := key.HintSize(kind, form)
	if err != nil {
		return fmt.Sprintf("not allowed: %v", err)
	}
	return fmt.Sprintf("%d bytes", size)
}

func verifyCost(key hint.RSAKey, kind hint.Kind, pssOnly bool) string {
	text, pss := cost(key, kind, hint.FormPKCS1SHA256), cost(key, kind, hint.FormPSS)
	if pssOnly {
		text = pss
	} else if text != pss {
		text += " (" + pss + " with PSS)"
	}
	if kind == fastest(key) {
		text += ", the fastest"
	}
	return text
}
