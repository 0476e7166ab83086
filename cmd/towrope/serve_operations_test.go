package main

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"strings"
	"syscall"
	"testing"
	"unicode"
)

func TestServeReadsAConfigFile(t *testing.T) {
	enterSignedDir(t, "")
	write(t, "towrope.conf", "\ufeffcoap = overridden\r\nrate = 0.001\r\nburst = 1\r\n")
	address, stop := serve(t, "--config towrope.conf")
	_, err := post(address, witnessRequest(t), 2)
	stop(syscall.SIGINT)
	if err == nil || !strings.Contains(err.Error(), "rate limit") {
		t.Errorf("the file's rate limit does not hold: %v", err)
	}

	towrope(t, "serve --config absent.conf", exitBadInput, "absent.conf")
	for _, line := range []string{
		"retain = 6m", "cache-size = 0", "rate = -1", "rate = fast", "rat = 1", "log-level = loud", "log-format = xml",
		"time-key = absent.pem", "upstream = nowhere",
	} {
		write(t, "towrope.conf", "data = data\n\n"+line)
		towrope(t, "serve --coap 127.0.0.1:0 --config towrope.conf", exitBadInput, "towrope.conf, line 3")
	}
}

func TestTheLogKeepsTextAsText(t *testing.T) {
	const hostile = "a\nlevel=ERROR \x1b[2J\x7f\u009b\u202e\""
	for _, format := range []string{"text", "json"} {
		var out bytes.Buffer
		handler, err := newLogHandler(&out, format, "warn")
		if err != nil {
			t.Fatal(err)
		}
		slog.New(handler).Info("below the level")
		slog.New(handler).Warn("refused", "path", hostile)
		line, ended := strings.CutSuffix(out.String(), "\n")
		if !ended || strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsGraphic(r) }) {
			t.Errorf("%s: %q", format, line)
		}
		var record struct{ Path string }
		if format == "json" && (json.Unmarshal(out.Bytes(), &record) != nil || record.Path != hostile) {
			t.Errorf("%s reads back as %q", line, record.Path)
		}
	}
}
