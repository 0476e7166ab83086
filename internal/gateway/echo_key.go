package gateway

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"towrope/internal/coap"
	"towrope/internal/safefile"
)

const (
	echoKeyName   = "echo.key"
	echoKeyHeader = "towrope echo key 1\n"
	echoKeyFile   = len(echoKeyHeader) + coap.EchoKeySize
)

// loadEchoKey keeps the key across restarts, so that the Echo values that devices hold stay valid.
func loadEchoKey(dir string) ([]byte, error) {
	path := filepath.Join(dir, echoKeyName)
	data, err := safefile.Read(path, echoKeyFile)
	if errors.Is(err, fs.ErrNotExist) {
		data = make([]byte, echoKeyFile)
		_, _ = rand.Read(data[copy(data, echoKeyHeader):]) // never fails
		err = safefile.Replace(path, data, 0o600, []byte(echoKeyHeader))
	}
	if err != nil {
		return nil, fmt.Errorf("the Echo key: %w", err)
	}
	key, ok := bytes.CutPrefix(data, []byte(echoKeyHeader))
	if !ok || len(key) != coap.EchoKeySize {
		return nil, fmt.Errorf("%s is damaged or of another version; remove it, which costs each device one round trip", path)
	}
	return key, nil
}
