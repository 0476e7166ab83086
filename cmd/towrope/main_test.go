package main

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// towrope runs a command line, checks its exit status and a piece of its output, and returns stdout.
func towrope(t *testing.T, line string, status int, output string) string {
	t.Helper()
	var stdout, stderr bytes.Buffer
	got := run(t.Context(), strings.Fields(line), &stdout, &stderr)
	if all := stdout.String() + stderr.String(); got != status || !strings.Contains(all, output) {
		t.Errorf("towrope %s: status %d, want %d with %q:\n%s", line, got, status, output, all)
	}
	return stdout.String()
}

// tool runs somebody else's program, which must succeed.
func tool(t *testing.T, line string, extra ...string) string {
	t.Helper()
	args := append(strings.Fields(line), extra...)
	output, err := exec.CommandContext(t.Context(), args[0], args[1:]...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", line, err, output)
	}
	return string(output)
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func write(t *testing.T, path, data string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(data), 0o600); err != nil {
		t.Fatal(err)
	}
}

func checkMode(t *testing.T, path string, want os.FileMode) {
	t.Helper()
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want {
		t.Errorf("%s is not of mode %o (%v)", path, want, err)
	}
}

func checkAbsent(t *testing.T, path string) {
	t.Helper()
	if _, err := os.Stat(path); err == nil {
		t.Errorf("%s was left behind", path)
	}
}

// enterSignedDir moves to a new directory with key.pem, key.pub.pem, app.bin and app.sig.
func enterSignedDir(t *testing.T, keygenFlags string) {
	t.Helper()
	t.Chdir(t.TempDir())
	towrope(t, "keygen -o key.pem "+keygenFlags, 0, "key.pub.pem")
	write(t, "app.bin", "firmware")
	tool(t, "openssl dgst -sha256 -sign key.pem -out app.sig app.bin")
}

func TestUsage(t *testing.T) {
	t.Chdir(t.TempDir())
	towrope(t, "--version", 0, "towrope version ")
	for line, cause := range map[string]string{
		"serv":                                  "serve",
		"hint --bogus":                          "towrope hint --help",
		"hint --key k":                          "required",
		"inspect missing.pem":                   "missing.pem: no such file",
		"keygen -o k --bits 512":                "1024 to 4096",
		"keygen -o k --exponent 65536":          "odd",
		"keygen -o k --exponent 8589934593":     "2^33",
		"keygen -o k --pub ./k":                 "of their own",
		"export --key k --min-bits 512":         "--min-bits",
		"serve --data d --coap 5683":            "HOST:PORT",
		"serve --data d --rate -1":              "rate",
		"serve --data d --rate NaN":             "rate",
		"serve --data d --burst 0":              "burst",
		"serve --data d --cache-size 0":         "--cache-size",
		"serve --data= --coap 127.0.0.1:0":      "data directory",
		"serve --data d --coap 127.0.0.1:99999": "HOST:PORT",
	} {
		towrope(t, line, exitBadInput, cause)
	}
	checkAbsent(t, "k")
	checkAbsent(t, "d")
}
