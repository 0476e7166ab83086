package main

import (
	"bytes"
	"io/fs"
	"os"
	"testing"
)

func TestTablesAreCurrent(t *testing.T) {
	committed := os.DirFS("../../../device/src/ecdsa")
	for name, want := range sources() {
		got, err := fs.ReadFile(committed, name)
		if err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s is stale (%v): run go generate ./internal/ecwalk/...", name, err)
		}
	}
}
