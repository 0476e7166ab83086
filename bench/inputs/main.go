// Command inputs writes the benchmark's keys, signatures and hints as C, the same on every run.
//
// A subject adds a file whose init function registers its sets.
package main

import (
	"crypto/sha256"
	"fmt"
	"log"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A set maps names to bytes, and each becomes a C array input_<name>. Flipping a bit in the middle
// of any array that a case uses must make the case fail.
type set map[string][]byte

// hintName opens the names of the inputs that are reported as hint bytes, and that stay in flash on AVR.
const hintName = "hint"

// Names that start with either of these stay in flash too. What only bench_setup reads is no input,
// so its array lacks the prefix input_.
const flashPrefix, setupPrefix = "flash_", "setup_"

var sets = map[string]func() (set, error){}

// seeded returns a stream of random-looking bytes that depends on the label alone.
func seeded(label string) *rand.ChaCha8 {
	return rand.NewChaCha8(sha256.Sum256([]byte(label)))
}

func seededBytes(label string, size int) []byte {
	data := make([]byte, size)
	_, _ = seeded(label).Read(data) // never fails
	return data
}

func (s set) asC() (header, source string) {
	declarations := []string{"#include <stdint.h>"}
	definitions := []string{`#include "core/flash.h"`}
	for _, name := range slices.Sorted(maps.Keys(s)) {
		array := fmt.Sprintf("const uint8_t input_%s[%d]", name, len(s[name]))
		array = strings.Replace(array, "input_"+setupPrefix, setupPrefix, 1)
		declarations = append(declarations, "extern "+array+";")
		if strings.HasPrefix(name, hintName) || strings.HasPrefix(name, flashPrefix) || strings.HasPrefix(name, setupPrefix) {
			array += " TOW_FLASH"
		}
		values := strings.ReplaceAll(fmt.Sprintf("% #x", s[name]), " ", ",")
		definitions = append(definitions, array+" __attribute__((aligned(4))) = {"+values+"};")
	}
	return strings.Join(declarations, "\n") + "\n", strings.Join(definitions, "\n") + "\n"
}

func write(directory string, generate func() (set, error)) error {
	inputs, err := generate()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(directory, 0o755); err != nil {
		return err
	}
	header, source := inputs.asC()
	if err := os.WriteFile(filepath.Join(directory, "inputs.h"), []byte(header), 0o644); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(directory, "inputs.c"), []byte(source), 0o644)
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: inputs DIRECTORY")
	}
	for name, generate := range sets {
		if err := write(filepath.Join(os.Args[1], name), generate); err != nil {
			log.Fatalf("inputs for %s: %v", name, err)
		}
	}
}
