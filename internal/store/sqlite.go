package store

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"modernc.org/sqlite"
)

// FileName is the database's name in the data directory.
const FileName = "towrope.db"

const (
	// Taking the lock first makes a transaction wait for another process, where it would fail midway.
	beginWriting = "BEGIN IMMEDIATE"
	connections  = 4 // one of them writes
	// With synchronous=FULL every commit syncs the log. Only macOS heeds fullfsync, and needs it.
	connectionOptions = "_pragma=busy_timeout(30000)&_pragma=synchronous(FULL)&_pragma=fullfsync(1)"
)

var writerSettings = []string{
	"PRAGMA cache_size = -32768",           // KiB
	"PRAGMA wal_autocheckpoint = 16384",    // pages
	"PRAGMA journal_size_limit = 83886080", // bytes
	// A process that was killed may have left a commit that can be read, but was never synced.
	"PRAGMA wal_checkpoint(PASSIVE)",
}

// Open opens the store in a directory. It makes both if need be, and migrates an older schema.
func Open(dir string) (*Store, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the data directory: %w", err)
	}
	path, err := filepath.Abs(filepath.Join(dir, FileName))
	if err != nil {
		return nil, err
	}
	s, err := openFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot use %s: %w", path, err)
	}
	return s, nil
}

func openFile(path string) (*Store, error) {
	// SQLite would let everyone read a new file. It reports any trouble with this one.
	if file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = file.Close() // nothing was written
	}
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: connectionOptions}
	db, err := sql.Open("sqlite", uri.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	s, err := start(db)
	if err != nil {
		return nil, err
	}
	if err := s.setUp(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Store) setUp() error {
	if err := s.useLog(); err != nil {
		return err
	}
	for _, setting := range writerSettings {
		if err := s.writer.exec(setting); err != nil {
			return err
		}
	}
	return s.migrate(migrations)
}

// useLog tries again where two processes make a database at once, since SQLite does not wait here.
func (s *Store) useLog() error {
	const tries, busy = 100, 5
	for try := 1; ; try++ {
		err := s.writer.exec("PRAGMA journal_mode = WAL")
		if cause, ok := errors.AsType[*sqlite.Error](err); !ok || cause.Code()&0xff != busy || try == tries {
			return err
		}
		time.Sleep(20 * time.Millisecond)
	}
}
